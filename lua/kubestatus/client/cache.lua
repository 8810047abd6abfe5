---client:cache: a store that list and watch keep current, with the read methods over it.
local Call = require("kubestatus.source.cluster.call")
local Memory = require("kubestatus.source.memory")
local Query = require("kubestatus.sync.query")
local Reads = require("kubestatus.reads")
local alerts = require("kubestatus.client.alerts")
local check = require("kubestatus.util.check")
local clock = require("kubestatus.util.clock")
local duration = require("kubestatus.util.duration")
local failure = require("kubestatus.util.failure")
local kinds = require("kubestatus.source.kinds")
local runtimes = require("kubestatus.source.cluster.runtime")
local sync = require("kubestatus.sync")
local tables = require("kubestatus.util.tables")
local target = require("kubestatus.target")

local M = {}

local DEFAULT_MAX_AGE = 90
local OPTIONS = { kinds = check.strings, max_age = check.duration, on_change = check.callback }

---@class kubestatus.CacheOptions
---@field kinds? string[]
---@field max_age? number|string
---@field on_change? kubestatus.CacheListener

---Memory that refuses to answer when it is stale, or is asked about what it does not hold.
---@class kubestatus.CacheSource: kubestatus.Memory
---@field api kubestatus.Api
---@field max_age number
---@field first_version? integer of its store, once every kind has been listed or refused
---@field problem? string why it is not current, if a request has failed
---@field last_contact number with the server, for the kind that has gone longest without
local CacheSource = setmetatable({ description = "the cache" }, { __index = Memory })
CacheSource.__index = CacheSource

function CacheSource:unix()
    return self.api:unix()
end

function CacheSource:run(body, reading)
    local age = clock.now() - self.last_contact
    if not self.first_version then
        failure.raise(
            "stale",
            "the cache has not listed the cluster yet; "
                .. (self.problem or "is cache:run() running?")
        )
    elseif age > self.max_age then
        local message = "the cache has been out of touch for " .. duration.format(age)
        failure.raise("stale", message .. (self.problem and ": " .. self.problem or ""))
    end
    if not (reading and reading.is_long) then return self:call(body) end
    local instant = setmetatable(tables.merged(self, { store = self.store:copy() }), CacheSource)
    return instant:call(function(call)
        call:own(instant.store)
        return body(call, instant)
    end, runtimes.for_turns(self.api.connection.runtime))
end

---An empty answer would claim that there is nothing, when the cache merely does not know.
function CacheSource:scope(resource, query)
    local held, plural = self.held[resource.key], resource.plural
    if not held then
        failure.raise("input", ("the cache holds no %s; add them to its kinds"):format(plural))
    elseif not held.is_listed then
        failure.raise(
            "forbidden",
            held.failure and held.failure.message or ("the cache cannot read " .. plural)
        )
    end
    local scope = Memory.scope(self, resource, query)
    if resource.namespaced and self.namespace and scope.namespace ~= self.namespace then
        failure.raise("input", "the cache holds only the namespace " .. self.namespace)
    end
    return scope
end

---@class kubestatus.Cache: kubestatus.Source
---@field _source kubestatus.CacheSource
---@field package _query kubestatus.Query
---@field package _options kubestatus.CacheOptions
---@field package _alerts? kubestatus.Alerts
---@field package _synced? kubestatus.SyncedQuery
---@field package _is_running? boolean
---@field package _is_stopping? boolean
local Cache = setmetatable({}, { __index = Reads })
Cache.__index = Cache

---@param api kubestatus.Api
---@param query any
---@param options any
---@return kubestatus.Cache
function M.new(api, query, options)
    options, query = check.options("cache", options, OPTIONS), target.query("cache", query)
    local source = Memory.new({
        namespace = api:scope(kinds.of.Pod, query).namespace,
        health = api.health,
        api = api,
        max_age = options.max_age or DEFAULT_MAX_AGE,
        last_contact = math.huge,
    })
    return setmetatable(
        { _source = setmetatable(source, CacheSource), _query = query, _options = options },
        Cache
    )
end

---@param self kubestatus.Cache
---@param call kubestatus.Call
---@param subscription kubestatus.Subscription which is to fill each kind
---@return kubestatus.Resource[] those that `on_change` is about
local function subscribe(self, call, subscription)
    local source, names = self._source, self._options.kinds
    local resources = {}
    for index, name in ipairs(names or {}) do
        resources[index] = source.api:resolve(call, name)
    end
    for _, resource in ipairs(names and {} or kinds.BUILT_IN) do
        if resource.is_workload or resource.is_referred_to or resource == kinds.of.Event then
            table.insert(resources, resource)
        end
    end
    for _, resource in ipairs(resources) do
        local held, need =
            source:hold(resource), tables.merged(source.api:scope(resource, self._query))
        local is_event = resource.key == kinds.of.Event.key
        held.is_required = names or resource.key == kinds.of.Pod.key
        -- A workload's labels are not those of its events or nodes, nor its fields another kind's.
        need.selector = not is_event and (names or not resource.is_referred_to) and need.selector
            or nil
        need.field_selector = held.is_required and not is_event and need.field_selector or nil
        need.resource, need.text, need.is_exact, need.resource_version = resource, true, true, nil
        if not held.view then subscription:open(held, need) end
    end
    return names and resources or kinds.WORKLOADS
end

---Copies how its scopes stand, since a reflector may go on for others after the cache has stopped.
---@param source kubestatus.CacheSource
---@param subscription kubestatus.Subscription
---@return boolean has_synced in this run
local function note_contact(source, subscription)
    local has_synced, last_contact = true, math.huge
    for scope in pairs(subscription.scopes) do
        local is_refused = scope.failure and scope.tried > -math.huge
        if is_refused and scope.is_required then error(scope.failure) end
        has_synced = has_synced and (is_refused or scope.confirmed > -math.huge)
        local reflector = not is_refused and scope.view.reflector
        last_contact = math.min(last_contact, reflector and reflector.last_contact or math.huge)
    end
    source.problem = subscription:any_problem()
    source.first_version = source.first_version or has_synced and source.store:version() or nil
    source.last_contact = has_synced and last_contact or source.last_contact
    return has_synced
end

---@param self kubestatus.Cache
---@param call kubestatus.Call
local function keep_current(self, call)
    local source, on_change = self._source, self._options.on_change
    -- A quiet watch looks like a dead one until it ends, so it must end well within max_age.
    local subscription = source.api:subscribe(
        call,
        { watch_seconds = math.floor(math.max(1, math.min(source.max_age / 2, 3600))) }
    )
    local workloads = subscribe(self, call, subscription)
    -- It outlives the run, so that the next one tells only what has changed.
    self._synced = self._synced or Query.new(source, Call.new(nil, {}), true)
    self._synced.call = call
    local function decide()
        if note_contact(source, subscription) and on_change then
            self._alerts = self._alerts or alerts.new(self._synced, workloads, on_change)
            self._alerts()
        end
        return clock.now() < call.deadline and call.deadline or nil
    end
    sync.follow({ query = self._synced, subscription = subscription, decide = decide })
end

---Keeps the cache current until it is stopped. Give it a timer or a coroutine of its own.
---@param options? {timeout: number|string|nil, abort: (fun(): boolean)?}
---@return true? stopped by `stop` or by its timeout
---@return string? message
---@return kubestatus.Failure? failure
function Cache:run(options)
    local given =
        check.options("cache:run", options, { timeout = check.duration, abort = check.callback })
    if self._is_running then check.misuse("cache:run", "the cache is already running") end
    local api = self._source.api
    local _, err = failure.try(api.run, api, function(call)
        self._is_running, self._is_stopping = true, false
        call:own({
            close = function()
                self._is_running = false
            end,
        })
        call.deadline = clock.now() + (given.timeout or math.huge)
        function call.abort()
            return self._is_stopping or (given.abort ~= nil and given.abort())
        end
        keep_current(self, call)
    end)
    return not err or err.code == "aborted" and self._is_stopping or error(err)
end

---Makes `run` return. Reads go on working until the cache is stale.
function Cache:stop()
    self._is_stopping = true
end

---Grows with every change, so that an answer can be kept until it does.
---@return integer? version
---@return string? message
---@return kubestatus.Failure? failure when the cache is stale, and a kept answer is too
function Cache:version()
    return self._source:run(function()
        return self._source.store:version() - self._source.first_version + 1
    end)
end

check.guard_methods(Cache, "cache")

return M
