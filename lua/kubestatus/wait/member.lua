---One object that a wait is about: its diagnosis, and what the policy makes of it.
local criteria = require("kubestatus.wait.criteria")
local delays = require("kubestatus.wait.delays")
local describe = require("kubestatus.util.describe")
local holds = require("kubestatus.wait.holds")
local tables = require("kubestatus.util.tables")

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
---@field before_command? kubestatus.Change the latest then, if it was there before a command began
---@field others? kubestatus.Sighting[] of a release, the parts with a cause that it has not taken
---@field is_concluded? boolean it keeps its code, while the wait goes on for others
---@field diagnosis? kubestatus.Diagnosis
---@field code? "failed"|"retry"|"gone" how it ends the wait, if it does
---@field due? number when time alone could change that
---@field reported? string how `on_change` last had it
---@field first_seen? number
---@field stable? {runs: string, since: number} since when its pods have not restarted
---@field held_since? integer by the server's clock, while the wait holds back what is Current
---@field package last_cause? {key: string, generation: integer?, since: number, last: number?}
---@field package matched table<kubestatus.CompiledRule, number> since when its reason has held
---@field package matched_before table<kubestatus.CompiledRule, number> when it was last judged
---@field package is_spent? boolean the policy has no attempt left for it
---@field package failing? {generation: integer?, since: number}
local Member = {}
Member.__index = Member

local CODES = { fail = "failed", retry = "retry" }
local GONE = { reason = "Deleted", message = "Deleted before it finished", final = true }
local KEPT = { status = "Current", reason = "Kept", message = "It stays" }
KEPT.warnings = { { reason = "Kept", message = "Its helm.sh/resource-policy is keep" } }
local JOB_GONE = tables.merged(GONE, { message = "Its Job was deleted before it finished" })

---@param change kubestatus.Change
---@param query kubestatus.SyncedQuery that gave it
---@return kubestatus.Member
function Member.new(change, query)
    return setmetatable({ change = change, query = query }, Member)
end

---@param time number
function Member:requeue_by(time)
    self.due = math.min(self.due or math.huge, time)
end

---@return kubestatus.Scope[] that its diagnosis rests on
function Member:relatives()
    local store = self.query.store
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
---@param now number
---@param age? number of its cause; nil if nothing is wrong, so that only reasons are asked about
---@return kubestatus.Decision
function Member:ask_policy(diagnosis, now, age)
    local options = self.demands.options
    if not (options.policy and (age or diagnosis.reason or diagnosis.warnings)) then return {} end
    local function age_of(rule)
        self.matched[rule] = self.matched_before[rule] or now
        return now - self.matched[rule]
    end
    local circumstances = { age = age or 0, attempt = options.attempt or 1 }
    local asked = { circumstances = circumstances, only_reasons = not age, age_of = age_of }
    local decision = options.policy:_ask(diagnosis, asked)
    self.is_spent = decision.is_spent
    if decision.again then self:requeue_by(now + decision.again) end
    return decision
end

---@package
---@param diagnosis kubestatus.Diagnosis that does not pass by itself
---@param age number
---@param now number
---@return kubestatus.Action
---@return kubestatus.Rule?
function Member:choose_action(diagnosis, age, now)
    local options, decision = self.demands.options, self:ask_policy(diagnosis, now, age)
    local action, rule = decision.action or "wait", decision.rule
    -- A default rule cannot accept a member that fails the user's own criteria.
    local is_overruled = rule and diagnosis.unmet and options.policy:_is_default(rule)
    local is_named = rule and rule.reason and diagnosis.reason == options.acceptable_reason
    local is_barred = options.cannot_be_accepted and not is_named
    if action == "accept" and (is_overruled or is_barred) then action = "wait" end
    local is_final_failure = diagnosis.status == "Failed" and diagnosis.final
    return action == "wait" and is_final_failure and "fail" or action, rule
end

---@package
---@param diagnosis kubestatus.Diagnosis as the store gave it
---@param moment kubestatus.Moment
---@return kubestatus.Diagnosis diagnosis as the wait gives it
---@return kubestatus.Action? action nil if it passes by itself
function Member:decide(diagnosis, moment)
    local change, now, passes = self.change, moment.now, diagnosis.status == "Current"
    if self.demands.options.criteria then passes = criteria.check(self, diagnosis) end
    local held, stable = holds.before_policy(self, diagnosis, passes, moment), self.stable
    diagnosis, self.stable = held or diagnosis, nil
    local age = self:age(diagnosis.cause, not held and change.is_crash, now)
    local is_unproven = self:has_unproven_failure(not held and change.may_be_stale, moment)
    local action, rule
    if passes and not held then
        local decision = self:ask_policy(diagnosis, now)
        action = decision.action
        if action and action ~= "accept" then
            local doubt = decision.warning
            return doubt and holds.for_warning(self, diagnosis, doubt, moment) or diagnosis, action
        end
    elseif is_unproven then
        return diagnosis, "wait"
    else
        action, rule = self:choose_action(diagnosis, age, now)
        -- A reason that is accepted excuses only itself, so its pods must still stay up.
        local is_excused = action == "accept" and rule and rule.reason and not diagnosis.cause
        if not is_excused then return diagnosis, action end
    end
    self.stable = stable
    held = holds.for_staying_up(self, diagnosis, moment)
    if not held then return diagnosis, action end
    local has_exited = held.reason == "ContainerExited"
    return held, self:ask_policy(held, now, has_exited and age or nil).action or "wait"
end

---Sets `diagnosis`, `code`, `due` and `depends_on_time`.
---@param diagnosis kubestatus.Diagnosis of its last change, which this may alter
---@param demands kubestatus.Demands
---@param moment kubestatus.Moment
function Member:judge(diagnosis, demands, moment)
    local change, options = self.change, demands.options
    self.demands, self.first_seen, self.due = demands, self.first_seen or moment.now, nil
    self.matched_before, self.matched, self.is_spent = self.matched or {}, {}, nil

    local action = diagnosis.status ~= "Current" and "wait" or nil
    local is_judged, given = not (options.deleted or change.is_leaving), diagnosis
    if is_judged then
        diagnosis, action = self:decide(diagnosis, moment)
    end
    self.held_since = diagnosis ~= given and diagnosis.since or nil
    diagnosis.done, diagnosis.action = is_judged and (action or "accept") == "accept", action
    self.code = CODES[action]
    if options.deleted and demands.target.keep and diagnosis.status ~= "Terminating" then
        diagnosis = describe.absent(change.record, KEPT)
        diagnosis.done = not options.strict
    end
    if
        change.has_lost_job
        or change.is_deleted and (diagnosis.unmet or not change.has_finished)
    then
        local absence = change.has_lost_job and JOB_GONE or GONE
        tables.update(diagnosis, describe.absent(diagnosis, absence))
        action = not self.code and self:ask_policy(diagnosis, moment.now).action or nil
        diagnosis.done, diagnosis.waiting_on = action == "accept", nil
        self.code = not diagnosis.done and (self.code or CODES[action] or "gone") or nil
    end
    if options.is_explanatory then self.code = nil end
    diagnosis.attempts = self.code and self.is_spent and (options.attempt or 1) or nil
    self.diagnosis = diagnosis
end

return Member
