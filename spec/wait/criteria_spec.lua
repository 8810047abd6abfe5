local background = require("spec.support.background")
local cli = require("spec.support.cli")
local clients = require("spec.support.clients")
local expect = require("spec.support.expect")
local json = require("spec.support.json")
local ks = require("kubestatus")
local live = require("spec.support.live")
local objects = require("spec.support.objects")
local scene_of = require("spec.explain.scene")

describe("the value that a wait's jsonpath demands", function()
    local function look(jsonpath)
        local data = { a = "b=c", spaced = " b c", whole = 3, part = 0.5, open = true }
        local metadata = { namespace = "n", name = "g", uid = "u" }
        local object = { apiVersion = "x.io/v1", kind = "Gadget", metadata = metadata, data = data }
        local text = json.encode(object):gsub("0%.5", "5e-1")
        local snapshot = assert(ks.snapshot({ text = text }))
        return snapshot:wait("gadget/g", { jsonpath = jsonpath })
    end

    for _, text in ipairs({
        "{.data.a}=b=c",
        '.data.spaced="b c"',
        "data.whole= 3 ",
        "data.part=0.5",
        "data.open=true",
        "..whole=3",
        "{.kind}=Gadget",
    }) do
        it("is there for " .. text, function()
            assert.equal("ok", assert(look(text)).code)
        end)
    end

    for text, unmet in pairs({
        ["{.data.a}=b"] = '{.data.a} is "b=c", not "b"',
        ["data.whole=3.0"] = 'data.whole is "3", not "3.0"',
        ["data.part=0.6"] = 'data.part is "5e-1", not "0.6"',
        ["..nothing"] = "..nothing is not set",
    }) do
        it("is not there for " .. text, function()
            assert.equal(unmet, select(3, look(text)).targets[1].unmet)
        end)
    end

    for text, words in pairs({
        ["{.a}{.b}"] = "position 5, expected = and a value",
        ["{.a}="] = "position 6, expected a value",
        ["{.a}==b"] = "position 6, expected one = and not two",
        ["{.a}!=b"] = "position 5, expected = and a value",
    }) do
        it("cannot be read from " .. text, function()
            expect.refusal(words, look(text))
        end)
    end
end)

live.describe("a wait with its own test for being done", function(cluster)
    local scene = scene_of(cluster)

    local function look(target, options)
        options.timeout = 0
        return scene.client:wait(target, options)
    end

    local function widget(status)
        return cluster.plane:patch_status(scene.create_custom("Gadget", "g"), status)
    end

    it("holds back what is Current until all of it holds #smoke", function()
        local pod = cluster.kubelet:ready(scene.create("pod", "p"))
        local waiting = background.wait(cluster, "pod/p", {
            condition = { "ready", "Initialized=TRUE" },
            jsonpath = "{.metadata.labels.stage}=live",
        })
        local held = waiting:await_change({ status = "InProgress", reason = "ConditionNotMet" })
        assert.equal("{.metadata.labels.stage} is not set", held.unmet)
        cluster.plane:patch(pod, { metadata = { labels = { stage = "test" } } })
        waiting:await_change({ unmet = '{.metadata.labels.stage} is "test", not "live"' })
        cluster.plane:patch(pod, { metadata = { labels = { stage = "live" } } })
        assert.is_nil(assert(waiting:finish()).targets[1].unmet)
    end)

    it("passes what is not Current, and keeps its status", function()
        cluster.kubelet:not_ready(scene.create("pod", "p"))
        for _, options in ipairs({ { condition = "Ready=False" }, { created = true } }) do
            local found = assert(look("pod/p", options)).targets[1]
            assert.same({ "InProgress", true }, { found.status, found.done, found.action })
        end
    end)

    it("ends at once on a final failure, unless that is awaited", function()
        scene.ended_job("j", "oom_killed")
        clients.assert_failure(
            "failed",
            "^job/j failed: OOM",
            scene.client:wait("job/j", { condition = "Complete", timeout = "1h" })
        )
        assert.equal(
            "OOM",
            assert(scene.client:wait("job/j", { condition = "Failed" })).targets[1].cause
        )
    end)

    it("asks the policy, and names the cause", function()
        cluster.kubelet:crash_looping(scene.create("pod", "p"))
        clients.assert_failure("timeout", "CrashLoop", look("pod/p", { condition = "Ready" }))
        local policy = { { cause = "CrashLoopBackOff", action = "fail" } }
        clients.assert_failure(
            "failed",
            "CrashLoop",
            scene.client:wait("pod/p", { condition = "Ready", policy = policy })
        )
    end)

    it("is not met by the default that accepts an unclaimed volume", function()
        local claim = cluster.plane:create({
            kind = "PersistentVolumeClaim",
            metadata = { namespace = cluster.namespace, name = "data" },
            spec = {
                accessModes = { "ReadWriteOnce" },
                resources = { requests = { storage = "1Gi" } },
            },
        })
        cluster.plane:await_event(claim, "FailedBinding")
        cluster.plane:create(objects.event(claim, "WaitForFirstConsumer", "waiting", {
            type = "Normal",
            lastTimestamp = objects.ago(-600),
        }))
        local printed = cli.run(
            { "wait", "pvc/data", "-n", cluster.namespace },
            { kubeconfig = cluster.plane.kubeconfig }
        ).stdout
        assert.matches("Nothing is wrong", printed)
        assert.not_matches("Fault", printed)
        assert.equal("Unclaimed", assert(look("pvc/data", {})).targets[1].cause)
        clients.assert_failure(
            "timeout",
            "Unclaimed",
            look("pvc/data", { jsonpath = "{.status.phase}=Bound" })
        )
    end)

    it("does not believe a condition of an earlier generation", function()
        local object = widget({
            conditions = { { type = "Synced", status = "True", observedGeneration = 1 } },
        })
        assert(look("gadget/g", { condition = "Synced" }))
        cluster.plane:patch(object, { spec = { size = 2 } })
        clients.assert_failure(
            "timeout",
            "generation 1, and not yet of 2",
            look("gadget/g", { condition = "Synced" })
        )
    end)

    it("takes the latest of a condition that is appended", function()
        widget({
            conditions = { { type = "Up", status = "True" }, { type = "Up", status = "False" } },
        })
        clients.assert_failure(
            "timeout",
            "Condition Up is False, not True",
            look("gadget/g", { condition = "Up" })
        )
    end)

    it("names the conditions that there are", function()
        cluster.kubelet:ready(scene.create("pod", "p"))
        clients.assert_failure(
            "timeout",
            "no condition Redy, only .*Ready",
            look("pod/p", { condition = "Redy" })
        )
    end)

    it("demands the value of every match, and refuses one that is a list", function()
        widget({ parts = { { up = true }, { up = false } } })
        clients.assert_failure(
            "timeout",
            '"false", not "true"',
            look("gadget/g", { jsonpath = ".status.parts[*].up=true" })
        )
        assert(look("gadget/g", { jsonpath = ".status.parts" }))
        clients.assert_failure(
            "input",
            "is a list",
            look("gadget/g", { jsonpath = ".status.parts=2" })
        )
    end)

    it("does not show what a Secret holds", function()
        local metadata = { namespace = cluster.namespace, name = "s" }
        cluster.plane:create({
            kind = "Secret",
            metadata = metadata,
            data = { key = "aHVudGVyMg==" },
        })
        local message = clients.assert_failure(
            "timeout",
            "differs",
            look("secret/s", { jsonpath = ".data.key=eA==" })
        )
        assert.not_matches("aHVudGVyMg", message)
        assert(look("secret/s", { jsonpath = ".data.key=aHVudGVyMg==" }))
    end)

    it("decides in Lua, by the object and its diagnosis", function()
        local pod = scene.create("pod", "p")
        local waiting = background.wait(cluster, "pod/p", {
            done = function(object, diagnosis)
                return object.metadata.name == "p" and diagnosis.cause == "ImagePull"
            end,
        })
        waiting:await_change({ done = false })
        cluster.kubelet:waiting(pod, "ErrImagePull")
        assert(waiting:finish())
    end)

    it("is lost with a run that is deleted before it holds", function()
        local job = scene.ended_job("j", "succeeded")
        local waiting =
            background.wait(cluster, "job/j", { jsonpath = ".metadata.annotations.seen" })
        waiting:await_change({ reason = "ConditionNotMet" })
        cluster.plane:delete(job)
        clients.assert_failure("gone", "job/j was deleted", waiting:finish())
    end)

    it("still heeds stable_for and strict", function()
        local web = scene.settled(scene.create("deployment", "web", { spec = { replicas = 0 } }))
        assert(look(web, { created = true }))
        clients.assert_failure(
            "timeout",
            "not yet stable",
            look(web, { created = true, stable_for = 60 })
        )
        clients.assert_failure("timeout", "zero", look(web, { created = true, strict = true }))
    end)

    it("is refused before anything is sent", function()
        assert.same(
            {},
            scene.requests(function()
                expect.refusal("at position 11", look("pod/p", { jsonpath = "{.status...x}" }))
                expect.refusal("TYPE=STATUS", look("pod/p", { condition = "Ready=" }))
            end)
        )
        assert.error_matches(function()
            look("pod/p", { deleted = true, condition = "Ready" })
        end, "exclude each other")
        for _, targets in ipairs({ { "pod/a", nil, "pod/c" }, { nil, "pod/b" } }) do
            assert.error_matches(function()
                scene.client:wait(targets)
            end, "has a gap")
        end
    end)
end)
