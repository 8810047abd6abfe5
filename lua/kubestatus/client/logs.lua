---client:logs: the log of one container as text, or those of a whole workload as they come.
local Source = require("kubestatus.source")
local check = require("kubestatus.util.check")
local core = require("kubestatus.core")
local describe = require("kubestatus.util.describe")
local failure = require("kubestatus.util.failure")
local inspect = require("kubestatus.inspect")
local kinds = require("kubestatus.source.kinds")
local tables = require("kubestatus.util.tables")
local target = require("kubestatus.target")
local wait = require("kubestatus.wait")

---@class kubestatus.LogOptions
---@field namespace? string
---@field container? string
---@field tail? integer
---@field previous? boolean
---@field follow? fun(line: string, origin: kubestatus.LogOrigin): boolean? returns false to stop
---@field timeout? number|string with `follow`
---@field abort? fun(): boolean with `follow`

local M = {}

local OPTIONS = {
    namespace = check.string,
    container = check.string,
    tail = check.integer_from(0),
    previous = check.boolean,
    follow = check.callback,
    timeout = check.duration,
    abort = check.callback,
}

-- However a target ends, its logs have been read.
local ENDINGS = { failed = true, gone = true }

---@type kubestatus.Criterion
local function has_finished(change)
    return not change.has_finished and "It is still running" or nil
end

---@param call kubestatus.Call
---@param api kubestatus.Api
---@param wanted kubestatus.Target
---@param options kubestatus.LogOptions
---@return true
local function follow(call, api, wanted, options)
    local has_had_enough = false
    local _, err = failure.try(wait.within, api, call, { wanted }, {
        timeout = options.timeout or math.huge,
        criteria = { has_finished },
        stable_for = 0,
        must_exist = true,
        keep_going = true,
        needs_logs = true,
        container = options.container,
        tail_for = function(_, age)
            -- Both times are in whole seconds.
            return age >= -1 and options.tail or nil
        end,
        on_lines = function(lines, origin)
            for index = 1, #lines do
                has_had_enough = has_had_enough or options.follow(lines[index], origin) == false
            end
        end,
        abort = function()
            return has_had_enough or (options.abort ~= nil and options.abort())
        end,
    })
    if err and not (has_had_enough or ENDINGS[err.code]) then error(err) end
    return true
end

---The container to blame, or else the first of the newest pod.
---@param changes kubestatus.Found<kubestatus.Change>
---@param name? string of the container
---@return kubestatus.StartedContainer? chosen nil when none has run
local function choose(changes, name)
    local chosen
    for _, change in ipairs(changes) do
        for _, one in ipairs(change.containers) do
            local is_better = not chosen
                or one.rank > chosen.rank
                or one.rank == chosen.rank and (one.created or 0) > (chosen.created or 0)
            if is_better and (not name or one.container == name) then chosen = one end
        end
    end
    return chosen
end

---The pod is read only if the server wants a container, since its log needs no right to that.
---@param api kubestatus.Api
---@param call kubestatus.Call
---@param pod kubestatus.Target
---@param options kubestatus.LogOptions
---@return string
local function pod_text(api, call, pod, options)
    local text, err = failure.try(api.logs, api, call, pod.namespace, pod.name, options)
    if text then return text end
    if options.container or not (err and err.http_status == 400) then error(err) end
    options.container = core.default_container((failure.try(api.get, call, kinds.of.Pod, pod)))
    if not options.container then error(err) end
    return api:logs(call, pod.namespace, pod.name, options)
end

---@param call kubestatus.Call
---@param api kubestatus.Api
---@param wanted kubestatus.Target
---@param options kubestatus.LogOptions
---@return string
local function text_of(call, api, wanted, options)
    if wanted.name and api:resolve(call, wanted.kind, wanted.api_version) == kinds.of.Pod then
        return pod_text(api, call, wanted, options)
    end
    local fields = { purpose = "diagnoses", needs_pods = true }
    local found = inspect.find({ source = api, call = call }, wanted, fields)
    if found.failure then error(found.failure) end
    local chosen = choose(found, options.container)
    if not chosen then
        local what = options.container and "container " .. options.container or "container"
        local message = "%s has no %s that has run, among the pods that may be listed"
        return failure.raise("not_found", message:format(describe.label(wanted), what))
    end
    if chosen.is_guess and not options.container then
        local sink = Source.collector({ yields = "records", text = true })
        local pod = { namespace = chosen.namespace, name = chosen.pod }
        failure.try(api.list, api, call, kinds.of.Pod, pod, sink)
        options.container = core.default_container(sink.items[1])
    end
    options.container = options.container or chosen.container
    return api:logs(call, chosen.namespace, chosen.pod, options)
end

---@param api kubestatus.Api
---@param given any
---@param given_options any
---@return string|true
function M.run(api, given, given_options)
    local options = check.options("logs", given_options, OPTIONS)
    check.exclusive("logs", options, "follow", "previous")
    if (options.timeout or options.abort) and not options.follow then
        check.misuse("logs", "the options timeout and abort go with follow")
    end
    if type(given) == "string" and not given:find("/") then given = "pod/" .. given end
    if type(given) == "table" and not given.kind then
        given = tables.merged(given, { kind = "Pod" })
    end
    local wanted = target.parse("logs", given, options.namespace or api.namespace)
    return api:call(options.follow and follow or text_of, wanted, options)
end

return M
