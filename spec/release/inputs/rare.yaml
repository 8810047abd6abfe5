# Situations that fill the rarer fields, as of 2026-01-15T10:00:00Z.
--- # A cluster-scoped owner of a StatefulSet, whose one pod is of the old revision and in back-off
apiVersion: example.com/v1
kind: Stack
metadata: {name: main, uid: stack-main}
status: {conditions: [{type: Ready, status: "False", reason: Rolling, message: waiting for its parts}]}
---
apiVersion: apps/v1
kind: StatefulSet
metadata:
  {namespace: shop, name: db, uid: sts-db, generation: 2,
   ownerReferences: [{apiVersion: example.com/v1, kind: Stack, name: main, uid: stack-main, controller: true}]}
spec: {replicas: 1, selector: {matchLabels: {app: db}}}
status: {observedGeneration: 2, replicas: 1, currentReplicas: 1, currentRevision: db-1, updateRevision: db-2}
---
apiVersion: v1
kind: Pod
metadata:
  {namespace: shop, name: db-0, uid: pod-db-0, creationTimestamp: "2026-01-15T09:00:00Z", labels: {app: db, controller-revision-hash: db-1},
   ownerReferences: [{apiVersion: apps/v1, kind: StatefulSet, name: db, uid: sts-db, controller: true}]}
spec: {nodeName: node-1, restartPolicy: Always, containers: [{name: main, image: "db:1"}]}
status:
  phase: Running
  containerStatuses:
    - name: main
      ready: false
      restartCount: 9
      state: {waiting: {reason: CrashLoopBackOff}}
      lastState: {terminated: {exitCode: 1, reason: Error, startedAt: "2026-01-15T09:58:58Z", finishedAt: "2026-01-15T09:59:00Z"}}
--- # Something that is being deleted
apiVersion: v1
kind: ConfigMap
metadata: {namespace: shop, name: old, uid: configmap-old, deletionTimestamp: "2026-01-15T09:59:00Z", finalizers: [example.com/keep]}
--- # A pod whose name starts like the Job seed's, and that is not of that Job
apiVersion: v1
kind: Pod
metadata: {namespace: shop, name: seed-10-a, uid: pod-seed-10-a, labels: {job-name: seed-10}}
spec: {restartPolicy: Never, containers: [{name: main, image: "seed:1"}]}
status: {phase: Succeeded}
--- # A Job that is complete, with no start time
apiVersion: batch/v1
kind: Job
metadata: {namespace: shop, name: seed, uid: job-seed}
spec: {completions: 0, selector: {matchLabels: {job-name: seed}}}
status: {conditions: [{type: Complete, status: "True", lastTransitionTime: "2026-01-15T09:01:00Z"}]}
