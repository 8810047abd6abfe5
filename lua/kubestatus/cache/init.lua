---A source that answers from memory, which list and watch keep current.
local CacheMemory = require("kubestatus.cache.memory")
local Source = require("kubestatus.source")
local Store = require("kubestatus.store")
local check = require("kubestatus.check")
local clock = require("kubestatus.clock")
local kinds = require("kubestatus.kinds")
local read = require("kubestatus.backend.read")

local M = {}

local DEFAULT_KINDS = {
    "pods",
    "deployments",
    "replicasets",
    "statefulsets",
    "daemonsets",
    "jobs",
    "cronjobs",
    "events",
}
local DEFAULT_MAX_AGE = 90

---@class kubestatus.Cache: kubestatus.Source
---@field _backend kubestatus.CacheMemory
---@field package _api kubestatus.Api
---@field package _kinds? string[]
---@field package _changes integer
---@field package _is_running? boolean
---@field package _is_stopping? boolean
local Cache = setmetatable({}, { __index = Source })
Cache.__index = Cache

---@param api kubestatus.Api
---@param query any
---@param options any
---@return kubestatus.Cache
function M.new(api, query, options)
    local given =
        check.options("cache", options, { kinds = check.strings, max_age = check.duration })
    local memory =
        CacheMemory.new(api, read.query("cache", query), given.max_age or DEFAULT_MAX_AGE)
    return setmetatable(
        { _backend = memory, _api = api, _kinds = given.kinds, _changes = 0 },
        Cache
    )
end

---@param self kubestatus.Cache
---@param call kubestatus.Call
---@param store kubestatus.Store
---@param memory kubestatus.CacheMemory
---@return table<string, kubestatus.Feed>?, string?, kubestatus.Failure?
local function follow(self, call, store, memory)
    local feeds = {}
    for _, kind in ipairs(self._kinds or DEFAULT_KINDS) do
        local resource, message, why = self._api:resolve(call, kind)
        if not resource then return nil, message, why end
        local is_event = resource.key == kinds.of.Event.key
        local scope = read.scope(self._api, resource, memory.query)
        memory:shelf_for(resource)
        feeds[resource.key] = store:follow(resource, {
            namespace = scope.namespace,
            -- Events have no labels, and one kind's fields are not another's.
            selector = not is_event and scope.selector or nil,
            field_selector = (self._kinds or kind == "pods")
                    and not is_event
                    and scope.field_selector
                or nil,
            text = true,
            is_optional = not self._kinds and kind ~= "pods",
        })
    end
    return feeds
end

---@param feeds table<string, kubestatus.Feed>
---@return boolean
local function have_all_listed(feeds)
    for _, feed in pairs(feeds) do
        if not (feed.is_synced or feed.is_missing) then return false end
    end
    return true
end

---@param self kubestatus.Cache
---@param call kubestatus.Call
---@return true?, string?, kubestatus.Failure?
local function keep_current(self, call)
    -- Until a new run has listed everything, readers keep what the last one left.
    local memory = CacheMemory.new(self._api, self._backend.query, self._backend.max_age)
    -- A quiet watch proves nothing until it ends, so it must end well within max_age.
    local store = Store.new(
        self._api,
        call,
        { watch_seconds = math.floor(math.max(1, math.min(memory.max_age / 2, 3600))) }
    )
    local feeds, message, why = follow(self, call, store, memory)
    if not feeds then return nil, message, why end
    while clock.now() < call.deadline do
        local changes
        changes, message, why = store:next_changes(call.deadline)
        if not changes then return nil, message, why end
        for _, change in ipairs(changes) do
            memory:apply(change)
            -- Once it is being read, a list is applied in one go, so that no reader sees half.
            if not memory.feeds then call:breathe() end
        end
        if memory.feeds then
            self._changes = self._changes + #changes
        elseif have_all_listed(feeds) then
            memory.feeds, self._backend, self._changes = feeds, memory, self._changes + 1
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
    local stopped, message, why = self._api:run(function(call)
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
    if why and why.code == "aborted" and self._is_stopping then return true end
    return stopped, message, why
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
        return self._changes
    end)
end

return M
