---The goal of a Helm release. Its one member stands for the newest revision. That brings further
---goals: its objects once it is deployed, and before that the hooks and objects that could say why
---it is not.
local Goal = require("kubestatus.wait.goal")
local failure = require("kubestatus.util.failure")
local helm = require("kubestatus.helm")
local kinds = require("kubestatus.source.kinds")
local tables = require("kubestatus.util.tables")

---@class kubestatus.ReleaseGoal: kubestatus.Goal
---@field package release kubestatus.Target
---@field package part_options kubestatus.GoalOptions
---@field package secrets table<integer, kubestatus.Record> by id
---@field package is_dirty? boolean they have changed since the newest was chosen
---@field package secret? kubestatus.Record the newest
---@field package revision? kubestatus.Revision
---@field package first? string|false the name of the Secret that was deployed when the wait began
---@field package parts kubestatus.Goal[]
local Release = setmetatable({}, { __index = Goal })
Release.__index = Release

---@param judge kubestatus.Judge which gains it
---@param target kubestatus.Target
---@param options kubestatus.GoalOptions
function Release.add_to(judge, target, options)
    local named = { kind = "Release", namespace = target.namespace, name = target.release }
    local own = tables.merged(options, { stable_for = 0, cannot_be_accepted = true })
    own.criteria = nil
    local self = Goal.new(judge, named, own, {}, { resource = helm.RESOURCE })
    ---@cast self kubestatus.ReleaseGoal
    self.release, self.part_options = target, options
    self.secrets, self.parts = {}, {}
    judge:add_goal(setmetatable(self, Release))
end

function Release:add_to_query()
    return self.judge.query:add(kinds.of.Secret, helm.secrets_of(self.release))
end

function Release:take_answer(scope)
    failure.within(helm.purpose(self.release), Goal.take_answer, self, scope)
end

function Release:observe(change)
    self.secrets[change.id] = not change.is_deleted and change.record or nil
    self.is_dirty, self.judge.pending[self] = true, true
    self:review()
end

---@package
---@param revision kubestatus.Revision
function Release:add_parts(revision)
    local judge = self.judge
    local explanatory = { is_explanatory = true, stable_for = 0, policy = self.options.policy }
    local options = revision.is_deployed and self.part_options or explanatory
    for index, target in ipairs(revision.parts) do
        local part = Goal.new(judge, target, options, {})
        part.parent = options.is_explanatory and self or nil
        self.parts[index] = judge:add_goal(part, self.parts[index - 1] or self)
    end
end

---One of the parts that explain it has changed.
function Release:after_review()
    local member = self:member()
    if member and not member.is_concluded then self.judge.dirty[member] = true end
end

---Under `keep_going`, a concluded failure is kept, whatever revision comes next.
---@package
---@return boolean
function Release:has_concluded()
    return tables.any(tables.extend({ self }, self.parts), function(goal)
        local member = goal:member()
        return (member and member.is_concluded) or (goal ~= self and goal.is_fatally_absent)
    end)
end

---@package
function Release:take_newest()
    local member, secret = self:member(), helm.newest(self.secrets)
    if secret == self.secret or self:has_concluded() then return end
    local is_new = secret and self.first ~= nil and self.first ~= secret.name
    local revision = helm.of(self.secrets, { revision = self.release.revision, is_new = is_new })
    if member then self:remove(member) end
    for _, part in ipairs(self.parts) do
        self.judge:remove_goal(part)
    end
    self.secret, self.revision, self.parts = secret, revision, {}
    self.is_hidden, self.peers.has_appeared = revision and revision.is_hidden, nil
    local wanted = secret and not revision and self.release.revision
    self.lookup.problem = wanted and ("It has no revision %d that is installed"):format(wanted)
        or nil
    if not revision then return end
    -- Its objects are awaited beside it, so a rollback can be accepted.
    self.options.acceptable_reason = revision.is_deployed and "RolledBack" or nil
    local change = { id = 1, record = revision.record, is_new = true } ---@type table
    Goal.observe(self, change)
    self:add_parts(revision)
end

function Release:advance(moment)
    if self.is_dirty then self:take_newest() end
    self.is_dirty = false
    if self.scope and self.first == nil then
        self.first = self.revision ~= nil and self.revision.is_deployed and self.secret.name
    end
    return Goal.advance(self, moment)
end

function Release:diagnosis_of(member)
    local revision, parts, changes = assert(self.revision), {}, {}
    for index, part in ipairs(revision.is_deployed and {} or self.parts) do
        local own = part:member()
        if own and own.diagnosis then
            parts[index], changes[own.diagnosis] = own.diagnosis, own.change
        end
    end
    local now = self.judge.query.source:now()
    local diagnosis, blamed = helm.explain(revision, parts, now, self.options.strict)
    local change = changes[blamed] or {}
    member.change.is_crash, member.change.awaited = change.is_crash, change.awaited
    return diagnosis
end

function Release:is_met()
    return not self.is_dirty and Goal.is_met(self)
end

---A later revision can replace any, so its Secrets are always read again.
function Release:add_inputs(inputs)
    if self.scope then inputs.scopes[self.scope] = true end
end

return Release
