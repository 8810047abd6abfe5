---What a wait's capture holds. If what failed has gone by the end, that is the last state that
---still showed it, with Helm's records as they are at the end.

---@class kubestatus.EvidenceKeeper
---@field package capture kubestatus.Capture
---@field package gone table<kubestatus.Goal|kubestatus.Member, true> and not done
---@field package is_at_risk? boolean one of those that have just been judged is
local Keeper = {}
Keeper.__index = Keeper

---@param capture kubestatus.Capture
---@return kubestatus.EvidenceKeeper
function Keeper.new(capture)
    return setmetatable({ capture = capture, gone = {} }, Keeper)
end

---A run that has ended, and what a release blames, are likely to be deleted.
---@param member kubestatus.Member that has just been judged
function Keeper:note(member)
    local diagnosis, change, goal = assert(member.diagnosis), member.change, member.goal
    local has_gone = change.is_past or change.is_deleted or change.before
    if not goal.options.is_explanatory then
        self.gone[goal.target.name and goal or member] = has_gone and not diagnosis.done or nil
    end
    local is_blaming = diagnosis.kind == "Release" and (diagnosis.cause or change.suspect)
    local has_failed = change.has_finished and not goal.judge.keeps_going
    if (is_blaming or has_failed) and not (diagnosis.done or has_gone) then
        self.is_at_risk = true
    end
end

function Keeper:hold_if_at_risk()
    if self.is_at_risk and not next(self.gone) then self.capture:hold() end
    self.is_at_risk = false
end

---@param goals kubestatus.ReleaseGoal[] or any others
function Keeper:conclude(goals)
    if not next(self.gone) then self.capture:drop() end
    for _, goal in ipairs(goals) do
        if goal.history then table.insert(self.capture.histories, goal.history) end
    end
end

return Keeper
