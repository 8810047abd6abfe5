---Keeps a wait's graph supplied with what its members' diagnoses need, for as long as they do.
local Mirror = require("kubestatus.hub.mirror")
local core = require("kubestatus.core")
local kinds = require("kubestatus.kinds")
local scope = require("kubestatus.backend.scope")
local tables = require("kubestatus.tables")

---One need, and the members that have it.
---@class kubestatus.Demand
---@field key string
---@field need kubestatus.GraphNeed
---@field members table<kubestatus.Member, true>
---@field lookup kubestatus.Lookup
---@field supply? kubestatus.Supply

---A view, and the demands that it serves.
---@class kubestatus.Supply
---@field scope kubestatus.Scope
---@field view kubestatus.View
---@field demands table<kubestatus.Demand, true>
---@field uids table<string, true> that it has put in the graph

---@alias kubestatus.Held {record: kubestatus.Record, by: kubestatus.Supply, count: integer}

---@class kubestatus.Relatives
---@field graph kubestatus.Graph
---@field package subscription kubestatus.Subscription
---@field package demands table<string, kubestatus.Demand>
---@field package unserved kubestatus.Demand[]
---@field package supplies table<string, kubestatus.Supply> by scope key
---@field package held table<string, kubestatus.Held> by uid
local Relatives = {}
Relatives.__index = Relatives

---@param subscription kubestatus.Subscription
---@return kubestatus.Relatives
function Relatives.new(subscription)
    return setmetatable({
        subscription = subscription,
        graph = subscription.backend.graph or core.graph(),
        demands = {},
        unserved = {},
        supplies = {},
        held = {},
    }, Relatives)
end

---@param demand kubestatus.Demand
---@return boolean
local function is_missing(demand)
    return (demand.lookup.is_absent or demand.supply and demand.supply.view.is_missing) == true
end

---@param demand kubestatus.Demand
---@return boolean
local function is_answered(demand)
    return is_missing(demand) or (demand.supply and demand.supply.view.is_listed) == true
end

---@package
---@param member kubestatus.Member
---@param needs kubestatus.GraphNeed[]
---@param current kubestatus.Demand[] gains their demands
---@return boolean are_answered
function Relatives:demand(member, needs, current)
    local are_answered = true
    for _, need in ipairs(needs) do
        local kind = kinds.key_of(need)
        local key = table.concat({
            kind,
            need.namespace or "",
            need.selector or "",
            need.field_selector or need.name or "",
        }, "\n")
        local demand = self.demands[key]
        if not demand then
            local lookup = kinds.by_key[kind] and { resource = kinds.by_key[kind] }
                or self.subscription:look_up(need.kind, need.api_version, true)
            demand = { key = key, need = need, members = {}, lookup = lookup }
            self.demands[key], self.unserved[#self.unserved + 1] = demand, demand
        end
        demand.need = need
        demand.members[member], member.demands[demand], current[#current + 1] = true, true, demand
        are_answered = are_answered and is_answered(demand)
    end
    return are_answered
end

---@package
---@param supply kubestatus.Supply
---@param uid string
---@return boolean was_last
function Relatives:let_go(supply, uid)
    local held = self.held[uid]
    if not supply.uids[uid] then return false end
    supply.uids[uid], held.count = nil, held.count - 1
    if held.count == 0 then self.held[uid] = nil end
    return held.count == 0
end

---@package
---@param member kubestatus.Member
---@param demand kubestatus.Demand
function Relatives:withdraw(member, demand)
    demand.members[member], member.demands[demand] = nil, nil
    if next(demand.members) then return end
    local supply = demand.supply
    self.demands[demand.key] = nil
    if not supply then return end
    supply.demands[demand] = nil
    if next(supply.demands) then return end
    self.supplies[supply.scope.key] = nil
    self.subscription:release(supply.view)
    for uid in pairs(supply.uids) do
        if self:let_go(supply, uid) then self.graph:remove(uid) end
    end
end

---Notes what a diagnosis needs. An unfinished member keeps what it needed before, or its cause
---could vanish for a while. Only the events of an object that no longer matters are let go.
---@param member kubestatus.Member
---@param outlook? kubestatus.Outlook nil when it needs nothing any more
---@param is_finished boolean
---@return string[] missing the kinds that it needs and that cannot be read
function Relatives:require(member, outlook, is_finished)
    local current, missing, is_current, knows_events = {}, {}, {}, false
    if outlook and self:demand(member, outlook.objects, current) then
        local first = outlook.events[1]
        knows_events = self:demand(member, outlook.events, current) or first.field_selector ~= nil
        self:demand(member, outlook.references, current)
    end
    for _, demand in ipairs(current) do
        is_current[demand] = true
        if is_missing(demand) and not demand.need.is_minor then
            tables.add_once(missing, demand.need.kind)
        end
    end
    for demand in pairs(member.demands) do
        local may_go = is_finished or (knows_events and demand.need.field_selector)
        if may_go and not is_current[demand] then self:withdraw(member, demand) end
    end
    return missing
end

---Opens views for new demands.
---@param stale table<kubestatus.Member, true> gains those whose demands are answered already
function Relatives:supply(stale)
    if not self.unserved[1] then return end
    local demands, needs, in_use, waiting = {}, {}, {}, {}
    for _, demand in ipairs(self.unserved) do
        local resource = demand.lookup.resource
        if resource and next(demand.members) then
            local need = tables.merged(demand.need, { resource = resource })
            need.namespace = resource.namespaced and need.namespace or nil
            demands[#demands + 1], needs[#needs + 1] = demand, need
        elseif demand.lookup.is_absent then
            tables.update(stale, demand.members)
        elseif next(demand.members) then
            waiting[#waiting + 1] = demand
        end
    end
    self.unserved = waiting
    for _, supply in pairs(self.supplies) do
        in_use[#in_use + 1] = supply.scope
    end
    -- Whether to go beyond a namespace is for the hub to choose, which knows what is refused.
    local scopes = scope.choose(needs, in_use, function(wider, need)
        return wider.namespace == need.namespace
    end)
    for index, demand in ipairs(demands) do
        local chosen = scopes[index]
        local supply = self.supplies[chosen.key]
            or self.supplies[scope.new(chosen.resource, chosen.namespace).key]
        if not supply then
            ---@diagnostic disable-next-line: missing-fields
            supply = { scope = chosen, demands = {}, uids = {} }
            local need = tables.merged(chosen, { is_optional = true, is_detail = true })
            supply.view, self.supplies[chosen.key] = self.subscription:follow(need, supply), supply
        end
        demand.supply, supply.demands[demand] = supply, true
        if is_answered(demand) then tables.update(stale, demand.members) end
    end
end

---@param view kubestatus.View one of its own, that has been listed or found missing
---@param stale table<kubestatus.Member, true> gains the members that needed it
function Relatives:note_answer(view, stale)
    local resource = view.need.resource
    if view.is_listed then self.graph:note_read(resource.kind, resource.api_version) end
    for demand in pairs(view.listener.demands) do
        tables.update(stale, demand.members)
    end
end

---A Job deletes the very pod that shows why it gave up, so its pods outlive their deletion here.
---@param change kubestatus.Change of one of its own views
---@param is_member fun(uid: string): any
---@return string[] keys of all whose diagnoses may have changed
---@return boolean? names_new_owner
function Relatives:apply(change, is_member)
    local record, supply = change.record, change.view.listener --[[@as kubestatus.Supply]]
    local uid, graph =
        record.uid, --[[@as string]]
        self.graph
    local held = self.held[uid] or { count = 0 }
    -- Two views may overlap, and one may lag.
    local is_old = held.record
        and held.by ~= supply
        and Mirror.is_later(Mirror.version_of(held.record), Mirror.version_of(record))
    local keys = held.record and graph:above(held.record.model) or {}
    if not is_old then
        held.record, held.by = record, supply
    end
    local is_gone = change.type == "DELETED" and self:let_go(supply, uid)
    if change.type ~= "DELETED" and not supply.uids[uid] then
        self.held[uid], supply.uids[uid], held.count = held, true, held.count + 1
    end
    if not (is_gone or self.held[uid]) then return {} end

    record = held.record
    local tells_story = record.hindsight and record.model:facts().is_of_job
    local names_new_owner = graph:put(tells_story and record.hindsight or record.model)
    tables.extend(keys, graph:above(record.model))
    if is_gone and not (tells_story and tables.any(keys, is_member)) then graph:remove(uid) end
    return keys, names_new_owner
end

---@param member kubestatus.Member
---@param views table<kubestatus.View, true> gains those that its diagnosis rests on
---@return boolean is_whole false while one has yet to be opened
function Relatives.add_views(member, views)
    local is_whole = true
    for demand in pairs(member.demands) do
        if demand.supply then views[demand.supply.view] = true end
        if not (demand.supply or demand.lookup.is_absent) then is_whole = false end
    end
    return is_whole
end

return Relatives
