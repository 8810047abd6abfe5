---One object that a wait is about: its diagnosis, and what the policy makes of it.
local History = require("kubestatus.store.history")
local core = require("kubestatus.core")
local json = require("kubestatus.json")
local read = require("kubestatus.backend.read")
local tables = require("kubestatus.tables")

---@class kubestatus.Member
---@field goal kubestatus.Goal
---@field record kubestatus.Record
---@field is_deleted? boolean
---@field diagnosis? kubestatus.Diagnosis
---@field code? "failed"|"retry"|"gone" how it ends the wait, if it does
---@field due? number when time alone could change that
---@field status_since? number when it was first seen with its present status
---@field followed? kubestatus.Resource[] the kinds that are watched to explain it
---@field package first_seen? number
---@field package trouble? {key: string, generation: integer?, since: number, last: number}
---@field package deadline_seen? {generation: integer?, since: number}
---@field package health? {record: kubestatus.Record, answer: kubestatus.Health?}
local Member = {}
Member.__index = Member

-- A custom resource with no status yet looks Current only because no controller has seen it.
local STATUS_GRACE = 10
-- After a rollback, a missed deadline briefly outlives the ReplicaSet that it was about.
local DEADLINE_GRACE = 1
-- A looping container has no cause while it runs, and passes through all of these.
local CRASHES = { CrashLoop = true, OOM = true, StartError = true, ProbeFailed = true }
local BRIEF_RESTART = 60

local FAILED_POD = { kind = "Pod", status = { phase = "Failed" } }

---@param goal kubestatus.Goal
---@param record kubestatus.Record
---@return kubestatus.Member
function Member.new(goal, record)
    return setmetatable({ goal = goal, record = record }, Member)
end

---@param time? number
function Member:wake_by(time)
    if time then self.due = math.min(self.due or math.huge, time) end
end

---The state to judge it by.
---@return kubestatus.Model
function Member:model()
    local record = self.record
    return History.finished_state(record) or record.model
end

---Whether it is a Job or a pod that ran to its end, which no deletion undoes.
---@return boolean
function Member:has_finished()
    if History.finished_state(self.record) then return true end
    local kind = self.record.kind
    local verdict = (kind == "Job" or kind == "Pod") and core.status(self:model())
    return verdict and verdict.final and verdict.status ~= "Terminating" or false
end

---@return boolean
function Member:has_ended_well()
    if not self:has_finished() then return false end
    local is_accepted = self.diagnosis ~= nil and self.diagnosis.action == "accept"
    return is_accepted or assert(core.status(self:model())).status == "Current"
end

---@param diagnosis kubestatus.Diagnosis
---@param reason string
---@param message string
---@return kubestatus.Diagnosis
local function in_progress(diagnosis, reason, message)
    return {
        kind = diagnosis.kind,
        namespace = diagnosis.namespace,
        name = diagnosis.name,
        uid = diagnosis.uid,
        available = diagnosis.available,
        status = "InProgress",
        reason = reason,
        message = message,
        final = false,
        conditions = {
            { type = "Reconciling", status = "True", reason = reason, message = message },
        },
    }
end

---@param now number
---@param unix number
---@return number? seconds for which it may still be waiting for its first status
function Member:status_grace_left(now, unix)
    if not self.goal.resource.has_status or not self.record.model:is_custom() then return nil end
    -- Creation times are cut to whole seconds, and the cluster's clock may be ahead of ours.
    local created = (self.record.model:facts().created or unix) + 1
    local left = STATUS_GRACE - math.max(unix - created, now - self.first_seen)
    local status = left > 0 and (read.object(self.record) or {}).status
    local is_blank = status == nil or (type(status) == "table" and next(status) == nil)
    return is_blank and left or nil
end

---What a wait demands beyond the verdict.
---@param diagnosis kubestatus.Diagnosis
---@param options kubestatus.WaitOptions
---@param now number
---@param unix number
---@return kubestatus.Diagnosis? in its place, when the demands are not met
function Member:unmet_demand(diagnosis, options, now, unix)
    local wanted = self.goal.target.generation
    local generation = wanted and self.record.model:facts().generation
    if generation and generation < wanted then
        local message = ("generation is %d, not yet %d"):format(generation, wanted)
        return in_progress(diagnosis, "LatestGenerationNotObserved", message)
    end
    if diagnosis.status ~= "Current" then return nil end
    if options.finished and diagnosis.kind == "Pod" and not diagnosis.final then
        return in_progress(diagnosis, "PodNotFinished", "Pod is running and has not finished")
    end
    local left = self:status_grace_left(now, unix)
    self:wake_by(left and now + left)
    return left
        and in_progress(diagnosis, "NoStatus", "Its controller has not written a status yet")
end

---@param progress kubestatus.Progress
---@param now number
---@param unix number
---@return kubestatus.Diagnosis?, string?, kubestatus.Failure?
function Member:diagnose(progress, now, unix)
    local record, seconds = self.record, math.floor(unix)
    if not self.health or self.health.record ~= record then
        self.health = { record = record, answer = read.health(progress.health, record) }
    end
    local verdict, message, why = core.status(self:model(), nil, seconds, self.health.answer)
    if not verdict then return nil, message, why end
    local diagnosis = verdict --[[@as kubestatus.Diagnosis]]
    local unmet = self:unmet_demand(diagnosis, progress.options, now, unix)
    if unmet or verdict.status == "Current" or progress.options.deleted then
        return unmet or diagnosis
    end

    progress:follow_relatives(self)
    local explained, recheck, cause =
        core.explain(self:model(), progress.history:related(record), seconds, self.health.answer)
    if not explained then return nil, recheck, cause end
    self:wake_by(recheck and now + recheck - unix)
    if explained.status == "Terminating" and self:has_finished() then
        -- It had failed when it was first seen, and its deletion must not hide that.
        return tables.merged(explained, (assert(core.status(FAILED_POD))))
    end
    return explained
end

---@param diagnosis kubestatus.Diagnosis
---@param now number
---@return number seconds since its cause was first seen
function Member:age(diagnosis, now)
    local key = CRASHES[diagnosis.cause] and "crash" or diagnosis.cause or ""
    local generation, trouble = self.record.model:facts().generation, self.trouble
    if trouble and trouble.key == "crash" and trouble.generation == generation then
        -- It was still in its loop until this moment, if that is how it was last seen.
        if self.diagnosis and CRASHES[self.diagnosis.cause] then trouble.last = now end
        if now - trouble.last <= BRIEF_RESTART then
            if key == "" then return now - trouble.last end
        else
            trouble = nil
        end
    end
    if
        not trouble
        or trouble.key ~= key
        or (key == "crash" and trouble.generation ~= generation)
    then
        self.trouble = { key = key, generation = generation, since = now, last = now }
    end
    return now - self.trouble.since
end

---@param diagnosis kubestatus.Diagnosis
---@param now number
---@return boolean
function Member:has_fresh_deadline(diagnosis, now)
    if diagnosis.reason ~= "ProgressDeadlineExceeded" or diagnosis.kind ~= "Deployment" then
        self.deadline_seen = nil
        return false
    end
    local generation = self.record.model:facts().generation
    if not self.deadline_seen or self.deadline_seen.generation ~= generation then
        self.deadline_seen = { generation = generation, since = now }
    end
    local stands_at = self.deadline_seen.since + DEADLINE_GRACE
    self:wake_by(now < stands_at and stands_at or nil)
    return now < stands_at
end

---@param diagnosis kubestatus.Diagnosis
---@param options kubestatus.WaitOptions
---@param now number
---@return kubestatus.Action
function Member:choose_action(diagnosis, options, now)
    local age = self:age(diagnosis, now)
    if self:has_fresh_deadline(diagnosis, now) then return "wait" end
    if diagnosis.status == "Current" then return "accept" end
    local action, _, again =
        options.policy:decide(diagnosis, { age = age, attempt = options.attempt })
    self:wake_by(again and now + again)
    local is_hopeless = diagnosis.status == "Failed" and diagnosis.final
    return action == "wait" and is_hopeless and "fail" or action
end

local CODES = { fail = "failed", retry = "retry" }

---Sets `diagnosis`, `code` and `due`.
---@param progress kubestatus.Progress
---@param now number
---@param unix number
---@return true?, string?, kubestatus.Failure?
function Member:judge(progress, now, unix)
    self.first_seen, self.due = self.first_seen or now, nil
    local diagnosis, message, why = self:diagnose(progress, now, unix)
    if not diagnosis then return nil, message, why end
    local action = progress.options.deleted and "wait"
        or self:choose_action(diagnosis, progress.options, now)
    diagnosis.done, self.code = action == "accept", CODES[action]
    diagnosis.action = diagnosis.status ~= "Current" and action or nil
    if self.is_deleted and not self:has_finished() then
        diagnosis.status, diagnosis.reason, diagnosis.message =
            "NotFound", "Deleted", "Deleted before it finished"
        diagnosis.done, diagnosis.final, diagnosis.conditions = false, true, json.array()
        self.code = self.code or "gone"
    end
    if (self.diagnosis or {}).status ~= diagnosis.status then self.status_since = now end
    self.diagnosis = diagnosis
    return true
end

return Member
