---A client's reflectors, shared by all of its waits, watches and caches. It exists while one of
---them holds it, and whichever call is awake drives it.
local Reflector = require("kubestatus.source.cluster.watch.reflector")
local Scheduler = require("kubestatus.source.cluster.scheduler")
local clock = require("kubestatus.util.clock")
local core = require("kubestatus.core")
local tables = require("kubestatus.util.tables")

---What is to be listed and watched.
---@class kubestatus.Need: kubestatus.Query
---@field resource kubestatus.Resource
---@field text? boolean with its JSON
---@field is_exact? boolean no wider reflector serves it

---One subscriber's part of a reflector.
---@class kubestatus.View
---@field need kubestatus.Need
---@field scope kubestatus.Scope that it fills
---@field subscription kubestatus.Subscription
---@field lookup kubestatus.Lookup of its kind
---@field reflector? kubestatus.Reflector
---@field filter? kubestatus.Need if the reflector has more than it needs
---@field joined? number when the hub chose that reflector
---@field is_synced? boolean it has been given a list, so events may follow
---@field version? string of that list

---@class kubestatus.Hub: kubestatus.Background
---@field api kubestatus.Api
---@field scheduler kubestatus.Scheduler
---@field has_answered? boolean
---@field has_read? boolean a list or a watch has worked
---@field last_outage number when a connection last failed, as one does when the server restarts
---@field crash? any what a task raised, which every subscriber raises too
---@field is_forbidden table<string, true> the keys of reflectors that were wider than needed
---@field subscribers table<kubestatus.Subscription, true>
---@field package reflectors table<any, kubestatus.Reflector>
---@field package count integer of those
---@field package watches_left integer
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
        reflectors = {},
        count = 0,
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
---@return boolean?
function Hub:is_transient(err)
    local status = err.http_status
    self.has_answered = self.has_answered or status ~= nil
    if status then return status == 410 or status == 429 or status >= 500 end
    return self.has_answered and (err.code == "transport" or err.code == "timeout")
end

---@return boolean whether a connection could be spared for one; if not, the reflector polls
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
    return math.max(POLL_INTERVAL, self.count / POLLS_PER_SECOND)
end

---@param need kubestatus.Need
---@param interval? number
---@return string
local function key_of(need, interval)
    local parts = { need.resource.key, need.resource.version, need.text and "text" or "" }
    for _, field in ipairs({ "namespace", "name", "selector", "field_selector" }) do
        parts[#parts + 1] = need[field] or ""
    end
    return table.concat(parts, "\n") .. "\n" .. (interval or "")
end

---A store widens the needs of its own query. This does the same for those of other subscribers.
---@package
---@param view kubestatus.View
---@return kubestatus.Need
function Hub:widened(view)
    local need, interval = view.need, view.subscription.interval
    if need.is_exact or self.reflectors[key_of(need, interval)] then return need end
    local selections, namespaces = 0, {}
    for _, reflector in pairs(self.reflectors) do
        local other, is_own = reflector.need, reflector.founder == view.subscription.id
        if other.resource.key == need.resource.key and not is_own then
            if other.namespace == need.namespace then selections = selections + 1 end
            namespaces[other.namespace or ""] = true
        end
    end
    local function choose(namespace, is_crowded)
        local wider = { resource = need.resource, text = need.text, namespace = namespace }
        local key = key_of(wider, interval)
        return (is_crowded or self.reflectors[key]) and not self.is_forbidden[key] and wider
    end
    return choose(nil, #tables.sorted_keys(namespaces) >= core.most_namespaces)
        or choose(need.namespace, selections >= core.most_selections)
        or need
end

---Finds or starts a reflector for a view.
---@param view kubestatus.View
function Hub:attach(view)
    local subscription, chosen = view.subscription, self:widened(view)
    local key, from_version = key_of(chosen, subscription.interval), chosen.resource_version
    view.filter = key ~= key_of(view.need, subscription.interval) and view.need or nil
    -- A caller that names a version wants only what follows it.
    if from_version then key = key .. tostring(view) end
    local reflector = self.reflectors[key]
    if not reflector then
        reflector = Reflector.new(self, tables.merged(chosen), subscription.interval)
        reflector.key, reflector.founder = key, subscription.id
        self.reflectors[key], self.count = reflector, self.count + 1
    end
    reflector.watch_seconds = math.min(reflector.watch_seconds, subscription.watch_seconds)
    view.reflector, view.joined, view.is_synced = reflector, clock.now(), false
    reflector.views[view] = true
    if reflector.is_refused then reflector:start() end
    if from_version then return reflector:sync_views(math.huge) end
    -- The watch may lag, and a new view must not start from a state that had already ended.
    reflector:read_since(view.joined)
end

---@package
---@param reflector kubestatus.Reflector
function Hub:stop_if_unused(reflector)
    if next(reflector.views) then return end
    reflector:stop()
    self.reflectors[reflector.key], self.count = nil, self.count - 1
end

---@param view kubestatus.View
function Hub:detach(view)
    local reflector = view.reflector
    if not reflector then return end
    view.reflector, reflector.views[view] = nil, nil
    self:stop_if_unused(reflector)
end

---@param subscription kubestatus.Subscription
function Hub:unsubscribe(subscription)
    self.subscribers[subscription] = nil
    local weak = self.api.connection.weak
    -- The next wait starts afresh: rights may change, and the server may have gone.
    if next(self.subscribers) or weak.background ~= self then return end
    self.scheduler:close()
    weak.background = nil
end

function Hub:step()
    local now = clock.now()
    if now >= self.next_sweep then
        self.next_sweep = now + SWEEP_INTERVAL
        for _, reflector in pairs(self.reflectors) do
            self:stop_if_unused(reflector)
        end
    end
    local survived, due, has_run = pcall(self.scheduler.step, self.scheduler)
    if survived then return due, has_run end
    self.crash = due
    self.scheduler:close()
    error(due, 0)
end

Hub.step = core.atomic(Hub.step)

return Hub
