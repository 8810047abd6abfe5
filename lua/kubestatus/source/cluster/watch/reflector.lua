---Keeps one scope current for its views: lists, then watches or polls, and lists again on request.
local Source = require("kubestatus.source")
local clock = require("kubestatus.util.clock")
local core = require("kubestatus.core")
local failure = require("kubestatus.util.failure")
local kinds = require("kubestatus.source.kinds")
local list = require("kubestatus.source.cluster.list")
local watch_stream = require("kubestatus.source.cluster.watch.stream")

---@class kubestatus.Reflector
---@field hub kubestatus.Hub
---@field key string by which the hub finds it
---@field need kubestatus.Need
---@field views table<kubestatus.View, true> weak, since a host may drop a coroutine that has one
---@field watch_seconds integer
---@field list_seconds number how long the last good list took
---@field last_contact? number when the server last answered
---@field problem? string the latest failure, until the server answers again
---@field is_refused? boolean that failure is not transient
---@field fresh? boolean pooled connections are suspect
---@field version? string where a watch goes on from
---@field watcher? kubestatus.Task
---@field package store kubestatus.Store that has what its views have been told
---@field package held kubestatus.Scope in that store
---@field package told? integer the store's version that its views have, while a list is ahead of it
---@field package interval? number poll this often, and do not watch
---@field package confirmed number when the last list began that its store is at least as new as
---@field package tried number when the last list began that has ended, well or not
---@field package wanted number a list is due unless one has begun since
---@field package next_poll number
---@field package gets_until? number it may not be listed, so its one object is fetched by name
---@field package retries kubestatus.Retries
---@field package lister kubestatus.Task
---@field package is_lister_idle? boolean the lister may be woken
---@field package is_fallback_poll? boolean the lister polls for a watch that is held
---@field package is_catching_up? any the lister waits for the watch to reach its list
---@field package is_open? boolean its watch is
---@field package held_since? number since when its watch's headers, or an event's end, are due
local Reflector = {}
Reflector.__index = Reflector

local WATCH_SECONDS = 30
-- A watch that is further behind a list than this is taken for dead.
local LONGEST_WATCH_LAG = 1
-- A watch whose bytes are later than this, and than two lists take, may be held by a proxy.
local LONGEST_HOLD = 1

---@param hub kubestatus.Hub
---@param need kubestatus.Need with a `resource_version` if only what follows that is wanted
---@param interval? number
---@return kubestatus.Reflector
function Reflector.new(hub, need, interval)
    local self = setmetatable({
        hub = hub,
        need = need,
        views = setmetatable({}, { __mode = "k" }),
        store = core.store({}),
        interval = interval,
        version = need.resource_version,
        watch_seconds = WATCH_SECONDS,
        retries = hub.state:retries(kinds.by_key[need.resource.key] == need.resource),
        confirmed = need.resource_version and clock.now() or -math.huge,
        tried = -math.huge,
        wanted = -math.huge,
        list_seconds = 0,
        next_poll = 0,
    }, Reflector)
    self.held, need.resource_version = self.store:scope(need.resource), nil
    self.store:compact(self.held, { need.dictionary })
    self:start()
    return self
end

---@package
function Reflector:note_contact()
    self.last_contact = clock.now()
    self.problem, self.is_refused = nil, nil
    self.retries:note_answer()
    for view in pairs(self.views) do
        view.subscription:wake()
    end
end

---@package
---@param err kubestatus.Failure
---@return number seconds until the next attempt
function Reflector:fail(err)
    local delay, is_transient = self.retries:after(err, clock.now())
    self.problem, self.is_refused = err.message, not is_transient
    self.fresh = self.fresh or err.code == "timeout"
    local refusal = self.is_refused and err or nil
    for view in pairs(self.views) do
        view.is_synced = view.is_synced and is_transient
        view.subscription:push({ view = view, tried = self.tried, failure = refusal })
    end
    return delay
end

---@package
function Reflector:wake_lister()
    if self.is_lister_idle then self.lister:wake() end
end

---@param change "ADDED"|"MODIFIED"|"DELETED"|"BOOKMARK"
---@param record kubestatus.Record
function Reflector:take_event(change, record)
    local is_deleted = change == "DELETED"
    self.version, self.last_contact = record.resource_version or self.version, clock.now()
    if change == "BOOKMARK" then return end
    self.store:compact(self.held, { record })
    local has_changed, previous = self.store:apply(self.held, record, is_deleted)
    for view in pairs(has_changed and self.views or {}) do
        local is_concerned, is_match = record:concerns(view.filter, previous, view.version)
        if view.is_synced and is_concerned then
            local update = { view = view, record = record, is_deleted = is_deleted or not is_match }
            view.subscription:push(update)
        end
    end
    if previous then previous:close() end
end

---One that began at a caller's version has not, and must not poll: that would add older objects.
---@return boolean
function Reflector:has_listed()
    return self.tried > -math.huge
end

---@package
function Reflector:expect_bytes()
    if not self.held_since then self:wake_lister() end
    self.held_since = clock.now()
end

---@param is_cut boolean whether they end within an event
function Reflector:take_bytes(is_cut)
    if is_cut then
        self:expect_bytes()
    else
        self.held_since = nil
    end
    if self.is_catching_up then self.lister:wake() end
    -- The watch works again, so a poll that is under way could only fail or hold up a list.
    if not self.is_fallback_poll then return end
    self:start()
    self:note_contact()
end

function Reflector:note_open()
    self.is_open = true
    self:take_bytes(false)
    self:note_contact()
end

---@package
---@param call kubestatus.Call
---@return boolean goes_on whether to watch again from the same version
function Reflector:watch_once(call)
    local began, first_version = clock.now(), self.version
    self:expect_bytes()
    local _, err = call:try(watch_stream, call, self)
    local watch = { began = began, had_opened = self.is_open, has_polled = self.confirmed > began }
    watch.has_moved = self.version ~= first_version
    self.is_open, self.held_since = false, nil
    call.deadline = math.huge
    local sequel = self.retries:after_watch(err, watch, clock.now())
    if sequel == "watch" or sequel == "poll" then return sequel == "watch" end
    call:sleep(self:fail(err --[[@as kubestatus.Failure]]))
    if sequel == "resume" and not self.is_refused then return true end
    self.wanted = clock.now()
    return false
end

---@package
function Reflector:stop_watching()
    if not self.watcher then return end
    self.watcher:cancel()
    self.watcher, self.is_open, self.held_since = nil, false, nil
    self.hub.state:return_watch()
end

---@package
function Reflector:start_watching()
    self.next_poll = clock.now() + (self.interval or self.hub.state:poll_interval())
    local may_watch = self.version and not self.interval and self.retries:may_watch(clock.now())
    if self.watcher or not (may_watch and self.hub.state:take_watch()) then return end
    self.watcher = self.hub.scheduler:spawn(function(call)
        repeat
        until not self:watch_once(call)
        self.next_poll = clock.now() + self.hub.state:poll_interval()
        self:stop_watching()
        self:wake_lister()
    end)
end

---Whether the watch shows all that a list did. A list alone could skip a state in between.
---@package
---@param call kubestatus.Task
---@param records kubestatus.Record[]
---@param version? string
---@return boolean
function Reflector:catches_up(call, records, version)
    local limit = clock.now() + LONGEST_WATCH_LAG
    while true do
        local has_passed = (version and self.version == version)
            or core.is_later(self.version, version)
            or not self.store:lags(self.held, records, version)
        self.is_catching_up = not has_passed and self.watcher and clock.now() < limit
        if not self.is_catching_up then return has_passed end
        call:await({}, limit)
    end
end

---One reading of all that is in the scope.
---@package
---@param call kubestatus.Call
---@return {records: kubestatus.Record[], version: string?}
function Reflector:read(call)
    local need, api, fresh = self.need, self.hub.api, self.fresh
    local sink = Source.collector({ yields = "records", text = need.text }, function(records)
        self.store:compact(self.held, records)
    end)
    local err
    self.fresh = nil
    if clock.now() >= (self.gets_until or 0) then
        local version
        version, err = failure.try(list.scan, call, need.resource, need, sink, fresh)
        if not err then return { records = sink.items, version = version } end
        if err.http_status or sink.items[1] then self.hub.state:note_answer() end
        local may_get = need.name and err.code == "forbidden"
        self.gets_until = may_get and clock.now() + core.refused_seconds or nil
    end
    if self.gets_until then
        local record
        record, err = failure.try(api.get, call, need.resource, need, fresh)
        if not err or err.absent == "object" then return { records = { record } } end
        self.gets_until = nil
    end
    if not err or err.absent ~= "kind" then error(err) end
    local is_built_in = kinds.by_key[need.resource.key] == need.resource
    local found, absence = failure.try(api.rediscover, api, call, need.resource)
    if not is_built_in then need.resource = found or need.resource end
    if not failure.is_absent_kind(absence) then error(err) end
    -- The objects of a definition are deleted with it.
    if is_built_in then error(absence) end
    return { records = {} }
end

---Gives the views that had joined by a time all that it holds, unless they have that already.
---@param joined_by number
---@param has_changed? boolean by a list
---@param version? string of a list that the watch may still be behind
function Reflector:sync_views(joined_by, has_changed, version)
    for view in pairs(self.views) do
        local update = { view = view, tried = self.tried }
        local is_first = not view.is_synced and view.joined <= joined_by
        if is_first or (view.is_synced and has_changed) then
            update.records = self.store:selection(self.held, view.filter)
            view.is_synced, view.version = true, version
        end
        update.confirmed = view.is_synced and self.confirmed or nil
        view.subscription:push(update)
    end
end

---@package
---@param call kubestatus.Task
---@return number? seconds to wait after a failure
function Reflector:list(call)
    local started, position, is_suspect = clock.now(), self.version, self.fresh
    local listed, err = failure.try(self.read, self, call)
    if not listed then
        self.tried = started
        return self:fail(err --[[@as kubestatus.Failure]])
    end
    local records, version = listed.records, listed.version
    self.list_seconds = clock.now() - started
    -- Versions go back when a cluster is restored from a backup.
    local is_restored = core.is_later(position, version)
    local is_in_step = not is_restored and core.is_later(self.version, version)
    if self.watcher and not (is_in_step or is_restored or is_suspect) then
        is_in_step = self:catches_up(call, records, version)
    end
    if not is_in_step then
        self:stop_watching()
        self.told = self.told or self.store:version()
        self.store:replace(self.held, records)
        call:settle(self.store)
        self.version = version
        for view in pairs(self.views) do
            view.version = nil
        end
    end
    local has_changed = self.told and self.told ~= self.store:version()
    self.confirmed, self.tried, self.told = started, started, nil
    self:note_contact()
    self:sync_views(started, has_changed, is_in_step and version or nil)
    self:start_watching()
    if not self.watcher then self.retries:reset() end
    return nil
end

---It polls while it has no watch, or one that is held: a proxy that buffers passes on nothing, not
---even the headers, until its buffer is full or the watch ends.
---@package
---@return number
function Reflector:next_list()
    if self.wanted > self.confirmed then return 0 end
    if not self.watcher then return self.next_poll end
    if not (self.held_since and self:has_listed()) then return math.huge end
    return math.max(self.next_poll, self.held_since + math.max(LONGEST_HOLD, 2 * self.list_seconds))
end

---@param call kubestatus.Task
---@param self kubestatus.Reflector
local function keep_listing(call, self)
    function call.on_retry(message)
        self.problem = message
    end
    if self.version and not self:has_listed() then self:start_watching() end
    while true do
        local due = self:next_list()
        self.is_lister_idle = clock.now() < due
        if self.is_lister_idle then
            call:await({}, due)
        else
            self.is_fallback_poll = self.watcher ~= nil and self.wanted <= self.confirmed
            local delay = self:list(call)
            if delay then call:sleep(delay) end
            self.is_fallback_poll = false
        end
    end
end

---Starts to list, or starts again without waiting for a list or a delay that is under way.
function Reflector:start()
    if self.lister then self.lister:cancel() end
    self.is_lister_idle, self.is_fallback_poll, self.is_catching_up = false, false, false
    self.lister = self.hub.scheduler:spawn(keep_listing, self)
end

---Asks for a list that begins no earlier than a time. Those who ask together share one.
---@param time number
function Reflector:read_since(time)
    if time <= self.wanted then return end
    self.wanted = time
    self:wake_lister()
end

function Reflector:stop()
    self.lister:cancel()
    self:stop_watching()
    self.store:close()
end

return Reflector
