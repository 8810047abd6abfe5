local ks = require("kubestatus")
local lists = require("spec.support.lists")
local objects = require("spec.support.objects")
local refusal = require("spec.support.expect").refusal
local samples = require("spec.support.samples")
local spelling = require("spec.support.spelling")

local NOW = { now = samples.NOW }

---Calls visit(holder, key) for every value within `holder`, at any depth.
local function each_place(holder, visit)
    for _, key in ipairs(lists.sorted_keys(holder)) do
        visit(holder, key)
        if type(holder[key]) == "table" then each_place(holder[key], visit) end
    end
end

local function with(holder, key, value, body)
    local original = holder[key]
    holder[key] = value
    local result = body()
    holder[key] = original
    return result
end

local function answers_or_refuses(result, message, failure)
    if result == nil and not (failure.code == "input" and #message > 0) then error(message) end
end

local function ask_everything(subject, related)
    answers_or_refuses(ks.status(subject, NOW))
    answers_or_refuses(ks.status(subject, { compat = "kstatus" }))
    answers_or_refuses(ks.explain(subject, related, NOW))
    answers_or_refuses(ks.task_conditions(subject, related))
    answers_or_refuses(ks.pod_failure(subject))
    answers_or_refuses(ks.pod(subject, { labels = true }))
    answers_or_refuses(ks.rollup(related))
    answers_or_refuses(ks.count_pods(related, { job = "migrate" }))
end

describe("bad input", function()
    it("in any place of a table gets an answer or an input failure", function()
        local loop = {}
        loop[1], loop.status, loop.metadata = loop, loop, loop
        local values = { ks.null, "\255\0", -1, 1.5, 0 / 0, 2 ^ 63, true, {}, { 1 }, loop, print }
        for _, case in ipairs(samples.cases("explain", 6)) do
            local family = samples.family(case)
            each_place(family, function(holder, key)
                for _, value in ipairs(holder == family and {} or values) do
                    with(holder, key, value, function()
                        ask_everything(family[1], family)
                    end)
                end
            end)
        end
    end)

    it("in any place of a dump gets an answer or an input failure", function()
        for _, case in ipairs(samples.cases("explain", 2)) do
            local family, name = samples.family(case), case.object.metadata.name
            local target = { kind = case.object.kind, name = name }
            case.object.spec = objects.merge(case.object.spec or {}, {
                selector = {
                    matchLabels = { app = "x" },
                    matchExpressions = { { key = "a", operator = "In", values = { "b" } } },
                },
            })
            each_place(family, function(holder, key)
                for _, value in ipairs({ ks.null, "\255\0", 1.5, { true } }) do
                    local text = with(holder, key, value, function()
                        return spelling.json(family)
                    end)
                    local dump = assert(ks.snapshot({ text = text, stream = true }))
                    local diagnosis, _, failure = dump:explain(target)
                    assert(diagnosis or failure.code == "input" or failure.code == "not_found")
                end
            end)
        end
    end)

    it("takes a null member for an absent one", function()
        for _, case in ipairs(samples.cases("explain", 10)) do
            local function explain()
                return { ks.explain(case.object, { items = case.related }, NOW) }
            end
            each_place({ case.object, case.related }, function(holder, key)
                if type(key) ~= "string" then return end
                assert.same(
                    with(holder, key, nil, explain),
                    with(holder, key, ks.null, explain),
                    key
                )
            end)
        end
    end)

    for _, case in ipairs({
        { "Deployment", { spec = { replicas = "3" } }, "spec.replicas must be a whole number" },
        { "Deployment", { spec = { replicas = 1.5 } }, "spec.replicas must be a whole number" },
        { "Job", { status = "done" }, "status must be an object" },
        { "Job", { spec = { suspend = "true" } }, "spec.suspend must be true or false" },
        {
            "Job",
            { status = { startTime = "today" } },
            "status.startTime must be an RFC 3339 time",
        },
        { "Service", { status = { conditions = "Ready" } }, "status.conditions must be a list" },
        {
            "Service",
            { status = { conditions = { 5 } } },
            "status.conditions[0] must be an object",
        },
        {
            "Service",
            { status = { conditions = { { type = "Ready", status = false } } } },
            "status.conditions[0].status must be a string",
        },
    }) do
        it("names the field: " .. case[3], function()
            local object = objects.merge({ kind = case[1], metadata = { name = "x" } }, case[2])
            refusal(case[1] .. " x: " .. case[3], ks.status(object))
            refusal(case[1] .. " x: " .. case[3], ks.status(spelling.json(object)))
        end)
    end

    it("never passes a misspelt kind for a custom resource", function()
        for kind, words in pairs({ job = "must be written Job", ["Job "] = "not a kind's name" }) do
            local job = { apiVersion = "batch/v1", kind = kind, metadata = { name = "x" } }
            refusal(words, ks.status(job))
            refusal(words, ks.snapshot({ text = spelling.json({ job }) }))
        end
        assert.equal("Current", ks.status({ apiVersion = "example.com/v1", kind = "JOB" }).status)
    end)

    it("leaves a custom resource's own fields alone", function()
        local widget = { kind = "Widget", spec = { replicas = "many" }, status = { phase = 5 } }
        assert.equal("Current", ks.status(widget).status)
    end)

    it("keeps a NUL and invalid UTF-8 in a message", function()
        local status = { phase = "Failed", reason = "Evicted", message = "a\0b\255c" }
        assert.equal("a\0b\255c", ks.pod({ status = status }).detail)
        assert.equal("a\0b\255c", ks.pod(spelling.json({ status = status })).detail)
    end)

    it("joins surrogate pairs and replaces lone ones", function()
        local pod = ks.pod('{"metadata":{"name":"\\ud83d\\ude00 \\ud83d \\u00e9"}}')
        assert.equal("😀 \239\191\189 é", pod.name)
    end)

    it("does not follow a table into itself", function()
        local job = { kind = "Job", metadata = { name = "x" } }
        job.spec, job.status = job, job
        assert.equal("InProgress", ks.status(job).status)
        job.conditions = { job }
        refusal("status.conditions[0].status must be a string", ks.status(job))
    end)

    it("comes out of an ownership cycle", function()
        local function widget(uid, owner)
            local references = { { uid = owner, controller = true }, { uid = uid } }
            return {
                kind = "Widget",
                metadata = { name = uid, uid = uid, ownerReferences = references },
                status = { conditions = { { type = "Ready", status = "False" } } },
            }
        end
        local cycle = { widget("a", "c"), widget("b", "a"), widget("c", "b") }
        assert.equal("InProgress", ks.explain(cycle[1], cycle).status)
        for _, stream in ipairs({ false, true }) do
            local dump = assert(ks.snapshot({ text = spelling.json(cycle), stream = stream }))
            assert.equal("InProgress", assert(dump:explain("widget/a")).status)
        end
    end)
end)
