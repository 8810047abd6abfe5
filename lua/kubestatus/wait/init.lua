---client:wait: until every target is done, one has failed, or the time is up.
local Goal = require("kubestatus.wait.goal")
local Judge = require("kubestatus.wait.judge")
local Notifier = require("kubestatus.wait.notifier")
local account = require("kubestatus.wait.account")
local check = require("kubestatus.check")
local clock = require("kubestatus.clock")
local explain = require("kubestatus.backend.explain")
local failure = require("kubestatus.failure")
local json = require("kubestatus.json")
local loop = require("kubestatus.wait.loop")
local outcome = require("kubestatus.wait.outcome")
local policy = require("kubestatus.policy")
local tables = require("kubestatus.tables")
local target = require("kubestatus.target")

---@class kubestatus.WaitOptions
---@field timeout? number|string 5 minutes by default
---@field namespace? string
---@field policy? kubestatus.Policy
---@field attempt? integer which attempt this is, for `max_attempts`
---@field deleted? boolean wait for the targets to be absent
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

local M = {}

M.DEFAULT_TIMEOUT = 300

local SHORTEST_INTERVAL = 0.01
local SECONDS_FOR_LOGS, MOST_LOGS = 5, 5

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

local OPTIONS = tables.merged(M.COMMON_OPTIONS, {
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

---@param code string
---@param codes table<kubestatus.Diagnosis, string>
---@return string
local function at_the_deadline(code, codes)
    for _, own in pairs(code == "timeout" and codes or {}) do
        if own == "not_found" then return own end
    end
    return code
end

---@param api kubestatus.Backend
---@param call? kubestatus.Call
---@param diagnoses kubestatus.Diagnosis[]
---@param lines? integer
local function add_logs(api, call, diagnoses, lines)
    if call then call.deadline = clock.now() + SECONDS_FOR_LOGS end
    local left = MOST_LOGS
    for _, diagnosis in ipairs(diagnoses) do
        if not diagnosis.done and diagnosis.container and left > 0 then
            left = left - 1
            explain.add_logs(api, call, diagnosis, lines)
        end
    end
end

---@param api kubestatus.Backend
---@param call kubestatus.Call
---@param targets kubestatus.Target[]
---@param options table
---@return kubestatus.WaitResult?, string?, kubestatus.Failure?
local function wait(api, call, targets, options)
    local goals = {}
    local judge, ending = loop.run(api, call, options, function(subscription)
        for _, one in ipairs(targets) do
            tables.extend(goals, Goal.all_of(subscription, one, options))
        end
        return Judge.new(subscription, goals, Notifier.new(options.on_change))
    end)
    local code, message, why = ending.code, ending.message, ending.failure
    local told = account.of(goals, ending.last_look, api:time() or clock.unix())
    local diagnoses, codes = told.diagnoses, told.codes
    local result = tables.merged(why or {}, { code = code, targets = json.array(diagnoses) })
    if code == "ok" then return result end
    if not code then return nil, message, result end
    code = at_the_deadline(code, codes)
    local problem = code == "timeout" and account.problem_of(judge)
    message = outcome.message(code, diagnoses, codes, options.timeout)
    if problem and not message:find(problem, 1, true) then
        message = message .. "; out of touch: " .. problem
    end
    if call then call:release(judge.subscription) end
    add_logs(api, call, diagnoses, options.logs)
    return failure.new(code, message, result)
end

---@param api kubestatus.Backend
---@param given_targets any
---@param given_options any
---@return kubestatus.WaitResult?, string?, kubestatus.WaitResult?
function M.run(api, given_targets, given_options)
    local options = check.options("wait", given_options, OPTIONS)
    for _, name in ipairs({ "finished", "stable_for", "strict" }) do
        check.exclusive("wait", options, "deleted", name)
    end
    options.timeout, options.policy =
        options.timeout or M.DEFAULT_TIMEOUT, options.policy or policy({})
    local started, result = clock.now(), nil
    local targets, message, why = target.parse_all("wait", given_targets, options.namespace)
    if targets then
        result, message, why = api:run(function(call)
            return wait(api, call, targets, options)
        end)
    end
    local ending = (result or why) --[[@as kubestatus.WaitResult]]
    ending.elapsed, ending.targets = clock.now() - started, ending.targets or json.array()
    if result then return result end
    return nil, message, ending
end

return M
