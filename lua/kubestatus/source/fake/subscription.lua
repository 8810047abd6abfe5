---What a wait, a watch or a cache sees of a fake cluster. The clock moves when the follower has
---taken all that has happened, and would otherwise sleep.
local core = require("kubestatus.core")
local failure = require("kubestatus.util.failure")
local tables = require("kubestatus.util.tables")

---It also stands for the reflector of all its views, since their updates are in one order.
---@class kubestatus.FakeSubscription
---@field fake kubestatus.Fake
---@field call kubestatus.Call
---@field scopes table<kubestatus.Scope, true>
---@field lookups table<string, kubestatus.Lookup>
---@field updates kubestatus.Update[]
---@field busy_rounds integer since it last slept
local Subscription = { list_seconds = 0, busy_rounds = 0, watcher = true }
Subscription.__index = Subscription

-- As on a real clock, no two rounds are at one time, and a follower that never sleeps gets on.
local TICK, SHORTEST_SLEEP = 1e-6, 1e-3
-- Writes take no time, so no timeout would end a follower that answers each with another.
local MOST_BUSY_ROUNDS = 10000

---@param fake kubestatus.Fake
---@param call kubestatus.Call
---@return kubestatus.FakeSubscription
function Subscription.new(fake, call)
    local self = { fake = fake, call = call, scopes = {}, lookups = {}, updates = {} }
    fake.subscriptions[self] = true
    return call:own(setmetatable(self, Subscription))
end

function Subscription:close()
    self.fake.subscriptions[self] = nil
    for scope in pairs(self.scopes) do
        self:release(scope)
    end
end

---@param kind string
---@param api_version? string
---@return kubestatus.Lookup
function Subscription:look_up(kind, api_version)
    local resource, err = failure.try(self.fake.resolve, self.fake, self.call, kind, api_version)
    if not err then return { resource = resource } end
    return { problem = err.message, kinds = err.kinds, is_absent = not err.kinds }
end

---@param scope kubestatus.Scope
---@param need kubestatus.Query
function Subscription:open(scope, need)
    local fake = self.fake
    local resource = fake:resolve(self.call, scope.kind, scope.api_version)
    need = tables.merged(need, { resource = resource })
    if not resource.namespaced then need.namespace = nil end
    scope.view = { scope = scope, need = need, reflector = self } --[[@as any]]
    self.scopes[scope], scope.confirmed, scope.tried = true, -math.huge, -math.huge
    local list = { view = scope.view, tried = fake.elapsed, confirmed = fake.elapsed }
    list.records = tables.map(fake.store:select(fake:hold(resource), need), function(record)
        local since = need.resource_version
        return (not since or core.is_later(record.resource_version, since)) and record or nil
    end)
    table.insert(self.updates, list)
end

---@param scope kubestatus.Scope
function Subscription:release(scope)
    self.scopes[scope], scope.view = nil, nil
end

---@param resource kubestatus.Resource
---@param record kubestatus.Record
---@param is_deleted? boolean
---@param previous? kubestatus.Record
function Subscription:take_event(resource, record, is_deleted, previous)
    for scope in pairs(self.scopes) do
        local view = assert(scope.view)
        local is_concerned, is_match = record:concerns(view.need, previous)
        if is_concerned and view.need.resource == resource then
            local update = { view = view, record = record, is_deleted = is_deleted or not is_match }
            self.updates[#self.updates + 1] = update
        end
    end
end

---No event is ever lost, so reading again only confirms what has been sent.
---@param scopes table<kubestatus.Scope, true>
---@param time number
function Subscription:read_since(scopes, time)
    local now = self.fake.elapsed
    for scope in pairs(scopes) do
        if scope.view and scope.tried < time then
            table.insert(self.updates, { view = scope.view, tried = now, confirmed = now })
        end
    end
end

function Subscription:is_settled()
    return not self.updates[1]
end

---@param limit number
---@return kubestatus.Update[]
function Subscription:next(limit)
    local fake = self.fake
    fake:check_open()
    self.call:check_abort()
    self.busy_rounds = self.updates[1] and self.busy_rounds + 1 or 0
    if self.busy_rounds > MOST_BUSY_ROUNDS then
        failure.raise("timeout", "each write leads to another, so this would never rest")
    elseif not self.updates[1] then
        local wakes_at = math.min(limit, fake:next_step_at())
        if wakes_at == math.huge then
            failure.raise("timeout", "the script has ended, so this would wait for ever")
        end
        fake:advance_to(math.max(wakes_at, fake.elapsed + SHORTEST_SLEEP))
    end
    local updates = self.updates
    self.updates, fake.elapsed = {}, fake.elapsed + TICK
    return updates
end

return Subscription
