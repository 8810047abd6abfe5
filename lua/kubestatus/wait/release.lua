---The goal of a Helm release. Its one member stands for the newest revision. That brings further
---goals: its objects once it is deployed, and before that the hooks and objects that could say why
---it is not.
local Goal = require("kubestatus.wait.goal")
local blame = require("kubestatus.helm.blame")
local failure = require("kubestatus.util.failure")
local revisions = require("kubestatus.helm.revision")
local tables = require("kubestatus.util.tables")

---@class kubestatus.ReleaseGoal: kubestatus.Goal
---@field package need kubestatus.Interest
---@field package part_options kubestatus.GoalOptions
---@field package secrets table<string, kubestatus.Record> by uid
---@field package is_dirty? boolean they have changed since the newest was chosen
---@field package secret? kubestatus.Record the newest
---@field package revision? kubestatus.Revision
---@field package parts kubestatus.Goal[]
local Release = setmetatable({}, { __index = Goal })
Release.__index = Release

---@param subscription kubestatus.Subscription
---@param target kubestatus.Target
---@param options kubestatus.GoalOptions
---@return kubestatus.ReleaseGoal
function Release.of(subscription, target, options)
    local named = { kind = "Release", namespace = target.namespace, name = target.release }
    local own = tables.merged(options, { stable_for = 0, cannot_be_accepted = true })
    own.criteria = nil
    local self = Goal.new(subscription, named, own, {}, { resource = revisions.RESOURCE })
    ---@cast self kubestatus.ReleaseGoal
    self.need, self.part_options = revisions.need(subscription.backend, target), options
    self.secrets, self.parts = {}, {}
    return setmetatable(self, Release)
end

function Release:follow(_, resource)
    self.resource, self.view = resource, self.subscription:follow(self.need, self)
end

function Release:observe(judge, change)
    if change.view == self.view then
        self.secrets[change.record.uid] = change.type ~= "DELETED" and change.record or nil
        self.is_dirty = true
        judge:requeue(self)
    end
    self:review(judge)
end

---@package
---@param judge kubestatus.Judge
---@param revision kubestatus.Revision
function Release:add_parts(judge, revision)
    local explanatory = { is_explanatory = true, stable_for = 0, policy = self.options.policy }
    local options = revision.is_deployed and self.part_options or explanatory
    local function explain_again()
        local member = self:member()
        if member and not member.is_concluded then judge:enqueue(member) end
    end
    for index, target in ipairs(revisions.parts(revision)) do
        local part = Goal.new(self.subscription, target, options, {})
        part.after_review = options.is_explanatory and explain_again or nil
        judge:add_goal(part, self.parts[index - 1] or self)
        self.parts[index] = part
    end
end

---Under `keep_going`, a concluded failure is kept, whatever revision comes next.
---@package
---@return boolean
function Release:has_concluded()
    for _, goal in ipairs(tables.extend({ self }, self.parts)) do
        local member = goal:member()
        if member and member.is_concluded or goal ~= self and goal.is_fatally_absent then
            return true
        end
    end
    return false
end

---@package
---@param judge kubestatus.Judge
function Release:take_newest(judge)
    local member = self:member()
    local secret, message, err = failure.public(revisions.newest)(self.secrets)
    if not err and (secret == self.secret or self:has_concluded()) then return end
    local revision
    if secret then
        revision, message, err = failure.public(revisions.of)(secret)
    end
    if err then return judge:fail(message, err) end

    if member then self:remove(judge, member) end
    for _, part in ipairs(self.parts) do
        judge:remove_goal(part)
    end
    self.secret, self.revision, self.parts, self.has_appeared = secret, revision, {}, nil
    self.is_hidden = revision and revisions.is_reported_as_objects(revision)
    if not revision then return end
    Goal.observe(self, judge, { type = "ADDED", view = self.view, record = revision.record })
    self:add_parts(judge, revision)
end

function Release:advance(judge, moment)
    if self.is_dirty then self:take_newest(judge) end
    self.is_dirty = false
    return Goal.advance(self, judge, moment)
end

function Release:terms_for()
    return tables.merged(self.revision.terms, { strict = self.options.strict })
end

function Release:amend(diagnosis, outlook)
    local parts, is_crash = {}, {}
    for index, part in ipairs(self.revision.is_deployed and {} or self.parts) do
        local member = part:member()
        if member and member.diagnosis then
            parts[index], is_crash[member.diagnosis] = member.diagnosis, member.is_crashing
        end
    end
    local blamed = blame.apply(diagnosis, self.revision, parts)
    outlook.objects, outlook.events, outlook.references = {}, {}, {}
    outlook.is_crash = blamed and is_crash[blamed]
end

function Release:is_met()
    return not self.is_dirty and Goal.is_met(self)
end

---A later revision can replace any, so its Secrets are always read again.
function Release:add_inputs(inputs)
    if self.view then inputs.views[self.view] = true end
end

return Release
