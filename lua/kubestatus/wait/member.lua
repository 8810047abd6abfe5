---One object that a wait is about: its diagnosis, and what the policy makes of it.
local failure = require("kubestatus.util.failure")
local core = require("kubestatus.core")
local criteria = require("kubestatus.wait.criteria")
local delays = require("kubestatus.wait.delays")
local describe = require("kubestatus.util.describe")
local history = require("kubestatus.hub.history")
local holds = require("kubestatus.wait.holds")
local json = require("kubestatus.json")
local kinds = require("kubestatus.source.kinds")
local tables = require("kubestatus.util.tables")

---The time at which a wait is judged.
---@class kubestatus.Moment
---@field now number on the monotonic clock
---@field unix number by the server's clock
---@field is_past_deadline? boolean the wait's time is up

---@class kubestatus.Member
---@field goal kubestatus.Goal
---@field record kubestatus.Record
---@field is_deleted? boolean
---@field is_leaving? boolean the wait is only for it to go, since it will be replaced
---@field is_concluded? boolean it keeps its code, while the wait goes on for others
---@field diagnosis? kubestatus.Diagnosis
---@field is_crashing? boolean its cause is a stage of a crash loop
---@field code? "failed"|"retry"|"gone" how it ends the wait, if it does
---@field due? number when time alone could change that
---@field first_seen? number
---@field dependencies table<kubestatus.Dependency, true>
---@field stable? {runs: string, since: number} since when its pods have not restarted
---@field depends_on_time? boolean its last state has been compared with the clock
---@field held_since? integer by the server's clock, while the wait holds back what is Current
---@field package last_cause? {key: string, generation: integer?, since: number, last: number?}
---@field package failing? {generation: integer?, since: number}
---@field keys string[] under which the judge indexes it
---@field package terms? kubestatus.Terms
---@field package terms_record? kubestatus.Record that they are for
local Member = {}
Member.__index = Member

local CODES = { fail = "failed", retry = "retry" }

---@param goal kubestatus.Goal
---@param record kubestatus.Record
---@return kubestatus.Member
function Member.new(goal, record)
    return setmetatable({ goal = goal, record = record, dependencies = {}, keys = {} }, Member)
end

---@param time? number
function Member:requeue_by(time)
    if time then self.due = math.min(self.due or math.huge, time) end
end

---The state to judge it by.
---@return kubestatus.Model
function Member:model()
    return history.ended_state(self.record) or self.record.model
end

---Whether it is a Job or a pod that ran to its end, which no deletion undoes.
---@return boolean
function Member:has_finished()
    return (history.ended_state(self.record) or core.outcome(self.record.model)) ~= nil
end

---@return boolean
function Member:must_go()
    return (self.goal.options.deleted or self.is_leaving) == true
end

---@return boolean
function Member:has_ended_well()
    if not self:has_finished() then return false end
    local diagnosis = self.diagnosis
    if diagnosis and diagnosis.final then return diagnosis.done == true end
    return core.outcome(self:model()) == "Current"
end

---An unfinished member that is deleted leaves a selector, and so does a pod that is superseded.
---One that may be replaced only when it has gone stays until then, and this sets its `is_leaving`.
---@return boolean
function Member:stays_selected()
    local facts = self.record.model:facts()
    local is_cut_short = (self.is_deleted or facts.deleting) and not self:has_finished()
    local goes = is_cut_short or facts.is_superseded
    self.is_leaving = goes and facts.is_replaced_late and facts.deleting and not self.is_deleted
    return not goes or self.is_leaving == true
end

---@package
---@param judge kubestatus.Judge
---@param moment kubestatus.Moment
---@return kubestatus.Diagnosis?, kubestatus.Outlook|string|nil, kubestatus.Failure?
function Member:diagnose(judge, moment)
    local record, seconds = self.record, math.floor(moment.unix)
    if self.terms_record ~= record then
        self.terms, self.terms_record = self.goal:terms_for(record), record
    end
    local graph = judge.relatives.graph
    local diagnosis, outlook, err =
        failure.public(graph.explain)(graph, self:model(), seconds, self.terms)
    if not diagnosis then return nil, outlook, err end
    ---@cast outlook kubestatus.Outlook
    self:requeue_by(outlook.recheck and moment.now + outlook.recheck - moment.unix)
    if self:must_go() then
        -- What it owns and its events do not say why it is still there.
        outlook.objects, outlook.events = {}, {}
        if not record.model:facts().deleting then outlook.references = {} end
    elseif diagnosis.status == "Terminating" and self:has_finished() then
        -- It had failed when it was first seen, and its deletion must not hide that.
        diagnosis = tables.merged(diagnosis, (assert(core.status_ignoring_deletion(self:model()))))
    end
    if self.goal.amend then self.goal:amend(diagnosis, outlook) end
    return diagnosis, outlook
end

---@package
---@param cause? string
---@param is_crash? boolean
---@param now number
---@return number seconds since its cause was first seen
function Member:age(cause, is_crash, now)
    local key = is_crash and "crash" or cause or ""
    local generation, last_cause = self.record.model:facts().generation, self.last_cause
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
    local generation = may_be_stale and self.record.model:facts().generation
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
---@param outlook kubestatus.Outlook
---@param moment kubestatus.Moment
---@return kubestatus.Action
function Member:choose_action(diagnosis, passes, outlook, moment)
    local options = self.goal.options
    local age = self:age(diagnosis.cause, outlook.is_crash, moment.now)
    local is_unproven = self:has_unproven_failure(outlook.may_be_stale, moment)
    if passes or is_unproven then return passes and "accept" or "wait" end
    local action, again = "wait", nil
    if options.policy then
        local circumstances = { age = age, attempt = options.attempt }
        local chosen, rule, seconds = options.policy:decide(diagnosis, circumstances)
        -- A default rule cannot accept a member that fails the user's own criteria.
        local is_overruled = chosen == "accept"
            and (options.cannot_be_accepted or diagnosis.unmet and options.policy:_is_default(rule))
        action, again = is_overruled and "wait" or chosen, seconds
    end
    self:requeue_by(again and moment.now + again)
    local is_final_failure = diagnosis.status == "Failed" and diagnosis.final
    return action == "wait" and is_final_failure and "fail" or action
end

---@package
---@param judge kubestatus.Judge
---@param diagnosis kubestatus.Diagnosis gains `missing`
---@param outlook kubestatus.Outlook
function Member:require_relatives(judge, diagnosis, outlook)
    -- wait_pods explains its Job only once that has failed.
    if self.goal.options.is_guard and diagnosis.status ~= "Failed" then outlook.events = {} end
    if judge.follower and not self.goal.amend then
        local containers, needs = judge.relatives.graph:containers(self.record.model)
        judge.follower:note(self, containers)
        tables.extend(outlook.objects, needs.objects)
    end
    local missing = judge.relatives:require(self, outlook, diagnosis.status == "Current")
    diagnosis.missing = missing[1] and missing or nil
    if judge.follower and tables.index_of(missing, kinds.of.Pod.kind) then
        judge.follower:note_unlisted(describe.label(diagnosis))
    end
end

---@package
---@param diagnosis kubestatus.Diagnosis gains `unmet`
---@return boolean passes whether it is done, unless the wait holds it back
---@return string? message
---@return kubestatus.Failure? failure
function Member:test(diagnosis)
    local options = self.goal.options
    if not options.criteria then return diagnosis.status == "Current" end
    local unmet, message, err = criteria.check(options.criteria, self, diagnosis)
    diagnosis.unmet = unmet
    return not (unmet or options.strict and diagnosis.warnings), message, err
end

---Sets `diagnosis`, `code` and `due`.
---@param judge kubestatus.Judge
---@param moment kubestatus.Moment
---@return true?, string?, kubestatus.Failure?
function Member:judge(judge, moment)
    self.first_seen, self.due = self.first_seen or moment.now, nil
    local diagnosis, outlook, err = self:diagnose(judge, moment)
    if not diagnosis then return nil, tostring(outlook), err end
    ---@cast outlook kubestatus.Outlook
    self:require_relatives(judge, diagnosis, outlook)
    self.is_crashing = outlook.is_crash
    local action, passes = "wait", diagnosis.status == "Current"
    if not self:must_go() then
        local message
        passes, message, err = self:test(diagnosis)
        if err then return nil, message, err end
        local held = holds.apply(self, diagnosis, passes, judge.relatives.graph, moment)
        diagnosis, passes = held or diagnosis, passes and not held
        if held and holds.ONLY_TIME[held.reason] then
            self:age(nil, false, moment.now)
        else
            action = self:choose_action(diagnosis, passes, held and {} or outlook, moment)
        end
    end
    diagnosis.done, self.code = action == "accept", CODES[action]
    diagnosis.action = not passes and action or nil
    if self.is_deleted and (diagnosis.unmet or not self:has_finished()) then
        diagnosis.status, diagnosis.reason, diagnosis.message =
            "NotFound", "Deleted", "Deleted before it finished"
        diagnosis.done, diagnosis.final, diagnosis.conditions = false, true, json.array()
        diagnosis.waiting_on = nil
        self.code = self.code or "gone"
    end
    if self.goal.options.is_explanatory then self.code = nil end
    self.diagnosis = diagnosis
    return true
end

return Member
