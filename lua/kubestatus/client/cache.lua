---client:cache: a store that list and watch keep current, with the read methods over it.
local Call = require("kubestatus.source.cluster.call")
local Memory = require("kubestatus.source.memory")
local Query = require("kubestatus.sync.query")
local Reads = require("kubestatus.reads")
local Shared = require("kubestatus.client.shared")
local alerts = require("kubestatus.client.alerts")
local check = require("kubestatus.util.check")
local core = require("kubestatus.core")
local duration = require("kubestatus.util.duration")
local failure = require("kubestatus.util.failure")
local json = require("kubestatus.util.json")
local kinds = require("kubestatus.source.kinds")
local runtimes = require("kubestatus.source.cluster.runtime")
local sync = require("kubestatus.sync")
local tables = require("kubestatus.util.tables")
local target = require("kubestatus.target")

local M = {}

local DEFAULT_MAX_AGE, DEFAULT_SYNC_TIMEOUT, RETRY_INTERVAL = 90, 60, 5
-- How often a call looks whether it is to watch, and a shared watcher renews its lease.
local POLL_INTERVAL, PUBLISH_INTERVAL = 0.05, 1
-- Outside a callback a call wakes every 50 ms, so the host has dropped one that sleeps this long.
local LONGEST_SLEEP = 2
-- Ends a read whose store has changed during a turn.
local CHANGED = {}
local SYNC = { timeout = check.duration, abort = check.callback }
local RUN = tables.merged(SYNC, { on_error = check.callback })
local OPTIONS = {
    kinds = check.strings,
    max_age = check.duration,
    on_change = check.callback,
    on_event = check.callback,
    shared = Shared.checker,
}

---@class kubestatus.CacheOptions
---@field kinds? string[]
---@field max_age? number|string
---@field on_change? kubestatus.CacheListener
---@field on_event? fun(change: "ADDED"|"MODIFIED"|"DELETED", object: table)
---@field shared? table one of `ngx.shared`

---@class kubestatus.CacheRunOptions
---@field timeout? number|string
---@field abort? fun(): boolean
---@field on_error? fun(message: string, failure: kubestatus.Failure?) so the run goes on

---Memory that refuses to answer when it is stale, or is asked about what it does not hold.
---@class kubestatus.CacheSource: kubestatus.Memory
---@field api kubestatus.Api
---@field max_age number
---@field state kubestatus.CacheState
---@field contact kubestatus.Contact
---@field shared? kubestatus.Shared
local CacheSource = setmetatable({ description = "the cache" }, { __index = Memory })
CacheSource.__index = CacheSource

function CacheSource:unix()
    return self.api:unix()
end

---Brings the store to a whole state, and raises unless that is fresh.
---@param call? kubestatus.Call to give the host turns with
---@return true
function CacheSource:check_fresh(call)
    if self.shared then self.shared:read(call) end
    if call and self.contact.last then call:settle(self.store) end
    local last, problem = self.contact.last, self.contact.problem
    if not last then
        if problem == Shared.FULL then failure.raise("stale", Shared.FULL) end
        local reason = problem or "is cache:run() running?"
        failure.raise("stale", "the cache has not listed the cluster yet; " .. reason)
    end
    local age = self.clock.now() - last
    if age <= self.max_age then return true end
    local message = "the cache has been out of touch for " .. duration.format(age)
    return failure.raise("stale", message .. (problem and ": " .. problem or ""))
end

---@param is_long? boolean
---@return kubestatus.Call
function CacheSource:begin_read(is_long)
    local call = Call.new(nil, runtimes.for_turns(self.api.connection.runtime, is_long))
    return self:check_fresh(call) and call
end

---Every read sees one state. A list has its records from the start. A question is put to the store
---itself, and again to a copy if that changes meanwhile. A report begins with the copy.
function CacheSource:run(body, reading)
    reading = reading or {}
    local call, store = self:begin_read(reading.is_long), self.store
    if reading.is_list then return call:scoped(body, call, self) end
    if not reading.is_long then
        local version = store:version()
        function call.give_turn()
            Call.give_turn(call)
            if store:advance() or store:version() ~= version then error(CHANGED) end
        end
        local succeeded, result = pcall(call.scoped, call, body, call, self)
        local is_valid = result ~= CHANGED and store:version() == version
        if is_valid and succeeded then return result end
        if is_valid then error(result, 0) end
        call = self:begin_read()
    end
    local instant = tables.merged(self, { store = store:copy(), held = {}, runtime = call.runtime })
    for key, held in pairs(self.held) do
        instant.held[key] = tables.merged(held)
    end
    instant.is_disposable = true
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
---@field package _synced? kubestatus.SyncedQuery|{call_back: function?}
---@field package _running? kubestatus.Call
---@field package _watching? kubestatus.Call of `run` or of `sync`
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
        clock = api.clock,
        contact = {},
    }) --[[@as kubestatus.CacheSource]]
    setmetatable(source, CacheSource)
    source.state = core.cache(source.store, options.on_event ~= nil)
    local contents = { api:scope(kinds.of.Pod, query), options.kinds }
    -- A fake cluster has no endpoint, and no other worker.
    local dictionary = api.connection.endpoint and options.shared
    source.shared = dictionary and Shared.new(dictionary, source, contents)
    return setmetatable({ _source = source, _query = query, _options = options }, Cache)
end

---@param self kubestatus.Cache
---@param query kubestatus.SyncedQuery whose subscription is to fill each kind
---@return kubestatus.Resource[] those that `on_change` is about
local function subscribe(self, query)
    local source, names = self._source, self._options.kinds
    ---@type kubestatus.Resource[]
    local resources = tables.map(names or kinds.BUILT_IN --[[@as any[] ]], function(one)
        return names and source.api:resolve(query.call, one) or one.is_cached_by_default and one
    end)
    if source.shared then source.state:begin_writing(json.encode(resources)) end
    for _, resource in ipairs(resources) do
        local held, need = source:hold(resource), source.api:scope(resource, self._query)
        local is_event = resource.key == kinds.of.Event.key
        held.is_required = names or resource.key == kinds.of.Pod.key
        -- A workload's labels are not those of its events or nodes, nor its fields another kind's.
        if is_event or resource.is_referred_to and not names then need.selector = nil end
        if is_event or not held.is_required then need.field_selector = nil end
        need.resource_version = nil
        tables.update(need, { resource = resource, text = true, is_exact = true })
        -- A record keeps its dictionary, so with a new one for each run they would pile up.
        tables.update(need, { dictionary = source.state:dictionary(held) })
        if not held.view then query.subscription:open(held, need) end
    end
    return names and resources or kinds.WORKLOADS
end

---Copies how its scopes stand, since a reflector may go on for others after the cache has stopped.
---@param source kubestatus.CacheSource
---@param query kubestatus.SyncedQuery
---@return boolean has_synced in this run
local function note_contact(source, query)
    local unlisted, last = nil, math.huge
    for scope in pairs(query.subscription.scopes) do
        local is_refused = scope.failure and scope.tried > -math.huge
        if is_refused and scope.is_required then error(scope.failure) end
        if not is_refused and scope.confirmed == -math.huge then unlisted = scope.resource end
        local reflector = not is_refused and scope.view.reflector
        last = math.min(last, reflector and reflector.last_contact or math.huge)
    end
    source.contact.problem = sync.any_problem(query)
        or unlisted and ("the list of %s has not come"):format(unlisted.plural)
    if not unlisted then source.contact.last = last end
    return not unlisted
end

---`on_change` is also about a kind that is refused at first, and can be read later.
---@param source kubestatus.CacheSource
---@return kubestatus.CacheSource
local function without_refusals(source)
    return setmetatable({ scope = Memory.scope }, { __index = source })
end

---Lists, and for `run` goes on to watch and call back.
---@param call kubestatus.Call
---@param self kubestatus.Cache
local function watch(call, self)
    local source, shared = self._source, self._source.shared
    if shared then call:own(shared) end
    -- It outlives the run, so the next judges only what has changed, unless another worker may run.
    local query = self._synced
        or Query.new(without_refusals(source), shared and call or Call.new(nil, {}), true)
    self._synced, query.call = not shared and query or nil, call
    -- A quiet watch looks like a dead one until it ends, so it must end well within max_age.
    local watch_seconds = math.floor(math.max(1, math.min(source.max_age / 2, 3600)))
    query.subscription = source.api:subscribe(call, { watch_seconds = watch_seconds })
    local workloads = subscribe(self, query)
    local function decide()
        if self._watching ~= call then error(Shared.LOST) end
        local has_synced = note_contact(source, query)
        query.due = nil
        if shared then shared:publish(has_synced, call) end
        if has_synced and call ~= self._running then return nil end
        if has_synced then
            query.call_back = query.call_back or alerts(query, source, workloads, self._options)
            call.is_calling_back = true
            query.call_back()
            call.is_calling_back = false
        end
        local now = source.clock.now()
        if now >= call.deadline then return nil end
        return math.min(call.deadline, shared and now + PUBLISH_INTERVAL or math.huge)
    end
    local _, err = failure.try(sync.follow, { query = query, decide = decide })
    if err and err.code ~= "aborted" then source.contact.problem = err.message end
    if err then error(err) end
end

---Ends the watch of a `sync`, or of an earlier `run`, that the host has dropped. If that wakes
---after all, it only waits for the cache to be fresh.
---@param self kubestatus.Cache
---@return boolean is_free of any call in this worker
local function is_unwatched(self)
    local call = self._watching
    if not call then return true end
    if call == self._running or call:time_asleep() < LONGEST_SLEEP then return false end
    self._watching = nil
    call:close()
    return true
end

---Watches if no other call or worker does. For `sync`, that ends once the cache is fresh.
---@param call kubestatus.Call
---@param self kubestatus.Cache
---@return boolean is_over
local function try_to_watch(call, self)
    local source, abort = self._source, assert(call.abort)
    -- This replays the journal, so that the requests of a worker that runs need not.
    if source.shared then source.shared:read(call) end
    local is_free = is_unwatched(self)
    local may_wait = call ~= self._running and (source.shared or not is_free)
    if may_wait and failure.try(source.check_fresh, source) then return true end
    if not is_free or source.shared and not source.shared:acquire() then return false end
    function call.abort()
        if self._watching ~= call then error(Shared.LOST) end
        return abort()
    end
    self._watching = call
    local is_over, err = pcall(call.scoped, call, watch, call, self)
    call.abort, call.is_calling_back = abort, false
    if self._watching == call then self._watching = nil end
    if not is_over and err ~= Shared.LOST then error(err, 0) end
    return is_over
end

---Raises an error again, unless `on_error` is to get it.
---@param call kubestatus.Call
---@param err any a failure, or what a callback has raised
---@param on_error? fun(message: string, failure: kubestatus.Failure?)
local function report(call, err, on_error)
    local details = getmetatable(err) == core.Failure and failure.details(err) or nil
    local is_final = details and details.code == "aborted" or failure.is_interrupt(err)
    if is_final or not on_error then error(err, 0) end
    on_error(runtimes.advise(call.runtime, tostring(err)), details)
end

---@param call kubestatus.Call
---@param self kubestatus.Cache
---@param options {timeout: number?, abort: function?, on_error: function?, is_run: boolean?}
---@return true
local function keep_current(call, _, self, options)
    local source = self._source
    if options.is_run then self._running = call end
    call.deadline = source.clock.now() + (options.timeout or math.huge)
    function call.abort()
        return options.is_run and self._is_stopping or options.abort ~= nil and options.abort()
    end
    repeat
        local succeeded, outcome = pcall(try_to_watch, call, self)
        if succeeded and outcome then break end
        if not succeeded then report(call, outcome, options.on_error) end
        call:sleep(succeeded and POLL_INTERVAL or RETRY_INTERVAL)
    until source.clock.now() >= call.deadline
    return source:check_fresh()
end

---Keeps the cache current until it is stopped. Give it a timer or a coroutine of its own.
---@param options? kubestatus.CacheRunOptions
---@return true? stopped by `stop`, or fresh at its timeout
---@return string? message
---@return kubestatus.Failure? failure
function Cache:run(options)
    local api, given = self._source.api, check.options("cache:run", options, RUN)
    local last = api.connection.calls[self._running] and self._running
    local is_running = last and (last.is_calling_back or last:time_asleep() < LONGEST_SLEEP)
    if is_running then check.misuse("cache:run", "the cache is already running") end
    given.is_run, self._is_stopping = true, false
    local _, err = failure.try(api.call, api, keep_current, self, given)
    if err and not (err.code == "aborted" and self._is_stopping) then error(err) end
    return true
end

---Returns once every kind is listed and the cache is fresh. It lists them if nobody else is to.
---@param options? {timeout: number|string|nil, abort: (fun(): boolean)?}
---@return true? is_fresh
---@return string? message
---@return kubestatus.Failure? failure
function Cache:sync(options)
    local given = check.options("cache:sync", options, SYNC)
    given.timeout = given.timeout or DEFAULT_SYNC_TIMEOUT
    return self._source.api:call(keep_current, self, given)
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
    self._source:begin_read()
    return self._source.state:version()
end

check.guard_methods(Cache, "cache")

return M
