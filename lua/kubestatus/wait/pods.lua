---client:wait_pods: until enough pods are in a phase.
local PodCount = require("kubestatus.wait.pod_count")
local check = require("kubestatus.check")
local duration = require("kubestatus.duration")
local failure = require("kubestatus.failure")
local form = require("kubestatus.target.form")
local json = require("kubestatus.json")
local loop = require("kubestatus.wait.loop")
local outcome = require("kubestatus.wait.outcome")
local read = require("kubestatus.backend.read")
local tables = require("kubestatus.tables")
local wait = require("kubestatus.wait")

---@class kubestatus.WaitPodsOptions
---@field job? string
---@field cronjob? string
---@field selector? string by itself, or to narrow a Job's or CronJob's pods
---@field field_selector? string
---@field namespace? string
---@field all_namespaces? boolean for a selector
---@field phase? string `Succeeded` by default
---@field count? integer 1 by default
---@field compat? "aws-k8s-tester"
---@field timeout? number|string
---@field interval? number|string
---@field on_change? fun(count: integer)
---@field abort? fun(): boolean

local M = {}

M.PHASES = { "Pending", "Running", "Succeeded", "Failed", "Unknown" }

local OPTIONS = tables.merged(wait.COMMON_OPTIONS, {
    job = check.string,
    cronjob = check.string,
    selector = check.string,
    field_selector = check.string,
    phase = check.one_of(tables.unpack(M.PHASES)),
    all_namespaces = check.boolean,
    count = check.integer_from(0),
    compat = check.one_of("aws-k8s-tester"),
})

---@param code string
---@param judge kubestatus.PodCount
---@param options table
---@return string
local function explain_ending(code, judge, options)
    local tally = ("%d of %d pods are %s"):format(judge.count, options.count, options.phase)
    local job = judge:diagnose_job()
    if job and code ~= "timeout" then return outcome.sentence(job, code) .. "; " .. tally end
    local parts = { ("timed out after %s: %s"):format(duration.format(options.timeout), tally) }
    parts[#parts + 1] = job and outcome.sentence(job)
    parts[#parts + 1] = judge:problem()
    return table.concat(parts, "; ")
end

---@param api kubestatus.Backend
---@param given any
---@return kubestatus.Summary[]?, string?, kubestatus.Failure?
function M.run(api, given)
    local defaults = {
        namespace = api.namespace,
        phase = "Succeeded",
        count = 1,
        timeout = wait.DEFAULT_TIMEOUT,
    }
    local options = tables.merged(defaults, check.options("wait_pods", given, OPTIONS))
    local owner = options.job or options.cronjob
    if
        (options.job and options.cronjob)
        or not (owner or options.selector or options.field_selector)
    then
        check.misuse("wait_pods", "give one of the options job, cronjob and selector")
    end
    if options.all_namespaces and owner then
        return failure.new("input", "a Job or CronJob cannot be looked up in all namespaces")
    end
    if options.all_namespaces then options.namespace = nil end
    local is_valid, problem, cause = form.check_name("name", owner or "-")
    if not is_valid then return nil, problem, cause end

    return api:run(function(call)
        local judge, ending = loop.run(api, call, options, function(store)
            return PodCount.new(store, options)
        end)
        local code, message, why = ending.code, ending.message, ending.failure
        local pods = json.array(judge:summaries())
        if code == "ok" then return pods end
        local details = tables.merged(why or {}, { count = judge.count, pods = pods })
        if not code then return nil, message, details end
        local absent = code == "timeout" and judge:absent_owner()
        if absent then
            message, why = select(2, read.not_found(absent.kind, options.namespace, absent.name))
            return nil, message, tables.merged(details, why)
        end
        return failure.new(code, explain_ending(code, judge, options), details)
    end)
end

return M
