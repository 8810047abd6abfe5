local S = require("spec.rules.samples")
local ks = require("kubestatus")

describe("misuse", function()
    local pod, job = S.pod("p", "Running"), S.object("Job", "j")
    local dump = assert(ks.snapshot({ text = require("cjson").encode(job) }))

    -- The function, its arguments before the options, and options of which each is wrong.
    local calls = {
        { "status", { job }, { compat = "korifi", now = "yesterday", labels = true } },
        { "pod", { pod }, { now = true, labels = "yes", compat = "kstatus" } },
        { "scan", { '{"items":[]}' }, { now = 0 / 0, labels = 1 } },
        { "scanner", {}, { now = {}, label = true } },
        { "explain", { job, {} }, { now = "10m", logs = 5 } },
        { "pod_failure", { pod }, { compat = "helm", cluster_id = 7 } },
        { "task_conditions", { job, {} }, { compat = true, container = {} } },
        { "rollup", { {} }, { compat = "Spinnaker", container_prefix = false, prefix = "x" } },
        { "count_pods", { {} }, { compat = "aws", job = 1, phase = {} } },
        { "status", { dump, "job/j" }, { compat = "armada", namespace = 1 }, dump },
        { "explain", { dump, "job/j" }, { logs = -1, tail = 5 }, dump },
        { "task_conditions", { dump, "job/j" }, { container = 1, logs = 5 }, dump },
        { "rollup", { dump, {} }, { compat = "helm", selector = "a=b" }, dump },
    }

    local function complaint(fn, arguments)
        local returned, message = pcall(fn, (table.unpack or unpack)(arguments))
        assert.is_false(returned)
        return message
    end

    for _, call in ipairs(calls) do
        local name, arguments, wrong, source = call[1], call[2], call[3], call[4]
        it(
            ("of an option of %s%s raises by name"):format(source and "source:" or "", name),
            function()
                local slot = #arguments + 1
                for option, value in pairs(wrong) do
                    arguments[slot] = { [option] = value }
                    local message = complaint((source or ks)[name], arguments)
                    assert.matches(name .. ": .*option " .. option .. "%f[%W]", message)
                end
            end
        )
    end

    it("of an argument raises, and says which", function()
        assert.matches("status: the object must be", complaint(ks.status, { 7 }))
        assert.matches("status: the options must be", complaint(ks.status, { job, "helm" }))
        assert.matches("the related objects must be", complaint(ks.explain, { job, 7 }))
        assert.matches("the pods must be", complaint(ks.task_conditions, { job, true }))
        assert.matches("the Deployments must be", complaint(ks.rollup, {}))
    end)
end)
