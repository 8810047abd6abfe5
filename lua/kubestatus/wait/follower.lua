---Follows the logs of a wait's members. A few containers get a stream each, and the rest are polled
---in turn. Tasks only queue their lines, so that the callback runs where it may yield. With no
---callback, it only keeps the last lines of containers that a deploy may be about to delete.
local ContainerLog = require("kubestatus.source.cluster.container_log")
local clock = require("kubestatus.util.clock")
local describe = require("kubestatus.util.describe")
local failure = require("kubestatus.util.failure")
local tables = require("kubestatus.util.tables")

---@class kubestatus.LogOrigin
---@field namespace string
---@field pod string
---@field container string

---@alias kubestatus.OnLines fun(lines: string[], origin: kubestatus.LogOrigin)

---What the follower keeps with a log.
---@class kubestatus.ContainerLog
---@field due number when to read it next, on the monotonic clock
---@field task? kubestatus.Task that is reading it
---@field failure? kubestatus.Failure of the last reading
---@field kept? string[] its last lines

---@class kubestatus.FollowOptions
---@field on_lines? kubestatus.OnLines
---@field logs? integer how many last lines of each to keep
---@field needs_logs? boolean a refusal ends the wait
---@field container? string only those of this name
---@field tail_for fun(state: kubestatus.StartedContainer, age: number): integer? how many lines to
---    begin with, given the seconds by which its pod is older than the wait

---@class kubestatus.LogFollower
---@field package failure? kubestatus.Failure once it has been refused something
---@field package has_given_up? boolean it was refused the logs themselves, and reads no more
---@field package query kubestatus.SyncedQuery
---@field package subscription kubestatus.Subscription
---@field package options kubestatus.FollowOptions
---@field package by_member table<kubestatus.Member, kubestatus.StartedContainer[]|true>
---@field package logs table<string, kubestatus.ContainerLog> by pod uid and container
---@field package removed kubestatus.ContainerLog[] the latest whose pods have left, and may return
---@field package queue {from: kubestatus.ContainerLog, lines: string[]}[]
---@field package running {streams: integer, polls: integer}
---@field package began number
---@field package due number when there is next something to start
---@field package next_scan number the earliest time for one
---@field package backlog {[integer]: kubestatus.ContainerLog, first: integer?} with no slot
---@field package wanted table<kubestatus.ContainerLog, true> whose pods are still a member's
---@field package is_dirty? boolean the members' containers have changed
---@field package is_closing? boolean
local Follower = {}
Follower.__index = Follower

local MOST_STREAMS, MOST_POLLS = 16, 4
local MOST_REMOVED, MOST_REMOVED_WITH_LINES = 1000, 100
local MOST_BYTES_KEPT = 64 * 1024
local POLL_INTERVAL = 1
-- A scan visits every log, so the more there are, the longer the gap between two.
local SCAN_GAP_FOR_A_LOG = 250e-6

---@param query kubestatus.SyncedQuery
---@param options kubestatus.FollowOptions
---@return kubestatus.LogFollower
function Follower.new(query, options)
    return setmetatable({
        query = query,
        subscription = query.subscription,
        options = options,
        by_member = {},
        logs = {},
        wanted = {},
        removed = {},
        queue = {},
        running = { streams = 0, polls = 0 },
        began = clock.now(),
        due = math.huge,
        next_scan = 0,
        backlog = {},
    }, Follower)
end

---@param target kubestatus.Target
---@return any whether every container of its pods is followed, and not only one to blame
function Follower:follows_all(target)
    return self.options.on_lines or target.is_hook or target.expires
end

---@param member kubestatus.Member
---@param containers? kubestatus.StartedContainer[]|true true if deferred; nil when it has left
---@param diagnosis? kubestatus.Diagnosis
function Follower:note(member, containers, diagnosis)
    if not (containers or self.by_member[member]) then return end
    self.by_member[member] = containers
    self.is_dirty, self.due = true, 0
    if self.failure or not diagnosis then return end
    if not tables.index_of(diagnosis.missing or {}, "Pod") then return end
    local message = "cannot list the pods of %s; ask for a Role that allows it"
    self.failure = failure.of("forbidden", message:format(describe.label(diagnosis)))
end

---@package
---@param state kubestatus.StartedContainer
---@return kubestatus.ContainerLog which goes on where it was, if it has been followed before
function Follower:resume_or_start(state)
    for index, log in ipairs(self.removed) do
        local is_same = log.state.uid == state.uid and log.state.container == state.container
        if is_same then return table.remove(self.removed, index) end
    end
    local unix = self.subscription.hub.api:now()
    local age = unix - (state.created or unix) - math.floor(clock.now() - self.began)
    if not self.options.on_lines then
        return ContainerLog.new(state, self.options.logs, unix, true)
    end
    return ContainerLog.new(state, self.options.tail_for(state, age), unix)
end

---@package
---@param state kubestatus.StartedContainer
function Follower:want(state)
    local key = state.uid .. "/" .. state.container
    local log = self.logs[key] or self:resume_or_start(state)
    local has_restarted = state.restarts ~= log.state.restarts
    -- A stream should have ended with its run, and may be dead.
    if has_restarted and log.task then log.task:cancel() end
    if has_restarted or state.is_running ~= log.state.is_running or not self.logs[key] then
        log.state, log.due = state, 0
    end
    self.logs[key], self.wanted[log] = log, true
end

---@package
function Follower:sync()
    self.wanted, self.is_dirty = {}, false
    for member, containers in pairs(self.by_member) do
        if containers == true then containers = self.query.core:containers(member.change.record) end
        self.by_member[member] = containers
        for _, state in ipairs(containers) do
            local name = self.options.container
            if not name or state.container == name then self:want(state) end
        end
    end
end

---@package
---@param log kubestatus.ContainerLog
---@return boolean has_started which takes a free slot
function Follower:start(log)
    local subscription, running = self.subscription, self.running
    local follows = log.state.is_running
        and not self.is_closing
        and running.streams < MOST_STREAMS
        and subscription.hub.state:take_watch()
    if not follows and running.polls >= MOST_POLLS then return false end
    local slot = follows and "streams" or "polls"
    running[slot], log.due = running[slot] + 1, math.huge
    local function emit(lines)
        self.queue[#self.queue + 1] = { from = log, lines = lines }
        subscription:wake()
    end
    log.task = subscription.scheduler:spawn(function(call)
        local how = follows and "stream" or self.is_closing and "last" or "poll"
        local _, err = failure.try(log.read, log, subscription.hub.api, call, how, emit)
        log.failure = err
        if err and (err.code == "forbidden" or err.code == "unauthorized") then
            self.failure, self.has_given_up, self.backlog = err, true, {}
        elseif (err or log.state.is_running) and not (self.is_closing or log.is_gone) then
            log.due = math.min(log.due, clock.now() + POLL_INTERVAL)
        end
    end)
    log.task:own({
        close = function()
            running[slot] = running[slot] - 1
            log.task, self.due = nil, 0
            if follows then subscription.hub.state:return_watch() end
            subscription:wake()
        end,
    })
    return true
end

---@param a kubestatus.ContainerLog
---@param b kubestatus.ContainerLog
---@return boolean
local function is_more_urgent(a, b)
    if a.due ~= b.due then return a.due < b.due end
    return (a.state.created or 0) > (b.state.created or 0)
end

---@package
---@param now number
function Follower:scan(now)
    local ready, count = {}, 0
    if self.is_dirty then self:sync() end
    self.due = math.huge
    for key, log in pairs(self.logs) do
        count = count + 1
        local is_idle = not (log.task or self.has_given_up)
        if is_idle and not self.wanted[log] then
            self.logs[key] = nil
            table.insert(self.removed, 1, log)
            self.removed[MOST_REMOVED + 1] = nil
            local older = self.removed[MOST_REMOVED_WITH_LINES + 1]
            if older then older.kept = nil end
        elseif is_idle and log.due <= now then
            ready[#ready + 1] = log
        elseif is_idle then
            self.due = math.min(self.due, log.due)
        end
    end
    table.sort(ready, is_more_urgent)
    self.backlog, self.next_scan = { first = 1 }, now + count * SCAN_GAP_FOR_A_LOG
    for _, log in ipairs(ready) do
        if not self:start(log) then table.insert(self.backlog, log) end
    end
end

---Starts the readings that are due, as far as the bounds allow.
---@return number when to be called again
function Follower:dispatch()
    local now = clock.now()
    if now >= math.max(self.due, self.next_scan) then self:scan(now) end
    local backlog = self.backlog
    while backlog[backlog.first] and self:start(backlog[backlog.first]) do
        backlog.first = backlog.first + 1
    end
    return math.max(self.due, self.next_scan)
end

---@param lines string[]
---@param most integer
---@return string[] last as many as may be kept
local function last_of(lines, most)
    local first, size, last = #lines + 1, 0, {}
    for index = #lines, math.max(1, #lines - most + 1), -1 do
        size = size + #lines[index] + 1
        if index < #lines and size > MOST_BYTES_KEPT then break end
        first = index
    end
    for index = first, #lines do
        last[#last + 1] = lines[index]
    end
    return last
end

---Gives the callback the lines that have come.
function Follower:deliver()
    local queue, options = self.queue, self.options
    self.queue = {}
    for _, entry in ipairs(queue) do
        local log, state = entry.from, entry.from.state
        local origin = { namespace = state.namespace, pod = state.pod, container = state.container }
        log.kept = options.logs
            and last_of(tables.extend(log.kept or {}, entry.lines), options.logs)
        if options.on_lines then options.on_lines(entry.lines, origin) end
    end
    if self.failure and options.needs_logs then error(self.failure) end
end

---Reads each log up to now, since a verdict may come before the last lines do. Its failure says
---why lines may be missing.
---@param idle_timeout number seconds for which nothing may come
---@param deadline number on the monotonic clock
function Follower:finish(idle_timeout, deadline)
    local last_read, options = clock.now(), self.options
    self.is_closing, self.due, self.next_scan = true, 0, 0
    for _, log in pairs(self.logs) do
        if log.task or log.state.is_running or log.failure then log.due = 0 end
        if log.task then log.task:cancel() end
    end
    local due = self:dispatch()
    while self.running.streams + self.running.polls > 0 do
        local now = clock.now()
        -- Visiting every log is put off until the silence may have been too long.
        for _, log in pairs(now >= last_read + idle_timeout and self.logs or {}) do
            last_read = math.max(last_read, log.last_read)
        end
        local limit = math.min(last_read + idle_timeout, deadline)
        if now >= limit then failure.raise("timeout", "the last lines did not come in time") end
        self.subscription:next(math.min(limit, due))
        self:deliver()
        due = self:dispatch()
    end
    if self.failure then error(self.failure) end
    for _, log in pairs(self.logs) do
        if log.failure then error(log.failure) end
    end
    if not options.container or next(self.logs) or self.removed[1] then return end
    failure.raise("not_found", "no container named " .. options.container .. " has run")
end

---Gives a diagnosis the last lines that were followed, if the server no longer had them.
---@param diagnosis kubestatus.Diagnosis
---@param uid? string of its pod, whose name another may have taken
function Follower:fill_in_logs(diagnosis, uid)
    if diagnosis.logs and not diagnosis.logs_run then return end
    for _, log in ipairs(tables.extend(tables.sorted_values(self.logs), self.removed)) do
        local state = log.state
        local is_blamed = state.namespace == (diagnosis.pod_namespace or diagnosis.namespace)
            and state.pod == diagnosis.pod
            and state.container == diagnosis.container
            and state.uid == (uid or state.uid)
        if is_blamed and log.kept and log.kept[1] then
            diagnosis.logs = table.concat(log.kept, "\n") .. "\n"
            diagnosis.logs_error, diagnosis.logs_run = nil, nil
            return
        end
    end
end

return Follower
