---What a wait has to tell of its goals and their members.
local absence = require("kubestatus.wait.absence")
local relatives = require("kubestatus.wait.relatives")

---@class kubestatus.Account
---@field diagnoses kubestatus.Diagnosis[] in the order of the targets
---@field codes table<kubestatus.Diagnosis, string> of those that end the wait, or never appeared
---@field records table<kubestatus.Diagnosis, kubestatus.Record> of those that are about an object
---@field problem? string why a target's state may be out of date

local M = {}

---@param subject kubestatus.Subject
---@return kubestatus.Diagnosis?
function M.diagnosis_of(subject)
    if not subject.goal then
        return absence.diagnose(subject --[[@as kubestatus.Goal]])
    end
    local diagnosis = subject.diagnosis
    if diagnosis and subject.followed and diagnosis.status ~= "Current" then
        diagnosis.missing = relatives.missing(subject.goal.store, subject.record, subject.followed)
    end
    return diagnosis
end

---@param goals kubestatus.Goal[]
---@return kubestatus.Account
function M.of(goals)
    local diagnoses, codes, records, problem = {}, {}, {}, nil
    for _, goal in ipairs(goals) do
        problem = problem or goal:feed_problem()
        for _, member in ipairs(goal:sorted_members()) do
            local diagnosis = M.diagnosis_of(member)
            if diagnosis then
                table.insert(diagnoses, diagnosis)
                codes[diagnosis], records[diagnosis] = member.code, member.record
            end
            if diagnosis and diagnosis.action == "accept" and not problem then
                problem = relatives.problem(goal.store, member.record, member.followed or {})
            end
        end
        local absent = absence.diagnose(goal)
        if absent then
            table.insert(diagnoses, absent)
            codes[absent] = absence.is_not_found(goal, absent) and "not_found" or nil
        end
    end
    return { diagnoses = diagnoses, codes = codes, records = records, problem = problem }
end

return M
