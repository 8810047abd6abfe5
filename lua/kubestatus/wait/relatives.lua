---Keeps in a wait's graph the objects that its members' diagnoses need, for as long as they do.
local Mirror = require("kubestatus.hub.mirror")
local core = require("kubestatus.core")
local kinds = require("kubestatus.source.kinds")
local scope = require("kubestatus.backend.scope")
local tables = require("kubestatus.util.tables")

---One need, and the members that have it.
---@class kubestatus.Dependency
---@field key string
---@field need kubestatus.GraphNeed
---@field members table<kubestatus.Member, true>
---@field lookup kubestatus.Lookup
---@field provider? kubestatus.Provider

---A view, and the dependencies that it serves.
---@class kubestatus.Provider
---@field scope kubestatus.Scope
---@field view kubestatus.View
---@field dependencies table<kubestatus.Dependency, true>
---@field uids table<string, true> that it has put in the graph

---@alias kubestatus.Held {record: kubestatus.Record, by: kubestatus.Provider, count: integer}

---@class kubestatus.Relatives
---@field graph kubestatus.Graph
---@field package subscription kubestatus.Subscription
---@field package dependencies table<string, kubestatus.Dependency>
---@field package unserved kubestatus.Dependency[]
---@field package providers table<string, kubestatus.Provider> by scope key
---@field package held table<string, kubestatus.Held> by uid
local Relatives = {}
Relatives.__index = Relatives

---@param subscription kubestatus.Subscription
---@return kubestatus.Relatives
function Relatives.new(subscription)
    return setmetatable({
        subscription = subscription,
        graph = subscription.backend.graph or core.graph(),
        dependencies = {},
        unserved = {},
        providers = {},
        held = {},
    }, Relatives)
end

---@param dependency kubestatus.Dependency
---@return boolean
local function is_missing(dependency)
    local provider = dependency.provider
    return (dependency.lookup.is_absent or provider and provider.view.is_missing) == true
end

---@param dependency kubestatus.Dependency
---@return boolean
local function is_answered(dependency)
    local provider = dependency.provider
    return is_missing(dependency) or (provider and provider.view.is_listed) == true
end

---@package
---@param member kubestatus.Member
---@param needs kubestatus.GraphNeed[]
---@param current kubestatus.Dependency[] gains their dependencies
---@return boolean are_answered
function Relatives:depend_on(member, needs, current)
    local are_answered = true
    for _, need in ipairs(needs) do
        local kind = kinds.key_of(need)
        local key = table.concat({
            kind,
            need.namespace or "",
            need.selector or "",
            need.field_selector or need.name or "",
        }, "\n")
        local dependency = self.dependencies[key]
        if not dependency then
            local lookup = kinds.by_key[kind] and { resource = kinds.by_key[kind] }
                or self.subscription:look_up(need.kind, need.api_version, true)
            dependency = { key = key, need = need, members = {}, lookup = lookup }
            self.dependencies[key], self.unserved[#self.unserved + 1] = dependency, dependency
        end
        dependency.need, current[#current + 1] = need, dependency
        dependency.members[member], member.dependencies[dependency] = true, true
        are_answered = are_answered and is_answered(dependency)
    end
    return are_answered
end

---@package
---@param provider kubestatus.Provider
---@param uid string
---@return boolean was_last
function Relatives:drop(provider, uid)
    local held = self.held[uid]
    if not provider.uids[uid] then return false end
    provider.uids[uid], held.count = nil, held.count - 1
    if held.count == 0 then self.held[uid] = nil end
    return held.count == 0
end

---@package
---@param member kubestatus.Member
---@param dependency kubestatus.Dependency
function Relatives:withdraw(member, dependency)
    dependency.members[member], member.dependencies[dependency] = nil, nil
    if next(dependency.members) then return end
    local provider = dependency.provider
    self.dependencies[dependency.key] = nil
    if not provider then return end
    provider.dependencies[dependency] = nil
    if next(provider.dependencies) then return end
    self.providers[provider.scope.key] = nil
    self.subscription:release(provider.view)
    for uid in pairs(provider.uids) do
        if self:drop(provider, uid) then self.graph:remove(uid) end
    end
end

---Notes what a diagnosis needs. An unfinished member keeps what it needed before, or its cause
---could vanish for a while. Only the events of an object that no longer matters are dropped.
---@param member kubestatus.Member
---@param outlook? kubestatus.Outlook nil when it needs nothing any more
---@param is_finished boolean
---@return string[] missing the kinds that it needs and that cannot be read
function Relatives:require(member, outlook, is_finished)
    local current, missing, is_current, knows_events = {}, {}, {}, false
    if outlook and self:depend_on(member, outlook.objects, current) then
        local first = outlook.events[1]
        knows_events = self:depend_on(member, outlook.events, current)
            or first.field_selector ~= nil
        self:depend_on(member, outlook.references, current)
    end
    for _, dependency in ipairs(current) do
        is_current[dependency] = true
        if is_missing(dependency) and not dependency.need.is_minor then
            tables.add_once(missing, dependency.need.kind)
        end
    end
    for dependency in pairs(member.dependencies) do
        local may_go = is_finished or (knows_events and dependency.need.field_selector)
        if may_go and not is_current[dependency] then self:withdraw(member, dependency) end
    end
    return missing
end

---Opens views for new dependencies.
---@param dirty table<kubestatus.Member, true> gains those whose dependencies are answered already
function Relatives:open_views(dirty)
    if not self.unserved[1] then return end
    local dependencies, needs, in_use, waiting = {}, {}, {}, {}
    for _, dependency in ipairs(self.unserved) do
        local resource = dependency.lookup.resource
        if resource and next(dependency.members) then
            local need = tables.merged(dependency.need, { resource = resource })
            need.namespace = resource.namespaced and need.namespace or nil
            dependencies[#dependencies + 1], needs[#needs + 1] = dependency, need
        elseif dependency.lookup.is_absent then
            tables.update(dirty, dependency.members)
        elseif next(dependency.members) then
            waiting[#waiting + 1] = dependency
        end
    end
    self.unserved = waiting
    for _, provider in pairs(self.providers) do
        in_use[#in_use + 1] = provider.scope
    end
    -- Whether to go beyond a namespace is for the hub to choose, which knows what is refused.
    local scopes = scope.choose(needs, in_use, function(wider, need)
        return wider.namespace == need.namespace
    end)
    for index, dependency in ipairs(dependencies) do
        local chosen = scopes[index]
        local provider = self.providers[chosen.key]
            or self.providers[scope.new(chosen.resource, chosen.namespace).key]
        if not provider then
            ---@diagnostic disable-next-line: missing-fields
            provider = { scope = chosen, dependencies = {}, uids = {} }
            local need = tables.merged(chosen, { is_optional = true, is_detail = true })
            provider.view = self.subscription:follow(need, provider)
            self.providers[chosen.key] = provider
        end
        dependency.provider, provider.dependencies[dependency] = provider, true
        if is_answered(dependency) then tables.update(dirty, dependency.members) end
    end
end

---@param view kubestatus.View one of its own, that has been listed or found missing
---@param dirty table<kubestatus.Member, true> gains the members that needed it
function Relatives:note_answer(view, dirty)
    local resource = view.need.resource
    if view.is_listed then self.graph:note_read(resource.kind, resource.api_version) end
    for dependency in pairs(view.listener.dependencies) do
        tables.update(dirty, dependency.members)
    end
end

---A Job that fails deletes the pod that shows why, so a Job's deleted pods stay in the graph.
---@param change kubestatus.Change of one of its own views
---@param is_member fun(uid: string): any
---@return string[] keys of all whose diagnoses may have changed
---@return boolean? names_new_owner
function Relatives:apply(change, is_member)
    local record, provider = change.record, change.view.listener --[[@as kubestatus.Provider]]
    local uid, graph = record.uid, self.graph
    local held = self.held[uid] or { count = 0 }
    -- Two views may overlap, and one may lag.
    local is_old = held.record
        and held.by ~= provider
        and Mirror.is_later(Mirror.version_of(held.record), Mirror.version_of(record))
    local keys = held.record and graph:above(held.record.model) or {}
    if not is_old then
        held.record, held.by = record, provider
    end
    local is_gone = change.type == "DELETED" and self:drop(provider, uid)
    if change.type ~= "DELETED" and not provider.uids[uid] then
        self.held[uid], provider.uids[uid], held.count = held, true, held.count + 1
    end
    if not (is_gone or self.held[uid]) then return {} end

    record = held.record
    local keeps_last_state = record.hindsight and record.model:facts().is_of_job
    local names_new_owner = graph:put(keeps_last_state and record.hindsight or record.model)
    tables.extend(keys, graph:above(record.model))
    if is_gone and not (keeps_last_state and tables.any(keys, is_member)) then graph:remove(uid) end
    return keys, names_new_owner
end

---@param member kubestatus.Member
---@param views table<kubestatus.View, true> gains those that its diagnosis rests on
---@return boolean is_whole false while one has yet to be opened
function Relatives.add_views(member, views)
    local is_whole = true
    for dependency in pairs(member.dependencies) do
        if dependency.provider then views[dependency.provider.view] = true end
        if not (dependency.provider or dependency.lookup.is_absent) then is_whole = false end
    end
    return is_whole
end

return Relatives
