---client:watch: a subscription's changes, handed to a callback.
local Subscription = require("kubestatus.hub.subscription")
local check = require("kubestatus.util.check")
local clock = require("kubestatus.util.clock")
local core = require("kubestatus.core")
local duration = require("kubestatus.util.duration")
local failure = require("kubestatus.util.failure")
local kinds = require("kubestatus.source.kinds")
local read = require("kubestatus.backend.read")
local tables = require("kubestatus.util.tables")

local M = {}

local OPTIONS = { timeout = check.duration, abort = check.callback }

---@param change kubestatus.Change
---@param with_labels? boolean
---@param now? integer
---@return table?, string?, kubestatus.Failure?
local function subject_of(change, with_labels, now)
    if change.view.need.text then return read.object(change.record) end
    return failure.public(core.pod)(change.record.model, now, with_labels)
end

---@param api kubestatus.Api
---@param kind string
---@param query any
---@param visit fun(type: string, object: table): boolean?
---@param options any
---@return true?, string?, kubestatus.Failure?
function M.run(api, kind, query, visit, options)
    check.argument("watch", "the kind", kind, check.string)
    check.argument("watch", "the callback", visit, check.callback)
    query, options = read.query("watch", query), check.options("watch", options, OPTIONS)
    return api:run(function(call)
        call.abort, call.deadline = options.abort, clock.now() + (options.timeout or math.huge)
        local resource, message, err = api:resolve(call, kind)
        if not resource then return nil, message, err end
        local subscription = Subscription.new(api, call)
        local need =
            { resource = resource, is_exact = true, text = resource.key ~= kinds.of.Pod.key }
        subscription:follow(tables.merged(read.scope(api, resource, query), need))
        repeat
            local changes, subject
            changes, message, err = subscription:next_changes(call.deadline)
            if not changes then return nil, message, err end
            for _, change in ipairs(changes) do
                subject, message, err = subject_of(change, query.labels, api:time())
                if not subject then return nil, message, err end
                if visit(change.type, subject) == false then return true end
                call:give_turn()
            end
        until clock.now() >= call.deadline
        local problem = subscription:any_problem()
        message = "the watch timed out after " .. duration.format(options.timeout)
        return failure.new("timeout", problem and message .. "; " .. problem or message)
    end)
end

return M
