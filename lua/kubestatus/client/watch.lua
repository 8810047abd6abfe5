---client:watch: a store's changes, handed to a callback.
local Query = require("kubestatus.sync.query")
local Source = require("kubestatus.source")
local check = require("kubestatus.util.check")
local core = require("kubestatus.core")
local duration = require("kubestatus.util.duration")
local failure = require("kubestatus.util.failure")
local kinds = require("kubestatus.source.kinds")
local sync = require("kubestatus.sync")
local target = require("kubestatus.target")

local M = {}

local OPTIONS = { timeout = check.duration, abort = check.callback }

---@class kubestatus.Watch: kubestatus.Follower
---@field kind string
---@field scope kubestatus.Query
---@field purpose kubestatus.Purpose
---@field needs_text? any even of pods
---@field is_of_pods? boolean once its kind has been looked up
---@field deadline? number for looking its kind up
---@field abort? fun(): boolean
---@field visit fun(change: kubestatus.Change)
---@field next_due fun(problem: string?): number? is told what may be holding it up; nil ends it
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
    return self.next_due(sync.any_problem(self.query))
end

---Gives `visit` every change of a kind's objects.
---@param call kubestatus.Call
---@param api kubestatus.Api
---@param watch table the fields of a `kubestatus.Watch`, which it becomes
---@return true
function M.follow(call, api, watch)
    call.abort, call.deadline = watch.abort, watch.deadline or math.huge
    local resource = api:resolve(call, watch.kind)
    watch.is_of_pods = resource.key == kinds.of.Pod.key
    local text = not watch.is_of_pods or watch.needs_text
    local fields = { purpose = watch.purpose, text = text, is_exact = true }
    watch.query = Query.following(api, call, watch)
    watch.query:add(resource, watch.scope, fields)
    sync.follow(setmetatable(watch, Watch))
    return true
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
    local deadline = api.clock.now() + (options.timeout or math.huge)
    local has_had_enough, has_begun = false, false
    local watch = { kind = kind, scope = query, purpose = "records", needs_text = query.fields }
    watch.deadline, watch.abort = deadline, options.abort
    function watch.visit(change)
        if has_had_enough or not change.record then return end
        local subject = watch.is_of_pods and core.pod(change.record, api:now(), query)
            or Source.object(change.record, query.fields)
        local type = change.is_deleted and "DELETED" or change.is_new and "ADDED" or "MODIFIED"
        has_had_enough = visit(type, subject) == false
    end
    function watch.next_due(problem)
        if has_had_enough then return nil end
        if has_begun and api.clock.now() >= deadline then
            local message = "the watch timed out after " .. duration.format(options.timeout)
            failure.raise("timeout", problem and message .. "; " .. problem or message)
        end
        has_begun = true
        return deadline
    end
    return api:call(M.follow, watch)
end

return M
