---A client's lists and watches, shared by all of its waits, watches and caches. It exists while
---one of them holds it, and whichever call is awake drives it.
local Feed = require("kubestatus.hub.feed")
local Scheduler = require("kubestatus.source.cluster.scheduler")
local clock = require("kubestatus.util.clock")
local scope = require("kubestatus.backend.scope")

---@class kubestatus.Hub: kubestatus.Background
---@field api kubestatus.Api
---@field scheduler kubestatus.Scheduler
---@field has_answered? boolean
---@field has_read? boolean a list or a watch has worked
---@field last_outage number when a connection last failed, as one does when the server restarts
---@field crash? any what a task raised, which every subscriber raises too
---@field package subscribers table<kubestatus.Subscription, true>
---@field package feeds table<any, kubestatus.Feed>
---@field package feed_count integer
---@field package watches_left integer
---@field package is_forbidden table<string, true> by scope key
---@field package next_sweep number
local Hub = {}
Hub.__index = Hub

local SWEEP_INTERVAL = 5
local POLL_INTERVAL, POLLS_PER_SECOND = 1, 50

---@param api kubestatus.Api
---@return kubestatus.Hub
function Hub.of(api)
    local connection = api.connection
    local hub = connection.weak.background --[[@as kubestatus.Hub?]]
    if hub and not hub.crash then return hub end
    hub = setmetatable({
        api = api,
        scheduler = Scheduler.new(connection),
        subscribers = setmetatable({}, { __mode = "k" }),
        feeds = {},
        feed_count = 0,
        -- The other connections are left for lists.
        watches_left = math.floor(connection.max_connections * 3 / 4),
        is_forbidden = {},
        next_sweep = 0,
        last_outage = -math.huge,
    }, Hub)
    connection.weak.background = hub
    return hub
end

---A server that has never answered may not be there at all, so a failure to reach it is final.
---@param err kubestatus.Failure
---@return boolean
function Hub:is_transient(err)
    local status = err.http_status
    if status then self.has_answered = true end
    if status then return status == 410 or status == 429 or status >= 500 end
    return self.has_answered == true and (err.code == "transport" or err.code == "timeout")
end

---@return boolean whether a connection could be spared for one; if not, the feed polls
function Hub:take_watch()
    if self.watches_left == 0 then return false end
    self.watches_left = self.watches_left - 1
    return true
end

function Hub:return_watch()
    self.watches_left = self.watches_left + 1
end

---@return number seconds
function Hub:poll_interval()
    return math.max(POLL_INTERVAL, self.feed_count / POLLS_PER_SECOND)
end

---@param view kubestatus.View
---@return kubestatus.Form
local function form_for(view)
    local need = view.need
    return need.text and "text" or need.resource.is_judged_by_metadata and "metadata" or "model"
end

---@package
---@param view kubestatus.View
---@param chosen kubestatus.Scope
function Hub:attach(view, chosen)
    local need, subscription = view.need, view.subscription
    local options = { form = form_for(view), interval = subscription.interval }
    options.resource_version = not view.joined and need.resource_version or nil
    -- A caller that names a version wants only what follows it.
    local key = options.resource_version and {}
        or ("%s\n%s\n%s"):format(chosen.key, options.form, options.interval or "")
    local feed = self.feeds[key]
    view.joined = clock.now()
    if not feed then
        feed = Feed.new(self, chosen, options)
        self.feeds[key], feed.key, self.feed_count = feed, key, self.feed_count + 1
    end
    view.feed, feed.watch_seconds = feed, math.min(feed.watch_seconds, subscription.watch_seconds)
    feed.broadcaster:add(view, chosen.key ~= scope.of(need).key)
    if feed.is_refused then feed:start() end
    if
        options.resource_version or (need.is_detail and feed.last_contact and not feed.is_refused)
    then
        local joined_by = options.resource_version and math.huge or -math.huge
        feed.broadcaster:sync(feed.mirror, { records = {} }, joined_by)
    else
        -- The mirror may lag, and a new view must not start from a state that had already ended.
        feed:read_since(view.joined)
    end
end

---Finds or starts a feed for each view.
---@param views kubestatus.View[]
function Hub:bind(views)
    local needs, in_use = {}, {}
    for index, view in ipairs(views) do
        needs[index] = view.need
    end
    for _, feed in pairs(self.feeds) do
        in_use[#in_use + 1] = feed.scope
    end
    local scopes = scope.choose(needs, in_use, function(wider)
        return not self.is_forbidden[wider.key]
    end)
    for index, view in ipairs(views) do
        self:attach(view, scopes[index])
    end
end

---@package
---@param feed kubestatus.Feed
function Hub:stop_if_unused(feed)
    if not feed.broadcaster:is_empty() then return end
    feed:stop()
    self.feeds[feed.key], self.feed_count = nil, self.feed_count - 1
end

---@param subscription kubestatus.Subscription
---@param is_open boolean
function Hub:note_subscriber(subscription, is_open)
    self.subscribers[subscription] = is_open or nil
    local weak = self.api.connection.weak
    -- The next wait starts afresh: rights may change, and the server may have gone.
    if not next(self.subscribers) and weak.background == self then
        self.scheduler:close()
        weak.background = nil
    end
end

---@param view kubestatus.View
function Hub:detach(view)
    local feed = view.feed
    if not feed then return end
    view.feed = nil
    feed.broadcaster:remove(view)
    self:stop_if_unused(feed)
end

---Rights may be narrower than a feed that serves many views. Those views are then bound again.
---@param view kubestatus.View
---@param err kubestatus.Failure
---@return boolean whether a narrower feed could do better
function Hub:can_narrow(view, err)
    local own, need = (view.feed --[[@as kubestatus.Feed]]).scope, view.need
    local is_wider = own.namespace ~= need.namespace or own.name ~= need.name
    if err.code ~= "forbidden" or not is_wider then return false end
    self.is_forbidden[own.key] = true
    return true
end

function Hub:step()
    local now = clock.now()
    if now >= self.next_sweep then
        self.next_sweep = now + SWEEP_INTERVAL
        for _, feed in pairs(self.feeds) do
            self:stop_if_unused(feed)
        end
    end
    local survived, due, has_run = pcall(self.scheduler.step, self.scheduler)
    if survived then return due, has_run end
    self.crash = due
    self.scheduler:close()
    error(due, 0)
end

return Hub
