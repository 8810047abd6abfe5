local cli = require("spec.support.cli")
local files = require("spec.support.files")
local json = require("spec.support.json")
local ks = require("kubestatus")
local live = require("spec.support.live")
local scene_of = require("spec.explain.scene")
local xpath = require("spec.render.outputs").xpath
local world = require("spec.report.world")

local function gate()
    return files.temp_file("- {status: Failed, action: fail}", "gate.yaml")
end

live.describe("a report's gate, without some rights,", function(cluster)
    local scene = scene_of(cluster)

    local function run(resources, ...)
        local plane, namespace = cluster.plane, cluster.namespace
        local token, user = plane:service_account_token(namespace, "gate")
        plane:grant(user, namespace, { { verbs = { "list" }, resources = resources } })
        local kubeconfig =
            plane:write_kubeconfig({ user = { token = token }, namespace = namespace })
        return cli.run({ "report", "-o", "json", ... }, { kubeconfig = kubeconfig })
    end

    it("exits 5 and names the kinds that may hide a failure, but still prints", function()
        scene.ended_job("migrate", "failed")
        local result =
            run({ "daemonsets", "events" }, "--policy", gate(), "--kinds", "deploy,job,ds")
        assert.equal(5, result.code)
        assert.matches("refused to list Deployment, Job;", result.stderr)
        assert.same({ "Deployment", "Job" }, json.decode(result.stdout).refused)
        assert(ks.render(result.stdout, "table"))
        assert.equal(0, run({ "daemonsets" }).code)
    end)

    it("fails in JUnit too, with no item to blame", function()
        local result = run({ "jobs" }, "--policy", gate())
        local xml = assert(ks.render(result.stdout, "junit"))
        assert.same({ 5, "forbidden" }, { result.code, xpath(xml, "string(//failure/@type)") })
        assert.equal("0", xpath(ks.render(run({ "jobs" }).stdout, "junit"), "count(//failure)"))
    end)

    it("needs the pods of its items, but not their events", function()
        scene.create("job", "running")
        local result = run({ "jobs" }, "--policy", gate(), "--kinds", "jobs")
        assert.same({ 5, { "Pod" } }, { result.code, json.decode(result.stdout).refused })
        assert.equal(0, run({ "jobs", "pods" }, "--policy", gate(), "--kinds", "jobs").code)
    end)

    it("needs the kinds between its items and their pods", function()
        scene.create("deployment", "web")
        local result = run({ "deployments", "pods" }, "--policy", gate(), "--kinds", "deploy")
        assert.same({ 5, { "ReplicaSet" } }, { result.code, json.decode(result.stdout).refused })
    end)

    it("exits 1 if what it could read fails", function()
        scene.ended_job("migrate", "failed")
        assert.equal(1, run({ "jobs" }, "--policy", gate()).code)
    end)
end)

describe("a report's gate, on a dump,", function()
    for action, code in pairs({ fail = 1, retry = 75, wait = 0, accept = 0 }) do
        it("has a JUnit failure only if it does not pass, with " .. action, function()
            local dump = world.text({ world.job("migrate", "Failed"), world.pod("p", "pulling") })
            local policy = files.temp_file("- action: " .. action, "gate.yaml")
            local result = cli.run(
                { "report", "--from", "-", "--policy", policy, "-o", "junit" },
                { stdin = dump }
            )
            assert.same(
                { code, code == 0 and "0" or "2" },
                { result.code, xpath(result.stdout, "count(//failure)") }
            )
        end)
    end

    it("takes no kind that it lacks for refused", function()
        local dump = world.text({ world.job("migrate", "Complete") })
        local result = cli.run({ "report", "--from", "-", "--policy", gate() }, { stdin = dump })
        assert.equal(0, result.code)
    end)
end)
