---One target of a wait, and the objects that are its members: one for a name, any for a selector.
local Member = require("kubestatus.wait.member")
local json = require("kubestatus.json")
local selector = require("kubestatus.selector")
local tables = require("kubestatus.tables")

---@class kubestatus.Goal
---@field target kubestatus.Target
---@field lookup kubestatus.Lookup
---@field resource? kubestatus.Resource once its kind is known
---@field scope? kubestatus.Query
---@field members table<string, kubestatus.Member> by uid
---@field size integer
---@field done integer how many members are
---@field has_appeared? boolean
---@field first_uid? string of the object that a name first meant
---@field is_lacking? boolean its absence ends the wait
---@field has_lost_member? boolean one that a controller may replace has just left
---@field awaits_replacement? number until when a member that left may yet be replaced
---@field package options kubestatus.WaitOptions
---@field package matches? kubestatus.Matcher
local Goal = {}
Goal.__index = Goal

---@param target kubestatus.Target
---@param lookup kubestatus.Lookup
---@param options kubestatus.WaitOptions
---@return kubestatus.Goal
function Goal.new(target, lookup, options)
    return setmetatable(
        { target = target, lookup = lookup, options = options, members = {}, size = 0, done = 0 },
        Goal
    )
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
        if not namesake:has_ended_well() then return nil end
        self:remove(namesake)
    else
        namesake = nil
    end
    self.members[record.uid], self.size, self.has_appeared = member, self.size + 1, true
    return member, namesake
end

---@param member kubestatus.Member
---@return kubestatus.Member
function Goal:remove(member)
    self.members[member.record.uid], self.size = nil, self.size - 1
    if member.diagnosis and member.diagnosis.done then self.done = self.done - 1 end
    return member
end

---@return integer
function Goal:least_size()
    return self.target.name and 1 or self.options.min_count or 1
end

---Whether its members are as wanted. That they are all known is for the caller to check.
---@return boolean
function Goal:is_met()
    if self.options.deleted then return self.size == 0 end
    if not self.resource then return false end
    return self.size >= self:least_size() and self.done == self.size and not self.awaits_replacement
end

---A diagnosis that stands for what is not there, when anything is not.
---@param is_known boolean whether absence means something yet
---@param problem? string why it does not
---@return kubestatus.Diagnosis?
function Goal:absence(is_known, problem)
    local is_short = not self.resource
        or self.size < (self.options.deleted and 1 or self:least_size())
    if is_known and not is_short then return nil end
    local target = self.target
    local state =
        { status = "NotFound", reason = "NotFound", message = self.lookup.problem or "Not found" }
    if not is_known then
        if self.size > 0 then return nil end
        state = {
            status = "InProgress",
            reason = "NotObserved",
            message = problem or "The server has not answered",
        }
    elseif self.options.deleted then
        state.reason, state.message, state.done = "Deleted", "Deleted", true
    elseif self.size > 0 then
        local message = ("%d of at least %d match"):format(self.size, self:least_size())
        state = { status = "InProgress", reason = "TooFewMembers", message = message }
    elseif not target.name and self.resource then
        state.message = "Nothing matches"
    end
    return tables.merged({ conditions = json.array(), final = false, done = false }, state, {
        kind = self.resource and self.resource.kind or target.kind,
        namespace = (self.scope or target).namespace,
        name = target.name,
        selector = target.selector,
    })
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
