---The goal of client:wait_pods: enough pods of a Job, a CronJob or a selector are in a phase.
local failure = require("kubestatus.util.failure")
local Goal = require("kubestatus.wait.goal")
local core = require("kubestatus.core")
local history = require("kubestatus.hub.history")
local kinds = require("kubestatus.source.kinds")
local tables = require("kubestatus.util.tables")

---@class kubestatus.PodCount: kubestatus.AnyGoal
---@field count integer
---@field guard? kubestatus.Goal for the Job that the name means
---@field subscription kubestatus.Subscription
---@field package options kubestatus.WaitPodsOptions
---@field package is_phase_final boolean
---@field package pods? kubestatus.View
---@field package owners kubestatus.View[] a CronJob's Jobs, and then itself
---@field package in_phase table<string, kubestatus.Record> by uid, whoever they belong to
---@field package counted table<string, true>
---@field package jobs table<string, kubestatus.Record> a CronJob's, pruned ones included
---@field package cron_job? kubestatus.Record
local Count = {}
Count.__index = Count

local K = kinds.of

---@param subscription kubestatus.Subscription
---@param options kubestatus.WaitPodsOptions with a namespace and a phase
---@return kubestatus.PodCount
function Count.new(subscription, options)
    local self = { subscription = subscription, options = options, count = 0, owners = {} }
    self.in_phase, self.counted, self.jobs = {}, {}, {}
    self.is_phase_final = core.is_final_phase(options.phase)
    local namespace = options.namespace
    if options.job then
        local job = { kind = "Job", namespace = namespace, name = options.job }
        self.guard = Goal.all_of(subscription, job, { is_guard = true, stable_for = 0 })[1]
        function self.guard.after_change(judge, change)
            if change.type == "ADDED" then judge:requeue(self) end
            judge:review(self)
        end
    elseif options.cronjob then
        local cron_job = { resource = K.CronJob, namespace = namespace, name = options.cronjob }
        self.owners[1] = subscription:follow({ resource = K.Job, namespace = namespace }, self)
        self.owners[2] = subscription:follow(tables.merged(cron_job, { is_optional = true }), self)
    end
    return setmetatable(self, Count)
end

---@return kubestatus.Member? the Job, even once it is deleted
function Count:job()
    return self.guard and self.guard:member()
end

---@package
---@param pod kubestatus.Record
---@return boolean
function Count:owns(pod)
    local options, model, job = self.options, pod.model, self:job()
    local name = options.job or options.cronjob
    if not name then return true end
    if options.compat then return model:belongs_to_job(name, nil, true) end
    if options.cronjob then
        return tables.any(model:owners(), function(owner)
            local parent, uid = self.jobs[owner.uid], self.cron_job and self.cron_job.uid
            return parent and core.belongs_to_cron_job(parent.model, name, uid)
        end)
    end
    -- While the Job is known not to exist, a pod of its name is of an earlier Job.
    local may_exist = job or self.guard.view and self.guard.view.is_missing
    return may_exist and model:belongs_to_job(name, job and job.record.uid) or false
end

---@package
---@param uid string
function Count:recount(uid)
    local counts = self.in_phase[uid] ~= nil and self:owns(self.in_phase[uid])
    self.count = self.count + (counts and 1 or 0) - (self.counted[uid] and 1 or 0)
    self.counted[uid] = counts or nil
end

---A Job says which labels its pods have, so that no other pod need be read.
---@package
function Count:follow_pods()
    local options, job = self.options, self:job()
    local is_narrowed = self.guard and not options.compat and not (self.guard.view or {}).is_missing
    if is_narrowed and not job then return end
    local terms = { is_narrowed and job and job.record.model:selector() or nil }
    terms[#terms + 1] = options.selector ~= "" and options.selector or nil
    local selector = terms[1] and table.concat(terms, ",")
    if self.pods and self.pods.need.selector == selector then return end
    if self.pods then self.subscription:release(self.pods) end
    for uid in pairs(not self.is_phase_final and self.in_phase or {}) do
        self.in_phase[uid] = nil
        self:recount(uid)
    end
    local need = { resource = K.Pod, namespace = options.namespace, selector = selector }
    need.field_selector = options.field_selector ~= "" and options.field_selector or nil
    -- Only the server can tell whether the user's own selectors are sound.
    need.is_exact = options.selector ~= nil or options.field_selector ~= nil
    self.pods = self.subscription:follow(need, self)
end

function Count:advance(judge)
    self:follow_pods()
    for uid in pairs(self.in_phase) do
        self:recount(uid)
    end
    judge:review(self)
    return self.guard and not self.guard:is_known()
end

---@package
---@param change kubestatus.Change
function Count:observe_pod(change)
    local pod, options = change.record, self.options
    local is_gone, as_aws_tester = change.type == "DELETED", options.compat ~= nil
    local counts =
        core.counts_in_phase(pod.model, pod.before, is_gone, options.phase, as_aws_tester)
    self.in_phase[pod.uid] = counts and pod or nil
    self:recount(pod.uid --[[@as string]])
end

function Count:observe(judge, change)
    local record = change.record
    if change.view == self.pods then
        self:observe_pod(change)
    elseif change.view == self.owners[2] then
        self.cron_job = record
    elseif core.belongs_to_cron_job(record.model, self.options.cronjob) then
        -- It may be of a new CronJob of that name, which the CronJobs' watch has yet to show.
        self.jobs[record.uid] = record
    end
    if change.view ~= self.pods and change.type == "ADDED" then judge:requeue(self) end
    judge:review(self)
end

---@return boolean whether the count means anything yet
function Count:is_known()
    if self.guard and not self.guard:is_known() then return false end
    for _, view in ipairs(self.owners) do
        if not (view.is_listed or view.is_missing) then return false end
    end
    return not self.pods or self.pods.is_listed == true
end

---The pods of a deleted Job do not count, unless it had ended.
---@package
---@return boolean
function Count:has_only_orphans()
    local job = not self.options.compat and self:job()
    if not (job and job.is_deleted) then return false end
    return not (self.is_phase_final and job:has_finished())
end

function Count:is_met()
    return self:is_known() and not self:has_only_orphans() and self.count >= self.options.count
end

function Count:add_inputs(inputs)
    local views = inputs[self.is_phase_final and "ended" or "views"]
    for _, view in ipairs(tables.extend({ self.pods }, self.owners)) do
        views[view] = true
    end
    if self.guard then views[self.guard.view] = true end
end

---@return kubestatus.Summary[] by name
function Count:summaries()
    local by_key, now = {}, self.subscription.backend:time()
    for uid in pairs(self.counted) do
        local pod = self.in_phase[uid]
        by_key[pod.name .. " " .. uid] =
            failure.public(core.pod)(history.ended_state(pod) or pod.model, now)
    end
    return tables.sorted_values(by_key)
end

---The pods that might have counted, each judged by itself.
---@return kubestatus.Diagnosis[]? by name; nil if the pods were never listed
function Count:diagnose_uncounted()
    if not (self.pods and self.pods.is_listed) then return nil end
    local by_key, graph, now = {}, core.graph(), self.subscription.backend:time()
    for uid, pod in pairs(self.pods.records) do
        if not self.counted[uid] and self:owns(pod) then
            by_key[pod.name .. " " .. uid] = failure.public(graph.explain)(graph, pod.model, now)
        end
    end
    return tables.sorted_values(by_key)
end

---The Job or CronJob, if it is known never to have appeared. Under `compat` it need not exist.
---@param final_list_time number
---@return {kind: string, name: string}?
function Count:absent_owner(final_list_time)
    local options, view = self.options, self.guard and self.guard.view or self.owners[2]
    local has_appeared = self:job() or self.cron_job or next(self.jobs) or self.count > 0
    if not (view and view.is_listed) or options.compat or has_appeared then return nil end
    for _, one in ipairs(self.guard and { view } or self.owners) do
        if not self.subscription:is_confirmed(one, final_list_time) then return nil end
    end
    return { kind = view.need.resource.kind, name = view.need.name }
end

---@return string?
function Count:problem()
    if self:has_only_orphans() then return "the Job was deleted" end
    return self.pods and self.subscription:problem_of(self.pods)
        or self.guard and self.guard:problem()
end

return Count
