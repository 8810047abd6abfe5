---The goal of a chart's Job that has a TTL. If it has gone, how it ended stands in for it.
local Goal = require("kubestatus.wait.goal")
local helm = require("kubestatus.helm")
local kinds = require("kubestatus.source.kinds")
local tables = require("kubestatus.util.tables")

---@class kubestatus.ExpiringGoal: kubestatus.Goal
---@field package last_seen? kubestatus.Change in which it had ended
---@field package said table<integer, kubestatus.Record> its events, by id
local Expiring = setmetatable({}, { __index = Goal })
Expiring.__index = Expiring

---@param judge kubestatus.Judge
---@param target kubestatus.Target
---@param options kubestatus.GoalOptions
---@param seen? kubestatus.Sighting from before its revision was deployed
---@return kubestatus.Goal
function Expiring.new(judge, target, options, seen)
    local self = Goal.new(judge, target, tables.merged(options, { must_exist = false }), {})
    ---@cast self kubestatus.ExpiringGoal
    self.said, self.last_seen = {}, seen and seen.change.has_finished and seen.change or nil
    return setmetatable(self, Expiring)
end

---@package
---@param last table its record and diagnosis
function Expiring:stand_in(last)
    local ended = { id = 0, is_new = true, is_deleted = true, has_finished = true, needs = {} }
    self:observe(tables.merged(last, ended))
end

function Expiring:advance(moment)
    local query, is_absent = self.judge.query, self.scope and not self.peers.has_appeared
    if is_absent and self.last_seen then
        self:stand_in(self.last_seen)
    elseif is_absent and not self.events then
        local fields = { purpose = "records", goal = self }
        self.events = query:add(kinds.of.Event, helm.events_of(self.target), fields)
    elseif is_absent and self.events.scope then
        local events, now = tables.sorted_values(self.said), query.source:now()
        local diagnosis, record =
            helm.explain_expired(self.target, events, now, self.options.strict)
        if diagnosis then self:stand_in({ record = record, diagnosis = diagnosis }) end
    end
    return Goal.advance(self, moment)
end

function Expiring:take(change)
    if change.target ~= self.events then return Goal.take(self, change) end
    if change.record then self.said[change.id] = change.record end
    self.judge.pending[self] = true
end

return Expiring
