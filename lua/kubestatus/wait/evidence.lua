---What a wait's capture holds. If what failed has gone by the end, that is the last state that
---still showed it, with Helm's records as they are at the end.
local tables = require("kubestatus.util.tables")

local M = {}

---@param member kubestatus.Member
---@return boolean?
local function has_gone(member)
    local diagnosis, change = member.diagnosis, member.change
    return diagnosis and not diagnosis.done and (change.is_past or change.is_deleted)
end

---To be called when a member has been judged. Only a run that has ended, and what a release blames,
---are likely to be deleted.
---@param capture kubestatus.Capture
---@param member kubestatus.Member
function M.note(capture, member)
    local diagnosis, change, goal = assert(member.diagnosis), member.change, member.goal
    local is_at_risk = change.has_finished or goal.save_to and (diagnosis.cause or change.suspect)
    if is_at_risk and not (diagnosis.done or has_gone(member)) then capture:hold() end
end

---@param capture kubestatus.Capture
---@param judge kubestatus.Judge whose goals are all of targets
function M.conclude(capture, judge)
    local goals = judge.goals --[[@as kubestatus.Goal[] ]]
    local is_needed = tables.any(goals, function(goal)
        return not goal.options.is_explanatory and tables.any(goal:sorted_members(), has_gone)
    end)
    if not is_needed then capture:drop() end
    for _, goal in ipairs(goals) do
        if goal.save_to then goal:save_to(capture) end
    end
end

return M
