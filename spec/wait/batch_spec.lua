local background = require("spec.support.background")
local cli = require("spec.support.cli")
local clients = require("spec.support.clients")
local expect = require("spec.support.expect")
local json = require("spec.support.json")
local live = require("spec.support.live")
local objects = require("spec.support.objects")
local scene_of = require("spec.explain.scene")
local world = require("spec.report.world")

local function outcomes(ending)
    local by_name = {}
    for _, found in ipairs(ending.targets) do
        by_name[found.name] = found.done and "done" or found.action or found.status
    end
    return by_name
end

live.describe("a wait that keeps going", function(cluster)
    local scene = scene_of(cluster)

    local function running_job(name)
        return cluster.kubelet:await_pod(scene.create("job", name, { spec = { backoffLimit = 0 } }))
    end

    for form, targets in pairs({
        names = { "job/a", "job/b", "job/c" },
        ["a selector"] = { kind = "jobs", selector = "" },
    }) do
        it("gives every outcome, by " .. form, function()
            local a, b, c = running_job("a"), running_job("b"), running_job("c")
            local policy = { { status = "Failed", fault = "infrastructure", action = "retry" } }
            local waiting =
                background.wait(cluster, targets, { keep_going = true, policy = policy })
            cluster.kubelet:oom_killed(a)
            waiting:await_change({ name = "a", action = "fail" })
            cluster.kubelet:preempted(b)
            waiting:await_change({ name = "b", action = "retry" })
            assert.is_true(waiting:goes_on())
            cluster.kubelet:succeeded(c)
            local _, failure = clients.assert_failure(
                "failed",
                "^job/a failed: OOM.*; job/b should be retried: Preempted",
                waiting:finish()
            )
            assert.same({ a = "fail", b = "retry", c = "done" }, outcomes(failure))
        end)
    end

    it("does not let a target take its failure back", function()
        local flaky = cluster.kubelet:crash_looping(scene.create("pod", "flaky"))
        local slow = scene.create("pod", "slow")
        local waiting = background.wait(cluster, { "pod/flaky", "pod/slow" }, {
            keep_going = true,
            policy = { { cause = "CrashLoop", action = "fail" } },
        })
        waiting:await_change({ name = "flaky", action = "fail" })
        cluster.kubelet:ready(flaky)
        cluster.kubelet:ready(slow)
        local _, failure = clients.assert_failure("failed", "CrashLoop", waiting:finish())
        assert.same({ flaky = "fail", slow = "done" }, outcomes(failure))
    end)

    it("has failed, and not only timed out, when another is still running", function()
        scene.ended_job("a", "failed")
        running_job("b")
        local _, failure = clients.assert_failure(
            "failed",
            "^job/a failed: AppError.*; job/b: ",
            background
                .wait(cluster, { "job/a", "job/b" }, { keep_going = true, timeout = 1 })
                :finish()
        )
        assert.same({ a = "fail", b = "wait" }, outcomes(failure))
    end)

    it("goes on past a target that must exist and does not", function()
        local b = running_job("b")
        local waiting = background.wait(
            cluster,
            { "job/a", "job/b" },
            { keep_going = true, must_exist = true }
        )
        waiting:await_change({ name = "b" })
        cluster.kubelet:succeeded(b)
        local _, failure =
            clients.assert_failure("not_found", "^job/a was not found", waiting:finish())
        assert.same({ a = "NotFound", b = "done" }, outcomes(failure))
    end)
end)

describe("a wait that keeps going, on a dump,", function()
    it("lets later rules fire too", function()
        local dump = world.text({
            world.pod("a", "oom"),
            world.pod("b", "pulling"),
            world.pod("c", "ready"),
        })
        local result = cli.run({
            "wait",
            "pods",
            "--all",
            "--from",
            "-",
            "--keep-going",
            "--fail-on=OOM,ImagePull:1m",
            "-ojson",
        }, { stdin = dump })
        assert.equal(1, result.code)
        assert.same({ a = "fail", b = "fail", c = "done" }, outcomes(json.decode(result.stdout)))
    end)
end)

live.describe("creating", function(cluster)
    local scene = scene_of(cluster)
    local POD = [[
# Source: pod.yaml
---
apiVersion: v1
kind: Pod
metadata: {generateName: work-}
spec:
  containers: [{name: main, image: registry.example/work:1}]
  volumes: [{name: keys, secret: {secretName: keys, defaultMode: 0440}}]
---
]]

    for form, text in pairs({
        YAML = POD,
        ["YAML as Notepad saves it"] = "\239\187\191" .. POD:gsub("\n", "\r\n"),
        ["YAML as PowerShell saves it"] = "\255\254" .. POD:gsub("\n", "\r\n"):gsub(".", "%0\0"),
    }) do
        it("takes " .. form .. ", with generateName and an octal mode", function()
            local pod = assert(scene.client:create(text))
            assert.matches("^work%-.", pod.metadata.name)
            assert.equal(
                tonumber("440", 8),
                cluster.plane:get(pod).spec.volumes[1].secret.defaultMode
            )
        end)
    end

    it("takes a table or JSON, in the manifest's namespace before the option's #smoke", function()
        local other = cluster.plane:namespace()
        local function namespace_of(manifest)
            return assert(scene.client:create(manifest, { namespace = other })).metadata.namespace
        end
        assert.equal(other, namespace_of(objects.job(nil, "a")))
        assert.equal(
            cluster.namespace,
            namespace_of(json.encode(objects.job(cluster.namespace, "b")))
        )
        assert.is_nil(namespace_of({
            apiVersion = "v1",
            kind = "Namespace",
            metadata = { generateName = "x-" },
        }))
    end)

    it("fails on a namesake, and on a field that the kind lacks", function()
        local job = objects.job(nil, "a")
        assert(scene.client:create(job))
        clients.assert_failure("conflict", "already exists", scene.client:create(job))
        local mistyped = objects.job(nil, "b", { spec = { backofLimit = 1 } })
        clients.assert_failure("api", "backofLimit", scene.client:create(mistyped))
    end)

    it("creates nothing of what is not one object", function()
        expect.refusal("got several", scene.client:create(POD .. POD))
        expect.refusal("one object", scene.client:create({ apiVersion = "v1", kind = "List" }))
        expect.refusal("one object", scene.client:create("[1]"))
        expect.refusal("give a manifest", scene.client:create("job.yaml"))
        expect.refusal("cannot read the JSON", scene.client:create('{"kind":'))
        assert.same({}, (cluster.plane:list("Pod", cluster.namespace)))
    end)
end)

live.describe("deleting", function(cluster)
    local scene = scene_of(cluster)

    it("takes a Job's pods too, unless told to orphan them", function()
        local taken = cluster.kubelet:await_pod(scene.create("job", "a"))
        local left = cluster.kubelet:await_pod(scene.create("job", "b"))
        assert.is_true(scene.client:delete("job/a"))
        assert.is_true(scene.client:delete("job/b", { propagation = "Orphan" }))
        cluster.plane:await_absence(taken)
        assert(scene.client:wait({ "job/a", "job/b" }, { deleted = true }))
        assert.is_nil(cluster.plane:get(left).metadata.ownerReferences)
    end)

    it("spares a namesake of the object that it was given", function()
        local first = scene.create("job", "a")
        assert(scene.client:delete(first))
        clients.assert_failure("not_found", "not found", scene.client:delete(first))
        local second = scene.create("job", "a")
        clients.assert_failure("not_found", "with uid", scene.client:delete(first))
        assert.is_not_nil(cluster.plane:get(second))
    end)

    it("takes everything only if the call says all", function()
        local function create()
            cluster.plane:create({
                kind = "Secret",
                metadata = { namespace = cluster.namespace, name = "a" },
            })
        end
        create()
        for _, empty in ipairs({
            { selector = "" },
            { selector = " " },
            { field_selector = "" },
            { field_selector = "=" },
            { selector = "", field_selector = "," },
            { selector = "", all = false },
        }) do
            expect.refusal(
                "add all = true",
                scene.client:delete(objects.merge(empty, { kind = "secret" }))
            )
        end
        for _, arguments in ipairs({
            { { kind = "secret", all = true } },
            { { kind = "secret", selector = "" }, { all = true } },
            { { kind = "secret", selector = "", field_selector = "metadata.name=a" } },
        }) do
            assert.equal(1, #cluster.plane:list("Secret", cluster.namespace))
            assert(scene.client:delete(arguments[1], arguments[2]))
            create()
        end
    end)

    it("takes what a selector matches, and no more", function()
        scene.create("job", "a")
        scene.create("job", "b")
        assert(scene.client:delete({ kind = "jobs", selector = "app=a" }))
        assert.same({ "b" }, clients.names((cluster.plane:list("Job", cluster.namespace))))
    end)
end)
