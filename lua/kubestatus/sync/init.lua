---The two loops that bring a store what its query needs: once, or for as long as it is followed.
local Scheduler = require("kubestatus.source.cluster.scheduler")
local failure = require("kubestatus.util.failure")

---What the loops keep with a store's scope.
---@class kubestatus.Scope
---@field resource? kubestatus.Resource
---@field failure? kubestatus.Failure why it was refused
---@field view? kubestatus.View while it is followed
---@field confirmed? number when the last list began that it is at least as new as
---@field tried? number when the last list began that has ended, well or not
---@field has_targets? boolean of a wait
---@field is_optional? boolean for a report, so a proxy may withhold it too
---@field is_required? any by a cache, which fails without it

---@class kubestatus.StoreTarget
---@field is_judged? boolean health scripts and its manifest's images bear on its verdicts
---@field goal? kubestatus.Goal that has added it to a wait
---@field changes? kubestatus.Change[] that it has had, in a query that is asked once

local M = {}

---@param query kubestatus.SyncedQuery
---@param call kubestatus.Call
---@param scope kubestatus.Scope
---@param counts table<string, integer> gains how many of its kind have been read
local function fill(query, call, scope, counts)
    local records, err = failure.try(query.source.fetch, query.source, call, scope, function(count)
        counts[scope.kind] = count
    end)
    scope.failure = err
    if not err or err.absent == "object" then return query.store:replace(scope, records or {}) end
    local is_unlistable = err.http_status == 405 and scope.resource.is_listable == false
    local is_withheld = scope.is_optional and (err.http_status == 403 or err.http_status == 404)
    if not (is_unlistable or is_withheld or failure.is_tolerable(err)) then error(err) end
    query.store:refuse(scope)
end

---Lists what the query needs, side by side, until that has brought no new need.
---@param query kubestatus.SyncedQuery
---@param on_progress? fun(progress: kubestatus.ReportProgress)
---@return kubestatus.Scope[] scopes that it has asked for
function M.once(query, on_progress)
    local asked, counts = {}, {}
    local function tell()
        if not on_progress then return end
        for kind, count in pairs(counts) do
            counts[kind] = nil
            on_progress({ kind = kind, count = count })
        end
    end
    repeat
        local scopes = query.core:needs(query:judged_at())
        Scheduler.for_each(query.call, scopes or {}, function(call, scope)
            asked[#asked + 1] = scope
            fill(query, call, scope, counts)
        end, tell)
        query.call:give_turn()
    until scopes and not scopes[1]
    return asked
end

---@param query kubestatus.SyncedQuery
---@param update kubestatus.Update
local function apply(query, update)
    local store, scope = query.store, update.view.scope
    if update.record then
        store:apply(scope, update.record, update.is_deleted, query:judged_at())
    elseif update.records then
        store:replace(scope, update.records, query:judged_at())
        scope.failure = nil
    elseif update.failure then
        store:refuse(scope)
        scope.failure = update.failure
    end
    scope.confirmed = update.confirmed or scope.confirmed
    scope.tried = update.tried or scope.tried
    -- This comes last: during a turn, another call may take a cache's scopes over.
    if update.records then query.call:settle(store) end
end

---Has the subscription list and watch what the query needs now, and no more.
---@param query kubestatus.SyncedQuery
function M.subscribe_to_needs(query)
    local opened, closed = query.core:needs()
    for _, scope in ipairs(opened) do
        query.subscription:open(scope, scope)
    end
    for _, scope in ipairs(closed) do
        query.subscription:release(scope)
    end
    for target, added in pairs(query.late or {}) do
        query.subscription:read_since({ [query.store:serving(target.demanded)] = true }, added)
    end
end

---What follows a query. It is an object and not a pair of closures, because LuaJIT keeps a closure
---that a trace has called, and with it all of a call that the host has dropped.
---@class kubestatus.Follower
---@field query kubestatus.SyncedQuery
---@field decide fun(self): number? gives when to be called again even with no update, or nil to end
---@field after_update? fun(self, scope: kubestatus.Scope) for what must see every state

---Applies a subscription's updates to the store, in order, until the follower has had enough.
---@param follower kubestatus.Follower
function M.follow(follower)
    local query = follower.query
    for due in follower.decide, follower do
        M.subscribe_to_needs(query)
        local recheck = query.due and query.source.clock.now() + query.due - query.source:unix()
        for _, update in ipairs(query.subscription:next(math.min(due, recheck or due))) do
            if update.view == update.view.scope.view then apply(query, update) end
            if follower.after_update then follower:after_update(update.view.scope) end
            query.call:give_turn()
        end
    end
end

---Whether a scope is at least as new as a list that began at a time, or cannot be read. One that
---has no view is a dump's.
---@param scope kubestatus.Scope
---@param time number
---@return boolean
function M.is_confirmed(scope, time)
    return scope.is_missing or (scope.is_listed and (scope.confirmed or time) >= time)
end

---@param scope kubestatus.Scope
---@return string? staleness why what it has may be out of date
function M.problem_of(scope)
    local reflector = not scope.failure and scope.view and scope.view.reflector
    return reflector and reflector.problem or nil
end

---@param query kubestatus.SyncedQuery
---@return string? problem of any scope or lookup, which may be why it has no news
function M.any_problem(query)
    for scope in pairs(query.subscription.scopes) do
        if M.problem_of(scope) then return M.problem_of(scope) end
    end
    for _, lookup in pairs(query.subscription.lookups) do
        if lookup.problem and not lookup.is_absent then return lookup.problem end
    end
end

return M
