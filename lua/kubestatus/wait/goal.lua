---One target of a wait, and the objects that are its members: one for a name, any for a selector.
---A selector over several kinds is a goal for each, and they make up `min_count` together.
local Member = require("kubestatus.wait.member")
local form = require("kubestatus.target.form")
local kinds = require("kubestatus.kinds")
local selector = require("kubestatus.selector")
local tables = require("kubestatus.tables")

---@class kubestatus.Goal
---@field store kubestatus.Store
---@field target kubestatus.Target
---@field options kubestatus.WaitOptions
---@field peers kubestatus.Goal[] the goals of the same target, this one included
---@field lookup kubestatus.Lookup
---@field resource? kubestatus.Resource once its kind is known
---@field scope? kubestatus.Query
---@field members table<string, kubestatus.Member> by uid
---@field size integer
---@field done integer how many members are
---@field has_appeared? boolean it or a peer has had a member
---@field first_uid? string of the object that a name first meant
---@field successor? kubestatus.Member a namesake that was turned away
---@field is_lacking? boolean its absence ends the wait
---@field has_lost_member? boolean one that a controller may replace has just left
---@field awaits_replacement? number until when a member that left may yet be replaced
---@field package matches? kubestatus.Matcher
local Goal = {}
Goal.__index = Goal

---An object outlives the version that its manifest names, so absence is sought in the whole group.
---@param store kubestatus.Store
---@param target kubestatus.Target
---@param options kubestatus.WaitOptions
---@return kubestatus.Lookup
local function look_up(store, target, options)
    local kind, api_version = target.kind, target.api_version
    if not (options.deleted and api_version) then return store:look_up(kind, api_version) end
    return store:look_up(kinds.key_of({ kind = kind:match("^[^.]*"), api_version = api_version }))
end

---@param store kubestatus.Store
---@param target kubestatus.Target
---@param options kubestatus.WaitOptions
---@return kubestatus.Goal[]
function Goal.all_of(store, target, options)
    local peers = {}
    for index, part in ipairs(form.by_kind(target)) do
        peers[index] = setmetatable({
            store = store,
            target = part,
            options = options,
            peers = peers,
            lookup = look_up(store, part, options),
            members = {},
            size = 0,
            done = 0,
        }, Goal)
    end
    return peers
end

---@param resource kubestatus.Resource
---@param scope kubestatus.Query
---@return true?, string?, kubestatus.Failure?
function Goal:resolve(resource, scope)
    local matches, message, why = selector.matcher(resource.kind, scope)
    if not matches then return nil, message, why end
    self.resource, self.scope, self.matches = resource, scope, matches
    return true
end

---@return kubestatus.Feed?
function Goal:feed()
    return self.resource and self.store:feed_for(self.resource, self.scope.namespace)
end

---@return string? why what it knows may be out of date
function Goal:feed_problem()
    return (self:feed() or {}).problem
end

---Whether all of the target's members have been seen, so that having none means there are none.
---@return boolean
function Goal:is_known()
    for _, peer in ipairs(self.peers) do
        if not ((peer:feed() or {}).is_synced or peer.lookup.is_absent) then return false end
    end
    return true
end

---Unfinished members that are deleted leave a selector, and so do pods that will be replaced.
---@param member kubestatus.Member
---@return boolean
local function leaves_selection(member)
    local facts = member.record.model:facts()
    local is_replaced = member.record.kind == "Pod"
        and facts.phase == "Failed"
        and (facts.controller_kind or "Job") ~= "Job"
    return is_replaced or ((member.is_deleted or facts.deleting) and not member:has_finished())
end

---Whether a new state of an object belongs here.
---@param candidate kubestatus.Member
---@return boolean?, string?, kubestatus.Failure?
function Goal:admits(candidate)
    local record, target = candidate.record, self.target
    local matched, message, why = self.matches(record)
    if not matched or (target.uid and target.uid ~= record.uid) then return false, message, why end
    if self.options.deleted then
        -- A namesake that comes later is not the object whose deletion was asked for.
        self.first_uid = self.first_uid or record.uid
        return not candidate.is_deleted and (not target.name or self.first_uid == record.uid)
    end
    return target.name ~= nil or not leaves_selection(candidate)
end

---@param record kubestatus.Record
---@param is_deleted boolean
---@return kubestatus.Member? member that now needs judging
---@return kubestatus.Member? former that is no longer one
---@return {message: string, failure: kubestatus.Failure}? problem
function Goal:offer(record, is_deleted)
    local known = self.members[record.uid]
    local member = known or Member.new(self, record)
    member.record, member.is_deleted = record, is_deleted
    local is_admitted, message, why = self:admits(member)
    if why then return nil, nil, { message = message, failure = why } end
    if not is_admitted then return nil, known and self:remove(known) end
    if known then return member end

    local _, namesake = next(self.members)
    if self.target.name and namesake then
        -- A run that went well gives way to a new one. Any other stays, and ends the wait.
        self.successor = not namesake:has_ended_well() and member or nil
        if self.successor then return nil end
        self:remove(namesake)
    else
        namesake = nil
    end
    self.members[record.uid], self.size = member, self.size + 1
    for _, peer in ipairs(self.peers) do
        peer.has_appeared = true
    end
    return member, namesake
end

---@param member kubestatus.Member
---@return kubestatus.Member
function Goal:remove(member)
    self.members[member.record.uid], self.size = nil, self.size - 1
    if member.diagnosis and member.diagnosis.done then self.done = self.done - 1 end
    return member
end

---@return integer members over all of the target's kinds, of which one may be named twice
function Goal:total_size()
    local total, counted = 0, {}
    for _, peer in ipairs(self.peers) do
        local key = peer.resource and peer.resource.key
        if key and not counted[key] then
            total, counted[key] = total + peer.size, true
        end
    end
    return total
end

---@return integer
function Goal:least_size()
    return self.target.name and 1 or self.options.min_count or 1
end

---Whether its members are as wanted. That they are all known is for the caller to check.
---@return boolean
function Goal:is_met()
    if self.options.deleted then return self.size == 0 end
    if not self.resource or self.awaits_replacement then return false end
    return self.done == self.size and self:total_size() >= self:least_size()
end

---@return kubestatus.Member[] by namespace and name
function Goal:sorted_members()
    local by_key = {}
    for uid, member in pairs(self.members) do
        by_key[("%s/%s %s"):format(member.record.namespace or "", member.record.name, uid)] = member
    end
    return tables.sorted_values(by_key)
end

return Goal
