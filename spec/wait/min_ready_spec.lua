local background = require("spec.support.background")
local cli = require("spec.support.cli")
local files = require("spec.support.files")
local json = require("spec.support.json")
local ks = require("kubestatus")
local lists = require("spec.support.lists")
local live = require("spec.support.live")
local objects = require("spec.support.objects")
local scene_of = require("spec.explain.scene")
local simulation = require("spec.support.simulation")
local states = require("spec.wait.states")

local merge, stamp = objects.merge, simulation.stamp

local REVISION = "deployment.kubernetes.io/revision"
local DELETING = { metadata = { deletionTimestamp = stamp(0) } }

local function workload(kind, name, spec, status, metadata)
    local identity = { uid = "uid-" .. name, generation = 2, creationTimestamp = stamp(-900) }
    local built = objects[kind]("n", "web", { metadata = merge(identity, metadata), spec = spec })
    built.metadata.name, built.status = name, merge({ observedGeneration = 2 }, status)
    return built
end

---`state` is one of those of states.pod, or when a ready pod with no probe started.
local function pod(name, owner, state, labels)
    local started = type(state) == "number" and stamp(state)
    local built = merge(states.pod(name, started and "ready" or state, owner), {
        metadata = { creationTimestamp = stamp(-900), labels = merge({ app = "web" }, labels) },
        spec = { restartPolicy = "Always" },
    })
    if started then
        built.status.conditions[1].lastTransitionTime = started
        built.status.containerStatuses[1].state.running.startedAt = started
    end
    return built
end

local function counts(replicas, updated, ready)
    local status = { replicas = replicas, updatedReplicas = updated, readyReplicas = ready }
    return merge(status, { availableReplicas = ready, fullyLabeledReplicas = replicas })
end

---A Deployment at revision 2, its ReplicaSet, and a pod for each state. Its controller counts as
---ready all that ever were.
local function rollout(pod_states)
    local size, ready =
        #pod_states, #lists.filter(pod_states, function(state)
            return type(state) == "number" or state == "looping"
        end)
    local spec, status = { replicas = size }, counts(size, size, ready)
    local revision = { annotations = { [REVISION] = "2" } }
    status.conditions = { { type = "Available", status = "True" } }
    local web = workload("deployment", "web", spec, status, revision)
    local set =
        workload("replicaset", "web-2", spec, status, merge(revision, objects.owned_by(web)))
    local all = { web, set }
    for index, state in ipairs(pod_states) do
        all[#all + 1] = pod("web-2-" .. index, set, state)
    end
    return all
end

local function changed(all, index, fields)
    all[index] = merge(all[index], fields)
    return all
end

describe("--min-ready on a dump", function()
    local UP, BROKEN = -600, "ImagePullBackOff"

    local function wait(all, flags)
        local dump = files.temp_file(json.encode({ kind = "List", items = all }))
        local line = ("wait %s/web -o json --timeout 0 --now %s --min-ready %s"):format(
            all[1].kind,
            stamp(0),
            flags
        )
        local result = cli.run(lists.joined(lists.words(line), { "--from", dump }))
        return result.code, json.decode(result.stdout).targets[1]
    end

    local function assert_counts(code, message, all, flags)
        local actual, diagnosis = wait(all, flags)
        assert.same({ code, message }, { actual, diagnosis.message:match("^[^;]*") })
        return diagnosis
    end

    it("is done with enough pods, and warns of the rest", function()
        local all = rollout({ UP, UP, BROKEN })
        local done =
            assert_counts(0, "Updated and ready: 2/3 (2 needed)", all, "2 --fail-on ImagePull")
        assert.is_nil(done.cause)
        assert.equal("PartlyReady", done.warnings[1].reason)
        assert.matches("ImagePull in pod web-2-3", done.warnings[1].message, 1, true)
        assert.equal(1, (wait(all, "2 --fail-on PartlyReady")))
    end)

    it("rounds a percentage up, and asks for no more than are wanted", function()
        local all = rollout({ UP, UP, BROKEN })
        assert_counts(0, "Updated and ready: 2/3 (1 needed)", all, "1%")
        assert_counts(0, "Updated and ready: 2/3 (2 needed)", all, "66%")
        assert.equal(
            "ImagePull",
            assert_counts(3, "Updated and ready: 2/3 (3 needed)", all, "67%").cause
        )
        assert_counts(3, "Updated and ready: 2/3 (3 needed)", all, "9")
        assert_counts(0, "Updated and ready: 2/2 (2 needed)", rollout({ UP, UP }), "9")
    end)

    it("under --strict, allows pods that are starting, and none in trouble", function()
        assert.equal(0, (wait(rollout({ UP, "ContainerCreating" }), "1 --strict")))
        local code, diagnosis = wait(rollout({ UP, BROKEN }), "1 --strict --fail-on ImagePull")
        assert.same({ 1, "ImagePull" }, { code, diagnosis.cause })
    end)

    it("outweighs a missed progress deadline only with enough pods", function()
        local missed =
            { type = "Progressing", status = "False", reason = "ProgressDeadlineExceeded" }
        local all = changed(rollout({ UP, "running" }), 1, { status = { conditions = { missed } } })
        assert.equal("PartlyReady", select(2, wait(all, "1")).warnings[1].reason)
        assert.same({ 0, 1 }, { wait(all, "1"), (wait(all, "2")) })
    end)

    for title, row in pairs({
        ["a pod that is terminating"] = { 3, DELETING },
        ["a pod that is ready between crashes"] = {
            3,
            { status = states.pod("p", "looping").status },
        },
        ["a pod that is short of minReadySeconds"] = { 1, { spec = { minReadySeconds = 601 } } },
        ["a generation that was not observed"] = { 1, { metadata = { generation = 3 } } },
        ["an unseen ReplicaSet"] = { 1, { metadata = { annotations = { [REVISION] = "3" } } } },
        ["a ReplicaSet not yet made"] = { 1, { status = { updatedReplicas = 0 } } },
        ["a ReplicaSet that is being deleted"] = { 2, DELETING },
        ["a paused Deployment"] = { 1, { spec = { paused = true } } },
        ["a Deployment that is being deleted"] = { 1, DELETING },
    }) do
        it("is not done with " .. title, function()
            assert.equal(0, (wait(rollout({ UP, "running" }), "1")))
            assert.equal(3, (wait(changed(rollout({ UP, "running" }), row[1], row[2]), "1")))
        end)
    end

    it("does not count the pods of an old ReplicaSet", function()
        local all = changed(rollout({ BROKEN }), 1, { status = counts(2, 1, 1) })
        local metadata = merge(objects.owned_by(all[1]), { annotations = { [REVISION] = "1" } })
        all[4] = workload("replicaset", "web-1", { replicas = 1 }, counts(1, 1, 1), metadata)
        all[5] = pod("web-1-1", all[4], UP)
        assert_counts(3, "Updated and ready: 0/1 (1 needed)", all, "1")
    end)

    it("goes by the usual rule without the pods, or when none is wanted", function()
        local message = "Its pods cannot be read, so all must be updated and ready"
        assert_counts(3, message, { rollout({ UP, BROKEN })[1] }, "1")
        assert.equal(0, (wait({ rollout({ UP, UP })[1] }, "1")))
        assert.equal("NoPodsWanted", select(2, wait(rollout({}), "50%")).warnings[1].reason)
    end)

    ---Each pod is "old", "new", or either with a "!" if it is broken.
    local function set_of(kind, spec, pods)
        local size, updated, ready = 0, 0, 0
        local all = { workload(kind, "web", spec, {}) }
        for revision, broken in pods:gmatch("(%a+)(!?)") do
            local name = "web-" .. size + (spec.ordinals or { start = 0 }).start
            local labels = { ["controller-revision-hash"] = revision }
            labels["pod-template-generation"] = revision == "new" and "2" or "1"
            all[#all + 1] = pod(name, all[1], broken == "" and UP or BROKEN, labels)
            size, ready = size + 1, ready + 1 - #broken
            updated = updated + (revision == "new" and 1 or 0)
        end
        local status = kind == "daemonset"
                and {
                    desiredNumberScheduled = size,
                    currentNumberScheduled = size,
                    updatedNumberScheduled = updated,
                    numberReady = ready,
                    numberAvailable = ready,
                }
            or merge(
                counts(size, updated, ready),
                { currentRevision = "old", updateRevision = "new" }
            )
        local annotations = { ["deprecated.daemonset.template.generation"] = "2" }
        return changed(all, 1, { status = status, metadata = { annotations = annotations } })
    end

    for _, kind in ipairs({ "statefulset", "daemonset" }) do
        it(("counts the new pods of a %s"):format(kind), function()
            local all = set_of(kind, { replicas = 3 }, "old new! new")
            assert_counts(0, "Updated and ready: 1/3 (1 needed)", all, "1")
            assert_counts(3, "Updated and ready: 1/3 (2 needed)", all, "2")
            assert.equal(3, (wait(changed(all, 1, { spec = { minReadySeconds = 601 } }), "1")))
        end)

        it(("awaits new pods of a %s under OnDelete"):format(kind), function()
            local spec = { replicas = 2, updateStrategy = { type = "OnDelete" } }
            local all = set_of(kind, spec, "old old")
            local held = assert_counts(3, "Updated and ready: 0/2 (1 needed)", all, "1")
            assert.matches("OnDelete", held.hint)
            assert.equal(3, (wait({ all[1] }, "1")))
            local code, done = wait(set_of(kind, spec, "old new"), "1")
            assert.same({ 0, "OldRevision" }, { code, done.warnings[1].reason })
        end)
    end

    it("lets pods below a partition make up the number, once all above it are ready", function()
        local spec = { replicas = 4, updateStrategy = { rollingUpdate = { partition = 2 } } }
        local function expect(code, count, pods)
            local message = ("Ready: %d/4 (3 needed, 2 of them updated)"):format(count)
            assert_counts(code, message, set_of("statefulset", spec, pods), "3")
        end
        expect(3, 1, "old old new! new")
        expect(3, 2, "old! old! new new")
        expect(0, 3, "old! old new new")
        spec.updateStrategy.rollingUpdate.partition = 4
        assert.equal(3, (wait(set_of("statefulset", spec, "old old old old"), "1")))
    end)

    it("does not count the pods that a StatefulSet is scaling away", function()
        assert.equal(3, (wait(set_of("statefulset", { replicas = 1 }, "new! new"), "1")))
        local spec = { replicas = 2, ordinals = { start = 5 } }
        assert.equal(0, (wait(set_of("statefulset", spec, "new! new"), "1")))
    end)

    it("counts the pods of a ReplicaSet or ReplicationController", function()
        local set = workload("replicaset", "web", { replicas = 2 }, counts(2, 2, 1))
        local controller = merge(set, { apiVersion = "v1", kind = "ReplicationController" })
        controller.spec = merge(set.spec, {})
        controller.spec.selector = { app = "web" }
        for _, owner in ipairs({ set, controller }) do
            local all = { owner, pod("a", owner, UP), pod("b", owner, BROKEN) }
            assert.same({ 0, 3 }, { wait(all, "50%"), (wait(all, "51%")) })
        end
    end)

    it("leaves other kinds alone", function()
        assert.equal(3, (wait({ states.job("web") }, "1")))
        assert.equal(0, (wait({ states.job("web", "Complete") }, "5")))
    end)

    it("refuses what is no count or percentage", function()
        for _, text in ipairs({ "0", "0%", "101%", "-1", "1.5", "12.5%", "%", "half", "" }) do
            local result = cli.run({ "wait", "deploy/web", "--min-ready=" .. text })
            assert.equal(2, result.code)
            assert.matches("from 1% to 100%, not '" .. text .. "'", result.stderr, 1, true)
        end
    end)

    it("goes with neither --for nor --deleted", function()
        for flag, problem in pairs({ ["--for=create"] = "give one", ["--deleted"] = "deletion" }) do
            local result = cli.run({ "wait", "deploy/web", "--min-ready", "1", flag })
            assert.equal(2, result.code)
            assert.matches(problem, result.stderr)
        end
    end)
end)

describe("min_ready over time", function()
    local function world_of(all)
        local world = simulation.new()
        for _, object in ipairs(all) do
            world:put(object)
        end
        return world
    end

    it("awaits the staying up of only as many pods as it needs", function()
        for needed, time in ipairs({ 0, 4, 10 }) do
            local world = world_of(rollout({ 0, -60, -6, "ImagePullBackOff" }))
            world:assert_wait("ok", time, "deploy/web", { min_ready = needed })
        end
    end)

    it("does not pass an untried pod at the timeout while the others are in trouble", function()
        for state, code in pairs({ running = "ok", looping = "timeout" }) do
            world_of(rollout({ 0, state })):assert_wait(
                code,
                3,
                "deploy/web",
                { min_ready = 1, timeout = 3 }
            )
        end
    end)

    it("is not ok if a pod that counted exits meanwhile", function()
        local all = rollout({ -60, 0, "running" })
        local world, exited = world_of(all), states.pod("p", "OOMKilled").status.containerStatuses
        world:put_at(4, merge(all[4], { status = { containerStatuses = exited } }))
        world:assert_wait("timeout", 30, "deploy/web", { min_ready = 2, timeout = 30 })
    end)

    it("does not count a pod whose liveness probe is failing", function()
        local probed = { name = "main", livenessProbe = { tcpSocket = { port = 1 } } }
        local function assert_ends(code, time, needed)
            local all = changed(
                rollout({ -600, -12, "running" }),
                4,
                { spec = { containers = { probed } } }
            )
            all[#all + 1] = objects.event(all[4], "Unhealthy", "Liveness probe failed: refused", {
                metadata = { name = "e", uid = "e" },
                involvedObject = { fieldPath = "spec.containers{main}" },
                firstTimestamp = stamp(-1),
                lastTimestamp = stamp(-1),
            })
            world_of(all):assert_wait(code, time, "deploy/web", { min_ready = needed, timeout = 5 })
        end
        assert_ends("ok", 0, 1)
        assert_ends("timeout", 5, 2)
    end)

    it("ends when minReadySeconds have passed, which no event marks", function()
        local all = changed(rollout({ -60, "running" }), 1, { spec = { minReadySeconds = 90 } })
        world_of(all):assert_wait("ok", 30, "deploy/web", { min_ready = 1 })
    end)

    it("under stable_for, is not set back by a pod that it does not need", function()
        local all = rollout({ -60, -30 })
        local world = world_of(all)
        for time = 5, 25, 10 do
            world:put_at(time, pod("web-2-2", all[2], "OOMKilled"))
            world:put_at(time + 2, pod("web-2-2", all[2], time + 2))
        end
        world:assert_wait("ok", 30, "deploy/web", { min_ready = 1, stable_for = 30 })
    end)

    for _, plural in ipairs({ "pods", "replicasets" }) do
        it(("takes no pod for granted if %s may not be listed"):format(plural), function()
            local world = world_of(rollout({ -60, "running" }))
            world.list_refusals[plural] = 403
            world:assert_wait("timeout", 30, "deploy/web", { min_ready = 1, timeout = 30 })
        end)
    end

    it("raises for a bad value, and beside another test", function()
        for problem, options in pairs({
            ["min_ready must be a whole number"] = { min_ready = "0%" },
            ["deleted and min_ready exclude"] = { min_ready = 1, deleted = true },
            ["min_ready and condition exclude"] = { min_ready = 1, condition = "Ready" },
        }) do
            assert.error_matches(function()
                simulation.new():assert_wait("input", 0, "deploy/web", options)
            end, problem)
        end
    end)
end)

live.describe("min_ready with real controllers", { private = true }, function(cluster)
    local scene = scene_of(cluster)
    local NEW = {
        spec = { containers = { objects.deployment("n", "x").spec.template.spec.containers[1] } },
    }
    NEW.spec.containers[1].image = "registry.example/app:2"

    local function is_new(one)
        return one.spec.containers[1].image == NEW.spec.containers[1].image
    end

    ---Starts three pods, and then changes their image.
    local function upgraded(kind, spec, ready_count)
        local web = scene.create(kind, "web", { spec = spec })
        for _, one in ipairs(cluster.kubelet:await_pods(web, 3)) do
            cluster.kubelet:ready(one)
        end
        scene.settled(web, { [ready_count or "readyReplicas"] = 3 })
        return scene.settled(cluster.plane:patch(web, { spec = { template = NEW } }))
    end

    local function assert_done_after_one(web, target, pods)
        local waiting =
            background.wait(cluster, target, { min_ready = 1, policy = ks.policy.fail_fast })
        waiting:await_change({ status = "InProgress" })
        assert.is_true(waiting:goes_on())
        local new = cluster.kubelet:await_pods(web, pods, is_new)
        if new[2] then cluster.kubelet:waiting(new[2], "ImagePullBackOff") end
        cluster.kubelet:ready(new[1])
        local done = assert(waiting:finish()).targets[1]
        assert.equal("Updated and ready: 1/3 (1 needed)", done.message)
        local _, _, failure = scene.client:wait(target, { min_ready = "50%", timeout = 0 })
        assert.equal("timeout", failure.code)
        return done
    end

    it("is done for a Deployment when a new pod is ready, though another cannot start", function()
        local web = upgraded(
            "deployment",
            { replicas = 3, strategy = { rollingUpdate = { maxSurge = 2 } } }
        )
        assert.equal("PartlyReady", assert_done_after_one(web, "deploy/web", 2).warnings[1].reason)
    end)

    it("is not done under Recreate while the old pods are there", function()
        local web =
            scene.create("deployment", "web", { spec = { strategy = { type = "Recreate" } } })
        cluster.kubelet:ready(cluster.kubelet:bind(cluster.kubelet:await_pod(web), "absent"))
        assert(background.wait(cluster, "deploy/web", { min_ready = 1 }):finish())
        cluster.plane:patch(web, { spec = { template = NEW } })
        local _, _, failure = scene.client:wait("deploy/web", { min_ready = 1, timeout = 1 })
        assert.equal("timeout", failure.code)
    end)

    it("is done for a StatefulSet when its first new pod is ready", function()
        local web = upgraded("statefulset", { replicas = 3, podManagementPolicy = "Parallel" })
        assert_done_after_one(web, "sts/web", 1)
    end)

    it("is done for a DaemonSet when its first new pod is ready", function()
        for index = 1, 3 do
            cluster.kubelet:create_node("node-" .. index)
        end
        assert_done_after_one(upgraded("daemonset", {}, "numberReady"), "ds/web", 1)
    end)
end)
