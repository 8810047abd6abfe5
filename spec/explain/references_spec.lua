local S = require("spec.rules.samples")
local clients = require("spec.support.clients")
local lists = require("spec.support.lists")
local live = require("spec.support.live")
local objects = require("spec.support.objects")
local scene_of = require("spec.explain.scene")

live.describe("what a pod refers to", { private = true }, function(cluster)
    local scene = scene_of(cluster)

    local function asked_for(word, body)
        return lists.filter(scene.requests(body), function(request)
            return request:find(word, 1, true)
        end)
    end

    describe("a node", function()
        local node, lost

        before_each(function()
            node = cluster.kubelet:create_node(cluster.namespace)
            lost = { cause = "NodeLost", root = { kind = "Node", name = node } }
        end)

        local function place(name, state)
            local set = scene.create("replicaset", name)
            local pod = cluster.kubelet:bind(cluster.kubelet:await_pod(set), node)
            pod = cluster.kubelet[state](cluster.kubelet, pod)
            scene.settled(set, { replicas = 1, readyReplicas = state == "ready" and 1 or nil })
            return pod
        end

        local function kill()
            local silent = S.unknown("Ready", "NodeStatusUnknown", "no word")
            cluster.plane:patch_status(
                cluster.plane:get("Node", nil, node),
                { conditions = { silent } }
            )
        end

        it("is not read for what is well", function()
            place("a", "ready")
            assert.same(
                {},
                asked_for("nodes", function()
                    assert(scene.client:explain("rs/a"))
                    assert(scene.client:wait("rs/a"))
                    assert(scene.client:report())
                end)
            )
        end)

        it("is read once for all its pods, and is one incident", function()
            for _, name in ipairs({ "a", "b", "c" }) do
                place(name, "crash_looping")
            end
            kill()
            local once, diagnoses, report = { "/api/v1/nodes metadata.name=" .. node }, nil, nil
            assert.same(
                once,
                asked_for("nodes", function()
                    diagnoses = assert(scene.client:explain({ kind = "rs", selector = "app" }))
                end)
            )
            assert.same(
                once,
                asked_for("nodes", function()
                    report = assert(scene.client:report())
                end)
            )
            S.expect(lost, diagnoses[3])
            assert.same({ 1, 3 }, { #report.incidents, #report.incidents[1].items })
            S.expect(lost, report.incidents[1])
        end)

        for _, kind in ipairs({ "ReplicaSet", "Pod" }) do
            it("ends a wait on a " .. kind .. " when it alone changes", function()
                local pod = place("a", "crash_looping")
                local policy = { { cause = "NodeLost", action = "fail" } }
                local failure = select(
                    3,
                    scene.client:wait(
                        kind == "Pod" and pod or "rs/a",
                        { timeout = 60, policy = policy, on_change = kill }
                    )
                )
                assert.equal("failed", failure.code)
                assert.is_true(failure.elapsed < 60, "it was only seen in the last look")
                S.expect(lost, failure.targets[1])
            end)
        end

        it("is read for an unready pod beside the one that is named", function()
            local elsewhere = cluster.kubelet:create_node(cluster.namespace .. "-2")
            kill()
            for stranded, name in ipairs({ "a", "b" }) do
                local set = scene.create("replicaset", name, { spec = { replicas = 2 } })
                local pods = cluster.kubelet:await_pods(set, 2)
                table.sort(pods, function(a, b)
                    return a.metadata.name < b.metadata.name
                end)
                for index, pod in ipairs(pods) do
                    pod = cluster.kubelet:bind(pod, index == stranded and node or elsewhere)
                    local unready = S.fails("Ready")
                    unready.lastTransitionTime = objects.ago(60)
                    cluster.plane:patch_status(
                        cluster.kubelet:not_ready(pod),
                        { conditions = { unready } }
                    )
                end
                scene.settled(set, { replicas = 2 })
                S.expect(lost, scene.client:explain("rs/" .. name))
            end
        end)

        it("is done without by a Role that may not read it", function()
            local pod = place("a", "crash_looping")
            kill()
            local resources = { "pods", "replicasets", "events" }
            local client =
                scene.client_with({ { verbs = { "get", "list", "watch" }, resources = resources } })
            S.expect({ cause = "CrashLoop", missing = S.ABSENT }, client:explain("rs/a"))
            cluster.plane:create(objects.event(pod, "NodeNotReady", "Node is not ready"))
            local expected = S.with(lost, { missing = { "Node" } })
            S.expect(expected, client:explain("rs/a"))
            local failure = select(3, client:wait("rs/a", { timeout = 0 }))
            assert.equal("timeout", failure.code)
            S.expect(expected, failure.targets[1])
            local report = assert(client:report(nil, { kinds = { "replicasets" } }))
            assert.is_nil(report.refused)
            S.expect(lost, report.items[1])
        end)
    end)

    it("a claim whose class does not exist is the root for explain, wait and report", function()
        local size = { requests = { storage = "1Gi" } }
        local template = {
            metadata = { name = "data" },
            spec = {
                accessModes = { "ReadWriteOnce" },
                storageClassName = "fast",
                resources = size,
            },
        }
        local set =
            scene.create("statefulset", "db", { spec = { volumeClaimTemplates = { template } } })
        cluster.kubelet:unschedulable(
            cluster.kubelet:await_pod(set),
            "pod has unbound immediate PersistentVolumeClaims"
        )
        local policy = { { fault = "configuration", action = "fail" } }
        local waited =
            select(3, scene.client:wait("sts/db", { timeout = 60, policy = policy })).targets[1]
        local expected = {
            cause = "Unschedulable",
            fault = "configuration",
            root = {
                kind = "PersistentVolumeClaim",
                namespace = cluster.namespace,
                name = "data-db-0",
            },
            detail = 'storageclass.storage.k8s.io "fast" not found',
        }
        S.expect(expected, waited)
        S.expect(expected, scene.client:explain("sts/db"))
        S.expect(expected, scene.client:report().items[1])
    end)

    it("a wait for deletion says which finalizer it waits on", function()
        local metadata =
            { namespace = cluster.namespace, name = "x", finalizers = { "example.com/backup" } }
        cluster.plane:delete(cluster.plane:create({ kind = "ConfigMap", metadata = metadata }))
        local _, message = scene.client:wait("cm/x", { deleted = true, timeout = 2 })
        assert.matches(
            "waiting on finalizer example.com/backup of ConfigMap x, for [1-9]%d*s",
            message
        )
    end)

    it("a report of all kinds takes what has a status, and only that", function()
        cluster.plane:patch_status(scene.create_custom("Silo", "s"), { phase = "Failed" })
        scene.create_custom("Memo", "m", nil, { status = false })
        scene.create("cronjob", "c")
        cluster.plane:create({
            kind = "ConfigMap",
            metadata = { namespace = cluster.namespace, name = "x" },
        })
        local report = assert(scene.client:report(nil, { kinds = { "all" } }))
        assert.same({ "s", "c" }, clients.names(report.items))
        assert.is_nil(report.missing)
    end)
end)
