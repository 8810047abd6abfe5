---What a wait tells of its goals and their members: diagnoses as they change and at its end, and
---in one line how it ended, root cause first.
local account = require("kubestatus.util.account")
local criteria = require("kubestatus.wait.criteria")
local describe = require("kubestatus.util.describe")
local kinds = require("kubestatus.source.kinds")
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

---A diagnosis that stands for what is not there, when anything is not.
---@param goal kubestatus.Goal
---@return kubestatus.Diagnosis?
---@return string? code if it never appeared
local function diagnose_absence(goal)
    local judge, target, lookup = goal.judge, goal.target, goal.lookup
    local state, lacking, has_never_appeared = judge.core:absence_of(goal)
    if not state then return nil end
    local warning = lacking and describe.no_namespace(lacking, judge.query.source.is_dump)
    if state.reason == "NotObserved" then
        state.message = goal:problem() or lookup.problem or "The server has not answered"
    end
    state.message = state.message or lookup.problem or warning and warning.message
    state.warnings = warning and state.done and { warning } or nil
    local absent, resource = describe.absent(goal.added or target, state), lookup.resource
    absent.kind = (resource or target).kind
    absent.name, absent.selector, absent.hint = target.name, target.selector, goal.hint
    absent.group = resource and not kinds.by_key[resource.key] and resource.group or nil
    if not (absent.done or judge.core:is("abandoned")) then
        local what = ("%s (%s)"):format(describe.label(target), absent.message)
        absent.since, absent.waiting_on = goal.since, describe.lasting(what, goal.since, goal.since)
    end
    return absent, has_never_appeared and "not_found" or nil
end

---@param subject kubestatus.Member|kubestatus.Goal
---@return kubestatus.Diagnosis?
---@return string? code if it ends the wait, or never appeared
local function diagnosis_of(subject)
    local goal, diagnosis, code = subject.goal or subject, subject.diagnosis, subject.code
    if goal.options.is_explanatory or goal.is_hidden then return nil end
    if not subject.goal then
        diagnosis, code = diagnose_absence(goal --[[@as kubestatus.Goal]])
    end
    if diagnosis then diagnosis.in_release = goal.target.in_release end
    return diagnosis, code
end

---A selector's own line comes after those of its members.
---@param a kubestatus.Diagnosis
---@param b kubestatus.Diagnosis
---@return boolean
local function is_before(a, b)
    return a.kind .. "/" .. (a.name or "~") < b.kind .. "/" .. (b.name or "~")
end

---@param judge kubestatus.Judge
---@return kubestatus.Diagnosis[] news for `on_change`: what has left, then what reads differently
function M.news(_, judge)
    local changed = {}
    for subject in judge.core.next_touched, judge.core do
        local diagnosis, last = diagnosis_of(subject), subject.reported
        local outcome = diagnosis and tostring(diagnosis.done) .. (diagnosis.action or "wait")
        subject.reported = diagnosis and diagnosis.status .. outcome .. describe.progress(diagnosis)
        if diagnosis and subject.reported ~= last then changed[#changed + 1] = diagnosis end
    end
    table.sort(changed, is_before)
    local left = tables.map(judge.removed, function(member)
        if member.goal.target.name then return nil end
        return tables.merged(describe.left(member.change.record, "No longer selected"), NOT_DONE)
    end)
    judge.removed = {}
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
    if not (diagnosis and diagnosis.done and member.change.needs) then return end
    for _, need in ipairs(member.change.needs) do
        local scope = member.goal.judge.query.store:serving(need)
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
    for _, subject in ipairs(judge.core:subjects()) do
        if subject.goal then
            withhold_if_unread(subject --[[@as kubestatus.Member]])
        end
        add(diagnosis_of(subject))
        if subject.others and not subject.diagnosis.done then
            for _, other in ipairs(subject.others) do
                add(other.diagnosis)
            end
        end
    end
    return diagnoses, codes
end

---@param judge kubestatus.Judge
---@return string|false|nil staleness why a target's state may be out of date
function M.problem_of(judge)
    for _, goal in ipairs(judge.core:goals()) do
        if goal:problem() then return goal:problem() end
    end
    return sync.any_problem(judge.query)
        or judge.core:is("held") and "the server did not answer a list of the targets in time"
        or judge.core:is("met") and "all seemed done, but the server did not confirm it in time"
end

---@param diagnosis kubestatus.Diagnosis
---@param code? string
---@param told? kubestatus.Told
---@return string
function M.sentence(diagnosis, code, told)
    local subject = describe.label(diagnosis)
    if not code then return subject .. ": " .. account.line(diagnosis, told) end
    if diagnosis.unmet == criteria.EXPIRED then return subject .. ": " .. diagnosis.unmet end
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
