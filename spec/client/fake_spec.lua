local expect = require("spec.support.expect")
local files = require("spec.support.files")
local json = require("spec.support.json")
local ks = require("kubestatus")
local live = require("spec.support.live")
local objects = require("spec.support.objects")
local process = require("spec.support.process")
local project = require("spec.support.project")
local shell = require("spec.support.shell")
local simulation = require("spec.support.simulation")
local states = require("spec.wait.states")

local function fake(options)
    return assert(ks.fake(objects.merge({ now = simulation.EPOCH }, options)))
end

local function job_ends(name, outcome)
    local status = { conditions = { { type = outcome, status = "True" } } }
    return { kind = "Job", metadata = { name = name }, status = status }
end

local function verbs_of(client)
    local verbs = {}
    for index, write in ipairs(client.writes) do
        verbs[index] = write.verb .. " " .. write.object.kind .. "/" .. write.object.metadata.name
    end
    return table.concat(verbs, ", ")
end

describe("ks.fake", function()
    it("starts from objects, a text or a path", function()
        local text = json.encode(states.job("x", "Complete"))
        for _, start in ipairs({
            { objects = { states.job("x", "Complete") } },
            { text = text },
            { path = files.temp_file(text) },
        }) do
            local client = fake(start)
            assert.equal("n", client.namespace)
            assert.equal("Current", client:status("job/x").status)
        end
        assert.same({}, fake():pods())
        assert.same({}, fake({ objects = {} }):list("jobs"))
    end)

    it("has the default namespace that is given, or else the only one that is used", function()
        local here, there = objects.job("a", "x"), objects.job("b", "y")
        assert.equal("default", fake({ objects = { here, there } }).namespace)
        local client = fake({ objects = { here, objects.job(nil, "z") }, namespace = "c" })
        assert.equal("c", client:get("job/z").metadata.namespace)
        assert.equal("not_found", select(3, client:get("job/x")).code)
        assert(client:create(objects.job("default", "x")))
    end)

    it("passes ten minutes on its own clock, which later calls go on from", function()
        local client = fake({
            objects = { states.job("x") },
            script = { { after = "15m", apply = job_ends("x", "Complete") } },
        })
        local _, message, failure = client:wait("job/x", { timeout = "10m" })
        assert.matches("^timed out after 10m", message)
        assert.near(600, failure.elapsed, 0.1)
        assert.equal(simulation.EPOCH + 600, failure.now)
        assert.near(300, assert(client:wait("job/x", { timeout = "1h" })).elapsed, 0.1)
    end)

    it("sleeps on that clock too", function()
        local client = fake({ script = { { after = "1h", apply = states.job("x") } } })
        assert(client:sleep("59m"))
        assert.same({}, client:list("jobs"))
        assert(client:sleep("1m"))
        assert.equal(1, #client:list("jobs"))
    end)

    it("judges each state with the user's policy, and tells of it", function()
        local deployment, told = states.deployment("web", "rolling"), {}
        local replica_set = states.replica_set("web")
        local client = fake({
            objects = { deployment, replica_set },
            script = { { after = 30, apply = states.pod("web", "ErrImagePull", replica_set) } },
        })
        local _, _, failure = client:wait("deploy/web", {
            policy = ks.policy.fail_fast,
            on_log = print,
            on_change = function(diagnosis)
                told[diagnosis.cause or diagnosis.status] = true
            end,
        })
        assert.same({ "failed", "ImagePull" }, { failure.code, failure.culprit.cause })
        assert.near(90, failure.elapsed, 0.1)
        assert.same({ InProgress = true, ImagePull = true }, told)
    end)

    it("joins what refers to an object by its name alone", function()
        local client = fake({
            text = [[
kind: Pod
metadata:
  name: x-1
  labels: { app: x }
  ownerReferences: [{ kind: Job, name: x, controller: true }]
status:
  phase: Pending
  containerStatuses: [{ name: main, state: { waiting: { reason: InvalidImageName } } }]
]],
            script = { { after = 5, apply = objects.job(nil, "x") } },
        })
        assert.equal("x-1", select(3, client:wait("job/x")).culprit.pod)
    end)

    it("deletes, and takes an object with another uid for a new one", function()
        for _, step in ipairs({
            { after = 5, delete = "job/x" },
            { after = 5, apply = states.job("x", "Complete", { uid = "another" }) },
        }) do
            for _, job in ipairs({ states.job("x"), objects.job("n", "x") }) do
                local client = fake({ objects = { job }, script = { step } })
                assert.equal("gone", select(3, client:wait("job/x")).code)
            end
        end
    end)

    it("lets a step replace the parts that it has, and keeps the others", function()
        local step =
            { apply = { kind = "Job", metadata = { name = "x" }, status = { active = 1 } } }
        local job =
            fake({ objects = { states.job("x", "Failed") }, script = { step } }):get("job/x")
        assert.same({ active = 1 }, job.status)
        assert.same({ app = "x" }, job.metadata.labels)
        assert.equal("Never", job.spec.template.spec.restartPolicy)
    end)

    it("counts pods", function()
        local script = {}
        for index = 1, 3 do
            script[index] = { after = 10 * index, apply = states.pod("p" .. index, "running") }
        end
        local options = { selector = "app", phase = "Running", count = 2 }
        assert.equal(2, #assert(fake({ script = script }):wait_pods(options)))
    end)

    it("gives a watch its own writes too, and lets its callback wait", function()
        local widget, seen = states.widget("w", "blank"), {}
        local client = fake({
            script = {
                { after = 1, apply = widget },
                { after = 9, apply = job_ends("w", "Complete") },
            },
        })
        local _, message = client:watch("widgets", nil, function(change, object)
            table.insert(seen, change .. " " .. tostring((object.status or {}).phase))
            if not object.status then
                assert(client:wait(assert(client:create(objects.job(nil, "w")))))
            end
            assert(client:patch_status(object, { phase = "Ready" }))
        end)
        assert.same({ "ADDED nil", "MODIFIED Ready" }, seen)
        assert.equal("the script has ended, so this would wait for ever", message)
        assert.equal("create Job/w" .. (", patch_status Widget/w"):rep(2), verbs_of(client))
    end)

    it("keeps a cache current", function()
        local alerts = {}
        local client = fake({
            objects = { states.job("x") },
            script = { { after = "1h", apply = job_ends("x", "Failed") } },
        })
        local cache = client:cache(nil, {
            on_change = function(diagnosis)
                table.insert(alerts, diagnosis.status)
            end,
        })
        assert(cache:run({ timeout = "2h" }))
        assert.same({ "InProgress", "Failed" }, alerts)
        assert.equal("Failed", assert(cache:status("job/x")).status)
    end)

    it("keeps a cache current in each further run or sync", function()
        local client = fake({ script = { { after = "90s", apply = states.job("x") } } })
        local cache = client:cache()
        assert(cache:sync())
        assert(cache:run({ timeout = "2m" }))
        assert.equal(1, #cache:list("jobs"))
        assert(client:delete("job/x"))
        assert(cache:sync())
        assert.same({}, cache:list("jobs"))
    end)

    it("watches from a version", function()
        local client, seen = fake(), {}
        local version = client:create(objects.job(nil, "x")).metadata.resourceVersion
        assert(client:create(objects.job(nil, "y")))
        client:watch("jobs", { resource_version = version }, function(_, job)
            table.insert(seen, job.metadata.name)
        end)
        assert.same({ "y" }, seen)
    end)

    it("ends a watch that answers each of its writes with another", function()
        local client = fake({ objects = { states.widget("w", "blank") } })
        local _, message = client:watch("widgets", nil, function(_, widget)
            assert(client:patch_status(widget, { count = #client.writes }))
        end, { timeout = "1h" })
        assert.matches("each write leads to another", message)
    end)

    it("applies a definition and its resource, and awaits that one's first status", function()
        local crd = objects.crd("Widget")
        local client = fake({ script = { { after = 4, apply = states.widget("w", "stuck") } } })
        local applied = assert(client:apply({ objects.custom(crd, "n", "w"), crd }))
        assert.equal("failed", select(3, client:wait(applied)).code)
    end)

    it("takes a kind's names, scope and subresource from its definition", function()
        local crd = objects.crd("Mouse")
        crd.spec.scope, crd.spec.names.plural = "Cluster", "mice"
        crd.spec.versions[1].subresources = nil
        local applied = fake()
        assert(applied:apply(crd))
        for _, client in ipairs({ applied, fake({ objects = { crd } }) }) do
            assert(client:cache(nil, { kinds = { "mice." .. crd.spec.group } }):sync())
            local mouse = assert(client:create(objects.custom(crd, nil, "m")))
            assert.is_nil(mouse.metadata.namespace)
            assert.matches("no status subresource", select(2, client:patch_status(mouse, {})))
        end
    end)

    it("completes an object that was written by hand, but not the scope of a saved one", function()
        local task = { apiVersion = "a.example/v1", kind = "Task", metadata = { name = "t" } }
        task.spec = { image = "x" }
        local client = fake({ objects = { items = { task, job_ends("x", "Failed") } } })
        local metadata = client:get("task/t").metadata
        assert.same({ "default", 1 }, { metadata.namespace, metadata.generation })
        assert.equal("batch/v1", client:get("job/x").apiVersion)
        task.metadata.resourceVersion = "7"
        assert.is_nil(fake({ objects = { task } }):get("task/t").metadata.namespace)
    end)

    it("never takes the status from before a new spec for the end of its rollout", function()
        local function web(minimum, status)
            local spec = { replicas = 0, minReadySeconds = minimum }
            return objects.merge(objects.deployment(nil, "web"), { spec = spec, status = status })
        end
        local progressed = { type = "Progressing", status = "True" }
        progressed.reason = "NewReplicaSetAvailable"
        local done = { conditions = { { type = "Available", status = "True" }, progressed } }
        local client = fake({
            objects = { web(1, done) },
            script = { { after = 60, apply = web(2, done) }, { after = 90, apply = web(3) } },
        })
        assert.equal("Current", client:status("deploy/web").status)
        assert.near(60, assert(client:wait(assert(client:apply(web(2))))).elapsed, 0.1)
        assert(client:sleep(60))
        assert.equal(3, client:get("deploy/web").metadata.generation)
        assert.equal("InProgress", client:status("deploy/web").status)
    end)

    it("has the logs of its dump, and none otherwise", function()
        local pod = json.encode(states.pod("p", "running"))
        local heading = " logs for container main of pod n/p ====\n"
        local text = pod .. "\n==== START" .. heading .. "one\ntwo\n==== END" .. heading
        assert.equal("two\n", fake({ text = text }):logs("p", { tail = 1 }))
        assert.equal("one\ntwo\n", fake({ text = text }):logs("p"))
        assert.equal("", fake({ text = pod }):logs("p"))
        assert.equal("not_found", select(3, fake():logs("p")).code)
    end)

    it("stops when it is told to, or closed", function()
        local client = fake({ objects = { states.job("x") } })
        local function abort()
            return true
        end
        assert.equal("aborted", select(3, client:wait("job/x", { abort = abort })).code)
        client:close()
        assert.equal("aborted", select(3, client:get("job/x")).code)
    end)

    it("names the step that is wrong", function()
        local function with(step)
            return ks.fake({ script = { { apply = states.job("x") }, step } })
        end
        expect.refusal("step 2 of the script", with({ apply = "kind: [" }))
        expect.refusal(
            "step 2 of the script: an object has no metadata.name",
            with({ apply = { kind = "Job" } })
        )
        expect.refusal("step 2 of the script", with({ delete = "x" }))
        expect.refusal(
            "step 2 of the script: job/y was not found",
            with({ after = 1, delete = "job/y" }):wait("job/x")
        )
        assert.error_matches(function()
            with({ at = 1, delete = "job/x" })
        end, "step 2 of the script: unknown option at")
        assert.error_matches(function()
            with({ after = 1 })
        end, "step 2 of the script has no apply or delete")
        expect.refusal("no server", fake():request({ path = "/version" }))
    end)
end)

live.describe("ks.fake beside a real server", { controllers = false }, function(cluster)
    ---What a script could branch on, after each of some writes.
    local function outcomes_of(client)
        local outcomes = {}
        local function note(result, _, failure)
            local object = type(result) == "table" and (result[1] or result.metadata) or {}
            table.insert(outcomes, { failure and failure.code or "ok", object.generation })
            return result
        end
        local web = objects.deployment(nil, "web", { spec = { replicas = 1 } })
        local first = note(client:create(objects.job(nil, "x")))
        note(client:create(objects.job(nil, "x")))
        note(client:apply(web))
        note(client:apply(web))
        local scaled = note(client:apply(objects.merge(web, { spec = { replicas = 2 } })))
        note(client:wait(scaled, { timeout = 0 }))
        note(client:patch_status("deploy/web", { replicas = 2, readyReplicas = 1 }))
        local patched = assert(client:patch_status("deploy/web", { readyReplicas = ks.null }))
        table.insert(outcomes, patched.status)
        note(client:patch_status("deploy/web", { replicas = 3 }, { resource_version = "1" }))
        note(client:patch_status("deploy/none", { replicas = 3 }))
        note(client:delete("job/x"))
        note(client:delete("job/x"))
        note(client:create(objects.job(nil, "x")))
        note(client:patch_status(first, { active = 1 }))
        note(client:delete(first))
        note(client:delete({ kind = "jobs", selector = "app=x" }))
        note(client:wait("job/x", { deleted = true }))
        note(client:apply(objects.merge(first, { metadata = { name = "gone" } })))
        note(client:apply(objects.merge(web, { metadata = { resourceVersion = "1" } })))
        note(client:apply(objects.job("no-such-namespace", "x")))
        note(client:create({ apiVersion = "v1", kind = "ConfigMap" }))
        note(client:patch_status("deploy/web", { conditions = {} }))
        local job = objects.job(nil, "y")
        note(client:apply(job))
        note(client:apply(job))
        job.spec.template.spec.containers[1].image = "another"
        note(client:apply(job))
        local secret = { apiVersion = "v1", kind = "Secret", metadata = { name = "s" } }
        secret.stringData = { key = "value" }
        table.insert(outcomes, note(client:create(secret)).data)
        return outcomes
    end

    it("answers writes as that does", function()
        local kubeconfig = cluster.plane:write_kubeconfig({ namespace = cluster.namespace })
        local client, faked = assert(ks.connect({ kubeconfig = kubeconfig })), fake()
        assert.same(outcomes_of(client), outcomes_of(faked))
        client:close()
        assert.equal(12, #faked.writes)
        assert.matches("web, delete Job/x, create Job/x, delete Job/x, apply", verbs_of(faked))
    end)
end)

describe("the deploy gate's own spec #once", function()
    it("passes under plain busted", function()
        local argv = { project.interpreter, shell.output({ "which", "busted" }), "." }
        local options = { cwd = project.path("examples/deploy_gate"), env = project.lua_env }
        local result = process.run(argv, options)
        assert.matches("4 successes / 0 failures / 0 errors", result.stdout)
    end)
end)
