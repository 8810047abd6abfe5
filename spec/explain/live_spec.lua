local S = require("spec.rules.samples")
local files = require("spec.support.files")
local ks = require("kubestatus")
local live = require("spec.support.live")
local log_server = require("spec.support.log_server")
local objects = require("spec.support.objects")
local process = require("spec.support.process")
local scene_of = require("spec.explain.scene")

local ABSENT = S.ABSENT
local UNREADY = { conditions = { S.fails("Ready", "Rolling", "waiting for its parts") } }
local EVICTIONS = "events reason=Evicted"
local DUMPED = "deploy,rs,sts,ds,controllerrevision,cronjob,job,pvc,pod,event"

live.describe("explain on a cluster #smoke", function(cluster)
    local scene = scene_of(cluster)

    local function snapshot(more_kinds)
        local kinds = DUMPED .. (more_kinds and "," .. more_kinds or "")
        local dump = cluster.plane:kubectl({ "get", kinds, "-n", cluster.namespace, "-o", "json" })
        return assert(ks.snapshot({ path = files.temp_file(dump.stdout, "dump.json") }))
    end

    ---The client's diagnosis, once a dump of the namespace gives the same.
    local function explain(target, more_kinds)
        return process.eventually(function()
            local from_dump = assert(snapshot(more_kinds):explain(target))
            local diagnosis = assert(scene.client:explain(target))
            from_dump.missing = nil
            assert.same(diagnosis, from_dump)
            return diagnosis
        end, nil, "a client and a dump to agree")
    end

    local function requests_to_explain(target)
        return scene.requests(function()
            assert(scene.client:explain(target))
        end)
    end

    local function events_of(object)
        return "events involvedObject.uid=" .. object.metadata.uid
    end

    local function pods_of(job)
        return "pods batch.kubernetes.io/controller-uid=" .. job.metadata.uid
    end

    it("blames a failed Job's container, and not its neighbour's", function()
        scene.ended_job("migrate-all", "failed")
        local limited = { container = { resources = { limits = { memory = "64Mi" } } } }
        local job, pod = scene.ended_job("migrate", "oom_killed", nil, limited)

        local diagnosis = explain("job/migrate")
        S.expect({ status = "Failed", final = true, cause = "OOM", exit_code = 137 }, diagnosis)
        assert.equal(
            "Job/migrate Pod/" .. pod.metadata.name .. " Container/main",
            S.chain(diagnosis)
        )
        assert.equal("BackoffLimitExceeded", diagnosis.evidence[1].reason)
        assert.matches("64Mi", diagnosis.hint)
        assert.same(
            { "jobs/migrate", pods_of(job), events_of(pod) },
            requests_to_explain("job/migrate")
        )
    end)

    it("finds a bad image behind a healthy old ReplicaSet", function()
        local web = scene.create("deployment", "web", { spec = { replicas = 3 } })
        for _, pod in ipairs(cluster.kubelet:await_pods(web, 3)) do
            cluster.kubelet:ready(pod)
        end
        scene.settled(web, { availableReplicas = 3 })
        cluster.plane:await_condition(web, "Available")
        S.expect({ status = "Current", cause = ABSENT }, scene.client:explain("deploy/web"))
        assert.same(
            { "deployments/web", "replicasets app=web", "pods app=web" },
            requests_to_explain("deploy/web")
        )

        local containers = { { name = "main", image = "registry.example/app:typo" } }
        cluster.plane:patch(web, { spec = { template = { spec = { containers = containers } } } })
        local pod = cluster.kubelet:await_pod(web)
        cluster.kubelet:waiting(pod, "ImagePullBackOff", "Back-off pulling image")
        cluster.plane:create(objects.event(pod, "Failed", "manifest unknown"))
        scene.settled(web, { replicas = 4 })

        local diagnosis = explain("deploy/web")
        S.expect({ status = "InProgress", available = true, cause = "ImagePull" }, diagnosis)
        assert.matches("registry.example/app:typo", diagnosis.hint, 1, true)
        local set =
            cluster.plane:get("ReplicaSet", cluster.namespace, pod.metadata.ownerReferences[1].name)
        local chain = "Deployment/web ReplicaSet/%s Pod/%s Container/main Event/Failed"
        assert.equal(chain:format(set.metadata.name, pod.metadata.name), S.chain(diagnosis))
        assert.same({
            "deployments/web",
            "replicasets app=web",
            "pods app=web",
            events_of(pod),
        }, requests_to_explain("deploy/web"))
    end)

    it("finds a quota that blocks a Deployment and a Job", function()
        cluster.plane:forbid_pods(cluster.namespace)
        local web, job = scene.create("deployment", "web"), scene.create("job", "migrate")
        cluster.plane:await_condition(web, "ReplicaFailure")
        cluster.plane:await_event(job, "FailedCreate")
        for _, target in ipairs({ "deploy/web", "job/migrate" }) do
            local diagnosis = explain(target)
            S.expect({ cause = "QuotaExceeded", fault = "configuration", pod = ABSENT }, diagnosis)
            assert.matches("exceeded quota: no-pods", diagnosis.detail, 1, true)
        end
    end)

    it("marks a StatefulSet's stuck pod outdated once the template is mended", function()
        local db = scene.create("statefulset", "db")
        cluster.kubelet:crash_looping(cluster.kubelet:await_pod(db))
        scene.settled(db, { replicas = 1 })
        local wanted = { cause = "CrashLoop", pod = "db-0", restarts = 3, outdated = ABSENT }
        S.expect(wanted, explain("sts/db"))

        cluster.plane:patch(
            db,
            { spec = { template = { metadata = { labels = { mended = "yes" } } } } }
        )
        scene.settled(db)
        S.expect(S.with(wanted, { outdated = true }), explain("sts/db"))
    end)

    it("follows a DaemonSet's pod through a change and its rollback", function()
        local node = cluster.kubelet:create_node(cluster.namespace)
        finally(function()
            cluster.plane:delete({ kind = "Node", metadata = { name = node } })
        end)
        local agent = scene.create("daemonset", "agent", {
            spec = { updateStrategy = { type = "OnDelete" } },
            pod_spec = { nodeSelector = { ["kubernetes.io/hostname"] = node } },
        })
        local pod =
            cluster.kubelet:unschedulable(cluster.kubelet:await_pod(agent), "1 Too many pods.")
        scene.settled(agent, { updatedNumberScheduled = 1 })
        local wanted =
            { cause = "Unschedulable", pod = pod.metadata.name, detail = "1 Too many pods." }
        S.expect(S.with(wanted, { outdated = ABSENT }), explain("ds/agent"))

        for _, step in ipairs({ { "yes", true }, { ks.null, ABSENT } }) do
            local template = { metadata = { labels = { changed = step[1] } } }
            scene.settled(cluster.plane:patch(agent, { spec = { template = template } }))
            S.expect(S.with(wanted, { outdated = step[2] }), explain("ds/agent"))
        end
    end)

    it("tells of a CronJob's last Job, and reads no other's pods", function()
        local cron = scene.create("cronjob", "nightly")
        local owned = { metadata = objects.owned_by(cron) }
        S.expect({ status = "Current", last_job = ABSENT }, scene.client:explain("cj/nightly"))
        local first = scene.ended_job("nightly-1", "succeeded", nil, owned)
        assert.same(
            { "cronjobs/nightly", "jobs", pods_of(first), EVICTIONS, events_of(cron) },
            requests_to_explain("cj/nightly")
        )

        local job, pod = scene.ended_job("nightly-2", "failed", { exit_code = 3 }, owned)
        local diagnosis = explain("cronjob/nightly")
        S.expect({ status = "Current", cause = ABSENT }, diagnosis)
        S.expect({ name = "nightly-2", cause = "AppError", exit_code = 3 }, diagnosis.last_job)
        assert.same(
            { "cronjobs/nightly", "jobs", pods_of(job), events_of(pod), events_of(cron) },
            requests_to_explain("cj/nightly")
        )
    end)

    it("goes from a custom resource to its workload, also through another", function()
        local shop = scene.create_custom("Storefront", "shop")
        local shard = scene.create_custom("Shard", "east", { metadata = objects.owned_by(shop) })
        local web = scene.create("deployment", "web", { metadata = objects.owned_by(shard) })
        cluster.kubelet:waiting(
            cluster.kubelet:await_pod(web),
            "CreateContainerConfigError",
            "no secret"
        )
        scene.settled(web, { replicas = 1 })
        local custom_kinds = "storefronts.explain.example.com,shards.explain.example.com"

        cluster.plane:patch_status(shop, UNREADY)
        local diagnosis = explain("storefront/shop", custom_kinds)
        S.expect({ reason = "Rolling", cause = "ConfigError", detail = "no secret" }, diagnosis)
        assert.matches("^Storefront/shop Shard/east Deployment/web ReplicaSet/", S.chain(diagnosis))

        cluster.plane:patch_status(shard, UNREADY)
        diagnosis = explain("shards.explain.example.com/east", custom_kinds)
        assert.matches(
            "^Shard/east Deployment/web ReplicaSet/.* Container/main$",
            S.chain(diagnosis)
        )

        local built_in =
            { "deployments", "statefulsets", "daemonsets", "replicasets", "jobs", "pods" }
        local limited = scene.client_with({
            { verbs = { "get" }, resources = { "storefronts" } },
            { verbs = { "list" }, resources = built_in },
        })
        local missing = { "PersistentVolumeClaim", "Shard", "Event" }
        S.expect({ cause = ABSENT, missing = missing }, limited:explain("storefront/shop"))
    end)

    it("lists a namespace's events once when many pods are in trouble", function()
        local set = scene.create("replicaset", "many", { spec = { replicas = 7 } })
        cluster.kubelet:await_pods(set, 7)
        scene.settled(set)
        assert.same(
            { "replicasets/many", "pods app=many", "events" },
            requests_to_explain("rs/many")
        )
    end)

    it("keeps the verdict, and says what is missing, without rights", function()
        scene.ended_job("migrate", "failed")
        local client = scene.client_with({ { verbs = { "get" }, resources = { "jobs" } } })
        local wanted = { status = "Failed", cause = "Unknown", missing = { "Pod", "Event" } }
        S.expect(wanted, client:explain("job/migrate"))

        client = scene.client_with({ { verbs = { "list" }, resources = { "pods" } } })
        local diagnosis = client:explain("job/migrate", { logs = 5 })
        S.expect({ cause = "AppError", missing = { "Event" }, logs = ABSENT }, diagnosis)
        assert.matches("pods/log", diagnosis.logs_error)
        assert.equal("forbidden", select(3, client:explain("deploy/web")).code)
    end)

    describe("with logs", function()
        local kubelet_logs
        lazy_setup(function()
            kubelet_logs = log_server.start(cluster.plane)
        end)
        lazy_teardown(function()
            kubelet_logs:stop()
        end)

        local function create_pod(options)
            local containers = { { name = "proxy", image = "p" }, { name = "main", image = "m" } }
            local pod_spec = { containers = containers, restartPolicy = "Always" }
            local pod = scene.create("pod", "web", objects.merge({ pod_spec = pod_spec }, options))
            kubelet_logs:set(pod, "one\ntwo\nthree\n", { container = "main" })
            kubelet_logs:set(pod, "starting\npanic\n", { container = "main", previous = true })
            return pod
        end

        it("adds the last lines of the container to blame, only on request", function()
            cluster.kubelet:failed(create_pod(), { container = "main" })
            assert.equal("two\nthree\n", scene.client:explain("pod/web", { logs = 2 }).logs)
            assert.equal(2, #requests_to_explain("pod/web"))
        end)

        it("reads the previous run after a restart", function()
            cluster.kubelet:crash_looping(create_pod(), { container = "main" })
            S.expect(
                { logs = "panic\n", previous_run = true },
                scene.client:explain("pod/web", { logs = 1 })
            )
        end)

        it("reads the current run of a container that fails its readiness probe", function()
            local pod = cluster.kubelet:not_ready(create_pod(), { container = "main" })
            local about = { involvedObject = { fieldPath = "spec.containers{main}" } }
            cluster.plane:create(objects.event(pod, "Unhealthy", "HTTP 503", about))
            S.expect(
                { cause = "ProbeFailed", logs = "three\n" },
                scene.client:explain("pod/web", { logs = 1 })
            )
        end)

        it("asks for none of a container that never ran", function()
            cluster.kubelet:waiting(create_pod(), "ErrImagePull", "no", { container = "main" })
            local wanted = { cause = "ImagePull", logs = ABSENT, logs_error = ABSENT }
            S.expect(wanted, scene.client:explain("pod/web", { logs = 1 }))
        end)

        it("adds them to a CronJob's last Job", function()
            local owned = { metadata = objects.owned_by(scene.create("cronjob", "nightly")) }
            owned.pod_spec = { nodeName = kubelet_logs.node }
            kubelet_logs:set(
                select(2, scene.ended_job("nightly-1", "failed", nil, owned)),
                "disk full\n"
            )
            assert.equal(
                "disk full\n",
                scene.client:explain("cj/nightly", { logs = 9 }).last_job.logs
            )
        end)

        it("finds the pod of an owner that has no namespace", function()
            local fleet =
                scene.create_custom("Armature", cluster.namespace, nil, { scope = "Cluster" })
            cluster.plane:patch_status(fleet, UNREADY)
            cluster.kubelet:crash_looping(
                create_pod({ metadata = objects.owned_by(fleet) }),
                { container = "main" }
            )
            local diagnosis = scene.client:explain("armature/" .. cluster.namespace, { logs = 1 })
            S.expect(
                { namespace = ABSENT, pod_namespace = cluster.namespace, logs = "panic\n" },
                diagnosis
            )
        end)
    end)
end)
