---One wait's, watch's or cache's views of the hub, as one queue of updates.
local Hub = require("kubestatus.source.cluster.watch.hub")
local Retries = require("kubestatus.source.cluster.watch.retries")
local Scheduler = require("kubestatus.source.cluster.scheduler")
local core = require("kubestatus.core")
local failure = require("kubestatus.util.failure")
local kinds = require("kubestatus.source.kinds")
local tables = require("kubestatus.util.tables")

---A kind that is looked up again and again until the server has it.
---@class kubestatus.Lookup
---@field resource? kubestatus.Resource
---@field kinds? string[] if it is a category, and no kind
---@field is_settled? boolean
---@field is_absent? boolean the server has no such kind, as opposed to not having said
---@field is_unrecorded? boolean a dump has none of the kind, and may just have left it out
---@field problem? string
---@field failure? kubestatus.Failure why an optional one is absent

---An event, a whole list or a refusal, and how fresh the view is after it.
---@class kubestatus.Update
---@field view kubestatus.View
---@field record? kubestatus.Record
---@field is_deleted? boolean
---@field records? kubestatus.Record[]
---@field failure? kubestatus.Failure
---@field confirmed? number when the last list began that the view is at least as new as
---@field tried? number when the last list began that has ended, well or not

---@class kubestatus.Subscription: kubestatus.Awaitable
---@field id table that stands for it, and does not keep it from the collector
---@field hub kubestatus.Hub
---@field interval? number poll this often, and do not watch
---@field watch_seconds number the longest that a watch may last
---@field scopes table<kubestatus.Scope, true> that have a view
---@field is_static? boolean it is of a dump
---@field package call kubestatus.Call
---@field package scheduler kubestatus.Scheduler for its own tasks
---@field package lookups table<string, kubestatus.Lookup>
---@field package unattached kubestatus.View[]
---@field package updates kubestatus.Update[]
---@field package is_woken? boolean
---@field package failure? kubestatus.Failure that no verdict can do without
local Subscription = {}
Subscription.__index = Subscription

local LOOKUP_INTERVAL = 1
local MOST_REFUSED_LOOKUPS = Retries.REFUSAL_GRACE / LOOKUP_INTERVAL

---@param api kubestatus.Api
---@param call kubestatus.Call which closes it when it ends
---@param options {interval: number?, watch_seconds: number?}
---@return kubestatus.Subscription
function Subscription.new(api, call, options)
    local self = setmetatable({
        id = {},
        call = call,
        hub = Hub.of(api),
        scheduler = Scheduler.new(api.connection),
        interval = options.interval,
        watch_seconds = options.watch_seconds or math.huge,
        scopes = {},
        lookups = {},
        unattached = {},
        updates = {},
    }, Subscription)
    self.hub:note_subscriber(self, true)
    return call:own(self)
end

---@param scope kubestatus.Scope to fill
---@param need table a `kubestatus.Need`, whose resource may be yet to be looked up
function Subscription:open(scope, need)
    local lookup = need.resource and { resource = need.resource }
        or self:look_up(scope.kind, scope.api_version, true)
    scope.view = { scope = scope, need = need, lookup = lookup, subscription = self }
    scope.confirmed, scope.tried = -math.huge, -math.huge
    self.scopes[scope], self.unattached[#self.unattached + 1] = true, scope.view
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
    self.hub:note_subscriber(self, false)
end

---@package
---@param err kubestatus.Failure which other subscribers may have too
---@return kubestatus.Failure
local function copy_of(err)
    return failure.of(err.code, err.message, tables.merged(err))
end

---@package
---@param call kubestatus.Task
---@param lookup kubestatus.Lookup
---@param name {kind: string, api_version: string?, is_optional: boolean?}
function Subscription:keep_looking_up(call, lookup, name)
    local hub = self.hub
    local refusals_left = hub.has_read and MOST_REFUSED_LOOKUPS or 0
    function call.on_retry(message)
        lookup.problem = message
    end
    while true do
        local resource, err =
            failure.try(hub.api.resolve, hub.api, call, name.kind, name.api_version)
        lookup.resource, lookup.problem, lookup.is_settled = resource, err and err.message, true
        lookup.kinds, self.is_woken = not name.is_optional and err and err.kinds or nil, true
        lookup.failure = name.is_optional and err and failure.is_tolerable(err) and err or nil
        lookup.is_absent = not lookup.kinds
            and (lookup.failure ~= nil or failure.is_absent_kind(err))
        if not err or lookup.is_absent then
            refusals_left = MOST_REFUSED_LOOKUPS
        elseif not (lookup.kinds or hub:is_transient(err)) then
            refusals_left = refusals_left - 1
        end
        self.failure = self.failure or refusals_left < 0 and err or nil
        hub.has_answered = hub.has_answered or refusals_left >= 0
        if resource or lookup.kinds or lookup.failure or refusals_left < 0 then return end
        call:sleep(LOOKUP_INTERVAL)
    end
end

---@param kind string
---@param api_version? string
---@param is_optional? boolean so it is looked up only until the server says no
---@return kubestatus.Lookup
function Subscription:look_up(kind, api_version, is_optional)
    local key = ("%s %s %s"):format(kind, api_version or "", tostring(is_optional))
    if self.lookups[key] then return self.lookups[key] end
    local lookup = { resource = kinds.find(kinds.BUILT_IN, kind, api_version) }
    self.lookups[key], lookup.is_settled = lookup, lookup.resource ~= nil
    if lookup.resource then return lookup end
    self:spawn(function(call)
        self:keep_looking_up(
            call,
            lookup,
            { kind = kind, api_version = api_version, is_optional = is_optional }
        )
    end)
    return lookup
end

---For reflectors. Rights may be narrower than one that serves many views, which then move on.
---@param update kubestatus.Update
function Subscription:push(update)
    local view, err = update.view, update.failure
    self.is_woken = true
    if err and err.code == "forbidden" and view.filter then
        self.hub.is_forbidden[view.reflector.key], self.unattached[#self.unattached + 1] =
            true, view
    elseif err and not failure.is_tolerable(err) then
        self.failure = self.failure or copy_of(err)
    else
        self.updates[#self.updates + 1], update.failure = update, err and copy_of(err)
    end
end

---Runs a task beside its lists and watches, for as long as it is open.
---@param body fun(call: kubestatus.Task)
---@return kubestatus.Task
function Subscription:spawn(body)
    return self.scheduler:spawn(body)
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
        local resource, need = view.lookup.resource, view.need
        if view.scope.view == view and resource then
            view.need =
                { resource = resource, namespace = resource.namespaced and need.namespace or nil }
            for _, key in ipairs({ "name", "selector", "field_selector", "text", "is_exact" }) do
                view.need[key] = need[key]
            end
            view.need.resource_version = not view.joined and need.resource_version or nil
            self.hub:detach(view)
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

---@return string? problem of any view or lookup, which may be why the subscriber has no news
function Subscription:any_problem()
    for scope in pairs(self.scopes) do
        if Subscription.problem_of(scope) then return Subscription.problem_of(scope) end
    end
    for _, lookup in pairs(self.lookups) do
        if not lookup.is_absent and lookup.problem then return lookup.problem end
    end
    return nil
end

---@param scope kubestatus.Scope
---@return string? staleness why what it has may be out of date
function Subscription.problem_of(scope)
    local reflector = not scope.failure and scope.view and scope.view.reflector
    return reflector and reflector.problem or nil
end

---Whether every view and lookup has had a first answer, or a failure.
---@return boolean
function Subscription:is_settled()
    for scope in pairs(self.scopes) do
        if not (scope.is_missing or scope.tried >= (scope.view.joined or math.huge)) then
            return false
        end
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
