---One wait's, watch's or cache's views of the hub, as one queue of updates.
local Hub = require("kubestatus.source.cluster.watch.hub")
local Scheduler = require("kubestatus.source.cluster.scheduler")
local clock = require("kubestatus.util.clock")
local core = require("kubestatus.core")
local failure = require("kubestatus.util.failure")
local kinds = require("kubestatus.source.kinds")
local tables = require("kubestatus.util.tables")

---A kind that is looked up again and again until the server has it.
---@class kubestatus.Lookup
---@field kind? string as it was given
---@field api_version? string
---@field is_optional? boolean
---@field resource? kubestatus.Resource
---@field kinds? string[] if it is a category, and no kind
---@field is_settled? boolean
---@field tried? number when the last try began that has ended
---@field is_absent? boolean the server has no such kind, as opposed to not having said
---@field is_unrecorded? boolean a dump has none of the kind, and may just have left it out
---@field problem? string
---@field failure? kubestatus.Failure why an optional one is absent

---An event, a whole list or a refusal, and how fresh the view is after it.
---@class kubestatus.Update
---@field view kubestatus.View
---@field record? kubestatus.Record
---@field is_deleted? boolean
---@field records? kubestatus.Record[]|kubestatus.Selection
---@field failure? kubestatus.Failure
---@field confirmed? number when the last list began that the view is at least as new as
---@field tried? number when the last list began that has ended, well or not

---@class kubestatus.Subscription: kubestatus.Awaitable
---@field id integer
---@field hub kubestatus.Hub
---@field interval? number poll this often, and do not watch
---@field watch_seconds number the longest that a watch may last
---@field scopes table<kubestatus.Scope, true> that have a view
---@field is_static? boolean it is of a dump
---@field package call kubestatus.Call
---@field scheduler kubestatus.Scheduler for tasks that run beside its lists and watches
---@field lookups table<string, kubestatus.Lookup>
---@field package unattached kubestatus.View[]
---@field package updates kubestatus.Update[]
---@field package is_woken? boolean
---@field package failure? kubestatus.Failure that no verdict can do without
local Subscription = {}
Subscription.__index = Subscription

---@param api kubestatus.Api
---@param call kubestatus.Call which closes it when it ends
---@param options {interval: number?, watch_seconds: number?}
---@return kubestatus.Subscription
function Subscription.new(api, call, options)
    local hub = Hub.of(api)
    local self = setmetatable({
        id = hub.state:new_subscriber(),
        call = call,
        hub = hub,
        scheduler = Scheduler.new(api.connection),
        interval = options.interval,
        watch_seconds = options.watch_seconds or math.huge,
        scopes = {},
        lookups = {},
        unattached = {},
        updates = {},
    }, Subscription)
    self.hub.subscribers[self] = true
    return call:own(self)
end

---@param scope kubestatus.Scope to fill
---@param need table a `kubestatus.Need`, whose resource may be yet to be looked up
function Subscription:open(scope, need)
    local lookup = need.resource and { resource = need.resource }
        or self:look_up(scope.kind, scope.api_version, true)
    scope.view = { scope = scope, need = need, lookup = lookup, subscription = self }
    scope.confirmed, scope.tried = -math.huge, -math.huge
    self.scopes[scope] = true
    table.insert(self.unattached, scope.view)
end

---@param scope kubestatus.Scope
function Subscription:release(scope)
    self.hub:detach(scope.view)
    self.scopes[scope], scope.view = nil, nil
end

function Subscription:close()
    self.scheduler:close()
    for scope in pairs(self.scopes) do
        self:release(scope)
    end
    self.hub:unsubscribe(self)
end

---@param call kubestatus.Task
---@param self kubestatus.Subscription
---@param lookup kubestatus.Lookup
local function keep_looking_up(call, self, lookup)
    local api, retries = self.hub.api, self.hub.state:retries()
    function call.on_retry(message)
        lookup.problem = message
    end
    while true do
        local began = clock.now()
        local resource, err = failure.try(api.resolve, api, call, lookup.kind, lookup.api_version)
        lookup.resource, lookup.problem = resource, err and err.message
        lookup.is_settled, lookup.tried = true, began
        lookup.failure = err and lookup.is_optional and failure.is_tolerable(err) and err or nil
        lookup.kinds = err and not lookup.failure and err.kinds or nil
        lookup.is_absent = lookup.failure ~= nil or failure.is_absent_kind(err) and not lookup.kinds
        self:wake()
        if retries:ends_lookup(not lookup.failure and err or nil) then
            self.failure = self.failure or err
            return
        end
        if resource or lookup.kinds or lookup.failure then return end
        call:sleep(core.lookup_interval)
    end
end

---@param kind string
---@param api_version? string
---@param is_optional? boolean so it is looked up only until the server says no
---@return kubestatus.Lookup
function Subscription:look_up(kind, api_version, is_optional)
    local key = ("%s %s %s"):format(kind, api_version or "", tostring(is_optional))
    if self.lookups[key] then return self.lookups[key] end
    local lookup = { kind = kind, api_version = api_version, is_optional = is_optional }
    lookup.resource = kinds.find(kinds.BUILT_IN, kind, api_version)
    self.lookups[key], lookup.is_settled = lookup, lookup.resource ~= nil
    if not lookup.resource then self.scheduler:spawn(keep_looking_up, self, lookup) end
    return lookup
end

---For reflectors. Rights may be narrower than one that serves many views, which then move on.
---@param update kubestatus.Update
function Subscription:push(update)
    local view, err = update.view, update.failure
    -- A copy, since other subscribers may have it too.
    err = err and failure.of(err.code, err.message, tables.merged(err))
    self.is_woken = true
    if err and err.code == "forbidden" and view.filter then
        self.hub.state:forbid(view.reflector.key)
        table.insert(self.unattached, view)
    elseif err and not failure.is_tolerable(err) then
        self.failure = self.failure or err
    else
        update.failure = err
        self.updates[#self.updates + 1] = update
    end
end

---Makes `next` return, even with no update.
function Subscription:wake()
    self.is_woken = true
end

function Subscription:is_ready()
    return self.is_woken or self.hub.crash ~= nil or self.scheduler:is_ready()
end

---@package
function Subscription:attach_views()
    local views = self.unattached
    self.unattached = {}
    for _, view in ipairs(views) do
        if view.scope.view == view and view.lookup.resource then
            self.hub:attach(view)
        elseif view.lookup.failure then
            self:push({ view = view, failure = view.lookup.failure })
        elseif view.scope.view == view then
            table.insert(self.unattached, view)
        end
    end
end

---@package
---@return kubestatus.Update[]
function Subscription:take_updates()
    local updates = self.updates
    self.updates, self.is_woken = {}, false
    return updates
end

---Waits for an update, or until a time.
---@param limit number on the monotonic clock
---@return kubestatus.Update[] updates in order; there may be none
function Subscription:next(limit)
    if not self.failure then
        self:attach_views()
        self.call:await({ self }, math.min(limit, (self.scheduler:step())))
    end
    if self.hub.crash then error(self.hub.crash, 0) end
    if self.failure and not self.updates[1] then error(self.failure) end
    return self:take_updates()
end

---Whether every view and lookup has had a first answer, or a failure.
---@return boolean
function Subscription:is_settled()
    for scope in pairs(self.scopes) do
        local has_tried = scope.tried >= (scope.view.joined or math.huge)
        if not (has_tried or scope.is_missing) then return false end
    end
    for _, lookup in pairs(self.lookups) do
        if not lookup.is_settled then return false end
    end
    return not self.unattached[1]
end

---Asks for lists that begin no earlier than a time. With `afresh`, each takes a new connection and
---waits for no delay, unless that would disturb another subscriber.
---@param scopes table<kubestatus.Scope, true>
---@param time number
---@param afresh? boolean
function Subscription:read_since(scopes, time, afresh)
    -- That many new connections leave no old one in the pool, and each costs a handshake.
    local is_asked, new_left = {}, self.call.connection.max_connections
    for scope in pairs(scopes) do
        local reflector = not scope.is_missing and scope.view and scope.view.reflector
        if reflector and not is_asked[reflector] then
            local is_own = afresh
            for view in pairs(afresh and reflector.views or {}) do
                is_own = is_own and view.subscription == self
            end
            is_asked[reflector] = true
            reflector:read_since(time)
            if is_own then
                reflector.fresh, new_left = reflector.fresh or new_left > 0, new_left - 1
                reflector:start()
            end
        end
    end
end

-- These change what other calls share. HAProxy could otherwise switch to one of those halfway.
local ATOMIC = { "new", "release", "close", "attach_views", "take_updates", "read_since" }
for _, name in ipairs(ATOMIC) do
    Subscription[name] = core.atomic(Subscription[name])
end

return Subscription
