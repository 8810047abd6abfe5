---client:wait: until every target is done, one has failed, or the time is up.
local Capture = require("kubestatus.capture")
local Follower = require("kubestatus.wait.follower")
local Goal = require("kubestatus.wait.goal")
local Judge = require("kubestatus.wait.judge")
local Query = require("kubestatus.sync.query")
local Release = require("kubestatus.wait.release")
local check = require("kubestatus.util.check")
local criteria = require("kubestatus.wait.criteria")
local duration = require("kubestatus.util.duration")
local failure = require("kubestatus.util.failure")
local form = require("kubestatus.target.form")
local json = require("kubestatus.util.json")
local logs = require("kubestatus.wait.logs")
local loop = require("kubestatus.wait.loop")
local policy = require("kubestatus.policy")
local results = require("kubestatus.wait.results")
local tables = require("kubestatus.util.tables")
local tails = require("kubestatus.tails")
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
---@field min_ready? integer|string of a workload's wanted pods, or a share such as "80%"
---@field capture? string a file to save what was read in
---@field logs? integer lines of the blamed or awaited container to add to a failure
---@field interval? number|string poll this often, and do not watch
---@field on_change? fun(diagnosis: kubestatus.Diagnosis)
---@field abort? fun(): boolean

---@class kubestatus.WaitResult: kubestatus.Failure
---@field elapsed number seconds
---@field targets kubestatus.Diagnosis[]
---@field culprit? kubestatus.Diagnosis the one of those that ended it
---@field revision? integer that was judged, if there is one release
---@field command? {name: string, exit_code: integer?} that the command line ran beside it
---@field dump_time? kubestatus.Time on a dump whose time was not given
---@field logs_error? string why `on_log` may have missed lines

local M = {}

M.DEFAULT_TIMEOUT = 300
M.NOT_WITH_DELETED =
    { "finished", "stable_for", "created", "condition", "jsonpath", "done", "min_ready" }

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

---@type kubestatus.Checker
local function one_or_more(value)
    local list = check.strings(type(value) == "string" and { value } or value)
    return list and list[1] and list or nil, "a string, or a list of one or more"
end

M.OPTIONS = tables.merged(M.COMMON_OPTIONS, {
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
    min_ready = check.count_or_percentage,
    logs = check.integer_from(0),
    capture = check.string,
})

---@param source kubestatus.AnySource
---@param call kubestatus.Call
---@param targets kubestatus.Target[]
---@param options table checked, and with a timeout
---@return kubestatus.WaitResult result which is raised unless its code is ok
function M.within(source, call, targets, options)
    local deadline = source.clock.now() + options.timeout
    local judge = Judge.new(Query.following(source, call, options), options)
    local releases = tables.map(targets, function(one)
        return one.release
    end)
    local keeps_logs = tails.lines(options) and (options.command or releases[1])
    if call.connection and (options.on_lines or keeps_logs) then
        judge.follower = Follower.new(judge.query, options)
    end
    judge.capture = call.connection and call.capture
    for _, one in ipairs(targets) do
        local add = one.release and Release.add_to or Goal.add_all
        add(judge, one, options)
    end
    local code, err = failure.try(loop, judge, results, options)
    -- A pipeline that is cancelled still wants to know what was wrong.
    if err and err.code == "aborted" and options.command then
        code, err, call.abort = err.code, nil, nil
    end
    local diagnoses, codes = results.of(judge)
    if judge.capture and not judge.core:is("short_of_evidence") then judge.capture:drop() end
    local result = tables.merged({ code = code, targets = json.array(diagnoses) }, source.origin)
    result.dump_time = source.time and source.time.from and tables.merged(source.time)
    for _, diagnosis in ipairs(#releases == 1 and diagnoses or {}) do
        local own = diagnosis.kind == "Release" and diagnosis or diagnosis.in_release
        result.revision = result.revision or own and own.revision
    end
    if err then failure.raise(err.code, err.message, tables.merged(err, result)) end
    ---@cast code string
    local problem = code == "timeout" and results.problem_of(judge)
    if options.on_lines or code ~= "ok" then
        result.logs_error = logs.finish(judge, options, deadline)
    end
    if code == "ok" then return result end

    for _, own in pairs(codes) do
        if code == "timeout" and own == "not_found" then code = own end
    end
    local message
    local names_all = options.keep_going
        or judge.core:is("held")
        or judge.core:is("abandoned")
        or code == "aborted"
    message, result.culprit = results.sentences(code, diagnoses, codes, names_all)
    if code == "timeout" then
        local elapsed = duration.format(options.timeout)
        message = "timed out after " .. elapsed .. (message == "" and "" or ": " .. message)
        local is_news = problem and not message:find(problem, 1, true)
        if is_news then message = message .. "; this may be out of date: " .. problem end
    end
    if tails.lines(options) then logs.add(judge, diagnoses, options.logs) end
    return failure.raise(code, message, result)
end

---A capture that cannot be written fails a wait, but does not hide how it had ended.
---@param capture kubestatus.Capture
---@param ending kubestatus.WaitResult
local function save(capture, ending)
    local _, err = failure.try(capture.write, capture, ending.targets or {})
    if not err then return end
    if ending.code == "ok" then failure.raise(err.code, err.message, ending) end
    ending.message = ending.message .. "; " .. err.message
end

---@param source kubestatus.AnySource
---@param given_targets any
---@param options table which this completes
---@return kubestatus.WaitResult
local function start(source, given_targets, options)
    local targets = target.parse_all("wait", given_targets, options.namespace)
    options.criteria = criteria.of(options)
    options.stable_for = options.stable_for or options.criteria and 0
    options.timeout = options.timeout or M.DEFAULT_TIMEOUT
    options.policy, options.tail_for = options.policy or policy({}), logs.tail_for
    local reading = { targets = {}, logs = options.logs, capture = options.capture }
    reading.text = options.criteria and options.criteria.needs_text
    for _, one in ipairs(targets) do
        tables.extend(reading.targets, form.by_kind(one))
    end
    return source:run(function(call, opened)
        local capture = Capture.new(call, options.capture)
        local result, err = failure.try(M.within, opened, call, targets, options)
        if capture then
            save(capture, result or err --[[@as kubestatus.WaitResult]])
        end
        return result or error(err)
    end, reading)
end

---@param source kubestatus.AnySource
---@param given_targets any
---@param given_options any
---@param own? {command: kubestatus.DeployCommand?, on_lines: kubestatus.OnLines?} the command's
---@return kubestatus.WaitResult result which is raised unless its code is ok
function M.run(source, given_targets, given_options, own)
    local options = check.options("wait", given_options, M.OPTIONS)
    options.on_lines = options.on_log and logs.line_by_line(options.on_log)
    tables.update(options, own or {})
    for _, name in ipairs(M.NOT_WITH_DELETED) do
        check.exclusive("wait", options, "deleted", name)
    end
    for _, name in ipairs({ "created", "condition", "jsonpath", "done" }) do
        check.exclusive("wait", options, "min_ready", name)
    end
    local started = source.clock.now()
    local result, err = failure.try(start, source, given_targets, options)
    local ending = (result or err) --[[@as kubestatus.WaitResult]]
    ending.elapsed, ending.targets = source.clock.now() - started, ending.targets or json.array()
    tables.update(ending, tables.merged({ now = source:now() }, source.origin))
    if err then error(err) end
    return ending
end

return M
