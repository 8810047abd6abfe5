---The diagnoses that a wait reports for its goals and their members.
local absence = require("kubestatus.wait.absence")
local describe = require("kubestatus.util.describe")
local sync = require("kubestatus.sync")
local tables = require("kubestatus.util.tables")

local M = {}

---@param subject kubestatus.Subject
---@return kubestatus.Diagnosis?
function M.diagnosis_of(subject)
    local goal = subject.goal or subject
    if goal.options.is_explanatory or goal.is_hidden then return nil end
    if subject.goal then return subject.diagnosis end
    return absence.diagnose(subject --[[@as kubestatus.Goal]])
end

---A diagnosis is made at the last change, which may be long before the wait ends.
---@param diagnosis? kubestatus.Diagnosis
---@param unix number
function M.update_age(diagnosis, unix)
    if not (diagnosis and diagnosis.waiting_on) then return end
    diagnosis.waiting_on = describe.lasting(diagnosis.waiting_on, diagnosis.since, unix)
end

---A member is not done while a fault keeps its pods, or other relatives, from being read at all.
---@param member kubestatus.Member
local function withhold_if_unread(member)
    local diagnosis = member.diagnosis
    if not (diagnosis and diagnosis.done) or member.change.has_finished then return end
    for _, scope in ipairs(member:relatives()) do
        local problem = not scope.is_listed and sync.problem_of(scope)
        if problem then
            local state = { status = "InProgress", reason = "NotConfirmed", message = problem }
            member.diagnosis = tables.merged(diagnosis, state, { done = false })
        end
    end
end

---@param goals kubestatus.Goal[]
---@param final_list_time? number
---@param unix number the time, for how long each has been waiting
---@return kubestatus.Diagnosis[] diagnoses in the order of the targets
---@return table<kubestatus.Diagnosis, string> codes of those that end the wait, or never appeared
function M.of(goals, final_list_time, unix)
    local diagnoses, codes = {}, {}
    for _, goal in ipairs(goals) do
        for _, member in ipairs(goal:sorted_members()) do
            withhold_if_unread(member)
            diagnoses[#diagnoses + 1] = M.diagnosis_of(member)
            if member.diagnosis then codes[member.diagnosis] = member.code end
        end
        local absent = M.diagnosis_of(goal)
        if absent then
            table.insert(diagnoses, absent)
            codes[absent] = absence.is_not_found(goal, absent, final_list_time) and "not_found"
                or nil
        end
    end
    for _, diagnosis in ipairs(diagnoses) do
        M.update_age(diagnosis, unix)
    end
    return diagnoses, codes
end

---@param judge kubestatus.Judge
---@return string? staleness why a target's state may be out of date
function M.problem_of(judge)
    for _, goal in ipairs(judge.goals) do
        ---@cast goal kubestatus.Goal
        if goal:problem() then return goal:problem() end
    end
    return judge.subscription:any_problem()
        or judge.met_since and "all seemed done, but the server did not confirm it in time"
end

return M
