---Keeps a mirror current: lists, then watches or polls, and rides out what can be ridden out.
local Mirror = require("kubestatus.store.mirror")
local backoff = require("kubestatus.api.backoff")
local clock = require("kubestatus.clock")
local kinds = require("kubestatus.kinds")
local list = require("kubestatus.api.list")
local read = require("kubestatus.backend.read")
local tables = require("kubestatus.tables")
local watch_stream = require("kubestatus.store.watch_stream")

---@class kubestatus.Feed
---@field store kubestatus.Store
---@field resource kubestatus.Resource
---@field query kubestatus.Query
---@field mirror kubestatus.Mirror
---@field text? boolean whether records keep their JSON
---@field is_required? boolean whether the caller cannot do without it
---@field names? table<string, true> what is required, if it can all be fetched by name
---@field is_synced? boolean the mirror has held all of this query, so absence means something
---@field is_settled? boolean its latest start has ended in a list or a failure
---@field is_in_touch? boolean nothing has gone wrong since it last heard from the server
---@field is_missing? boolean it may not be listed
---@field has_given_up? boolean it cannot be read at all, and the caller does without it
---@field heard? number when it last heard from the server
---@field problem? string the latest failure, while it is out of touch
---@field package version? string where a watch goes on from; nil when a list is due
---@field package listed? number when it asked for the last list that it got
---@field package has_watched? boolean
---@field package is_catching_up? boolean it resumed a broken watch, and has not listed since
---@field package is_polling? boolean no watch follows its last list
---@field package fresh? boolean pooled connections are suspect
---@field package polls_until number
---@field package refused_since? number
---@field package task? kubestatus.Task
local Feed = {}
Feed.__index = Feed

local FALLBACK_INTERVAL = 1
local ASK_FOR_RIGHTS_AGAIN, LONGEST_RETRY_AFTER = 30, 32
local STILLBORN_WATCH, SHORTEST_HEALTHY_WATCH = 0.5, 1
-- Polls that are answered this close together tell of the same moment.
local ONE_MOMENT = 0.25

-- An API server that has just restarted refuses everyone until it has loaded its roles.
local REFUSAL_GRACE = 20
Feed.REFUSAL_GRACE = REFUSAL_GRACE

---@param store kubestatus.Store
---@param resource kubestatus.Resource
---@param query kubestatus.Query
---@return kubestatus.Feed
function Feed.new(store, resource, query)
    local mirror = Mirror.new(resource, function(change)
        table.insert(store.changes, change)
    end)
    return setmetatable(
        { store = store, resource = resource, query = query, mirror = mirror, polls_until = 0 },
        Feed
    )
end

function Feed:hear()
    self.store.has_answered, self.has_given_up = true, nil
    self.is_in_touch, self.heard, self.problem, self.refused_since = true, clock.now(), nil, nil
end

---@param call kubestatus.Call
---@return kubestatus.Record[]?, string?, kubestatus.Failure?
function Feed:fetch_by_name(call)
    local records = {}
    for _, name in ipairs(tables.sorted_keys(self.names)) do
        local record, message, why =
            self.store.api:fetch(call, self.resource, self.query.namespace, name, self.fresh)
        if why and why.absent ~= "object" then return nil, message, why end
        records[#records + 1] = record
    end
    return records
end

---A 404 for the collection proves it empty only if discovery agrees that the kind is gone.
---@param call kubestatus.Call
---@return boolean
function Feed:has_lost_its_kind(call)
    local api, resource = self.store.api, self.resource
    if kinds.of[resource.kind] == resource then return false end
    api.discovered = nil
    local found, _, why = api:resolve(call, resource.plural .. "." .. resource.group)
    self.resource = found or resource
    return why ~= nil and why.absent == "kind" and not why.http_status
end

---@param call kubestatus.Call
---@return true?, string?, kubestatus.Failure?
function Feed:list(call)
    local sink = read.collector({ yields = "records", text = self.text })
    local started = clock.now()
    local records, message, why
    local goes_by_name = self.is_missing and self.names and clock.now() < self.polls_until
    if not goes_by_name then
        records, message, why = list.scan(call, self.resource, self.query, sink, self.fresh)
        records = records and sink.items
        self.is_missing = why and why.code == "forbidden"
        if self.is_missing then self.polls_until = clock.now() + ASK_FOR_RIGHTS_AGAIN end
    end
    if self.is_missing and self.names then
        records, message, why = self:fetch_by_name(call)
    end
    if why and why.absent == "kind" and self:has_lost_its_kind(call) then records = {} end
    if not records then return nil, message, why end
    self.mirror:replace(records)
    self.version, self.listed = not why and sink.resource_version or nil, started
    self.is_synced, self.is_settled, self.is_catching_up = true, true, false
    self:hear()
    return true
end

---A list would lose what came and went meanwhile, so only a fault of the version itself ends it.
---@param why kubestatus.Failure
---@param has_opened boolean
---@return boolean
local function keeps_version(why, has_opened)
    local status = why.http_status
    if not status then return why.code == "transport" or why.code == "timeout" end
    local is_too_new = why.reason == "Timeout"
    local is_passing = status == 401 or status == 403 or status >= 500
    return status == 429 or (is_passing and not has_opened and not is_too_new)
end

---@param why kubestatus.Failure
---@return boolean
function Feed:may_not_watch(why)
    if why.code ~= "forbidden" then return why.http_status == 405 end
    local now = clock.now()
    return not self.has_watched or now - (self.refused_since or now) >= REFUSAL_GRACE / 2
end

---@param call kubestatus.Call
---@return true?, string?, kubestatus.Failure?
function Feed:watch(call)
    local started, first_version, has_opened = clock.now(), self.version, false
    local ended, message, why = watch_stream(call, {
        resource = self.resource,
        query = tables.merged(self.query, { resource_version = self.version }),
        seconds = self.store.watch_seconds,
        text = self.text,
        fresh = self.fresh,
        on_open = function()
            has_opened, self.has_watched = true, true
            self.is_catching_up = self.is_catching_up or not self.is_in_touch
            self:hear()
        end,
        on_event = function(record)
            self.version, self.heard = record.resource_version or self.version, clock.now()
            if record.change == "DELETED" then
                self.mirror:drop(record)
            elseif record.change ~= "BOOKMARK" then
                self.mirror:put(record)
            end
        end,
    })
    if why and self:may_not_watch(why) then
        self.version, self.polls_until = nil, clock.now() + ASK_FOR_RIGHTS_AGAIN
        return true
    end
    -- A proxy that ends watches at once would make a busy loop.
    if ended and self.version == first_version and clock.now() - started < STILLBORN_WATCH then
        self.polls_until = clock.now() + FALLBACK_INTERVAL
    end
    if why and not keeps_version(why, has_opened) then self.version = nil end
    return ended, message, why
end

---@param why kubestatus.Failure
---@return boolean
function Feed:can_ride_out(why)
    if self.store:is_passing(why) then return true end
    if why.code ~= "unauthorized" and why.code ~= "forbidden" then
        -- Discovery may list a new definition a moment before it is served.
        local is_new_kind = why.absent == "kind" and kinds.of[self.resource.kind] ~= self.resource
        return is_new_kind
            or (self.is_synced == true and (why.code == "input" or why.absent == "kind"))
    end
    self.refused_since = self.refused_since or clock.now()
    return self.heard ~= nil and clock.now() - self.refused_since < REFUSAL_GRACE
end

---@param call kubestatus.Call
---@return true?, string?, kubestatus.Failure?
function Feed:step(call)
    local polls = self.store.interval or not self.version or clock.now() < self.polls_until
    self.is_polling = polls and self.is_settled and self.is_in_touch
    if self.is_polling then
        call:sleep(self.store.interval or FALLBACK_INTERVAL)
        return self:list(call)
    end
    if self.version and not self.store.interval then return self:watch(call) end
    return self:list(call)
end

---@param call kubestatus.Call
function Feed:run(call)
    local failures = 0
    while true do
        local started = clock.now()
        local _, message, why = self:step(call)
        if clock.now() - started >= SHORTEST_HEALTHY_WATCH and self.is_in_touch then
            failures = 0
        end
        if why then
            failures = failures + 1
            self.is_settled, self.is_in_touch, self.problem = true, false, message
            self.fresh = self.fresh or why.code == "timeout"
            if self:can_ride_out(why) then
                local asked = math.min(why.retry_after or 0, LONGEST_RETRY_AFTER)
                call:sleep(math.max(backoff(failures), asked))
            elseif self.is_required then
                read.blame_selector(self.query, why)
                return self.store:fail(message, why)
            else
                self.is_missing, self.has_given_up = true, true
                call:sleep(ASK_FOR_RIGHTS_AGAIN)
            end
        end
    end
end

---Whether the mirror can be trusted at this moment. Nothing marks the end of a resumed watch's
---backlog, so such a feed lists again first, as does one that is older than the caller allows.
---@param moment? number a poll from before this is too old
---@param listed_since? number a list from before this is too old, even if a watch follows it
---@return boolean
function Feed:confirm(moment, listed_since)
    local is_behind = self.is_catching_up
        or (moment and self.is_polling and self.heard < moment - ONE_MOMENT)
        or (listed_since and self.listed and self.listed < listed_since)
    if is_behind and self.is_settled and self.is_in_touch then
        self.is_in_touch = false
        self:start()
    end
    return (self.is_synced and self.is_settled and self.is_in_touch) == true
end

function Feed:stop()
    if self.task then self.task:cancel() end
end

---Starts, or starts again, with a list.
---@param fresh? boolean on new connections
function Feed:start(fresh)
    self:stop()
    -- A caller that names a version wants only what follows it.
    self.version, self.query.resource_version = self.query.resource_version, nil
    self.is_settled, self.fresh = false, self.fresh or fresh
    self.task = self.store.scheduler:spawn(function(call)
        self:run(call)
    end)
end

return Feed
