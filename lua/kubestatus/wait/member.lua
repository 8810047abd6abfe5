---One object that a wait is about: its diagnosis, and what the policy makes of it.
local criteria = require("kubestatus.wait.criteria")
local delays = require("kubestatus.wait.delays")
local describe = require("kubestatus.util.describe")
local holds = require("kubestatus.wait.holds")
local tables = require("kubestatus.util.tables")

---@class kubestatus.Member
---@field goal kubestatus.Goal
---@field change kubestatus.Change the latest that the store gave
---@field is_concluded? boolean it keeps its code, while the wait goes on for others
---@field diagnosis? kubestatus.Diagnosis
---@field code? "failed"|"retry"|"gone" how it ends the wait, if it does
---@field due? number when time alone could change that
---@field reported? string how `on_change` last had it
---@field first_seen? number
---@field stable? {runs: string, since: number} since when its pods have not restarted
---@field held_since? integer by the server's clock, while the wait holds back what is Current
---@field package last_cause? {key: string, generation: integer?, since: number, last: number?}
---@field package failing? {generation: integer?, since: number}
local Member = {}
Member.__index = Member

local CODES = { fail = "failed", retry = "retry" }
local GONE = { reason = "Deleted", message = "Deleted before it finished", final = true }

---@param goal kubestatus.Goal
---@param change kubestatus.Change
---@return kubestatus.Member
function Member.new(goal, change)
    return setmetatable({ goal = goal, change = change }, Member)
end

---@param time number
function Member:requeue_by(time)
    self.due = math.min(self.due or math.huge, time)
end

---@return kubestatus.Scope[] that its diagnosis rests on
function Member:relatives()
    local store = self.goal.judge.query.store
    return tables.map(self.change.needs or {}, function(need)
        return store:serving(need)
    end)
end

---@return boolean?
function Member:has_ended_well()
    local diagnosis = self.diagnosis
    if diagnosis and diagnosis.final then return self.change.has_finished and diagnosis.done end
    return self.change.has_finished and self.change.diagnosis.status == "Current"
end

---@package
---@param cause? string
---@param is_crash? boolean
---@param now number
---@return number seconds since its cause was first seen
function Member:age(cause, is_crash, now)
    local key = is_crash and "crash" or cause or ""
    local generation, last_cause = self.change.record.generation, self.last_cause
    if last_cause and last_cause.key == "crash" then
        -- `last` is when it last left a stage of the loop, and is unset while it is in one.
        local last = last_cause.last or now
        last_cause.last = not is_crash and last or nil
        if last_cause.generation ~= generation or now - last > delays.next_crash then
            last_cause = nil
        elseif key == "" then
            return now - last
        end
    end
    if not last_cause or last_cause.key ~= key then
        self.last_cause = { key = key, generation = generation, since = now }
    end
    return now - self.last_cause.since
end

---@package
---@param may_be_stale? boolean
---@param moment kubestatus.Moment
---@return boolean whether its controller may yet take the failure back
function Member:has_unproven_failure(may_be_stale, moment)
    local generation = may_be_stale and self.change.record.generation
    if not may_be_stale or not self.failing or self.failing.generation ~= generation then
        self.failing = may_be_stale and { generation = generation, since = moment.now } or nil
    end
    local final_at = self.failing and self.failing.since + delays.stale_failure
    if not final_at or moment.now >= final_at or moment.is_past_deadline then return false end
    self:requeue_by(final_at)
    return true
end

---@package
---@param diagnosis kubestatus.Diagnosis
---@param passes boolean
---@param change {is_crash: boolean?, may_be_stale: boolean?}
---@param moment kubestatus.Moment
---@return kubestatus.Action
function Member:choose_action(diagnosis, passes, change, moment)
    local options = self.goal.options
    local age = self:age(diagnosis.cause, change.is_crash, moment.now)
    local is_unproven = self:has_unproven_failure(change.may_be_stale, moment)
    if passes then return "accept" end
    if is_unproven then return "wait" end
    local action, rule, again = "wait", nil, nil
    if options.policy then
        local circumstances = { age = age, attempt = options.attempt }
        action, rule, again = options.policy:decide(diagnosis, circumstances)
    end
    -- A default rule cannot accept a member that fails the user's own criteria.
    local is_overruled = rule and diagnosis.unmet and options.policy:_is_default(rule)
    if action == "accept" and (is_overruled or options.cannot_be_accepted) then action = "wait" end
    if again then self:requeue_by(moment.now + again) end
    local is_final_failure = diagnosis.status == "Failed" and diagnosis.final
    return action == "wait" and is_final_failure and "fail" or action
end

---Sets `diagnosis`, `code` and `due`.
---@param moment kubestatus.Moment
function Member:judge(moment)
    local goal, change = self.goal, self.change
    local diagnosis, follower = goal:diagnosis_of(self), goal.judge.follower
    self.first_seen, self.due = self.first_seen or moment.now, nil
    if follower and change.containers then follower:note(self, change.containers, diagnosis) end

    local action, passes = "wait", diagnosis.status == "Current"
    if not (goal.options.deleted or change.is_leaving) then
        if goal.options.criteria then passes = criteria.check(self, diagnosis) end
        local held = holds.apply(self, diagnosis, passes, moment)
        diagnosis, passes = held or diagnosis, passes and not held
        if held and holds.ONLY_TIME[held.reason] then
            self:age(nil, false, moment.now)
        else
            action = self:choose_action(diagnosis, passes, held and {} or change, moment)
        end
    end
    diagnosis.done, self.code = action == "accept", CODES[action]
    diagnosis.action = not passes and action or nil
    if change.is_deleted and (diagnosis.unmet or not change.has_finished) then
        tables.update(diagnosis, describe.absent(diagnosis, GONE))
        diagnosis.done, diagnosis.waiting_on = false, nil
        self.code = self.code or "gone"
    end
    if goal.options.is_explanatory then self.code = nil end
    self.diagnosis = diagnosis
end

return Member
