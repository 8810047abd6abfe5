---The cluster's changes as one queue: a feed for each kind and namespace, however many need it.
---Waits, watches and caches are all built on it.
local Feed = require("kubestatus.store.feed")
local Scheduler = require("kubestatus.store.scheduler")
local fields = require("kubestatus.selector.fields")
local kinds = require("kubestatus.kinds")
local tables = require("kubestatus.tables")

---What someone needs of a kind.
---@class kubestatus.Need: kubestatus.Query
---@field name? string only this object
---@field text? boolean with its JSON
---@field is_optional? boolean doing without it costs detail, never the verdict

---A kind that is looked up again and again until the server has it.
---@class kubestatus.Lookup
---@field resource? kubestatus.Resource
---@field is_settled? boolean
---@field is_absent? boolean the server has no such kind, as opposed to not having said
---@field is_unrecorded? boolean a dump has none of the kind, and may just have left it out
---@field problem? string

---@class kubestatus.Store
---@field api kubestatus.Api
---@field scheduler kubestatus.Scheduler
---@field changes kubestatus.Change[]
---@field interval? number poll this often, and do not watch
---@field watch_seconds integer
---@field has_answered? boolean
---@field message? string
---@field failure? kubestatus.Failure what ended a feed that is required
---@field package feeds table<string, table<string, kubestatus.Feed>> by resource key and namespace
---@field package lookups table<string, kubestatus.Lookup>
local Store = {}
Store.__index = Store

local WATCH_SECONDS = 30
local LOOKUP_INTERVAL = 1
local EVERYWHERE = "*"

---@param api kubestatus.Api
---@param call kubestatus.Call
---@param options? {interval: number?, watch_seconds: integer?}
---@return kubestatus.Store
function Store.new(api, call, options)
    options = options or {}
    return setmetatable({
        api = api,
        scheduler = Scheduler.new(call),
        interval = options.interval,
        watch_seconds = math.min(options.watch_seconds or WATCH_SECONDS, WATCH_SECONDS),
        changes = {},
        feeds = {},
        lookups = {},
    }, Store)
end

---Whether a failure is of the sort that goes away. A server that has never answered may not be
---there at all, and that is better said at once.
---@param why kubestatus.Failure
---@return boolean
function Store:is_passing(why)
    local status = why.http_status
    if status then self.has_answered = true end
    if status then return status == 410 or status == 429 or status >= 500 end
    return self.has_answered == true and (why.code == "transport" or why.code == "timeout")
end

---@param message? string
---@param why kubestatus.Failure
function Store:fail(message, why)
    if self.failure then return end
    self.message, self.failure = message, why
end

---@param kind string
---@param api_version? string
---@return kubestatus.Lookup
function Store:look_up(kind, api_version)
    local key = kind .. " " .. (api_version or "")
    if self.lookups[key] then return self.lookups[key] end
    local lookup = { resource = kinds.find(kinds.BUILT_IN, kind, api_version) }
    self.lookups[key], lookup.is_settled = lookup, lookup.resource ~= nil
    if lookup.resource then return lookup end
    self.scheduler:spawn(function(call)
        local refusals_left = 0
        repeat
            local resource, message, why = self.api:resolve(call, kind, api_version)
            lookup.resource, lookup.problem, lookup.is_settled = resource, message, true
            -- A 404 from discovery itself says that the address is wrong, not that the kind is.
            lookup.is_absent = why ~= nil and why.absent == "kind" and not why.http_status
            if not why or lookup.is_absent then
                refusals_left = Feed.REFUSAL_GRACE / LOOKUP_INTERVAL
            elseif not self:is_passing(why) then
                refusals_left = refusals_left - 1
                if refusals_left < 0 then return self:fail(message, why) end
            end
            self.has_answered = true
        until resource or not call:sleep(LOOKUP_INTERVAL)
    end)
    return lookup
end

---@param resource kubestatus.Resource
---@param namespace? string
---@return kubestatus.Feed?
function Store:feed_for(resource, namespace)
    local feeds = self.feeds[resource.key] or {}
    return feeds[EVERYWHERE] or feeds[namespace or EVERYWHERE]
end

---Makes a feed serve one more need, by widening it where they differ.
---@param feed kubestatus.Feed
---@param query kubestatus.Query
---@param needs_text? boolean
---@return boolean whether it has to list again
local function widen(feed, query, needs_text)
    local must_list = needs_text == true and not feed.text
    feed.text = feed.text or needs_text
    for _, key in ipairs({ "selector", "field_selector" }) do
        if feed.query[key] and feed.query[key] ~= query[key] then
            feed.query[key], feed.is_synced, must_list = nil, false, true
        end
    end
    return must_list
end

---One feed for every namespace takes over from those for single ones, or changes would come twice.
---@param feed kubestatus.Feed
---@param narrower table<string, kubestatus.Feed>
local function absorb(feed, narrower)
    for namespace, other in pairs(narrower) do
        other:stop()
        widen(feed, other.query, other.text)
        feed.mirror.records = tables.merged(feed.mirror.records, other.mirror.records)
        feed.is_required = feed.is_required or other.is_required
        narrower[namespace] = nil
    end
end

---@param resource kubestatus.Resource
---@param need kubestatus.Need
---@return kubestatus.Feed
function Store:follow(resource, need)
    local query = {
        namespace = need.namespace,
        selector = need.selector,
        field_selector = need.name and fields.by_name(need.name) or need.field_selector,
        resource_version = need.resource_version,
    }
    local feed = self:feed_for(resource, need.namespace)
    local is_new = not feed
    if not feed then
        feed = Feed.new(self, resource, query)
        self.feeds[resource.key] = self.feeds[resource.key] or {}
        if not need.namespace then absorb(feed, self.feeds[resource.key]) end
        self.feeds[resource.key][need.namespace or EVERYWHERE] = feed
    end
    local must_list = widen(feed, query, need.text) or is_new
    if
        need.name
        and need.namespace == feed.query.namespace
        and (feed.names or not feed.is_required)
    then
        feed.names = feed.names or {}
        must_list = must_list or (feed.is_missing and not feed.names[need.name]) == true
        feed.names[need.name] = true
    elseif not need.is_optional then
        feed.names = nil
    end
    feed.is_required = feed.is_required or not need.is_optional
    if must_list then
        feed.is_synced = false
        feed:start()
    end
    return feed
end

---@return fun(): kubestatus.Feed?
function Store:each_feed()
    local all, index = {}, 0
    for _, feeds in pairs(self.feeds) do
        for _, feed in pairs(feeds) do
            all[#all + 1] = feed
        end
    end
    return function()
        index = index + 1
        return all[index]
    end
end

---Has every feed list again, which puts them all in step.
---@param fresh? boolean on new connections
function Store:refresh(fresh)
    for feed in self:each_feed() do
        feed:start(fresh)
    end
end

---Whether every feed and lookup has had an answer, or a failure, since it last started.
---@return boolean
function Store:is_settled()
    for feed in self:each_feed() do
        if not feed.is_settled then return false end
    end
    for _, lookup in pairs(self.lookups) do
        if not lookup.is_settled then return false end
    end
    return true
end

---Waits for news or until a time.
---@param limit number on the monotonic clock
---@return kubestatus.Change[]? changes in order; there may be none
---@return string? message
---@return kubestatus.Failure? failure
function Store:next_changes(limit)
    if not self.failure then
        local _, message, why = self.scheduler:turn(limit)
        if why then return nil, message, why end
    end
    local changes = self.changes
    if self.failure and #changes == 0 then return nil, self.message, self.failure end
    self.changes = {}
    return changes
end

return Store
