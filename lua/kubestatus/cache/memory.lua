---The backend of a cache: memory that refuses to answer when it is stale, or is asked about what
---it does not hold.
local Memory = require("kubestatus.backend.memory")
local clock = require("kubestatus.util.clock")
local core = require("kubestatus.core")
local duration = require("kubestatus.util.duration")
local failure = require("kubestatus.util.failure")
local ordered = require("kubestatus.cache.ordered")

---@class kubestatus.KindState
---@field is_listed? boolean
---@field last_contact? number
---@field problem? string

---@class kubestatus.CacheMemory: kubestatus.Memory
---@field api kubestatus.Api
---@field query kubestatus.Query
---@field max_age number
---@field version integer
---@field has_synced? boolean every kind has been listed or found missing, so it can be read
---@field problem? string why it has not, if a list has failed
---@field package states table<string, kubestatus.KindState> by resource key
local CacheMemory = setmetatable({ description = "the cache" }, { __index = Memory })
CacheMemory.__index = CacheMemory

-- About 2 ms of work.
local MOST_CHANGES_AT_ONCE = 200

---@param api kubestatus.Api
---@param query kubestatus.Query
---@param max_age number
---@return kubestatus.CacheMemory
function CacheMemory.new(api, query, max_age)
    local namespace = not query.all_namespaces and (query.namespace or api.namespace) or nil
    local settings = { namespace = namespace, health = api.health, api = api, query = query }
    settings.max_age, settings.version, settings.states = max_age, 0, {}
    return setmetatable(Memory.new(settings), CacheMemory) --[[@as kubestatus.CacheMemory]]
end

---Applies one change and, once there are readers, the rest of the list that it comes from.
---@package
---@param changes kubestatus.Change[]
---@param index integer
---@return integer index of the next change
function CacheMemory:update(changes, index)
    repeat
        local change = changes[index]
        local record, is_deleted = change.record, change.type == "DELETED"
        ordered.update(self:collection_for(change.view.need.resource).batches, record, is_deleted)
        if is_deleted then
            self.graph:remove(record.uid)
        elseif not record.lacks_uid then
            self.graph:put(record.model)
        end
        self.version, index = self.version + 1, index + 1
    until not (self.has_synced and change.may_skip and changes[index])
    return index
end

---@package
---@param copy kubestatus.CacheMemory
function CacheMemory:swap_in(copy)
    -- The collector does not see the graph's size, and would free it late.
    self.graph:close()
    self.graph, self.collections = copy.graph, copy.collections
    self.version = self.version + copy.version
end

---Builds the next state beside the one that is being read, and then swaps them.
---@package
---@param call kubestatus.Call
---@param changes kubestatus.Change[]
function CacheMemory:rebuild(call, changes)
    local copy = CacheMemory.new(self.api, self.query, self.max_age)
    for _, collection in pairs(self.collections) do
        local twin = copy:collection_for(collection.resource)
        for index, batch in ipairs(collection.batches) do
            twin.batches[index] = batch
            for _, record in ipairs(batch) do
                if not record.lacks_uid then copy.graph:put(record.model) end
            end
            call:give_turn()
        end
    end
    copy:apply(call, changes)
    self:swap_in(copy)
end

---Gives the host turns, but no reader sees half of a list: that state may never have existed.
---@param call kubestatus.Call
---@param changes kubestatus.Change[]
function CacheMemory:apply(call, changes)
    local listed = 0
    for _, change in ipairs(changes) do
        if change.may_skip then listed = listed + 1 end
    end
    if self.has_synced and call.runtime.wait and listed > MOST_CHANGES_AT_ONCE then
        return self:rebuild(call, changes)
    end
    local index = 1
    while changes[index] do
        index = self:update(changes, index)
        call:give_turn()
    end
end

---Copies how the views stand, since a feed may go on for others after the cache has stopped.
---@param views table<string, kubestatus.View> by resource key
function CacheMemory:note_states(views)
    local states, has_synced = {}, true
    for key, view in pairs(views) do
        local feed = view.feed or {}
        states[key] = { is_listed = view.is_listed, problem = feed.problem }
        states[key].last_contact = not view.is_missing and feed.last_contact or nil
        has_synced = has_synced and view.has_synced == true
    end
    self.states, self.has_synced = states, has_synced
end

function CacheMemory.find(_, collection, namespace, name)
    return ordered.find(collection.batches, namespace, name)
end

function CacheMemory:time()
    return self.api:time()
end

function CacheMemory:run(body)
    if not self.has_synced then
        local advice = self.problem or "is cache:run() running?"
        return failure.new("stale", "the cache has not listed the cluster yet; " .. advice)
    end
    local now = clock.now()
    for _, state in pairs(self.states) do
        local age = now - (state.last_contact or now)
        if age > self.max_age then
            local message = "the cache has been out of touch for " .. duration.format(age)
            return failure.new("stale", message .. (state.problem and ": " .. state.problem or ""))
        end
    end
    return body()
end

function CacheMemory:lacks(resource)
    return not (self.states[resource.key] or {}).is_listed
end

---An empty answer would claim that there is nothing, when the cache merely does not know.
---@param resource kubestatus.Resource
---@param namespace? string
---@return nil, string?, kubestatus.Failure?
function CacheMemory:refusal(resource, namespace)
    local state, plural = self.states[resource.key], resource.plural
    if not state then
        return failure.new("input", ("the cache holds no %s; add them to its kinds"):format(plural))
    elseif not state.is_listed then
        return failure.new("forbidden", state.problem or ("the cache cannot read " .. plural))
    elseif resource.namespaced and self.namespace and namespace ~= self.namespace then
        return failure.new("input", "the cache holds only the namespace " .. self.namespace)
    end
    return nil
end

function CacheMemory:scan(call, resource, query, sink)
    local _, message, err = self:refusal(resource, query.namespace)
    if err then return nil, message, err end
    return Memory.scan(self, call, resource, query, sink)
end

function CacheMemory:fetch(call, resource, namespace, name)
    local _, message, err = self:refusal(resource, namespace)
    if err then return nil, message, err end
    return Memory.fetch(self, call, resource, namespace, name)
end

-- HAProxy could otherwise switch between a reader and the writer halfway through one of these.
for _, name in ipairs({ "update", "swap_in", "find" }) do
    CacheMemory[name] = core.atomic(CacheMemory[name])
end

return CacheMemory
