---client:wait: until every target is done, one has failed, or the time is up.
local Follower = require("kubestatus.wait.follower")
local Goal = require("kubestatus.wait.goal")
local Judge = require("kubestatus.wait.judge")
local Notifier = require("kubestatus.wait.notifier")
local Release = require("kubestatus.wait.release")
local check = require("kubestatus.util.check")
local clock = require("kubestatus.util.clock")
local criteria = require("kubestatus.wait.criteria")
local explain = require("kubestatus.backend.explain")
local failure = require("kubestatus.util.failure")
local json = require("kubestatus.json")
local loop = require("kubestatus.wait.loop")
local outcome = require("kubestatus.wait.outcome")
local policy = require("kubestatus.policy")
local results = require("kubestatus.wait.results")
local tables = require("kubestatus.util.tables")
local target = require("kubestatus.target")

---@class kubestatus.WaitOptions
---@field timeout? number|string 5 minutes by default
---@field namespace? string
---@field policy? kubestatus.Policy
---@field attempt? integer which attempt this is, for `max_attempts`
---@field deleted? boolean wait for the targets to be absent
---@field created? boolean a target is done as soon as it exists
---@field condition? string|string[] such as `Ready` or `Ready=False`, in place of being Current
---@field jsonpath? string|string[] such as `{.status.phase}=Running`, likewise
---@field done? fun(object: table, diagnosis: kubestatus.Diagnosis): any likewise
---@field keep_going? boolean do not end at the first failure
---@field on_log? fun(line: string, origin: kubestatus.LogOrigin)
---@field finished? boolean a pod must run to its end, and not only be ready
---@field stable_for? number|string all must stay done this long, with no pod restarting
---@field strict? boolean a warning holds a target back
---@field must_exist? boolean
---@field min_count? integer of each selector's members
---@field logs? integer lines of the blamed container to add to a failure
---@field interval? number|string poll this often, and do not watch
---@field on_change? fun(diagnosis: kubestatus.Diagnosis)
---@field abort? fun(): boolean

---@class kubestatus.WaitResult: kubestatus.Failure
---@field elapsed number seconds
---@field targets kubestatus.Diagnosis[]
---@field logs_error? string why `on_log` may have missed lines

local M = {}

M.DEFAULT_TIMEOUT = 300
M.NOT_WITH_DELETED = { "finished", "stable_for", "created", "condition", "jsonpath", "done" }

local SHORTEST_INTERVAL = 0.01
local SECONDS_FOR_LOGS, MOST_LOGS = 5, 5
-- Of a server that was running long before the wait, only the last lines are of interest.
local OLD_POD_SECONDS, OLD_POD_LINES = 60, 10

---The options that every kind of wait takes.
M.COMMON_OPTIONS = {
    timeout = check.duration,
    namespace = check.string,
    on_change = check.callback,
    abort = check.callback,
    interval = function(value)
        local seconds, expected = check.duration(value)
        return seconds and math.max(seconds, SHORTEST_INTERVAL), expected
    end,
}

---@type kubestatus.Checker
local function one_or_more(value)
    local list = check.strings(type(value) == "string" and { value } or value)
    return list and list[1] and list or nil, "a string, or a list of one or more"
end

local OPTIONS = tables.merged(M.COMMON_OPTIONS, {
    condition = one_or_more,
    jsonpath = one_or_more,
    done = check.callback,
    created = check.boolean,
    keep_going = check.boolean,
    on_log = check.callback,
    policy = policy._checker,
    attempt = check.integer_from(1),
    deleted = check.boolean,
    finished = check.boolean,
    stable_for = check.duration,
    strict = check.boolean,
    must_exist = check.boolean,
    min_count = check.integer_from(0),
    logs = check.integer_from(0),
})

---@param api kubestatus.Backend
---@param call? kubestatus.Call
---@param diagnoses kubestatus.Diagnosis[]
---@param lines? integer
---@param follower? kubestatus.Follower
local function add_logs(api, call, diagnoses, lines, follower)
    if call then call.deadline = clock.now() + SECONDS_FOR_LOGS end
    local left = MOST_LOGS
    for _, diagnosis in ipairs(diagnoses) do
        if not diagnosis.done and diagnosis.container and left > 0 then
            left = left - 1
            explain.add_logs(api, call, diagnosis, lines)
        end
        if follower and not diagnosis.done then follower:fill_in_logs(diagnosis) end
    end
end

---@param subscription kubestatus.Subscription
---@param targets kubestatus.Target[]
---@param options table
---@return kubestatus.Judge
local function new_judge(subscription, targets, options)
    local goals = {}
    for _, one in ipairs(targets) do
        local more = one.release and { Release.of(subscription, one, options) }
        tables.extend(goals, more or Goal.all_of(subscription, one, options))
    end
    local judge = Judge.new(subscription, goals, Notifier.new(options.on_change))
    judge.keeps_going = options.keep_going
    judge.follower = options.on_log and Follower.new(subscription, options)
    return judge
end

---@param api kubestatus.Backend
---@param call? kubestatus.Call none for a dump
---@param targets kubestatus.Target[]
---@param options table checked, and with a timeout
---@return kubestatus.WaitResult?, string?, kubestatus.Failure?
function M.within(api, call, targets, options)
    local deadline = clock.now() + options.timeout
    local judge, ending = loop.run(api, call, options, function(subscription)
        return new_judge(subscription, targets, options)
    end)
    local code, message, err = ending.code, ending.message, ending.failure
    local diagnoses, codes =
        results.of(judge.goals, ending.final_list_time, api:time() or clock.unix())
    local result = tables.merged(err or {}, { code = code, targets = json.array(diagnoses) })
    if not code then return nil, message, result end
    local problem = code == "timeout" and results.problem_of(judge)
    if judge.follower then
        deadline = math.max(deadline, clock.now() + SECONDS_FOR_LOGS)
        result.logs_error, err = select(2, judge.follower:finish(SECONDS_FOR_LOGS, deadline))
        if err and options.needs_logs then return nil, result.logs_error, err end
    end
    if code == "ok" then return result end
    for _, own in pairs(codes) do
        if code == "timeout" and own == "not_found" then code = own end
    end
    message = outcome.message(code, diagnoses, codes, options)
    if code == "timeout" and problem and not message:find(problem, 1, true) then
        message = message .. "; this may be out of date: " .. problem
    end
    if call then call:release(judge.subscription) end
    add_logs(api, call, diagnoses, options.logs, judge.follower)
    return failure.new(code, message, result)
end

---@param api kubestatus.Backend
---@param given_targets any
---@param options table which this completes
---@return kubestatus.WaitResult?, string?, kubestatus.Failure?
local function start(api, given_targets, options)
    local targets, message, err =
        failure.public(target.parse_all)("wait", given_targets, options.namespace)
    if not targets then return nil, message, err end
    for _, one in ipairs(options.deleted and targets or {}) do
        if one.release then
            message = "a release that is gone does not say what it had; wait for its manifests"
            return failure.new("input", message)
        end
    end
    options.criteria, message, err = criteria.of(options)
    if err then return nil, message, err end
    options.stable_for = options.stable_for or options.criteria and 0
    options.timeout = options.timeout or M.DEFAULT_TIMEOUT
    options.policy = options.policy or policy({})
    function options.tail_for(state, age)
        return state.keeps_running and age > OLD_POD_SECONDS and OLD_POD_LINES or nil
    end
    return api:run(function(call)
        return M.within(api, call, targets, options)
    end)
end

---@param api kubestatus.Backend
---@param given_targets any
---@param given_options any
---@return kubestatus.WaitResult?, string?, kubestatus.WaitResult?
function M.run(api, given_targets, given_options)
    local options = check.options("wait", given_options, OPTIONS)
    for _, name in ipairs(M.NOT_WITH_DELETED) do
        check.exclusive("wait", options, "deleted", name)
    end
    local started = clock.now()
    local result, message, err = start(api, given_targets, options)
    local ending = (result or err) --[[@as kubestatus.WaitResult]]
    ending.elapsed, ending.targets = clock.now() - started, ending.targets or json.array()
    if result then return result end
    return nil, message, ending
end

return M
