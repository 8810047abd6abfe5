---client:wait: until every target is done, one has failed, or the time is up.
local Progress = require("kubestatus.wait.progress")
local account = require("kubestatus.wait.account")
local check = require("kubestatus.check")
local clock = require("kubestatus.clock")
local failure = require("kubestatus.failure")
local json = require("kubestatus.json")
local loop = require("kubestatus.wait.loop")
local outcome = require("kubestatus.wait.outcome")
local policy = require("kubestatus.policy")
local postmortem = require("kubestatus.wait.postmortem")
local tables = require("kubestatus.tables")
local target = require("kubestatus.target")

---@class kubestatus.WaitOptions
---@field timeout? number|string 5 minutes by default
---@field namespace? string
---@field policy? kubestatus.Policy
---@field attempt? integer which attempt this is, for `max_attempts`
---@field deleted? boolean wait for the targets to be absent
---@field finished? boolean a pod must run to its end, and not only be ready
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
---@param call kubestatus.Call
---@param targets kubestatus.Target[]
---@param options table
---@return kubestatus.WaitResult?, string?, kubestatus.Failure?
local function wait(api, call, targets, options)
    local progress, ending = loop.run(api, call, options, function(store)
        return Progress.new(store, targets, options)
    end)
    local code, message, why = ending.code, ending.message, ending.failure
    local told = account.of(progress.goals)
    local diagnoses, codes, problem = told.diagnoses, told.codes, told.problem
    local result = tables.merged(why or {}, { code = code, targets = json.array(diagnoses) })
    if code == "ok" then return result end
    if not code then return nil, message, result end
    code = at_the_deadline(code, codes)
    if not options.deleted then postmortem.add_causes(api, call, told) end
    postmortem.add_logs(api, call, told, options.logs)
    message = outcome.message(code, diagnoses, codes, options.timeout)
    if problem and code == "timeout" and not message:find(problem, 1, true) then
        message = message .. "; out of touch: " .. problem
    end
    return failure.new(code, message, result)
end

---@param api kubestatus.Backend
---@param given_targets any
---@param given_options any
---@return kubestatus.WaitResult?, string?, kubestatus.WaitResult?
function M.run(api, given_targets, given_options)
    local options = check.options("wait", given_options, OPTIONS)
    if options.deleted and options.finished then
        check.misuse("wait", "the options deleted and finished exclude each other")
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
