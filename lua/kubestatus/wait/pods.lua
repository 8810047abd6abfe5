---client:wait_pods: until enough pods are in a phase.
local Goal = require("kubestatus.wait.goal")
local Judge = require("kubestatus.wait.judge")
local Query = require("kubestatus.sync.query")
local Source = require("kubestatus.source")
local check = require("kubestatus.util.check")
local core = require("kubestatus.core")
local duration = require("kubestatus.util.duration")
local failure = require("kubestatus.util.failure")
local json = require("kubestatus.util.json")
local loop = require("kubestatus.wait.loop")
local results = require("kubestatus.wait.results")
local sync = require("kubestatus.sync")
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

M.OPTIONS = tables.merged(wait.COMMON_OPTIONS, {
    job = check.string,
    cronjob = check.string,
    selector = check.string,
    field_selector = check.string,
    phase = check.one_of(tables.unpack(M.PHASES)),
    all_namespaces = check.boolean,
    count = check.integer_from(0),
    compat = check.one_of("aws-k8s-tester"),
})

local DEFAULTS = { phase = "Succeeded", count = 1, timeout = wait.DEFAULT_TIMEOUT }

---@class kubestatus.PodCount: kubestatus.Goal
---@field options table checked, and with the defaults
---@field guard? kubestatus.Goal for the Job that the name means
---@field reported? integer

---Here `on_change` is given only the count.
---@param count kubestatus.PodCount
---@return integer[]
local function news_of(count)
    local number, is_known = count.judge.core:count_of(count)
    if not is_known or count.reported == number then return {} end
    count.reported = number
    return { number }
end

---@param pods kubestatus.CountedPods
---@param query kubestatus.SyncedQuery
---@return string? why the others do not count, each judged by itself
local function explain_shortfall(pods, query)
    if not pods.others then return nil end
    local others = tables.map(pods.others, function(pod)
        return (failure.try(core.explain, pod.record, { pod.eviction }, query:judged_at()))
    end)
    if others[1] then return results.sentences("timeout", others, {}) end
    return pods.counted[1] and "no other pod matches" or "no pod matches"
end

---@param code string
---@param count kubestatus.PodCount
---@param pods kubestatus.CountedPods
---@return string
local function explain_ending(code, count, pods)
    local options, query = count.options, count.judge.query
    local tally = ("%d of %d pods are %s"):format(#pods.counted, options.count, options.phase)
    local job = (count.guard and count.judge.core:member_of(count.guard) or {}).diagnosis
    results.update_age(job, query.source:unix())
    if job and code ~= "timeout" then return results.sentence(job, code) .. "; " .. tally end
    local parts = { ("timed out after %s: %s"):format(duration.format(options.timeout), tally) }
    parts[#parts + 1] = job and results.sentence(job) or explain_shortfall(pods, query)
    local followed = count.following.pods
    parts[#parts + 1] = pods.are_orphans and "the Job was deleted"
        or followed and sync.problem_of(followed.scope or followed.demanded)
        or count.guard and count.guard:problem()
        or sync.any_problem(query)
    return table.concat(parts, "; ")
end

---@param source kubestatus.AnySource
---@param call kubestatus.Call
---@param options table
---@return kubestatus.Summary[]
local function count_pods(source, call, options)
    local judge = Judge.new(Query.following(source, call, options), options)
    local job = { kind = "Job", namespace = options.namespace, name = options.job }
    local count = { judge = judge, target = {}, options = options, lookup = {}, news = news_of }
    count.guard = job.name and Goal.add_all(judge, job, { is_guard = true, stable_for = 0 })
    judge.core:start_count(Goal:add(count), options, count.guard)
    local code, err = failure.try(loop, judge, count, options)
    local pods = judge.core:pods_of(count)
    local summaries = json.array(tables.map(pods.counted, function(pod)
        return (failure.try(core.pod, pod, judge.query:judged_at()))
    end))
    if code == "ok" then return summaries end
    if code == "timeout" and pods.lack_owner then
        local kind = options.job and "Job" or "CronJob"
        err = Source.not_found(kind, options.namespace, options.job or options.cronjob)
    elseif code then
        err = failure.of(code, explain_ending(code, count, pods))
    end
    tables.update(err --[[@as table]], { count = #pods.counted, pods = summaries })
    error(err)
end

---@param source kubestatus.AnySource
---@param given any
---@return kubestatus.Summary[]
function M.run(source, given)
    local options = tables.merged(DEFAULTS, check.options("wait_pods", given, M.OPTIONS))
    options.namespace = options.namespace or source.namespace
    local owner = options.job or options.cronjob
    local is_chosen = owner or options.selector or options.field_selector
    if not is_chosen or (options.job and options.cronjob) then
        check.misuse("wait_pods", "give one of the options job, cronjob and selector")
    end
    if options.all_namespaces and owner then
        failure.raise("input", "a Job or CronJob cannot be looked up in all namespaces")
    end
    if options.all_namespaces then options.namespace = nil end
    check.name("name", owner or "-")
    check.name("namespace", options.namespace or "-")

    local pods = { kind = "Pod", field_selector = options.field_selector }
    pods.namespace, pods.all_namespaces = options.namespace, options.all_namespaces
    return source:run(function(call, opened)
        return count_pods(opened, call, options)
    end, { targets = { pods } })
end

return M
