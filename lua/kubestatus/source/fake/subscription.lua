---What a wait, a watch or a cache sees of a fake cluster. The clock moves when the follower has
---taken all that has happened, and would otherwise sleep.
local failure = require("kubestatus.util.failure")
local tables = require("kubestatus.util.tables")

---It also stands for the reflector of all its views, since their updates are in one order.
---@class kubestatus.FakeSubscription
---@field fake kubestatus.Fake
---@field call kubestatus.Call
---@field scopes table<kubestatus.Scope, true>
---@field lookups table<string, kubestatus.Lookup>
---@field updates kubestatus.Update[]
local Subscription = { list_seconds = 0, watcher = true }
Subscription.__index = Subscription

-- As on a real clock, no two rounds are at one time, and a follower that never sleeps gets on.
local TICK, SHORTEST_SLEEP = 1e-6, 1e-3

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
    self.updates[#self.updates + 1], list.records =
        list, fake.store:select(fake:hold(resource), need)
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
    if not self.updates[1] then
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
