---client:cache: a store that list and watch keep current, with the read methods over it.
local Call = require("kubestatus.source.cluster.call")
local Memory = require("kubestatus.source.memory")
local Query = require("kubestatus.sync.query")
local Reads = require("kubestatus.reads")
local alerts = require("kubestatus.client.alerts")
local check = require("kubestatus.util.check")
local clock = require("kubestatus.util.clock")
local core = require("kubestatus.core")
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
local RUN = { timeout = check.duration, abort = check.callback }

---@type kubestatus.Resource[]
local DEFAULT_KINDS = tables.map(kinds.BUILT_IN, function(one)
    local is_reported = one.is_workload or one.is_shown_if_troubled
    return (is_reported or one.is_referred_to or one == kinds.of.Event) and one
end)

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
        local reason = self.problem or "is cache:run() running?"
        failure.raise("stale", "the cache has not listed the cluster yet; " .. reason)
    elseif age > self.max_age then
        local message = "the cache has been out of touch for " .. duration.format(age)
        failure.raise("stale", message .. (self.problem and ": " .. self.problem or ""))
    end
    if not (reading and reading.is_long) then return Memory.run(self, body) end
    local instant = tables.merged(self, { store = self.store:copy(), is_disposable = true })
    instant.runtime = runtimes.for_turns(self.api.connection.runtime)
    return Memory.run(setmetatable(instant, CacheSource), body)
end

---It changes, so nothing is remembered.
function CacheSource:namespaces_with(resource, name)
    return Memory.namespaces_by_name(self, resource, { name = name })[name]
end

---An empty answer would claim that there is nothing, when the cache merely does not know.
function CacheSource:scope(resource, query)
    local held, plural = self.held[resource.key], resource.plural
    if not held then
        failure.raise("input", ("the cache holds no %s; add them to its kinds"):format(plural))
    elseif not held.is_listed then
        local reason = held.failure and held.failure.message
        failure.raise("forbidden", reason or ("the cache cannot read " .. plural))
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
---@field package _alert? function
---@field package _synced? kubestatus.SyncedQuery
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
        origin = api.origin,
        fields = query.fields,
        is_partial = (query.selector or query.field_selector or "") ~= "",
        api = api,
        max_age = options.max_age or DEFAULT_MAX_AGE,
        last_contact = math.huge,
    })
    source.store = core.store({ closed_world = true, partial = source.is_partial, indexed = true })
    setmetatable(source, CacheSource)
    return setmetatable({ _source = source, _query = query, _options = options }, Cache)
end

---@param self kubestatus.Cache
---@param query kubestatus.SyncedQuery whose subscription is to fill each kind
---@return kubestatus.Resource[] those that `on_change` is about
local function subscribe(self, query)
    local source, names = self._source, self._options.kinds
    local resources = tables.map(names or {}, function(name)
        return source.api:resolve(query.call, name)
    end)
    for _, resource in ipairs(names and resources or DEFAULT_KINDS) do
        local held, need = source:hold(resource), source.api:scope(resource, self._query)
        local is_event = resource.key == kinds.of.Event.key
        held.is_required = names or resource.key == kinds.of.Pod.key
        -- A workload's labels are not those of its events or nodes, nor its fields another kind's.
        if is_event or resource.is_referred_to and not names then need.selector = nil end
        if is_event or not held.is_required then need.field_selector = nil end
        need.resource_version = nil
        tables.update(need, { resource = resource, text = true, is_exact = true })
        if not held.view then query.subscription:open(held, need) end
    end
    return names and resources or kinds.WORKLOADS
end

---Copies how its scopes stand, since a reflector may go on for others after the cache has stopped.
---@param source kubestatus.CacheSource
---@param query kubestatus.SyncedQuery
---@return boolean has_synced in this run
local function note_contact(source, query)
    local has_synced, last_contact = true, math.huge
    for scope in pairs(query.subscription.scopes) do
        local is_refused = scope.failure and scope.tried > -math.huge
        if is_refused and scope.is_required then error(scope.failure) end
        has_synced = has_synced and (is_refused or scope.confirmed > -math.huge)
        local reflector = not is_refused and scope.view.reflector
        last_contact = math.min(last_contact, reflector and reflector.last_contact or math.huge)
    end
    source.problem = sync.any_problem(query)
    if not has_synced then return false end
    source.first_version = source.first_version or source.store:version()
    source.last_contact = last_contact
    return true
end

---`on_change` is also about a kind that is refused at first, and can be read later.
---@param source kubestatus.CacheSource
---@return kubestatus.CacheSource
local function without_refusals(source)
    return setmetatable({ scope = Memory.scope }, { __index = source })
end

---@param call kubestatus.Call
---@param api kubestatus.Api
---@param self kubestatus.Cache
---@param options {timeout: number?, abort: function?}
local function keep_current(call, api, self, options)
    local source, on_change = self._source, self._options.on_change
    self._is_stopping = false
    call.deadline = clock.now() + (options.timeout or math.huge)
    function call.abort()
        return self._is_stopping or (options.abort ~= nil and options.abort())
    end
    -- It outlives the run, so that the next one tells only what has changed.
    local query = self._synced or Query.new(without_refusals(source), Call.new(nil, {}), true)
    self._synced, query.call = query, call
    -- A quiet watch looks like a dead one until it ends, so it must end well within max_age.
    local watch_seconds = math.floor(math.max(1, math.min(source.max_age / 2, 3600)))
    query.subscription = api:subscribe(call, { watch_seconds = watch_seconds })
    local workloads = subscribe(self, query)
    local function decide()
        query.due = nil
        if note_contact(source, query) and on_change then
            self._alert = self._alert or alerts(query, workloads, on_change)
            -- One at a time, so that an error or a stop leaves the rest for the next run.
            query:poll(self._alert, nil, 1)
        end
        return clock.now() < call.deadline and call.deadline or nil
    end
    sync.follow({ query = query, decide = decide })
end

---Keeps the cache current until it is stopped. Give it a timer or a coroutine of its own.
---@param options? {timeout: number|string|nil, abort: (fun(): boolean)?}
---@return true? stopped by `stop` or by its timeout
---@return string? message
---@return kubestatus.Failure? failure
function Cache:run(options)
    local api, given = self._source.api, check.options("cache:run", options, RUN)
    local is_running = self._synced and api.connection.calls[self._synced.call]
    if is_running then check.misuse("cache:run", "the cache is already running") end
    local _, err = failure.try(api.call, api, keep_current, self, given)
    if err and not (err.code == "aborted" and self._is_stopping) then error(err) end
    return true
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
