-- Pods come as protobuf here, and revisions from the real controllers.
local background = require("spec.support.background")
local live = require("spec.support.live")
local objects = require("spec.support.objects")
local scene_of = require("spec.explain.scene")

live.describe("the field to fix, on a cluster", { private = true }, function(cluster)
    local scene = scene_of(cluster)

    local function path_of(pod)
        return (assert(scene.client:explain(pod)).field or {}).path
    end

    local function secret(name, key)
        return { name = name, key = key }
    end

    it("is found in each setting of a pod that waits", function()
        local container = {
            name = "main",
            args = { "serve" },
            envFrom = { { configMapRef = secret("a") }, { secretRef = secret("b") } },
            env = {
                { name = "C", valueFrom = { configMapKeyRef = secret("c", "k") } },
                { name = "D", valueFrom = { secretKeyRef = secret("d", "k") } },
            },
            securityContext = { runAsUser = 0 },
        }
        local sources = { { secret = secret("g") }, { configMap = secret("h") } }
        local spec = {
            securityContext = { runAsNonRoot = true, runAsUser = 1 },
            volumes = {
                { name = "e", secret = { secretName = "e" } },
                { name = "f", configMap = secret("f") },
                { name = "p", projected = { sources = sources } },
            },
        }
        local pod = scene.create("pod", "p", { container = container, spec = spec })
        local main, part = "containers[main].", "volumes[p].projected.sources["
        for words, path in pairs({
            ['configmap "a" not found'] = main .. "envFrom[0].configMapRef.name",
            ['secret "b" not found'] = main .. "envFrom[1].secretRef.name",
            ['configmap "c" not found'] = main .. "env[C].valueFrom.configMapKeyRef.name",
            ["couldn't find key k in Secret n/d"] = main .. "env[D].valueFrom.secretKeyRef.key",
            ['volume "e" : secret "e" not found'] = "volumes[e].secret.secretName",
            ['volume "f" : configmap "f" not found'] = "volumes[f].configMap.name",
            ['volume "p" : secret "g" not found'] = part .. "0].secret.name",
            ['volume "p" : configmap "h" not found'] = part .. "1].configMap.name",
            ["has runAsNonRoot and image will run as root"] = "securityContext.runAsNonRoot",
            ["runAsUser breaks non-root policy"] = main .. "securityContext.runAsUser",
        }) do
            cluster.kubelet:waiting(pod, "CreateContainerConfigError", words)
            assert.equal(path, path_of(pod))
        end
        cluster.kubelet:waiting(pod, "RunContainerError", 'exec: "serve": not found')
        assert.equal("containers[main].args", path_of(pod))
    end)

    it("is found in a pod that comes by a watch", function()
        local waiting = background.wait(cluster, "pod/p")
        waiting:await_change({ status = "NotFound" })
        local pod =
            scene.create("pod", "p", { container = { envFrom = { { secretRef = secret("b") } } } })
        cluster.kubelet:waiting(pod, "CreateContainerConfigError", 'secret "b" not found')
        local field = waiting:await_change({ cause = "ConfigError" }).field
        assert.equal("containers[main].envFrom[0].secretRef.name", field.path)
        cluster.kubelet:ready(pod)
        assert(waiting:finish())
    end)

    it("is found among a pod's constraints", function()
        local taints = { { key = "a", value = "1", effect = "NoSchedule" } }
        taints[2] = { key = "b", effect = "NoSchedule" }
        local labels = { disk = "ssd" }
        cluster.plane:create({
            apiVersion = "v1",
            kind = "Node",
            metadata = { name = "tainted", labels = labels },
            spec = { taints = taints },
        })
        local function field_of(name, spec)
            local pod = scene.create("pod", name, { spec = spec })
            local words = "0/1 nodes are available: 1 node(s) had untolerated taint(s)."
            cluster.kubelet:unschedulable(pod, words)
            return assert(scene.client:explain(pod)).field
        end
        local wanted = { key = "disk", operator = "NotIn", values = { "ssd" } }
        local terms = { nodeSelectorTerms = { { matchExpressions = { wanted } } } }
        local affinity =
            { nodeAffinity = { requiredDuringSchedulingIgnoredDuringExecution = terms } }
        assert.equal("disk NotIn (ssd)", field_of("p", { affinity = affinity }).value)
        assert.equal("nodeSelector.disk", field_of("q", { nodeSelector = { disk = "hdd" } }).path)
        assert.matches(
            "taint b:NoSchedule$",
            field_of("r", { tolerations = { taints[1] } }).message
        )
    end)

    describe("beside a StatefulSet's changes", function()
        local db

        before_each(function()
            db =
                scene.create("statefulset", "db", { container = { name = "main", image = "db:1" } })
            cluster.kubelet:ready(cluster.kubelet:await_pod(db))
            scene.settled(db, { readyReplicas = 1 })
        end)

        local function upgrade()
            local containers = { { name = "main", image = "db:2" } }
            local template = { spec = { containers = containers } }
            local change = { updateStrategy = { rollingUpdate = { partition = 1 } }, replicas = 2 }
            cluster.plane:patch(db, { spec = objects.merge(change, { template = template }) })
            local pod = cluster.kubelet:await_pod(db, function(one)
                return one.metadata.name == "db-1"
            end)
            cluster.kubelet:waiting(pod, "ErrImagePull", "db:2: not found")
            scene.settled(db, { replicas = 2 })
        end

        it("costs no request while it is done", function()
            local requests = scene.requests(function()
                assert.equal("Current", scene.client:explain(db).status)
            end)
            assert.not_matches("controllerrevisions", table.concat(requests, " "))
        end)

        it("is in the failure of a wait", function()
            upgrade()
            local policy = { { cause = "ImagePull", action = "fail" } }
            local _, message = scene.client:wait("sts/db", { policy = policy, timeout = 60 })
            assert.matches("revision 2; 1 pod of revision 1 still serves", message, 1, true)
            assert.matches("containers[main].image db:1 → db:2", message, 1, true)
        end)

        it("stays if its revisions may not be listed", function()
            upgrade()
            local resources = { "statefulsets", "pods", "events" }
            local client =
                scene.client_with({ { verbs = { "get", "list" }, resources = resources } })
            local diagnosis = assert(client:explain("sts/db"))
            assert.equal("containers[main].image", diagnosis.field.path)
            assert.same({ 1 }, { diagnosis.serving, diagnosis.changes, diagnosis.missing })
        end)
    end)
end)
