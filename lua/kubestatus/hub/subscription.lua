---One wait's, watch's or cache's views of the hub, as one queue of changes. The state of its
---feeds is updated only when the queue is taken, so it is never ahead of the changes.
local Hub = require("kubestatus.hub")
local Retries = require("kubestatus.hub.retries")
local Scheduler = require("kubestatus.source.cluster.scheduler")
local core = require("kubestatus.core")
local failure = require("kubestatus.util.failure")
local kinds = require("kubestatus.source.kinds")
local tables = require("kubestatus.util.tables")

---A kind that is looked up again and again until the server has it.
---@class kubestatus.Lookup
---@field resource? kubestatus.Resource
---@field kinds? string[] if it is a category, and no kind
---@field is_settled? boolean
---@field is_absent? boolean the server has no such kind, as opposed to not having said
---@field is_unrecorded? boolean a dump has none of the kind, and may just have left it out
---@field problem? string

---@class kubestatus.Subscription: kubestatus.Awaitable
---@field backend kubestatus.Backend
---@field interval? number poll this often, and do not watch
---@field watch_seconds number the longest that a watch may last
---@field answered kubestatus.View[] those that the last batch of changes listed, or found missing
---@field package call kubestatus.Call
---@field hub kubestatus.Hub
---@field package scheduler kubestatus.Scheduler for its own tasks
---@field package lookups table<string, kubestatus.Lookup>
---@field package views table<kubestatus.View, true>
---@field package unanswered table<kubestatus.View, true>
---@field package unbound kubestatus.View[]
---@field package changes kubestatus.Change[]
---@field package answers {view: kubestatus.View, how: "listed"|"missing"}[]
---@field package changed_feeds table<kubestatus.Feed, true>
---@field package states table<kubestatus.Feed, {confirmed: number, tried: number}>
---@field package is_woken? boolean
---@field package message? string
---@field package failure? kubestatus.Failure what ended a view that is required
local Subscription = {}
Subscription.__index = Subscription

local LOOKUP_INTERVAL = 1
local MOST_REFUSED_LOOKUPS = Retries.REFUSAL_GRACE / LOOKUP_INTERVAL
local NEVER = { confirmed = -math.huge, tried = -math.huge }

---@param api kubestatus.Api
---@param call kubestatus.Call which closes it when it ends
---@param options? {interval: number?, watch_seconds: number?}
---@return kubestatus.Subscription
function Subscription.new(api, call, options)
    local self = setmetatable({
        backend = api,
        call = call,
        hub = Hub.of(api),
        scheduler = Scheduler.new(api.connection),
        interval = options and options.interval,
        watch_seconds = options and options.watch_seconds or math.huge,
        lookups = {},
        views = {},
        unanswered = {},
        unbound = {},
        changes = {},
        answers = {},
        answered = {},
        changed_feeds = {},
        states = setmetatable({}, { __mode = "k" }),
    }, Subscription)
    self.hub:note_subscriber(self, true)
    return call:own(self)
end

---@param need kubestatus.Interest
---@param listener? table
---@return kubestatus.View
function Subscription:follow(need, listener)
    local view = { need = need, listener = listener, subscription = self, records = {} }
    self.views[view], self.unanswered[view], self.unbound[#self.unbound + 1] = true, true, view
    return view
end

---@param view kubestatus.View
function Subscription:release(view)
    self.views[view], self.unanswered[view], view.is_released = nil, nil, true
    self.hub:detach(view)
end

function Subscription:close()
    self.scheduler:close()
    for view in pairs(self.views) do
        self:release(view)
    end
    self.hub:note_subscriber(self, false)
end

---@package
---@param message? string
---@param err kubestatus.Failure
function Subscription:fail(message, err)
    if self.failure then return end
    self.message, self.failure, self.is_woken = message, tables.merged(err), true
end

---@param kind string
---@param api_version? string
---@param is_optional? boolean
---@return kubestatus.Lookup
function Subscription:look_up(kind, api_version, is_optional)
    local key = ("%s %s %s"):format(kind, api_version or "", tostring(is_optional))
    if self.lookups[key] then return self.lookups[key] end
    local lookup = { resource = kinds.find(kinds.BUILT_IN, kind, api_version) }
    self.lookups[key], lookup.is_settled = lookup, lookup.resource ~= nil
    if lookup.resource then return lookup end
    self.scheduler:spawn(function(call)
        local refusals_left = self.hub.has_read and MOST_REFUSED_LOOKUPS or 0
        function call.on_retry(message)
            lookup.problem = message
        end
        repeat
            local resource, message, err = self.backend:resolve(call, kind, api_version)
            lookup.resource, lookup.problem, lookup.is_settled = resource, message, true
            lookup.kinds, self.is_woken = not is_optional and err and err.kinds or nil, true
            if lookup.kinds then return end
            lookup.is_absent = failure.is_absent_kind(err)
            if not err or lookup.is_absent then
                refusals_left = MOST_REFUSED_LOOKUPS
            elseif not self.hub:is_transient(err) then
                refusals_left = refusals_left - 1
            end
            if is_optional and err and failure.is_tolerable(err) then
                lookup.is_absent = true
                return
            elseif refusals_left < 0 then
                return self:fail(message, err --[[@as kubestatus.Failure]])
            end
            self.hub.has_answered = true
            if not resource then call:sleep(LOOKUP_INTERVAL) end
        until resource
    end)
    return lookup
end

-- For feeds.

---@param change kubestatus.Change
function Subscription:push(change)
    self.changes[#self.changes + 1], self.is_woken = change, true
end

---@param feed kubestatus.Feed
function Subscription:note_state(feed)
    self.changed_feeds[feed], self.is_woken = true, true
end

---@param view kubestatus.View
---@param how "listed"|"missing"
function Subscription:note_answer(view, how)
    self.answers[#self.answers + 1] = { view = view, how = how }
    self:note_state(view.feed --[[@as kubestatus.Feed]])
end

---@param view kubestatus.View
---@param message? string
---@param err kubestatus.Failure
function Subscription:note_refusal(view, message, err)
    if self.hub:can_narrow(view, err) then
        self.unanswered[view], self.unbound[#self.unbound + 1] = true, view
    elseif view.need.is_optional and failure.is_tolerable(err) then
        self:note_answer(view, "missing")
    else
        self:fail(view.need.purpose and view.need.purpose .. ": " .. message or message, err)
    end
end

-- For its owner.

---Runs a task beside its lists and watches, for as long as it is open.
---@param body fun(call: kubestatus.Task)
---@return kubestatus.Task
function Subscription:spawn(body)
    return self.scheduler:spawn(body)
end

---Makes `next_changes` return, even with no change.
function Subscription:wake()
    self.is_woken = true
end

function Subscription:is_ready()
    if self.hub.scheduler.exclusive then return false end
    return self.is_woken or self.hub.crash ~= nil or self.scheduler:is_ready()
end

---@package
function Subscription:bind()
    if self.hub.scheduler.exclusive then return self.unbound[1] and self:wake() end
    local views, is_taken = {}, {}
    for _, view in ipairs(self.unbound) do
        if not (view.is_released or is_taken[view]) then
            views[#views + 1], is_taken[view] = view, true
            self.hub:detach(view)
        end
    end
    self.unbound = {}
    if views[1] then self.hub:bind(views) end
end

---@package
---@return kubestatus.Change[]? changes nil while a list is being applied
function Subscription:take_batch()
    if self.hub.scheduler.exclusive then return nil end
    local changes = self.changes
    self.changes, self.answered = {}, {}
    for _, answer in ipairs(self.answers) do
        local view = answer.view
        view.is_listed, view.is_missing = answer.how == "listed", answer.how == "missing"
        view.has_synced = true
        self.unanswered[view], self.answered[#self.answered + 1] = nil, view
    end
    for feed in pairs(self.changed_feeds) do
        self.states[feed] = { confirmed = feed.confirmed, tried = feed.tried }
    end
    self.answers, self.changed_feeds, self.is_woken = {}, {}, false
    return changes
end

---Waits for a change, or until a time. While a list is being applied it waits longer, so that the
---list comes as one batch.
---@param limit number on the monotonic clock
---@return kubestatus.Change[]? changes in order; there may be none
---@return string? message
---@return kubestatus.Failure? failure
function Subscription:next_changes(limit)
    local _, message, err
    if not self.failure then
        self:bind()
        _, message, err = failure.public(self.call.await)(
            self.call,
            { self },
            math.min(limit, (self.scheduler:step()))
        )
    end
    while not err do
        if self.hub.crash then error(self.hub.crash, 0) end
        if self.failure and not self.changes[1] then return nil, self.message, self.failure end
        local changes = self:take_batch()
        if changes then return changes end
        self:wake()
        _, message, err = failure.public(self.call.await)(self.call, { self }, math.huge)
    end
    return nil, message, err
end

---@return string? problem of any view or lookup, which may be why the subscriber has no news
function Subscription:any_problem()
    for view in pairs(self.views) do
        if self:problem_of(view) then return self:problem_of(view) end
    end
    for _, lookup in pairs(self.lookups) do
        if not lookup.is_absent and lookup.problem then return lookup.problem end
    end
    return nil
end

---Whether every view and lookup has had a first answer, or a failure.
---@return boolean
function Subscription:is_settled()
    for view in pairs(self.unanswered) do
        if not self:has_tried(view, view.joined or math.huge) then return false end
    end
    for _, lookup in pairs(self.lookups) do
        if not lookup.is_settled then return false end
    end
    return not self.unbound[1]
end

---Whether a list that began no earlier than a time has ended, well or not.
---@param view kubestatus.View
---@param time number
---@return boolean
function Subscription:has_tried(view, time)
    return view.is_missing or (self.states[view.feed] or NEVER).tried >= time
end

---Whether the view is at least as new as such a list, or is missing.
---@param view kubestatus.View
---@param time number
---@return boolean
function Subscription:is_confirmed(view, time)
    if self.unanswered[view] then return false end
    return view.is_missing or (self.states[view.feed] or NEVER).confirmed >= time
end

---Asks for such a list. With `afresh`, it takes a new connection and waits for no delay, unless
---that would disturb another subscriber.
---@param views table<kubestatus.View, true>
---@param time number
---@param afresh? boolean
function Subscription:read_since(views, time, afresh)
    -- That many new connections leave no old one in the pool, and each costs a handshake.
    local is_asked, new_left = {}, self.call.connection.max_connections
    for view in pairs(views) do
        local feed = not view.is_missing and view.feed
        if feed and not is_asked[feed] then
            is_asked[feed] = true
            feed:read_since(time)
            if afresh and feed.broadcaster:serves_only(self) then
                feed.fresh, new_left = feed.fresh or new_left > 0, new_left - 1
                feed:start()
            end
        end
    end
end

---@return table<kubestatus.View, true>
function Subscription:all_views()
    return self.views
end

---@param view kubestatus.View
---@return string? staleness why what it shows may be out of date
function Subscription.problem_of(_, view)
    return not view.is_missing and view.feed and view.feed.problem or nil
end

-- These change what other calls share. HAProxy could otherwise switch to one of those halfway.
local ATOMIC = { "new", "follow", "release", "close", "bind", "take_batch", "read_since" }
for _, name in ipairs(ATOMIC) do
    Subscription[name] = core.atomic(Subscription[name])
end

return Subscription
