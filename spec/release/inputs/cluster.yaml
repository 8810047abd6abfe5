# A cluster as of 2026-01-15T10:00:00Z. Each situation has only one fair reading.
--- # A Job that ran out of memory
apiVersion: batch/v1
kind: Job
metadata: {namespace: shop, name: migrate, uid: job-migrate, labels: {tier: batch}}
spec: {backoffLimit: 0, selector: {matchLabels: {job-name: migrate}}}
status:
  startTime: "2026-01-15T09:50:00Z"
  failed: 1
  conditions:
    - {type: Failed, status: "True", reason: BackoffLimitExceeded, message: limit reached, lastTransitionTime: "2026-01-15T09:55:00Z"}
---
apiVersion: v1
kind: Pod
metadata:
  {namespace: shop, name: migrate-a, uid: pod-migrate-a, creationTimestamp: "2026-01-15T09:50:00Z", labels: {job-name: migrate},
   ownerReferences: [{apiVersion: batch/v1, kind: Job, name: migrate, uid: job-migrate, controller: true}]}
spec:
  nodeName: node-1
  restartPolicy: Never
  containers: [{name: main, image: "migrate:1", resources: {limits: {memory: 256Mi}}}, {name: upload, image: "upload:1"}]
status:
  phase: Failed
  containerStatuses:
    - {name: main, ready: false, restartCount: 0, state: {terminated: {exitCode: 137, reason: OOMKilled, message: out of memory, startedAt: "2026-01-15T09:50:00Z", finishedAt: "2026-01-15T09:55:00Z"}}}
    - {name: upload, ready: false, restartCount: 0, state: {terminated: {exitCode: 2, reason: Error, startedAt: "2026-01-15T09:50:00Z", finishedAt: "2026-01-15T09:55:00Z"}}}
--- # A Job that completed
apiVersion: batch/v1
kind: Job
metadata: {namespace: shop, name: seed, uid: job-seed, labels: {tier: batch}}
spec: {selector: {matchLabels: {job-name: seed}}}
status:
  startTime: "2026-01-15T09:00:00Z"
  completionTime: "2026-01-15T09:01:00Z"
  succeeded: 1
  conditions: [{type: Complete, status: "True", lastTransitionTime: "2026-01-15T09:01:00Z"}]
---
apiVersion: v1
kind: Pod
metadata:
  {namespace: shop, name: seed-a, uid: pod-seed-a, creationTimestamp: "2026-01-15T09:00:00Z", labels: {job-name: seed},
   ownerReferences: [{apiVersion: batch/v1, kind: Job, name: seed, uid: job-seed, controller: true}]}
spec: {nodeName: node-1, restartPolicy: Never, containers: [{name: main, image: "seed:1"}]}
status:
  phase: Succeeded
  containerStatuses:
    - {name: main, ready: false, restartCount: 0, state: {terminated: {exitCode: 0, reason: Completed, startedAt: "2026-01-15T09:00:00Z", finishedAt: "2026-01-15T09:01:00Z"}}}
--- # A suspended Job
apiVersion: batch/v1
kind: Job
metadata: {namespace: shop, name: hold, uid: job-hold}
spec: {suspend: true, selector: {matchLabels: {job-name: hold}}}
status:
  conditions: [{type: Suspended, status: "True", reason: JobSuspended, message: Job suspended, lastTransitionTime: "2026-01-15T09:00:00Z"}]
--- # A CronJob whose last Job exited with 3
apiVersion: batch/v1
kind: CronJob
metadata: {namespace: shop, name: nightly, uid: cronjob-nightly}
spec: {schedule: "0 9 * * *"}
---
apiVersion: batch/v1
kind: Job
metadata:
  {namespace: shop, name: nightly-1, uid: job-nightly-1, creationTimestamp: "2026-01-15T09:00:00Z",
   ownerReferences: [{apiVersion: batch/v1, kind: CronJob, name: nightly, uid: cronjob-nightly, controller: true}]}
spec: {backoffLimit: 0, selector: {matchLabels: {job-name: nightly-1}}}
status:
  startTime: "2026-01-15T09:00:00Z"
  failed: 1
  conditions:
    - {type: Failed, status: "True", reason: BackoffLimitExceeded, message: limit reached, lastTransitionTime: "2026-01-15T09:01:00Z"}
---
apiVersion: v1
kind: Pod
metadata:
  {namespace: shop, name: nightly-1-a, uid: pod-nightly-1-a, creationTimestamp: "2026-01-15T09:00:00Z", labels: {job-name: nightly-1},
   ownerReferences: [{apiVersion: batch/v1, kind: Job, name: nightly-1, uid: job-nightly-1, controller: true}]}
spec: {nodeName: node-2, restartPolicy: Never, containers: [{name: main, image: "nightly:1"}]}
status:
  phase: Failed
  containerStatuses:
    - {name: main, ready: false, restartCount: 0, state: {terminated: {exitCode: 3, reason: Error, startedAt: "2026-01-15T09:00:00Z", finishedAt: "2026-01-15T09:01:00Z"}}}
--- # A healthy Deployment
apiVersion: apps/v1
kind: Deployment
metadata: {namespace: shop, name: web, uid: deploy-web, generation: 1, labels: {app: web}}
spec:
  replicas: 1
  selector: {matchLabels: {app: web}}
  template: {spec: {containers: [{name: proxy, image: "proxy:1"}, {name: main, image: "web:1"}]}}
status:
  {observedGeneration: 1, replicas: 1, updatedReplicas: 1, readyReplicas: 1, availableReplicas: 1,
   conditions: [{type: Available, status: "True"}, {type: Progressing, status: "True", reason: NewReplicaSetAvailable}]}
---
apiVersion: apps/v1
kind: ReplicaSet
metadata:
  {namespace: shop, name: web-1, uid: rs-web-1, generation: 1, labels: {app: web}, annotations: {deployment.kubernetes.io/revision: "1"},
   ownerReferences: [{apiVersion: apps/v1, kind: Deployment, name: web, uid: deploy-web, controller: true}]}
spec: {replicas: 1, selector: {matchLabels: {app: web}}}
status: {observedGeneration: 1, replicas: 1, fullyLabeledReplicas: 1, readyReplicas: 1, availableReplicas: 1}
---
apiVersion: v1
kind: Pod
metadata:
  {namespace: shop, name: web-1-a, uid: pod-web-1-a, creationTimestamp: "2026-01-15T09:00:00Z", labels: {app: web},
   ownerReferences: [{apiVersion: apps/v1, kind: ReplicaSet, name: web-1, uid: rs-web-1, controller: true}]}
spec:
  nodeName: node-2
  containers:
    - {name: proxy, image: "proxy:1", readinessProbe: {tcpSocket: {port: 80}}}
    - {name: main, image: "web:1", readinessProbe: {tcpSocket: {port: 8080}}}
status:
  phase: Running
  conditions: [{type: Ready, status: "True", lastTransitionTime: "2026-01-15T09:00:00Z"}]
  containerStatuses:
    - {name: proxy, ready: true, started: true, restartCount: 0, state: {running: {startedAt: "2026-01-15T09:00:00Z"}}}
    - {name: main, ready: true, started: true, restartCount: 0, state: {running: {startedAt: "2026-01-15T09:00:00Z"}}}
--- # A Deployment whose new image cannot be pulled. Its old pod is left out.
apiVersion: apps/v1
kind: Deployment
metadata: {namespace: shop, name: api, uid: deploy-api, generation: 2, labels: {app: api}}
spec:
  replicas: 1
  selector: {matchLabels: {app: api}}
  template: {spec: {containers: [{name: main, image: "api:2"}]}}
status:
  {observedGeneration: 2, replicas: 2, updatedReplicas: 1, readyReplicas: 1, availableReplicas: 1,
   conditions: [{type: Available, status: "True"}, {type: Progressing, status: "True", reason: ReplicaSetUpdated}]}
---
apiVersion: apps/v1
kind: ReplicaSet
metadata:
  {namespace: shop, name: api-2, uid: rs-api-2, generation: 1, labels: {app: api}, annotations: {deployment.kubernetes.io/revision: "2"},
   ownerReferences: [{apiVersion: apps/v1, kind: Deployment, name: api, uid: deploy-api, controller: true}]}
spec: {replicas: 1, selector: {matchLabels: {app: api}}}
status: {observedGeneration: 1, replicas: 1, fullyLabeledReplicas: 1}
---
apiVersion: v1
kind: Pod
metadata:
  {namespace: shop, name: api-2-a, uid: pod-api-2-a, creationTimestamp: "2026-01-15T09:58:00Z", labels: {app: api},
   ownerReferences: [{apiVersion: apps/v1, kind: ReplicaSet, name: api-2, uid: rs-api-2, controller: true}]}
spec: {nodeName: node-1, containers: [{name: main, image: "api:2"}]}
status:
  phase: Pending
  containerStatuses: [{name: main, ready: false, restartCount: 0, state: {waiting: {reason: ImagePullBackOff, message: no such tag}}}]
---
apiVersion: v1
kind: Event
metadata: {namespace: shop, name: api-2-a.1, uid: event-1}
involvedObject: {apiVersion: v1, kind: Pod, namespace: shop, name: api-2-a, uid: pod-api-2-a}
type: Warning
reason: Failed
message: no such tag
firstTimestamp: "2026-01-15T09:58:00Z"
lastTimestamp: "2026-01-15T09:59:00Z"
--- # A custom resource that only a health script can judge
apiVersion: example.com/v1
kind: Database
metadata: {namespace: shop, name: orders, uid: database-orders}
status: {health: Degraded, note: the volume is full}
--- # A pod in another namespace, which found no node 5 s ago
apiVersion: v1
kind: Pod
metadata: {namespace: lab, name: big, uid: pod-big, creationTimestamp: "2026-01-15T09:59:55Z", labels: {app: big}}
spec: {containers: [{name: main, image: "big:1"}]}
status:
  phase: Pending
  conditions: [{type: PodScheduled, status: "False", reason: Unschedulable, message: no node fits, lastTransitionTime: "2026-01-15T09:59:55Z"}]
