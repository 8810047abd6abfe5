---The judge of client:wait_pods: counts the pods of a Job, a CronJob or a selector in a phase.
local History = require("kubestatus.store.history")
local core = require("kubestatus.core")
local kinds = require("kubestatus.kinds")
local tables = require("kubestatus.tables")

---@class kubestatus.PodCount: kubestatus.Judge
---@field count integer
---@field job? kubestatus.Record the Job that the name means, even once it is deleted
---@field package options kubestatus.WaitPodsOptions
---@field package feeds kubestatus.Feed[] the pods', then their owners'
---@field package history kubestatus.History
---@field package in_phase table<string, kubestatus.Record> by uid, whoever they belong to
---@field package counted table<string, true>
---@field package jobs table<string, kubestatus.Record> a CronJob's, pruned ones included
---@field package cron_job? kubestatus.Record
---@field package is_job_deleted? boolean
---@field package must_recount? boolean
---@field package met_since? number since when the count has seemed to be enough
---@field package judged_at? integer Unix time
---@field package announced? integer
local PodCount = {}
PodCount.__index = PodCount

local K = kinds.of
local FINAL_PHASES = { Succeeded = true, Failed = true }

---@param store kubestatus.Store
---@param options kubestatus.WaitPodsOptions with a namespace and a phase
---@return kubestatus.PodCount
function PodCount.new(store, options)
    local namespace = options.namespace
    local feeds = {
        store:follow(K.Pod, {
            namespace = namespace,
            selector = options.selector,
            field_selector = options.field_selector,
        }),
    }
    if options.job then
        feeds[2] =
            store:follow(K.Job, { namespace = namespace, name = options.job, is_optional = true })
    elseif options.cronjob then
        feeds[2] = store:follow(K.Job, { namespace = namespace })
        feeds[3] = store:follow(
            K.CronJob,
            { namespace = namespace, name = options.cronjob, is_optional = true }
        )
    end
    return setmetatable({
        options = options,
        feeds = feeds,
        history = History.new(),
        in_phase = {},
        counted = {},
        jobs = {},
        count = 0,
        must_recount = true,
    }, PodCount)
end

---@param job kubestatus.Record
---@param cron_job? kubestatus.Record without it, any of the name will do
---@return boolean
function PodCount:is_of_cron_job(job, cron_job)
    for _, owner in ipairs(job.model:parents()) do
        local is_same = not cron_job or cron_job.uid == owner.uid
        if owner.kind == "CronJob" and owner.name == self.options.cronjob and is_same then
            return true
        end
    end
    return false
end

---@param pod kubestatus.Record
---@return boolean
function PodCount:owns(pod)
    local options, model = self.options, pod.model
    if options.cronjob then
        if options.compat then return model:belongs_to_job(options.cronjob, nil, true) end
        for _, owner in ipairs(model:parents()) do
            local job = self.jobs[owner.uid]
            if job and self:is_of_cron_job(job, self.cron_job) then return true end
        end
        return false
    end
    if not options.job then return true end
    -- While the Job is known not to exist, a pod that it controls is an earlier namesake's.
    local is_leftover = not self.job and self.feeds[2].is_synced and model:facts().controller_kind
    if is_leftover and not options.compat then return false end
    return model:belongs_to_job(options.job, self.job and self.job.uid, options.compat ~= nil)
end

---@param uid string
function PodCount:recount(uid)
    local counts = self.in_phase[uid] ~= nil and self:owns(self.in_phase[uid])
    self.count = self.count + (counts and 1 or 0) - (self.counted[uid] and 1 or 0)
    self.counted[uid] = counts or nil
end

---@param change kubestatus.Change
function PodCount:observe_pod(change)
    local pod, phase = change.record, self.options.phase
    local facts = pod.model:facts()
    local is_in_phase, is_leaving = facts.phase == phase, change.type == "DELETED" or facts.deleting
    -- A pod that had ended stays counted when it is cleaned up. One that is stopped by its
    -- deletion may exit 0 without having done its work.
    local was_cut_short = (pod.before or facts.deleting) and not History.finished_state(pod)
    local is_lost = (is_leaving and not FINAL_PHASES[phase])
        or (was_cut_short and phase == "Succeeded")
    self.in_phase[pod.uid] = is_in_phase and not is_lost and pod or nil
    self:recount(pod.uid)
end

---@return "failed"|"gone"|nil
function PodCount:bad_ending()
    local verdict = self.job and core.status(self.job.model, nil, self.judged_at)
    if verdict and verdict.status == "Failed" then return "failed" end
    if verdict and self.is_job_deleted and not verdict.final then return "gone" end
    return nil
end

function PodCount:observe(change)
    local record, kind = change.record, change.resource.kind
    self.history:apply(change, function(uid)
        return self.job and self.job.uid == uid or nil
    end)
    if kind == "Pod" then return self:observe_pod(change) end
    self.must_recount = self.must_recount or change.type == "ADDED"
    if kind == "CronJob" then
        self.cron_job = record
    elseif self.options.job then
        -- A run that went badly does not give way to a namesake: it ends the wait.
        if self.job and self.job.uid ~= record.uid and self:bad_ending() then return end
        self.job, self.is_job_deleted = record, change.type == "DELETED"
    elseif self:is_of_cron_job(record) then
        -- It may be of a namesake that the CronJobs' feed has yet to tell of.
        self.jobs[record.uid] = record
    end
end

---@return kubestatus.Diagnosis?
function PodCount:diagnose_job()
    return self.job
        and (core.explain(self.job.model, self.history:related(self.job), self.judged_at))
end

function PodCount:lacks_cause()
    return (self:diagnose_job() or {}).cause == "Unknown"
end

function PodCount:decide(now, unix)
    self.judged_at = math.floor(unix)
    for _, feed in ipairs(self.feeds) do
        if not (feed.is_synced or feed.has_given_up) then return nil end
    end
    if self.must_recount then
        for uid in pairs(self.in_phase) do
            self:recount(uid)
        end
    end
    self.must_recount = false
    local pods, is_enough = self.feeds[1], self.count >= self.options.count
    self.met_since = is_enough and (self.met_since or now) or nil
    if is_enough and (FINAL_PHASES[self.options.phase] or pods:confirm(self.met_since)) then
        return "ok"
    end
    return self:bad_ending()
end

function PodCount:announce()
    if self.must_recount or self.announced == self.count then return end
    self.announced = self.count
    if self.options.on_change then self.options.on_change(self.count) end
end

---@return kubestatus.Summary[] by name
function PodCount:summaries()
    local by_key = {}
    for uid in pairs(self.counted) do
        local pod = self.in_phase[uid]
        by_key[pod.name .. " " .. uid] = core.pod(History.finished_state(pod) or pod.model)
    end
    return tables.sorted_values(by_key)
end

---The Job or CronJob, if it is known never to have appeared. Under `compat` it need not exist.
---@return {kind: string, name: string}?
function PodCount:absent_owner()
    local options, feed = self.options, self.feeds[#self.feeds]
    local name = options.job or options.cronjob
    local has_appeared = self.job or self.cron_job or next(self.jobs) or self.count > 0
    if not name or options.compat or has_appeared then return nil end
    if not feed.is_synced or feed.problem then return nil end
    return { kind = options.job and "Job" or "CronJob", name = name }
end

---@return string?
function PodCount:problem()
    return self.feeds[1].problem
end

return PodCount
