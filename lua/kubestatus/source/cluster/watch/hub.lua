---A client's reflectors, shared by all of its waits, watches and caches. It exists while one of
---them holds it, and whichever call is awake drives it.
local Reflector = require("kubestatus.source.cluster.watch.reflector")
local Scheduler = require("kubestatus.source.cluster.scheduler")
local clock = require("kubestatus.util.clock")
local core = require("kubestatus.core")

---What is to be listed and watched.
---@class kubestatus.Need: kubestatus.Query
---@field resource kubestatus.Resource
---@field text? boolean with its JSON
---@field is_exact? boolean no wider reflector serves it
---@field dictionary? kubestatus.Record for a new reflector to deflate its records against

---One subscriber's part of a reflector.
---@class kubestatus.View
---@field need kubestatus.Need
---@field scope kubestatus.Scope that it fills
---@field subscription kubestatus.Subscription
---@field lookup kubestatus.Lookup of its kind
---@field reflector? kubestatus.Reflector
---@field filter? kubestatus.Query if the reflector has more than it needs
---@field joined? number when the hub chose that reflector
---@field is_synced? boolean it has been given a list, so events may follow
---@field version? string of that list

---@class kubestatus.Hub: kubestatus.Background
---@field api kubestatus.Api
---@field scheduler kubestatus.Scheduler
---@field state kubestatus.HubState
---@field crash? any what a task raised, which every subscriber raises too
---@field subscribers table<kubestatus.Subscription, true>
---@field package reflectors table<string, kubestatus.Reflector>
---@field package next_sweep number
local Hub = {}
Hub.__index = Hub

local SWEEP_INTERVAL = 5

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
        state = core.hub(connection.max_connections),
        next_sweep = 0,
    }, Hub)
    connection.weak.background = hub
    return hub
end

---Finds or starts a reflector for a view, in place of any that it has.
---@param view kubestatus.View whose kind has been looked up
function Hub:attach(view)
    local subscription, resource = view.subscription, assert(view.lookup.resource)
    self:detach(view)
    local key, listed, filter =
        self.state:choose(view.need, resource, subscription, not view.joined)
    local from_version = listed.resource_version
    listed.dictionary = view.need.dictionary
    local reflector = self.reflectors[key] or Reflector.new(self, listed, subscription.interval)
    self.reflectors[key], reflector.key, view.filter = reflector, key, filter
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
    self.reflectors[reflector.key] = nil
    self.state:stop(reflector.key)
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
