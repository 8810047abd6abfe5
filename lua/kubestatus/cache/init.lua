---A source that answers from memory, which list and watch keep current.
local CacheMemory = require("kubestatus.cache.memory")
local Notifier = require("kubestatus.cache.notifier")
local Snapshot = require("kubestatus.cache.snapshot")
local Source = require("kubestatus.reads")
local Subscription = require("kubestatus.hub.subscription")
local check = require("kubestatus.util.check")
local clock = require("kubestatus.util.clock")
local core = require("kubestatus.core")
local kinds = require("kubestatus.source.kinds")
local read = require("kubestatus.backend.read")
local tables = require("kubestatus.util.tables")

local M = {}

local DEFAULT_MAX_AGE = 90
local OPTIONS = { kinds = check.strings, max_age = check.duration, on_change = check.callback }

---@class kubestatus.CacheOptions
---@field kinds? string[]
---@field max_age? number|string
---@field on_change? kubestatus.CacheListener

---@class kubestatus.Cache: kubestatus.Source
---@field _backend kubestatus.CacheMemory
---@field package _api kubestatus.Api
---@field package _kinds? string[]
---@field package _notifier? kubestatus.CacheNotifier
---@field package _is_running? boolean
---@field package _is_stopping? boolean
local Cache = setmetatable({}, { __index = Source })
Cache.__index = Cache

---@param api kubestatus.Api
---@param query any
---@param options any
---@return kubestatus.Cache
function M.new(api, query, options)
    local given = check.options("cache", options, OPTIONS)
    local memory =
        CacheMemory.new(api, read.query("cache", query), given.max_age or DEFAULT_MAX_AGE)
    local cache = { _backend = memory, _api = api, _kinds = given.kinds }
    cache._notifier = given.on_change and Notifier.new(given.on_change)
    return setmetatable(cache, Cache)
end

---@param self kubestatus.Cache
---@param call kubestatus.Call
---@return kubestatus.Resource[]?, string?, kubestatus.Failure?
local function resources_of(self, call)
    if self._kinds then return read.resources(self._api, call, self._kinds) end
    local resources = tables.extend(tables.extend({}, kinds.WORKLOADS), { kinds.of.Event })
    for _, resource in ipairs(kinds.BUILT_IN) do
        resources[#resources + 1] = resource.is_referred_to and resource or nil
    end
    return resources
end

---@param self kubestatus.Cache
---@param resource kubestatus.Resource
---@return kubestatus.Interest
local function need_for(self, resource)
    local scope = read.scope(self._api, resource, self._backend.query)
    local is_event = resource.key == kinds.of.Event.key
    local is_selected = not is_event and (self._kinds or not resource.is_referred_to)
    local is_required = self._kinds ~= nil or resource.key == kinds.of.Pod.key
    return {
        resource = resource,
        namespace = scope.namespace,
        -- A workload's labels are not those of its events or nodes, nor its fields another kind's.
        selector = is_selected and scope.selector or nil,
        field_selector = is_required and not is_event and scope.field_selector or nil,
        text = true,
        is_exact = true,
        is_optional = not is_required,
    }
end

---@param self kubestatus.Cache
---@param call kubestatus.Call
---@return true?, string?, kubestatus.Failure?
local function keep_current(self, call)
    -- Until a new run has listed everything, readers keep what the last one left.
    local memory = CacheMemory.new(self._api, self._backend.query, self._backend.max_age)
    -- A quiet watch looks like a dead one until it ends, so it must end well within max_age.
    local watch_seconds = math.floor(math.max(1, math.min(memory.max_age / 2, 3600)))
    local subscription = Subscription.new(self._api, call, { watch_seconds = watch_seconds })
    local resources, message, err = resources_of(self, call)
    if not resources then return nil, message, err end
    local views = {}
    for _, resource in ipairs(resources) do
        memory:collection_for(resource)
        views[resource.key] = views[resource.key] or subscription:follow(need_for(self, resource))
    end
    local notifier = self._notifier
    if notifier then notifier:begin(memory, self._kinds and resources or kinds.WORKLOADS) end
    while clock.now() < call.deadline do
        local changes
        local due = notifier and notifier:next_due(call) or math.huge
        changes, message, err = subscription:next_changes(math.min(call.deadline, due))
        if not changes then return nil, message, err end
        memory:apply(call, changes)
        if notifier then notifier:note(call, changes) end
        memory:note_states(views)
        if not self._backend.has_synced then self._backend.problem = subscription:any_problem() end
        if memory.has_synced and self._backend ~= memory then
            memory.version, self._backend = self._backend.version + 1, memory
        end
        if notifier and memory.has_synced then
            message, err = select(2, notifier:publish(call))
            if err then return nil, message, err end
        end
    end
    return true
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
    local stopped, message, err = self._api:run(function(call)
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
        return keep_current(self, call)
    end)
    if err and err.code == "aborted" and self._is_stopping then return true end
    return stopped, message, err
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
    return self._backend:run(function()
        return self._backend.version
    end)
end

---Unlike the other reads, it yields where the host allows that.
function Cache:report(query, options)
    query = read.query("report", query)
    return require("kubestatus.report").make(Snapshot.of(self._backend, query), query, options)
end

-- It holds the graph, which a relist may close, so HAProxy must not interrupt it.
Cache.explain = core.atomic(Source.explain)

check.guard_methods(Cache, "cache")

return M
