---The goal of a Helm release. Its one member stands for the newest revision. That brings further
---goals: its objects once it is deployed, and before that the hooks and objects that could say why
---it is not.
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
---@field package revision? kubestatus.Revision
local Release = setmetatable({}, { __index = Goal })
Release.__index = Release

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
    local wanted = not options.deleted and (target.revision or options.command and "next")
    self.history = helm.follow(wanted or nil, options.deleted)
    if judge.capture then table.insert(judge.capture.histories, self.history) end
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
    if change.is_new or self.history.removed then self.judge.core:set_moving_on(self, true) end
end

---Gives a part whose Job has expired a member that says how it ended. What the wait saw of that Job
---says more than its events, if they are about the same run.
---@param part kubestatus.Goal
---@param events kubestatus.Record[]
function Release:stand_in(part, events)
    local now = self.judge.query.source:now()
    local diagnosis, record = helm.explain_expired(part.target, events, now, part.options.strict)
    if not record then return end
    local last = { record = record, diagnosis = diagnosis, has_expired = true }
    local _, seen = self.judge.core:sighting_of(self, part.target.key)
    if seen and seen.change.has_finished then
        local is_same = record.uid == seen.change.record.uid
        if is_same or not (record.uid or seen.diagnosis.done) then last = seen.change end
    end
    local ended = { id = 0, is_new = true, is_deleted = true, has_finished = true, needs = {} }
    part:observe(tables.merged(last, ended))
end

---@package
---@param targets? kubestatus.Target[]
---@param options kubestatus.GoalOptions
function Release:add_parts(targets, options)
    local judge, last = self.judge, self ---@type kubestatus.Judge, kubestatus.Goal
    for _, target in ipairs(targets or {}) do
        last = Goal:add({ judge = judge, target = target, options = options, release = self }, last)
    end
end

---@package
function Release:take_revision()
    local revision = self.history:revision(self.judge.core:is("abandoned"))
    self.revision, self.is_hidden =
        revision, revision and revision.is_hidden and not self.options.deleted
    self.lookup.problem, self.hint = nil, nil
    local explanatory = { is_explanatory = true, stable_for = 0, policy = self.options.policy }
    self:add_parts(revision and revision.suspects, explanatory)
    local parts = self.options.deleted and self.history:first_objects()
        or revision and revision.parts
    self:add_parts(parts, self.part_options)
    for _, part in ipairs(self.judge.core:prune(self)) do
        for role in pairs(part.following) do
            part:follow(role, nil)
        end
    end
    if not revision then
        self.lookup.problem, self.hint = self.history:absence()
        return
    end
    -- Its objects are awaited beside it, so a rollback can be accepted.
    self.options.acceptable_reason = revision.is_deployed and "RolledBack" or nil
    local change = { id = 1, record = revision.record, is_new = true } ---@type table
    self:observe(change)
end

function Release:advance(moment)
    local judge, has_answer = self.judge.core, self.added and self.added.scope
    local is_newly_abandoned = judge:is("abandoned") and not self.history.is_abandoned
    if has_answer and (is_newly_abandoned or judge:is_stale(self)) then
        if judge:renew(self) then self:take_revision() end
        judge:set_moving_on(self, self.history.removed ~= nil)
    end
    Goal.advance(self, moment)
end

---Its member's change takes on what is known of the part that it blames.
function Release:diagnosis_of(member)
    local now, change = self.judge.query.source:now(), member.change
    local diagnosis, blamed, others = helm.explain(assert(self.revision), function(target)
        return (self.judge.core:sighting_of(self, target.key))
    end, now, self.options.strict)
    local part = blamed and blamed.change or {}
    change.is_crash, change.suspect, change.awaited = part.is_crash, part.suspect, part.suspect
    change.is_past, member.others = blamed and blamed.is_past, others
    return diagnosis
end

return Release
