---What a wait tells of its goals and their members: diagnoses as they change and at its end, and
---in one line how it ended, root cause first.
local absence = require("kubestatus.wait.absence")
local account = require("kubestatus.util.account")
local describe = require("kubestatus.util.describe")
local sync = require("kubestatus.sync")
local tables = require("kubestatus.util.tables")

local M = {}

local MOST_NAMED = 5
local NOT_DONE = { done = false }

local VERBS = {
    failed = "failed",
    retry = "should be retried",
    gone = "was deleted before it finished",
    not_found = "was not found",
}
---@param subject kubestatus.Member|kubestatus.Goal
---@return kubestatus.Diagnosis?
local function diagnosis_of(subject)
    local goal = subject.goal or subject
    if goal.options.is_explanatory or goal.is_hidden then return nil end
    local diagnosis = subject.diagnosis
    if not subject.goal then
        diagnosis = absence.diagnose(goal --[[@as kubestatus.Goal]])
    end
    if diagnosis then diagnosis.in_release = goal.target.in_release end
    return diagnosis
end

---A selector's own line comes after those of its members.
---@param a kubestatus.Diagnosis
---@param b kubestatus.Diagnosis
---@return boolean
local function is_before(a, b)
    return a.kind .. "/" .. (a.name or "~") < b.kind .. "/" .. (b.name or "~")
end

---@param touched table<kubestatus.Member|kubestatus.Goal, true>
---@param removed kubestatus.Member[]
---@return kubestatus.Diagnosis[] news for `on_change`: what has left, then what reads differently
function M.news(_, touched, removed)
    local changed = {}
    for subject in pairs(touched) do
        local diagnosis, last = diagnosis_of(subject), subject.reported
        local outcome = diagnosis and tostring(diagnosis.done) .. (diagnosis.action or "wait")
        subject.reported = diagnosis and diagnosis.status .. outcome .. describe.progress(diagnosis)
        if diagnosis and subject.reported ~= last then changed[#changed + 1] = diagnosis end
    end
    table.sort(changed, is_before)
    local left = tables.map(removed, function(member)
        if not member.reported or member.goal.target.name then return nil end
        return tables.merged(describe.left(member.change.record, "No longer selected"), NOT_DONE)
    end)
    return tables.extend(left, tables.map(changed, tables.merged))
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
    if not (diagnosis and diagnosis.done) then return end
    for _, scope in ipairs(member:relatives()) do
        local problem = not scope.is_listed and sync.problem_of(scope)
        if problem then
            local state = { status = "InProgress", reason = "NotConfirmed", message = problem }
            member.diagnosis = tables.merged(diagnosis, state, NOT_DONE)
        end
    end
end

---@param judge kubestatus.Judge whose goals are all of targets
---@return kubestatus.Diagnosis[] diagnoses in the order of the targets
---@return table<kubestatus.Diagnosis, string> codes of those that end the wait, or never appeared
function M.of(judge)
    local diagnoses, codes, unix = {}, {}, judge.query.source:unix()
    local function add(diagnosis, code)
        if not diagnosis then return end
        M.update_age(diagnosis, unix)
        diagnoses[#diagnoses + 1], codes[diagnosis] = diagnosis, code
    end
    for _, goal in ipairs(judge.goals) do
        ---@cast goal kubestatus.Goal
        for _, member in ipairs(goal:sorted_members()) do
            withhold_if_unread(member)
            add(diagnosis_of(member), member.code)
            for _, other in
                ipairs(member.others and not member.diagnosis.done and member.others or {})
            do
                add(other.diagnosis)
            end
        end
        local absent = diagnosis_of(goal)
        add(absent, absent and absence.is_not_found(goal, absent) and "not_found" or nil)
    end
    return diagnoses, codes
end

---@param judge kubestatus.Judge
---@return string? staleness why a target's state may be out of date
function M.problem_of(judge)
    for _, goal in ipairs(judge.goals) do
        if goal:problem() then return goal:problem() end
    end
    return sync.any_problem(judge.query)
        or judge.is_held and "the server did not answer a list of the targets in time"
        or judge.met_since and "all seemed done, but the server did not confirm it in time"
end

---@param diagnosis kubestatus.Diagnosis
---@param code? string
---@param told? kubestatus.Told
---@return string
function M.sentence(diagnosis, code, told)
    local subject = describe.label(diagnosis)
    if not code then return subject .. ": " .. account.line(diagnosis, told) end
    local place = code == "not_found" and diagnosis.namespace
    local says_no_more = code == "gone" or diagnosis.message == "Not found"
    -- A release may be there, and lack only the revision.
    local is_there = code == "not_found" and diagnosis.kind == "Release" and not says_no_more
    local attempts = diagnosis.attempts and describe.counted(diagnosis.attempts, "attempt")
    local text = subject
        .. (is_there and "" or " " .. VERBS[code])
        .. (attempts and " after " .. attempts or "")
        .. (place and " in namespace " .. place or "")
    if says_no_more and not diagnosis.cause then return text end
    local state = code == "not_found" and describe.progress or account.line
    text = text .. ": " .. state(diagnosis, told)
    -- A release that has taken a cause must still say what became of its revision.
    local is_unsaid = diagnosis.kind == "Release" and not text:find(diagnosis.message, 1, true)
    return is_unsaid and text .. "; " .. describe.excerpt(diagnosis.message) or text
end

---@param code string anything but ok
---@param diagnoses kubestatus.Diagnosis[]
---@param codes table<kubestatus.Diagnosis, string>
---@param names_all? boolean also those that did not give the wait its code
---@return string
---@return kubestatus.Diagnosis? culprit the first that it names
function M.sentences(code, diagnoses, codes, names_all)
    local blamed, with_cause, others = {}, {}, {}
    for _, diagnosis in ipairs(diagnoses) do
        if codes[diagnosis] == code then
            table.insert(blamed, diagnosis)
        elseif not diagnosis.done and (names_all or code == "timeout" or code == "not_found") then
            table.insert(diagnosis.cause and with_cause or others, diagnosis)
        end
    end
    tables.extend(tables.extend(blamed, with_cause), others)
    local sentences, told = {}, {}
    for index = 1, math.min(#blamed, MOST_NAMED) do
        sentences[index] = M.sentence(blamed[index], codes[blamed[index]], told)
    end
    local rest = #blamed - MOST_NAMED
    return table.concat(sentences, "; ") .. (rest > 0 and ("; and %d more"):format(rest) or ""),
        blamed[1]
end

return M
