---client:wait_pods: until enough pods are in a phase.
local Count = require("kubestatus.wait.count")
local Judge = require("kubestatus.wait.judge")
local Notifier = require("kubestatus.wait.notifier")
local check = require("kubestatus.util.check")
local clock = require("kubestatus.util.clock")
local core = require("kubestatus.core")
local duration = require("kubestatus.util.duration")
local failure = require("kubestatus.util.failure")
local json = require("kubestatus.json")
local loop = require("kubestatus.wait.loop")
local outcome = require("kubestatus.wait.outcome")
local read = require("kubestatus.backend.read")
local results = require("kubestatus.wait.results")
local tables = require("kubestatus.util.tables")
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

M.PHASES = core.pod_phases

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

---Here `on_change` is given only the count.
---@param count kubestatus.PodCount
---@param on_change? fun(count: integer)
---@return kubestatus.Notifier
local function notifier_of(count, on_change)
    local notifier, reported = Notifier.new(), nil
    function notifier.publish()
        if not on_change or not count:is_known() or reported == count.count then return end
        reported = count.count
        on_change(reported)
    end
    return notifier
end

---@param count kubestatus.PodCount
---@return string?
local function explain_shortfall(count)
    local others = count:diagnose_uncounted()
    if not others then return nil end
    if others[1] then return outcome.sentences("timeout", others, {}) end
    return count.count == 0 and "no pod matches" or "no other pod matches"
end

---@param code string
---@param count kubestatus.PodCount
---@param options table
---@return string
local function explain_ending(code, count, options)
    local tally = ("%d of %d pods are %s"):format(count.count, options.count, options.phase)
    local job = (count:job() or {}).diagnosis
    if job and code ~= "timeout" then return outcome.sentence(job, code) .. "; " .. tally end
    local parts = { ("timed out after %s: %s"):format(duration.format(options.timeout), tally) }
    parts[#parts + 1] = job and outcome.sentence(job) or explain_shortfall(count)
    parts[#parts + 1] = count:problem() or count.subscription:any_problem()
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
    check.name("name", owner or "-")

    return api:run(function(call)
        local count ---@type kubestatus.PodCount
        local _, ending = loop.run(api, call, options, function(subscription)
            count = Count.new(subscription, options)
            local goals = count.guard and { count.guard, count } or { count }
            return Judge.new(subscription, goals, notifier_of(count, options.on_change))
        end)
        local code, message, err = ending.code, ending.message, ending.failure
        local pods = json.array(count:summaries())
        if code == "ok" then return pods end
        local details = tables.merged(err or {}, { count = count.count, pods = pods })
        if not code then return nil, message, details end
        local absent = code == "timeout" and count:absent_owner(ending.final_list_time)
        if absent then
            message, err = select(2, read.not_found(absent.kind, options.namespace, absent.name))
            return nil, message, tables.merged(details, err)
        end
        results.update_age((count:job() or {}).diagnosis, api:time() or clock.unix())
        return failure.new(code, explain_ending(code, count, options), details)
    end)
end

return M
