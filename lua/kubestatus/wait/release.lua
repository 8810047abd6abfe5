---The goal of a Helm release. Its one member stands for the newest revision. That brings further
---goals: its objects once it is deployed, and before that the hooks and objects that could say why
---it is not. It remembers those, since Helm deletes hooks and rolls objects back.
local Expiring = require("kubestatus.wait.expiring")
local Goal = require("kubestatus.wait.goal")
local History = require("kubestatus.helm.history")
local failure = require("kubestatus.util.failure")
local helm = require("kubestatus.helm")
local kinds = require("kubestatus.source.kinds")
local storage = require("kubestatus.helm.storage")
local tables = require("kubestatus.util.tables")

---@class kubestatus.ReleaseGoal: kubestatus.Goal
---@field history kubestatus.History
---@field package records kubestatus.Target
---@field package purpose string
---@field package part_options kubestatus.GoalOptions
---@field package is_stale? boolean the records have changed since the revision was made
---@field package is_moving_on? boolean Helm has begun to undo or replace that revision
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
    local self = Goal.new(judge, named, own, {}, { resource = helm.RESOURCE })
    ---@cast self kubestatus.ReleaseGoal
    self.records, self.purpose = storage.target_of(judge.query.source, target)
    local wanted = not options.deleted and (target.revision or judge.is_held and "next")
    self.history = History.new(wanted or nil, options.deleted)
    self.part_options, self.is_stale = options, true
    self.parts, self.suspects, self.present, self.past = {}, {}, {}, {}
    judge:add_goal(setmetatable(self, Release))
end

function Release:add_to_query()
    return self.judge.query:add(kinds.of[self.records.kind], self.records, storage.READING)
end

function Release:take_answer(scope)
    failure.within(self.purpose, Goal.take_answer, self, scope)
end

function Release:observe(change)
    self.history:observe(change)
    self.is_moving_on = self.is_moving_on or change.is_new or self.history.removed ~= nil
    for key, suspect in pairs(self.is_moving_on and self.suspects or {}) do
        if not suspect.target.is_hook then self.present[key] = nil end
    end
    self.is_stale, self.judge.pending[self] = true, true
    self:review()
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

---@param part kubestatus.Goal
function Release:after_review(part)
    local key, member = assert(part.target.key), part:member()
    local is_undone = self.is_moving_on and not part.target.is_hook
    if is_undone or not part.options.is_explanatory then return end
    self.judge.pending[self], self.present[key] = true, nil
    if not (member and member.diagnosis) then return end
    if IS_GOING[member.diagnosis.status] and not member.change.has_finished then return end
    local seen = { diagnosis = member.diagnosis, change = member.change }
    self.present[key] = not (member.change.is_deleted or member.change.before) and seen or nil
    if has_lost_its_pod(self.past[key], seen) then return end
    self.past[key] = tables.merged(seen, { is_past = true })
end

---Under `keep_going`, a concluded failure is kept, whatever revision comes next.
---@package
---@return boolean
function Release:has_concluded()
    return tables.any(tables.extend({ self }, tables.sorted_values(self.parts)), function(goal)
        local member = goal:member()
        return (member and member.is_concluded) or (goal ~= self and goal.is_fatally_absent)
    end)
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
        local new = target.expires
                and not (options.is_explanatory or options.deleted)
                and Expiring.new
            or Goal.new
        last = kept[key] or goals[key] or judge:add_goal(new(judge, target, options, {}), last)
        kept[key], goals[key], last.parent = last, nil, self
    end
    for key, goal in pairs(goals) do
        judge:remove_goal(goal)
        self.present[key] = nil
    end
    return kept
end

---@package
function Release:take_revision()
    local member, revision = self:member(), self.history:revision(self.judge.has_failed_command)
    if member then self:remove(member) end
    self.revision, self.is_hidden =
        revision, revision and revision.is_hidden and not self.options.deleted
    self.lookup.problem, self.hint, self.peers.has_appeared = nil, nil, nil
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
    Goal.observe(self, change)
end

---It is judged once for all the suspects that have changed.
function Release:advance(moment)
    local is_newly_abandoned = self.judge.has_failed_command
        and not self.history.demand.is_abandoned
    if self.scope and (self.is_stale or is_newly_abandoned) then
        if not self:has_concluded() then self:take_revision() end
        self.is_stale, self.is_moving_on = false, self.history.removed ~= nil
    end
    local member = self:member()
    if member and not member.is_concluded then self.judge.dirty[member] = true end
    return Goal.advance(self, moment)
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

function Release:is_met()
    return not self.is_stale and Goal.is_met(self)
end

---A later revision can replace any, so its records are always read again.
function Release:add_inputs(inputs)
    if self.scope then inputs.scopes[self.scope] = true end
end

return Release
