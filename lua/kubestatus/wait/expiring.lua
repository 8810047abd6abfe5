---The goal of a chart's Job that has a TTL. If it has gone, how it ended stands in for it.
local Goal = require("kubestatus.wait.goal")
local helm = require("kubestatus.helm")
local kinds = require("kubestatus.source.kinds")
local tables = require("kubestatus.util.tables")

---@class kubestatus.ExpiringGoal: kubestatus.Goal
---@field parent kubestatus.ReleaseGoal
---@field package said table<any, kubestatus.Record> its events, by id
local Expiring = setmetatable({}, { __index = Goal })
Expiring.__index = Expiring

function Expiring.add(class, goal, predecessor)
    goal.options, goal.said = tables.merged(goal.options, { must_exist = false }), {}
    return Goal.add(class, goal, predecessor)
end

---What the wait saw of it says more than its events, if they are about the same run.
---@package
function Expiring:stand_in()
    local events, now = tables.sorted_values(self.said), self.judge.query.source:now()
    local diagnosis, record = helm.explain_expired(self.target, events, now, self.options.strict)
    local last, seen = { record = record, diagnosis = diagnosis }, self.parent.past[self.target.key]
    if not record then return end
    if seen and seen.change.has_finished then
        local is_same = record.uid == seen.change.record.uid
        if is_same or not (record.uid or seen.diagnosis.done) then last = seen.change end
    end
    local ended = { id = 0, is_new = true, is_deleted = true, has_finished = true, needs = {} }
    self:observe(tables.merged(last, ended))
end

function Expiring:advance(moment)
    local has_answer, events = self.added and self.added.scope, self.following.events
    local is_absent = has_answer and not self.judge.core:state_of(self).has_appeared
    if is_absent and not events then
        self:follow("events", kinds.of.Event, helm.events_of(self.target), { is_aside = true })
    elseif is_absent and events.scope then
        self:stand_in()
    end
    Goal.advance(self, moment)
end

function Expiring:take(change)
    if change.target.role == "events" and change.record then
        self.said[change.id] = change.record
    end
    Goal.take(self, change)
end

return Expiring
