---client:watch: a store's changes, handed to a callback.
local Query = require("kubestatus.sync.query")
local Source = require("kubestatus.source")
local check = require("kubestatus.util.check")
local clock = require("kubestatus.util.clock")
local core = require("kubestatus.core")
local duration = require("kubestatus.util.duration")
local failure = require("kubestatus.util.failure")
local kinds = require("kubestatus.source.kinds")
local sync = require("kubestatus.sync")
local target = require("kubestatus.target")

local M = {}

local OPTIONS = { timeout = check.duration, abort = check.callback }

---Gives `visit` every change of a kind's objects, until `decide` ends it.
---@param api kubestatus.Api
---@param call kubestatus.Call
---@param what {resource: kubestatus.Resource, query: kubestatus.Query, purpose: string}
---@param visit fun(change: kubestatus.Change)
---@param decide fun(subscription: kubestatus.Subscription): number?
function M.follow(api, call, what, visit, decide)
    local query, subscription = Query.new(api, call, true), api:subscribe(call, {})
    local text = what.resource.key ~= kinds.of.Pod.key
    query:add(
        what.resource,
        what.query,
        { purpose = what.purpose, text = text, is_exact = true, is_judged = false }
    )
    local function take(change)
        if change.scope and change.scope.failure then error(change.scope.failure) end
        visit(change)
    end
    local function poll()
        query:poll(take)
    end
    sync.follow(query, subscription, function()
        poll()
        return decide(subscription)
    end, poll)
end

---@param api kubestatus.Api
---@param kind string
---@param query any
---@param visit fun(type: string, object: table): boolean?
---@param options any
---@return true
function M.run(api, kind, query, visit, options)
    check.argument("watch", "the kind", kind, check.string)
    check.argument("watch", "the callback", visit, check.callback)
    query, options = target.query("watch", query), check.options("watch", options, OPTIONS)
    return api:run(function(call)
        call.abort, call.deadline = options.abort, clock.now() + (options.timeout or math.huge)
        local has_had_enough, has_begun = false, false
        local function take(change)
            if has_had_enough or not change.record then return end
            local subject = change.target.text and Source.object(change.record)
                or core.pod(change.record, api:now(), query.labels)
            has_had_enough = visit(
                change.is_deleted and "DELETED" or change.is_new and "ADDED" or "MODIFIED",
                subject
            ) == false
        end
        local what = { resource = api:resolve(call, kind), query = query, purpose = "records" }
        M.follow(api, call, what, take, function(subscription)
            if has_begun and not has_had_enough and clock.now() >= call.deadline then
                local problem = subscription:any_problem()
                local message = "the watch timed out after " .. duration.format(options.timeout)
                failure.raise("timeout", problem and message .. "; " .. problem or message)
            end
            has_begun = true
            return not has_had_enough and call.deadline or nil
        end)
        return true
    end)
end

return M
