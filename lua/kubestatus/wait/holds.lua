---What a wait demands of an object beyond its verdict. Each hold gives a reason and a message.
local delays = require("kubestatus.wait.delays")
local describe = require("kubestatus.util.describe")
local duration = require("kubestatus.util.duration")
local tables = require("kubestatus.util.tables")

---@alias kubestatus.Hold fun(member: kubestatus.Member, diagnosis: kubestatus.Diagnosis,
---    moment: kubestatus.Moment): string?, string?

local M = {}

---@param member kubestatus.Member
---@return string?, string?
local function for_generation(member)
    local wanted = member.demands.target.generation
    local generation = wanted and member.change.record.generation
    if not (generation and generation < wanted) then return nil end
    local message = ("generation is %d, not yet %d"):format(generation, wanted)
    return "LatestGenerationNotObserved", message
end

---@type kubestatus.Hold
local function for_its_end(member, diagnosis)
    local change = member.change
    if member.demands.options.finished and change.record.may_run_on and not diagnosis.final then
        return "PodNotFinished", "Pod is running and has not finished"
    elseif change.unfinished_job then
        return "JobNotFinished", ("Its Job %s may have more to start"):format(change.unfinished_job)
    end
end

---@type kubestatus.Hold
local function for_first_status(member, diagnosis, moment)
    local demands, record = member.demands, member.change.record
    if demands.options.criteria or diagnosis.basis == "rule" then return nil end
    if not (demands.resource.has_status and record.is_blank) then return nil end
    -- Creation times are cut to whole seconds.
    local created = (record.created or moment.unix) + 1
    local age = math.max(moment.unix - created, moment.now - member.first_seen)
    local left = delays.first_status - age
    member.depends_on_time = true
    if left <= 0 then return nil end
    member:requeue_by(moment.now + left)
    return "NoStatus", "Its controller has not written a status yet"
end

---@param warning kubestatus.Warning
---@return boolean
local function is_about_siblings(warning)
    return warning.reason == "PartlyReady"
end

---@param member kubestatus.Member
---@param diagnosis kubestatus.Diagnosis
---@param uptime kubestatus.Uptime that has a time
---@param moment kubestatus.Moment
---@return string?, string?
local function for_probation(member, diagnosis, uptime, moment)
    member.depends_on_time = true
    -- A node's clock may be ahead.
    local by_own_clock = member.stable.since + uptime.seconds - moment.now
    local left =
        math.min((uptime.due or math.huge) - (moment.seen_until or moment.unix), by_own_clock)
    if left <= 0 then return nil end
    local is_doubted = uptime.has_restarted
        or tables.any(diagnosis.warnings or {}, is_about_siblings)
    if moment.is_past_deadline and not (member.demands.options.strict or is_doubted) then
        -- What is unverified has that warning already.
        if not uptime.due then return nil end
        local warning = { reason = uptime.reason, message = uptime.message }
        diagnosis.warnings = tables.extend(tables.merged(diagnosis.warnings or {}), { warning })
        return nil
    end
    member:requeue_by(moment.now + left)
    return uptime.reason, uptime.message
end

---@type kubestatus.Hold
local function for_staying_up(member, diagnosis, moment)
    local stable_for, query = member.demands.options.stable_for, member.query
    if stable_for == 0 or diagnosis.final then return nil end
    local is_scripted = diagnosis.basis == "script"
    local uptime = query.core:uptime(member.change.record, query:judged_at(), is_scripted)
    local runs = uptime.runs .. (member.change.record.generation or "")
    if not member.stable or member.stable.runs ~= runs then
        member.stable = { runs = runs, since = moment.now }
    end
    if uptime.reason and not uptime.seconds then return uptime.reason, uptime.message end
    if uptime.reason and not stable_for then
        return for_probation(member, diagnosis, uptime, moment)
    end
    local stable_at = member.stable.since + (stable_for or 0)
    if moment.now >= stable_at then return nil end
    member:requeue_by(stable_at)
    local wanted = duration.format(stable_for or 0)
    return "NotStable", ("It is not yet stable (%s wanted)"):format(wanted)
end

---@type kubestatus.Hold
local function for_criteria(_, diagnosis)
    if not (diagnosis.unmet and diagnosis.status == "Current") then return nil end
    return "ConditionNotMet", diagnosis.unmet
end

local KEPT_FIELDS =
    { "kind", "group", "namespace", "name", "uid", "available", "missing", "basis", "unmet" }
---@type kubestatus.Hold[]
local FOR_OTHERS = { for_generation, for_criteria }
---@type kubestatus.Hold[]
local FOR_PASSING = { for_generation, for_its_end, for_first_status }

---@param member kubestatus.Member
---@param diagnosis kubestatus.Diagnosis
---@param moment kubestatus.Moment
---@param reason? string
---@param message? string
---@return kubestatus.Diagnosis? in its place, if there is a reason
local function hold_back(member, diagnosis, moment, reason, message)
    if not reason then return nil end
    local held = { status = "InProgress", reason = reason, message = message, final = false }
    for _, name in ipairs(KEPT_FIELDS) do
        held[name] = diagnosis[name]
    end
    local what = ("%s %s (%s)"):format(diagnosis.kind, diagnosis.name, message)
    held.since = member.held_since or math.floor(moment.unix)
    held.waiting_on = describe.lasting(what, held.since, moment.unix)
    local condition = { type = "Reconciling", status = "True", reason = reason, message = message }
    held.conditions = { condition }
    return held
end

---@param member kubestatus.Member
---@param diagnosis kubestatus.Diagnosis
---@param passes boolean whether it is Current, or meets the criteria that replace that
---@param moment kubestatus.Moment
---@return kubestatus.Diagnosis? in its place, if it is held back
function M.before_policy(member, diagnosis, passes, moment)
    for _, hold in ipairs(passes and FOR_PASSING or FOR_OTHERS) do
        local held = hold_back(member, diagnosis, moment, hold(member, diagnosis, moment))
        if held then return held end
    end
end

---@param member kubestatus.Member
---@param diagnosis kubestatus.Diagnosis
---@param warning kubestatus.Warning that the policy does not let pass
---@param moment kubestatus.Moment
---@return kubestatus.Diagnosis
function M.for_warning(member, diagnosis, warning, moment)
    local held = hold_back(member, diagnosis, moment, warning.reason, warning.message)
    return tables.merged(held, { warnings = diagnosis.warnings })
end

---@param member kubestatus.Member
---@param diagnosis kubestatus.Diagnosis that would be done
---@param moment kubestatus.Moment
---@return kubestatus.Diagnosis? in its place, if it is held back
function M.for_staying_up(member, diagnosis, moment)
    return hold_back(member, diagnosis, moment, for_staying_up(member, diagnosis, moment))
end

return M
