---The goal of a Helm release. Its one member stands for the newest revision. That brings further
---goals: its objects once it is deployed, and before that the hooks and objects that could say why
---it is not. It remembers those, since Helm deletes hooks and rolls objects back.
local Expiring = require("kubestatus.wait.expiring")
local Goal = require("kubestatus.wait.goal")
local failure = require("kubestatus.util.failure")
local helm = require("kubestatus.helm")
local kinds = require("kubestatus.source.kinds")
local storage = require("kubestatus.helm.storage")
local tables = require("kubestatus.util.tables")

---@class kubestatus.ReleaseGoal: kubestatus.Goal
---@field package records kubestatus.Target
---@field package purpose string
---@field package demand kubestatus.RevisionDemand
---@field package part_options kubestatus.GoalOptions
---@field package stored table<integer, kubestatus.Record> by id
---@field package is_dirty? boolean they have changed since the newest was chosen
---@field package is_moving_on? boolean Helm has begun to undo or replace the chosen one
---@field package newest? kubestatus.Record
---@field package chosen? string what else was known when its revision was made
---@field package revision? kubestatus.Revision
---@field package first? string|false the name of the record that was deployed when the wait began
---@field package rollback? string the uid of a record that was seen as `pending-rollback`
---@field package removed? integer the id of a record that is kept, though Helm is deleting it
---@field package parts table<string, kubestatus.Goal> by the keys of their targets
---@field package suspects table<string, kubestatus.Goal> likewise
---@field seen table<string, kubestatus.Sighting> likewise
local Release = setmetatable({}, { __index = Goal })
Release.__index = Release

local IS_GONE = "a release that is gone does not say what it had; begin the wait before helm "
    .. "uninstall, or wait for its manifests"
-- What helm uninstall --keep-history leaves.
local NOT_HISTORY = ",status notin (uninstalled,superseded,failed)"
local NO_REVISION_HINT = "See that helm has the same release, namespace, context and HELM_DRIVER."
local IS_GOING = { Terminating = true, NotFound = true }

---@param judge kubestatus.Judge which gains it
---@param target kubestatus.Target
---@param options kubestatus.GoalOptions
function Release.add_to(judge, target, options)
    local named = { kind = "Release", namespace = target.namespace, name = target.release }
    local own = tables.merged(options, { stable_for = 0, cannot_be_accepted = true })
    own.criteria = nil
    local self = Goal.new(judge, named, own, {}, { resource = helm.RESOURCE })
    ---@cast self kubestatus.ReleaseGoal
    self.records, self.purpose = storage.target_of(judge.query.source, target)
    local wanted = target.revision or judge.is_held and "next" or nil
    self.demand = { revision = wanted == "next" and math.huge or tonumber(wanted) }
    self.part_options, self.stored, self.parts, self.suspects, self.seen = options, {}, {}, {}, {}
    judge:add_goal(setmetatable(self, Release))
end

---For a wait for deletion: a release stands for the objects that it has now, and for its records.
---@param within kubestatus.SourceCall
---@param targets kubestatus.Target[]
---@return kubestatus.Target[]
function Release.expand(within, targets)
    local expanded = {}
    for _, target in ipairs(targets) do
        if target.release then
            local stored, records = require("kubestatus.inspect").records_of(within, target)
            local newest = storage.newest(stored) or failure.raise("input", IS_GONE)
            tables.extend(expanded, storage.read(newest).objects)
            target = tables.merged(records, { selector = records.selector .. NOT_HISTORY })
        end
        expanded[#expanded + 1] = target
    end
    return expanded
end

function Release:add_to_query()
    local fields = { purpose = "records", text = true, is_exact = true }
    return self.judge.query:add(kinds.of[self.records.kind], self.records, fields)
end

function Release:take_answer(scope)
    failure.within(self.purpose, Goal.take_answer, self, scope)
end

---A failed install that Helm undoes leaves no record, so its last one is kept until another comes.
function Release:observe(change)
    local stored, held, demand = change.record, self.stored[change.id], self.demand
    local status = stored.labels.status or ""
    if change.is_new and self.removed then
        self.stored[self.removed], self.removed, demand.is_removed = nil, nil, nil
    end
    local was_undeployed = held
        and (held.labels.status == "failed" or tostring(held.labels.status):find("^pending"))
    if
        was_undeployed
        and (change.is_deleted or status:find("^uninstall"))
        and held == storage.newest(self.stored)
    then
        self.removed, demand.is_removed = change.id, change.is_deleted or status == "uninstalled"
    else
        self.stored[change.id] = not change.is_deleted and stored or nil
    end
    if change.is_new and self.scope and demand.revision == math.huge then
        demand.revision = storage.number_of(stored)
    end
    if status == "pending-rollback" then self.rollback = stored.uid end
    self.is_moving_on = self.is_moving_on or change.is_new or self.removed ~= nil
    self.is_dirty, self.judge.pending[self] = true, true
    self:review()
end

---@param part? kubestatus.Goal
---@return kubestatus.Sighting?
local function sighting_of(part)
    local member = part and part:member()
    if not (member and member.diagnosis) then return nil end
    local is_going = IS_GOING[member.diagnosis.status] and not member.change.has_finished
    return not is_going and { diagnosis = member.diagnosis, change = member.change } or nil
end

---A suspect has changed. Watches are not ordered across kinds, so a pod may be seen to go before
---what took it away is: what told of trouble is only replaced by what tells as much.
---@param part kubestatus.Goal
function Release:after_review(part)
    if not part.options.is_explanatory then return end
    local member, key, new = self:member(), assert(part.target.key), sighting_of(part)
    if member and not member.is_concluded then self.judge.dirty[member] = true end
    if not new or self.is_moving_on and not part.target.is_hook then return end
    local old = self.seen[key]
    local is_telling = new.diagnosis.cause or new.diagnosis.done or new.change.suspect
    local was_telling = old
        and (
            old.change.suspect
            or old.diagnosis.cause
                and old.change.record.generation ~= new.change.record.generation
        )
    new.is_past = true
    if is_telling or not was_telling then self.seen[key] = new end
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
---@param targets kubestatus.Target[]
---@param options kubestatus.GoalOptions
---@return table<string, kubestatus.Goal> goals for the targets
function Release:replace_goals(goals, targets, options)
    local judge, kept, last = self.judge, {}, self ---@type kubestatus.Judge, table, kubestatus.Goal
    for _, target in ipairs(targets) do
        local key = assert(target.key)
        local new = target.expires and not options.is_explanatory and Expiring.new or Goal.new
        last = kept[key] or goals[key] or judge:add_goal(new(judge, target, options, {}), last)
        kept[key], goals[key], last.parent = last, nil, self
    end
    for _, goal in pairs(goals) do
        judge:remove_goal(goal)
    end
    return kept
end

---@package
function Release:take_newest()
    local member, newest, demand = self:member(), storage.newest(self.stored), self.demand
    local chosen = demand.is_removed and "removed" or demand.is_abandoned and "abandoned" or nil
    local is_same = self.first ~= nil and newest == self.newest and chosen == self.chosen
    if is_same or self:has_concluded() then return end
    demand.is_new = newest and self.first ~= nil and self.first ~= newest.name or nil
    demand.is_rollback = newest and self.rollback and newest.uid == self.rollback or nil
    local revision = helm.of(self.stored, demand)
    if member then self:remove(member) end
    self.newest, self.chosen, self.revision = newest, chosen, revision
    self.is_hidden, self.peers.has_appeared = revision and revision.is_hidden, nil
    local explanatory = { is_explanatory = true, stable_for = 0, policy = self.options.policy }
    self.suspects = self:replace_goals(self.suspects, (revision or {}).suspects or {}, explanatory)
    self.parts = self:replace_goals(self.parts, (revision or {}).parts or {}, self.part_options)
    self.lookup.problem, self.hint = nil, nil
    if revision then
        -- Its objects are awaited beside it, so a rollback can be accepted.
        self.options.acceptable_reason = revision.is_deployed and "RolledBack" or nil
        local change = { id = 1, record = revision.record, is_new = true } ---@type table
        Goal.observe(self, change)
    elseif demand.revision == math.huge then
        self.lookup.problem = "Helm has recorded no new revision"
        self.hint = not demand.is_abandoned and NO_REVISION_HINT or nil
    elseif newest and demand.revision then
        self.lookup.problem = ("It has no revision %d that is installed"):format(demand.revision)
    end
end

function Release:advance(moment)
    self.demand.is_abandoned = self.judge.has_failed_command or nil
    self:take_newest()
    self.is_dirty, self.is_moving_on = false, self.removed ~= nil
    if self.scope and self.first == nil then
        self.first = self.revision ~= nil and self.revision.is_deployed and self.newest.name
    end
    return Goal.advance(self, moment)
end

function Release:diagnosis_of(member)
    local function look(target)
        local is_current = target.is_hook or not self.is_moving_on
        return is_current and sighting_of(self.suspects[target.key]) or self.seen[target.key]
    end
    local now, change = self.judge.query.source:now(), member.change
    local diagnosis, blamed = helm.explain(assert(self.revision), look, now, self.options.strict)
    local part = blamed and blamed.change or {}
    change.is_crash, change.suspect, change.awaited = part.is_crash, part.suspect, part.suspect
    change.is_past = blamed and (blamed.is_past or part.is_deleted)
    return diagnosis
end

function Release:save_to(capture)
    for _, stored in pairs(self.stored) do
        local known = stored == self.newest and tables.merged(self.demand) or {}
        known.is_preserved = capture.held and true
        if known.revision == math.huge then known.revision = storage.number_of(stored) + 1 end
        capture.stand_ins[stored.uid or stored.name] = storage.stand_in(stored, known)
    end
end

function Release:is_met()
    return not self.is_dirty and Goal.is_met(self)
end

---A later revision can replace any, so its records are always read again.
function Release:add_inputs(inputs)
    if self.scope then inputs.scopes[self.scope] = true end
end

return Release
