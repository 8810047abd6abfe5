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
local tables = require("kubestatus.util.tables")
local target = require("kubestatus.target")

local M = {}

local OPTIONS = { timeout = check.duration, abort = check.callback }

---@class kubestatus.Watch: kubestatus.Follower
---@field visit fun(change: kubestatus.Change)
---@field next_due fun(subscription: kubestatus.Subscription): number? nil ends it
local Watch = {}
Watch.__index = Watch

---@param change kubestatus.Change
function Watch:take(change)
    if change.scope and change.scope.failure then error(change.scope.failure) end
    self.visit(change)
end

function Watch:after_update()
    self.query:poll(self.take, self)
end

function Watch:decide()
    self:after_update()
    return self.next_due(self.subscription)
end

---Gives `visit` every change of a kind's objects.
---@param api kubestatus.Api
---@param call kubestatus.Call
---@param watch {resource: kubestatus.Resource, scope: kubestatus.Query, purpose: string} with
---    `visit` and `next_due`
function M.follow(api, call, watch)
    local query, text = Query.new(api, call, true), watch.resource.key ~= kinds.of.Pod.key
    query:add(
        watch.resource,
        watch.scope,
        { purpose = watch.purpose, text = text, is_exact = true, is_judged = false }
    )
    sync.follow(
        setmetatable(
            tables.merged(watch, { query = query, subscription = api:subscribe(call, {}) }),
            Watch
        )
    )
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
    local deadline, has_had_enough, has_begun =
        clock.now() + (options.timeout or math.huge), false, false
    local watch = { scope = query, purpose = "records" }
    function watch.visit(change)
        if has_had_enough or not change.record then return end
        local record = change.record
        local subject = change.target.text and Source.object(record)
            or core.pod(record, api:now(), query.labels)
        local type = change.is_deleted and "DELETED" or change.is_new and "ADDED" or "MODIFIED"
        has_had_enough = visit(type, subject) == false
    end
    function watch.next_due(subscription)
        if has_begun and not has_had_enough and clock.now() >= deadline then
            local problem = subscription:any_problem()
            local message = "the watch timed out after " .. duration.format(options.timeout)
            failure.raise("timeout", problem and message .. "; " .. problem or message)
        end
        has_begun = true
        return not has_had_enough and deadline or nil
    end
    return api:run(function(call)
        call.abort, call.deadline = options.abort, deadline
        watch.resource = api:resolve(call, kind)
        M.follow(api, call, watch)
        return true
    end)
end

return M
