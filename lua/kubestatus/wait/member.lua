---One object that a wait is about: its diagnosis, and what the policy makes of it.
local consult = require("kubestatus.policy.consult")
local core = require("kubestatus.core")
local criteria = require("kubestatus.wait.criteria")

---What a wait demands of a member.
---@class kubestatus.Demands
---@field options kubestatus.GoalOptions
---@field target kubestatus.Target
---@field resource kubestatus.Resource

---@class kubestatus.Member
---@field goal kubestatus.Goal only for whoever holds the member
---@field query kubestatus.SyncedQuery
---@field demands kubestatus.Demands as it was last judged
---@field depends_on_time? boolean whether time, and not a change, has ever decided anything
---@field change kubestatus.Change the latest that the store gave
---@field others? kubestatus.Sighting[] of a release, the parts with a cause that it has not taken
---@field diagnosis? kubestatus.Diagnosis
---@field code? "failed"|"retry"|"gone" how it ends the wait, if it does
---@field due? number when time alone could change that
---@field reported? string how `on_change` last had it
---@field stable? boolean it has stayed done; clearing this starts its time to stay up again
---@field memory? userdata its ages and holds
local Member = {}
Member.__index = Member

---@param change kubestatus.Change
---@param query kubestatus.SyncedQuery that gave it
---@return kubestatus.Member
function Member.new(change, query)
    return setmetatable({ change = change, query = query }, Member)
end

---Sets `diagnosis`, `code`, `due` and `depends_on_time`.
---@param diagnosis kubestatus.Diagnosis of its last change, which this may alter
---@param demands kubestatus.Demands
---@param moment kubestatus.Moment
function Member:judge(diagnosis, demands, moment)
    self.demands = demands
    local has_criteria = demands.options.criteria and not self.change.is_leaving
    local meets_criteria = has_criteria and criteria.check(self, diagnosis)
    consult(core.judge_member, self, diagnosis, moment, self.query:judged_at(), meets_criteria)
end

return Member
