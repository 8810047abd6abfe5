---Keeps a mirror current for its views: lists, then watches or polls, and reads again on request.
local Broadcaster = require("kubestatus.hub.broadcaster")
local Mirror = require("kubestatus.hub.mirror")
local Retries = require("kubestatus.hub.retries")
local clock = require("kubestatus.util.clock")
local listing = require("kubestatus.hub.listing")
local tables = require("kubestatus.util.tables")
local watch_stream = require("kubestatus.hub.watch_stream")

---@alias kubestatus.Form "metadata"|"model"|"text" how much of each object is fetched and kept

---@class kubestatus.Feed
---@field hub kubestatus.Hub
---@field key any by which the hub finds it
---@field scope kubestatus.Scope
---@field form kubestatus.Form
---@field interval? number poll this often, and do not watch
---@field watch_seconds integer
---@field broadcaster kubestatus.Broadcaster
---@field mirror kubestatus.Mirror
---@field confirmed number when the last list began that the mirror is at least as new as
---@field tried number when the last list began that has ended, well or not
---@field list_seconds number how long the last good one took
---@field last_contact? number when the server last answered
---@field problem? string the latest failure, until the server answers again
---@field is_refused? boolean that failure is not transient
---@field fresh? boolean pooled connections are suspect
---@field package version? string where a watch goes on from
---@field package wanted number a list is due unless one has begun since
---@field package next_poll number
---@field package polls_until number no watch is tried before
---@field package awaited? table<string, string|true> what a list had and the watch has yet to show
---@field package retries kubestatus.Retries
---@field package lister kubestatus.Task
---@field package is_lister_idle? boolean the lister may be woken
---@field package is_fallback_poll? boolean the lister polls for a watch that is held
---@field package watcher? kubestatus.Task
---@field package is_open? boolean its watch is
---@field package held_since? number since when its watch's headers, or an event's end, are due
local Feed = {}
Feed.__index = Feed

local WATCH_SECONDS = 30
local SHORTEST_EMPTY_WATCH, SHORTEST_HEALTHY_WATCH = 0.5, 1
-- A watch that is further behind a list than this is taken for dead.
local LONGEST_WATCH_LAG = 1
-- A watch whose bytes are later than this, and than two lists take, may be held by a proxy.
local LONGEST_HOLD = 1

---@param hub kubestatus.Hub
---@param scope kubestatus.Scope
---@param options {form: kubestatus.Form, interval: number?, resource_version: string?}
---@return kubestatus.Feed
function Feed.new(hub, scope, options)
    local self = setmetatable({
        hub = hub,
        scope = scope,
        broadcaster = Broadcaster.new(),
        form = options.form,
        interval = options.interval,
        version = options.resource_version,
        watch_seconds = WATCH_SECONDS,
        retries = Retries.new(hub, scope.resource),
        confirmed = options.resource_version and clock.now() or -math.huge,
        tried = -math.huge,
        wanted = -math.huge,
        list_seconds = 0,
        next_poll = 0,
        polls_until = 0,
    }, Feed)
    self.mirror = Mirror.new(function(record, is_deleted, is_from_list)
        self.broadcaster:broadcast(record, is_deleted, is_from_list)
    end)
    self:start()
    return self
end

---@package
function Feed:note_contact()
    self.last_contact, self.problem, self.is_refused = clock.now(), nil, nil
    self.retries:note_answer()
    self.broadcaster:notify()
end

---@package
---@param message? string
---@param err kubestatus.Failure
---@return number seconds until the next attempt
function Feed:fail(message, err)
    local delay, is_transient = self.retries:after(err)
    self.problem, self.is_refused = message, not is_transient
    self.fresh = self.fresh or err.code == "timeout"
    if not is_transient then self.broadcaster:refuse(message, err) end
    self.broadcaster:notify()
    return delay
end

---@package
function Feed:wake_lister()
    if self.is_lister_idle then self.lister:wake() end
end

---@package
---@param record kubestatus.Record
function Feed:take_event(record)
    self.version, self.last_contact = record.resource_version or self.version, clock.now()
    if record.change == "BOOKMARK" then return end
    local is_deleted = record.change == "DELETED"
    self.mirror[is_deleted and "drop" or "put"](self.mirror, record)
    local awaited, version = self.awaited and self.awaited[record.uid], record.resource_version
    if not awaited then return end
    if awaited == true and not is_deleted then return end
    if awaited ~= true and awaited ~= version and not Mirror.is_later(version, awaited) then
        return
    end
    self.awaited[record.uid] = nil
    if not next(self.awaited) then self.lister:wake() end
end

---A feed that began at a caller's version has not, and must not poll: that would add older objects.
---@package
---@return boolean
function Feed:has_listed()
    return self.tried > -math.huge
end

---@package
function Feed:expect_bytes()
    if not self.held_since then self:wake_lister() end
    self.held_since = clock.now()
end

---@package
---@param is_cut boolean whether they end within an event
function Feed:take_bytes(is_cut)
    if is_cut then
        self:expect_bytes()
    else
        self.held_since = nil
    end
    -- The watch works again, so a poll that is under way could only fail or hold up a list.
    if not self.is_fallback_poll then return end
    self:start()
    self:note_contact()
end

---@package
---@param call kubestatus.Call
---@return boolean goes_on whether to watch again from the same version
function Feed:watch_once(call)
    local started, first_version = clock.now(), self.version
    self:expect_bytes()
    local ended, message, err = watch_stream(call, {
        resource = self.scope.resource,
        query = tables.merged(self.scope, { resource_version = self.version }),
        seconds = self.watch_seconds,
        form = self.form,
        fresh = self.fresh,
        may_open_late = not self:has_listed(),
        on_open = function()
            self.is_open, self.retries.has_watched = true, true
            self:take_bytes(false)
            self:note_contact()
        end,
        on_piece = function(is_cut)
            self:take_bytes(is_cut)
        end,
        on_event = function(record)
            self:take_event(record)
        end,
    })
    local had_opened, lasted = self.is_open, clock.now() - started
    self.is_open, self.held_since = false, nil
    if had_opened and lasted >= SHORTEST_HEALTHY_WATCH then self.retries:reset() end
    -- A proxy that ends watches at once would make a busy loop.
    if ended then return self.version ~= first_version or lasted >= SHORTEST_EMPTY_WATCH end
    ---@cast err kubestatus.Failure
    -- Polls got through meanwhile, so the server is not out of reach.
    if err.code == "timeout" and not had_opened and self.confirmed > started then return true end
    if self.retries:may_not_watch(err) then
        self.polls_until = clock.now() + Retries.FORBIDDEN_RETRY_DELAY
        return false
    end
    call:sleep(self:fail(message, err))
    if Retries.keeps_version(err, had_opened) then return true end
    self.wanted = clock.now()
    return false
end

---@package
function Feed:stop_watching()
    if not self.watcher then return end
    self.watcher:cancel()
    self.watcher, self.is_open, self.held_since = nil, false, nil
    self.hub:return_watch()
end

---@package
function Feed:start_watching()
    self.next_poll = clock.now() + (self.interval or self.hub:poll_interval())
    local may_watch = self.version and not self.interval and clock.now() >= self.polls_until
    if self.watcher or not (may_watch and self.hub:take_watch()) then return end
    self.watcher = self.hub.scheduler:spawn(function(call)
        repeat
        until not self:watch_once(call)
        self.next_poll = clock.now() + self.hub:poll_interval()
        self:stop_watching()
        self:wake_lister()
    end)
end

---Whether the watch has shown all that a list did. A list alone could skip a state in between.
---@package
---@param call kubestatus.Task
---@param list kubestatus.Listed
---@return boolean
function Feed:catches_up(call, list)
    local awaited = call:exclusively(function()
        return self.mirror:lag_behind(call, list.records, list.version)
    end)
    local limit = clock.now() + LONGEST_WATCH_LAG
    self.awaited = awaited
    local function has_passed()
        return not next(awaited)
            or (list.version and self.version == list.version)
            or Mirror.is_later(self.version, list.version)
    end
    while self.watcher and not has_passed() and clock.now() < limit do
        call:await({}, limit)
    end
    self.awaited = nil
    return has_passed()
end

---@package
---@param call kubestatus.Task
---@return number? seconds to wait after a failure
function Feed:list(call)
    local started, position, is_suspect = clock.now(), self.version, self.fresh
    local list, message, err = listing.read(self, call)
    if not list then
        self.tried = started
        return self:fail(message, err --[[@as kubestatus.Failure]])
    end
    self.list_seconds = clock.now() - started
    -- Versions go back when a cluster is restored from a backup.
    local is_restored = Mirror.is_later(position, list.version)
    local is_outrun = Mirror.is_later(self.version, list.version)
    local is_in_step = not is_restored
        and (is_outrun or self.watcher and not is_suspect and self:catches_up(call, list))
    call:exclusively(function()
        if not is_in_step then
            self:stop_watching()
            self.mirror:replace(call, list.records)
            self.version = list.version
            self.broadcaster:forget_list_versions()
        end
        self.confirmed, self.tried = started, started
        self:note_contact()
        self.broadcaster:sync(self.mirror, list, started, call)
    end)
    self:start_watching()
    if not self.watcher then self.retries:reset() end
    return nil
end

---A feed polls while it has no watch, or one that is held: a proxy that buffers passes on
---nothing, not even the headers, until its buffer is full or the watch ends.
---@package
---@return number
function Feed:next_list()
    if self.wanted > self.confirmed then return 0 end
    if not self.watcher then return self.next_poll end
    if not (self.held_since and self:has_listed()) then return math.huge end
    local delay = math.max(LONGEST_HOLD, 2 * self.list_seconds)
    return math.max(self.next_poll, self.held_since + delay)
end

---@package
---@param call kubestatus.Task
function Feed:keep_listing(call)
    if self.version and not self:has_listed() then self:start_watching() end
    while true do
        local due = self:next_list()
        if clock.now() < due then
            self.is_lister_idle = true
            call:await({}, due)
            self.is_lister_idle = false
        else
            self.is_fallback_poll = self.watcher ~= nil and self.wanted <= self.confirmed
            local delay = self:list(call)
            if delay then call:sleep(delay) end
            self.is_fallback_poll = false
        end
    end
end

---Starts to list, or starts again without waiting for a list or a delay that is under way. A
---list that is being applied is always finished.
function Feed:start()
    if self.lister and self.lister:is_exclusive() then return end
    if self.lister then self.lister:cancel() end
    self.is_lister_idle, self.is_fallback_poll, self.awaited = false, false, nil
    self.lister = self.hub.scheduler:spawn(function(call)
        function call.on_retry(message)
            self.problem = message
        end
        self:keep_listing(call)
    end)
end

---Asks for a list that begins no earlier than a time. Those who ask together share one.
---@param time number
function Feed:read_since(time)
    if time <= self.wanted then return end
    self.wanted = time
    self:wake_lister()
end

---@return boolean
function Feed:is_watching()
    return self.watcher ~= nil
end

function Feed:stop()
    self.lister:cancel()
    self:stop_watching()
end

return Feed
