---The goal of a Helm release. Its one member stands for the newest revision. That brings further
---goals: its objects once it is deployed, and before that the hooks and objects that could say why
---it is not. It remembers those, since Helm deletes hooks and rolls objects back.
local Expiring = require("kubestatus.wait.expiring")
local Goal = require("kubestatus.wait.goal")
local failure = require("kubestatus.util.failure")
local helm = require("kubestatus.helm")
local kinds = require("kubestatus.source.kinds")
local tables = require("kubestatus.util.tables")

---@class kubestatus.ReleaseGoal: kubestatus.Goal
---@field history kubestatus.History
---@field package records kubestatus.Target
---@field package purpose string
---@field package part_options kubestatus.GoalOptions
---@field package is_moving_on? boolean Helm has begun to undo or replace its revision
---@field package revision? kubestatus.Revision
---@field package parts table<string, kubestatus.Goal> by the keys of their targets
---@field package suspects table<string, kubestatus.Goal> likewise
---@field package present table<string, kubestatus.Sighting> of those that are as it left them
---@field past table<string, kubestatus.Sighting> of each, the last that told most
local Release = setmetatable({}, { __index = Goal })
Release.__index = Release

local IS_GOING = { Terminating = true, NotFound = true }

---@param judge kubestatus.Judge which gains it
---@param target kubestatus.Target
---@param options kubestatus.GoalOptions
function Release.add_to(judge, target, options)
    local named = { kind = "Release", namespace = target.namespace, name = target.release }
    local own = tables.merged(options, { stable_for = 0, cannot_be_accepted = true })
    own.criteria, own.must_exist = nil, own.must_exist and not own.deleted
    local self = { judge = judge, target = named, options = own, part_options = options }
    self.is_release, self.lookup = true, { resource = helm.RESOURCE }
    self.records, self.purpose = helm.target_of(judge.query.source, target)
    local wanted = not options.deleted and (target.revision or judge.is_held and "next")
    self.history = helm.follow(wanted or nil, options.deleted)
    self.parts, self.suspects, self.present, self.past = {}, {}, {}, {}
    Release:add(self)
end

function Release:follow_members()
    local fields = tables.merged(helm.READING, { is_required = true })
    return self:follow("revisions", kinds.of[self.records.kind], self.records, fields)
end

function Release:take(change)
    if change.scope then return failure.within(self.purpose, Goal.take, self, change) end
    Goal.take(self, change)
    if change.target ~= self.added then return end
    self.history:observe(change)
    self.is_moving_on = self.is_moving_on or change.is_new or self.history.removed ~= nil
    for key, suspect in pairs(self.is_moving_on and self.suspects or {}) do
        if not suspect.target.is_hook then self.present[key] = nil end
    end
end

---Watches are not ordered across kinds, so a pod may be seen to go before what took it away is.
---@param old? kubestatus.Sighting
---@param new kubestatus.Sighting
---@return any
local function has_lost_its_pod(old, new)
    if not old or new.diagnosis.cause or new.diagnosis.done or new.change.suspect then
        return false
    end
    local was_edited = old.change.record.generation ~= new.change.record.generation
    return old.change.suspect or old.diagnosis.cause and was_edited
end

---@param part kubestatus.Goal which has been advanced, or whose member has been judged or has left
function Release:note_part(part)
    local is_undone = self.is_moving_on and not part.target.is_hook
    if is_undone or not part.options.is_explanatory then return end
    local key, member = assert(part.target.key), self.judge.core:member_of(part)
    self.present[key] = nil
    self.judge.core:wake(self)
    if not (member and member.diagnosis) then return end
    if IS_GOING[member.diagnosis.status] and not member.change.has_finished then return end
    local seen = { diagnosis = member.diagnosis, change = member.change }
    self.present[key] = not (member.change.is_deleted or member.change.before) and seen or nil
    if has_lost_its_pod(self.past[key], seen) then return end
    self.past[key] = tables.merged(seen, { is_past = true })
end

---Helm writes a revision's record several times. A goal lasts through that, and with it what has
---been seen of an object that has gone since.
---@package
---@param goals table<string, kubestatus.Goal> by the keys of their targets
---@param targets? kubestatus.Target[]
---@param options kubestatus.GoalOptions
---@return table<string, kubestatus.Goal> goals for the targets
function Release:replace_goals(goals, targets, options)
    local judge, kept, last = self.judge, {}, self ---@type kubestatus.Judge, table, kubestatus.Goal
    for _, target in ipairs(targets or {}) do
        local key = assert(target.key)
        local may_expire = target.expires and not (options.is_explanatory or options.deleted)
        local goal = { judge = judge, target = target, options = options, parent = self }
        last = kept[key] or goals[key] or (may_expire and Expiring or Goal):add(goal, last)
        kept[key], goals[key] = last, nil
    end
    for key, goal in pairs(goals) do
        for role in pairs(goal.following) do
            goal:unfollow(role)
        end
        judge.core:remove(goal)
        goal.parent, self.present[key] = nil, nil
    end
    return kept
end

---@package
function Release:take_revision()
    local revision = self.history:revision(self.judge.has_failed_command)
    self.judge.core:clear(self)
    self.revision, self.is_hidden =
        revision, revision and revision.is_hidden and not self.options.deleted
    self.lookup.problem, self.hint = nil, nil
    local explanatory = { is_explanatory = true, stable_for = 0, policy = self.options.policy }
    self.suspects = self:replace_goals(self.suspects, revision and revision.suspects, explanatory)
    local parts = self.options.deleted and self.history:first_objects()
        or revision and revision.parts
    self.parts = self:replace_goals(self.parts, parts, self.part_options)
    if not revision then
        self.lookup.problem, self.hint = self.history:absence()
        return
    end
    -- Its objects are awaited beside it, so a rollback can be accepted.
    self.options.acceptable_reason = revision.is_deployed and "RolledBack" or nil
    local change = { id = 1, record = revision.record, is_new = true } ---@type table
    self:observe(change)
end

---Under `keep_going`, a concluded failure is kept, whatever revision comes next.
function Release:advance(moment)
    local judge, has_answer = self.judge, self.added and self.added.scope
    local is_newly_abandoned = judge.has_failed_command and not self.history.is_abandoned
    if has_answer and (is_newly_abandoned or judge.core:state_of(self).is_stale) then
        if not judge.core:has_concluded(self) then self:take_revision() end
        self.is_moving_on = self.history.removed ~= nil
    end
    Goal.advance(self, moment)
end

---Its member's change takes on what is known of the part that it blames.
function Release:diagnosis_of(member)
    local now, change = self.judge.query.source:now(), member.change
    local diagnosis, blamed, others = helm.explain(assert(self.revision), function(target)
        return self.present[target.key] or self.past[target.key]
    end, now, self.options.strict)
    local part = blamed and blamed.change or {}
    change.is_crash, change.suspect, change.awaited = part.is_crash, part.suspect, part.suspect
    change.is_past, member.others = blamed and blamed.is_past, others
    return diagnosis
end

return Release
