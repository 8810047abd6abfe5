local background = require("spec.support.background")
local cli = require("spec.support.cli")
local health = require("spec.support.health")
local json = require("spec.support.json")
local ks = require("kubestatus")
local live = require("spec.support.live")
local new = require("kubestatus").health
local objects = require("spec.support.objects")
local project = require("spec.support.project")

local ECHO = "return { status = obj.spec.say, message = 'as told' }"

local function snapshot_of(object, source, streams)
    local scripts = new({ scripts = { ["*"] = source } })
    return assert(ks.snapshot({ text = json.encode(object), health = scripts, stream = streams }))
end

local function essence(verdict)
    return { verdict.status, verdict.reason or "", verdict.message, verdict.final }
end

describe("a snapshot with health scripts", function()
    for said, expected in pairs({
        Healthy = { "Current", "", "as told", false },
        Degraded = { "Failed", "Degraded", "as told", false },
        Progressing = { "InProgress", "Progressing", "as told", false },
        Suspended = { "InProgress", "Suspended", "as told", false },
        Missing = { "InProgress", "Missing", "as told", false },
        Unknown = { "InProgress", "Unknown", "as told", false },
    }) do
        it(("takes %s for %s"):format(said, expected[1]), function()
            for _, streams in ipairs({ false, true }) do
                local dump = snapshot_of(health.widget({ spec = { say = said } }), ECHO, streams)
                assert.same(expected, essence(dump:status("widget/w")))
                assert.same(expected, essence(dump:explain("widget/w")))
            end
        end)
    end

    it("gives Suspended as the cause", function()
        local dump = snapshot_of(health.widget({ spec = { say = "Suspended" } }), ECHO)
        local diagnosis = dump:explain("widget/w")
        assert.same({ "Suspended", "as told" }, { diagnosis.cause, diagnosis.detail })
    end)

    it("never takes a broken script for success", function()
        assert.equal("Current", ks.status(health.widget()).status)
        for _, source in ipairs({ ECHO, "if", "return true", "('x'):rep(2 ^ 30)" }) do
            local verdict = snapshot_of(health.widget(), source):status("widget/w")
            assert.same({ "InProgress", "Unknown" }, { verdict.status, verdict.reason })
        end
    end)

    it("uses the generic rules when no script applies or speaks", function()
        local stalled = { type = "Stalled", status = "True", reason = "Stuck", message = "stuck" }
        local widget = health.widget({ status = { conditions = { stalled } } })
        local expected = ks.status(widget)
        assert.equal("Failed", expected.status)
        assert.same(expected, snapshot_of(widget, "return {}"):status("widget/w"))
        local without = ks.snapshot({ text = json.encode(widget), health = new() })
        assert.same(expected, without:status("widget/w"))
    end)

    it("asks no script about built-in kinds, deleted objects or another system's rules", function()
        local healthy = "return { status = 'Healthy' }"
        local job = snapshot_of(objects.job("shop", "migrate"), healthy)
        assert.equal("InProgress", job:status("job/migrate").status)
        local deleted = health.widget({ metadata = { deletionTimestamp = objects.ago(0) } })
        assert.equal("Terminating", snapshot_of(deleted, healthy):status("widget/w").status)
        local dump = snapshot_of(health.widget({ spec = { say = "Degraded" } }), ECHO)
        assert.equal("Current", dump:status("widget/w", { compat = "kstatus" }).status)
    end)

    it("reports what the scripts say", function()
        local scripts = assert(new({ paths = { project.path("examples/health") } }))
        local path = project.path("examples/health/example.com/Database/testdata")
        local report = assert(ks.snapshot({ path = path, health = scripts }):report())
        assert.same({ Current = 1, Failed = 1, InProgress = 3 }, report.by_status)
        assert.equal("The volume is full", report.items[1].message)
    end)

    it("finds the script for list items that carry no kind", function()
        local items = { { metadata = { name = "w" }, spec = { say = "Degraded" } } }
        local list = { apiVersion = "example.com/v1", kind = "WidgetList", items = items }
        local dump = ks.snapshot({ text = json.encode(list), health = health.checker(ECHO) })
        assert.equal("Failed", dump:status("widget/w").status)
    end)
end)

live.describe("a cluster with health scripts", function(cluster)
    local crd = objects.crd("Database")
    local scripts = project.path("examples/health")
    local database

    local function report(status)
        cluster.plane:patch_status(database, objects.merge({ observedGeneration = 1 }, status))
    end

    local function wait(options, checker)
        local connect_options = { health = checker or assert(new({ paths = { scripts } })) }
        return background.wait(cluster, "database/orders", options, connect_options):finish()
    end

    before_each(function()
        cluster.plane:install_crd(crd)
        local options = { spec = { instances = 2 } }
        database = cluster.plane:create(objects.custom(crd, cluster.namespace, "orders", options))
        report({ phase = "Running", readyInstances = 1 })
    end)

    for name, interval in pairs({ watching = false, polling = 0.05 }) do
        it("waits through Degraded until Healthy, " .. name, function()
            local next_step = {
                InProgress = { phase = "Failed", lastError = "full" },
                Failed = { phase = "Running", readyInstances = 2 },
            }
            local seen = {}
            assert(wait({
                interval = interval or nil,
                on_change = function(diagnosis)
                    seen[#seen + 1] = diagnosis.status .. ": " .. diagnosis.message
                    if next_step[diagnosis.status] then report(next_step[diagnosis.status]) end
                end,
            }))
            assert.same({
                "InProgress: 1 of 2 instances are ready",
                "Failed: full",
                "Current: 2 of 2 instances are ready",
            }, seen)
        end)
    end

    it("fails a wait on Degraded when the policy says so", function()
        report({ phase = "Failed", lastError = "the volume is full" })
        local policy = ks.policy({ { status = "Failed", action = "fail" } })
        local _, message, result = wait({ policy = policy })
        assert.equal("failed", result.code)
        assert.matches("the volume is full", message)
    end)

    it("times out on a broken script, and names its line", function()
        local broken = new({ scripts = { ["*/Database"] = "\nreturn obj.a.b" } })
        local _, message, result = wait({ timeout = 0.2 }, broken)
        assert.equal("timeout", result.code)
        assert.matches("*/Database:2: attempt to index", message, 1, true)
    end)

    it("shows the health on the command line", function()
        local result = cli.run(
            { "health", "databases", "-n", cluster.namespace, "--scripts", scripts, "-o", "json" },
            { kubeconfig = cluster.plane.kubeconfig }
        )
        assert.same({
            {
                kind = "Database",
                namespace = cluster.namespace,
                name = "orders",
                status = "Progressing",
                message = "1 of 2 instances are ready",
            },
        }, json.decode(result.stdout))
    end)
end)

describe("a script's message that is not a string", function()
    for said, expected in pairs({
        Degraded = "Failed",
        Progressing = "InProgress",
        bad = "InProgress",
    }) do
        it(("does not make a source drop the status %s"):format(said), function()
            local source = ("return { status = %q, message = { 'full' } }"):format(said)
            local dump = snapshot_of(health.widget(), source)
            assert.equal(expected, dump:status("widget/w").status)
            assert.equal(expected, dump:explain("widget/w").status)
            assert.equal(expected, dump:report().items[1].status)
            assert.equal("", health.run(source).status)
        end)
    end
end)

describe("a script's status that is not a string", function()
    it("does not leave a source's verdict to the generic rules", function()
        local source = "return { status = false }"
        assert.equal("InProgress", snapshot_of(health.widget(), source):status("widget/w").status)
        assert.equal("", health.run(source).status)
    end)
end)
