---The goal of client:wait_pods: enough pods of a Job, a CronJob or a selector are in a phase.
local Goal = require("kubestatus.wait.goal")
local core = require("kubestatus.core")
local failure = require("kubestatus.util.failure")
local kinds = require("kubestatus.source.kinds")
local sync = require("kubestatus.sync")
local tables = require("kubestatus.util.tables")

---@class kubestatus.PodCount: kubestatus.AnyGoal
---@field judge kubestatus.Judge
---@field count integer
---@field package guard? kubestatus.Goal for the Job that the name means
---@field package options kubestatus.WaitPodsOptions
---@field package phase string
---@field package is_phase_final boolean
---@field package pods? kubestatus.StoreTarget
---@field package owners kubestatus.StoreTarget[] a CronJob's Jobs, and then itself
---@field package evictions? kubestatus.StoreTarget the events that may be the only sign of one
---@field package evicted table<string, kubestatus.Record> those events, by the uid of the pod
---@field package seen table<string, kubestatus.Change> by uid, the pods that exist or may count
---@field package counted table<string, true>
---@field package jobs table<string, kubestatus.Record> a CronJob's, pruned ones included
---@field package reported? integer
---@field package last_owner? table
---@field package cron_job? kubestatus.Record
local Count = {}
Count.__index = Count

---@package
---@param resource kubestatus.Resource
---@param scope kubestatus.Query
---@return kubestatus.StoreTarget
function Count:follow(resource, scope)
    local options = self.options
    scope.namespace, scope.all_namespaces = options.namespace, not options.namespace
    -- Only the server can tell whether the user's own selectors are sound.
    local is_exact = resource == kinds.of.Pod and options.selector ~= nil
    local fields = { purpose = "records", is_exact = is_exact, goal = self }
    return self.judge.query:add(resource, scope, fields)
end

function Count:take(change)
    local target, record, scope = change.target, change.record, change.scope
    if scope then
        if scope.failure and not (target.name or target == self.evictions) then
            error(scope.failure)
        end
        scope.has_targets = true
    elseif target == self.pods then
        self:recount(("%s %s"):format(record.name, record.uid), change)
    elseif target == self.evictions then
        self.evicted[record.subject_uid or ""] = record
    elseif target.name then
        self.cron_job = record
    elseif record:belongs_to_cron_job(self.options.cronjob) then
        -- It may be of a new CronJob of that name, which the CronJobs' watch has yet to show.
        self.jobs[record.uid] = record
    end
    if scope or change.is_new and target ~= self.pods then self.judge.pending[self] = true end
    self.judge:review(self)
end

---Which pods count turns on the Job, and on whether it can be read.
function Count:after_review()
    local owner = self:job() or self.guard.scope
    if owner ~= self.last_owner then self.judge.pending[self] = true end
    self.last_owner = owner
    self.judge:review(self)
end

---@param judge kubestatus.Judge which gains it
---@param options kubestatus.WaitPodsOptions with a namespace and a phase
---@return kubestatus.PodCount
function Count.add(judge, options)
    local self = setmetatable({ judge = judge, options = options, count = 0, owners = {} }, Count)
    self.seen, self.counted, self.jobs, self.evicted = {}, {}, {}, {}
    self.phase, self.is_phase_final = options.phase, core.is_final_phase(options.phase)
    if options.job then
        local job = { kind = "Job", namespace = options.namespace, name = options.job }
        self.guard = Goal.add_all(judge, job, { is_guard = true, stable_for = 0 })[1]
        self.guard.parent = self
    elseif options.cronjob then
        self.owners[1] = self:follow(kinds.of.Job, {})
        self.owners[2] = self:follow(kinds.of.CronJob, { name = options.cronjob })
    end
    if self.phase == "Succeeded" and not options.compat then
        self.evictions = self:follow(kinds.of.Event, { field_selector = "reason=Evicted" })
    end
    return judge:add_goal(self)
end

---@return kubestatus.Member? the Job, even once it is deleted
function Count:job()
    return self.guard and self.guard:member()
end

---@package
---@return boolean? whether the Job is asked for, and cannot be read
function Count:lacks_job()
    return self.guard and self.guard.scope and self.guard.scope.is_missing
end

---@package
---@param pod kubestatus.Record
---@return boolean?
function Count:owns(pod)
    local options, job = self.options, self:job()
    local name = options.job or options.cronjob
    if not name then return true end
    if options.compat then return pod:belongs_to_job(name, nil, true) end
    if options.cronjob then
        local cron_job_uid = self.cron_job and self.cron_job.uid
        return tables.any(pod.owner_uids, function(uid)
            return self.jobs[uid] and self.jobs[uid]:belongs_to_cron_job(name, cron_job_uid)
        end)
    end
    -- While the Job is known not to exist, a pod of its name is of an earlier Job.
    return (job or self:lacks_job()) and pod:belongs_to_job(name, job and job.change.record.uid)
end

---@package
---@param key string
---@param change kubestatus.Change
function Count:recount(key, change)
    local pod, phase, compat = change.record, self.phase, self.options.compat
    local is_in_phase = pod:counts_in_phase(change.before, change.is_deleted, phase, compat)
    self:uncount(key)
    self.seen[key] = (is_in_phase or not change.is_deleted) and change or nil
    if not (is_in_phase and self:owns(pod)) or self.evicted[pod.uid] then return end
    self.counted[key], self.count = true, self.count + 1
end

---@package
---@param key string
function Count:uncount(key)
    if self.counted[key] then self.count = self.count - 1 end
    self.counted[key] = nil
end

---A Job says which labels its pods have, so that no other pod need be read.
---@package
function Count:follow_pods()
    local options, job = self.options, self:job()
    local is_narrowed = self.guard and not options.compat and not self:lacks_job()
    if is_narrowed and not job then return end
    local terms = { is_narrowed and job and job.change.record.selector or nil }
    terms[#terms + 1] = options.selector ~= "" and options.selector or nil
    local selector = terms[1] and table.concat(terms, ",")
    if self.pods and self.pods.selector == selector then return end
    if self.pods then self.judge.query:remove(self.pods) end
    for key in pairs(self.seen) do
        if not (self.is_phase_final and self.counted[key]) then
            self:uncount(key)
            self.seen[key] = nil
        end
    end
    local scope = { selector = selector, field_selector = options.field_selector }
    self.pods = self:follow(kinds.of.Pod, scope)
end

function Count:advance()
    self:follow_pods()
    for key, change in pairs(self.seen) do
        self:recount(key, change)
    end
    self.judge:review(self)
    return self.guard and not self.guard:is_known()
end

---@return boolean whether the count means anything yet
function Count:is_known()
    for _, target in ipairs(tables.extend({ self.pods }, self.owners)) do
        if not target.scope then return false end
    end
    if self.evictions and not self.evictions.scope then return false end
    return not self.guard or self.guard:is_known()
end

---The pods of a deleted Job do not count, unless it had ended.
---@package
---@return boolean?
function Count:has_only_orphans()
    local job = not self.options.compat and self:job()
    return job and job.change.is_deleted and not (self.is_phase_final and job.change.has_finished)
end

function Count:is_met()
    return self:is_known() and not self:has_only_orphans() and self.count >= self.options.count
end

function Count:add_inputs(inputs)
    local scopes = self.is_phase_final and inputs.ended or inputs.scopes
    for _, target in pairs({ self.pods, self.guard, tables.unpack(self.owners) }) do
        if target.scope then scopes[target.scope] = true end
    end
    if self.evictions then inputs.scopes[self.evictions.scope] = true end
end

---Here `on_change` is given only the count.
---@return integer[]
function Count:news()
    if not self:is_known() or self.reported == self.count then return {} end
    self.reported = self.count
    return { self.count }
end

---@return kubestatus.Summary[] by name
function Count:summaries()
    return tables.map(tables.sorted_keys(self.counted), function(key)
        local change = self.seen[key]
        local state = change.before and change.before.has_ended and change.before or change.record
        return (failure.try(core.pod, state, self.judge.query:judged_at()))
    end)
end

---The pods that might have counted, each judged by itself.
---@return kubestatus.Diagnosis[]? by name; nil if the pods were never listed
function Count:diagnose_uncounted()
    if not (self.pods and self.pods.scope) then return nil end
    return tables.map(tables.sorted_keys(self.seen), function(key)
        local change = self.seen[key]
        local events = { self.evicted[change.record.uid] }
        return not (self.counted[key] or change.is_deleted)
            and self:owns(change.record)
            and (failure.try(core.explain, change.record, events, self.judge.query:judged_at()))
    end)
end

---The Job or CronJob, if it is known never to have appeared. Under `compat` it need not exist.
---@return kubestatus.StoreTarget?
function Count:absent_owner()
    local has_appeared = self:job() or self.cron_job or next(self.jobs) or self.count > 0
    if has_appeared or self.options.compat then return nil end
    local owners = self.guard and { self.guard.added } or self.owners
    local listed_since = self.judge.final_list_time or 0
    for _, owner in ipairs(owners) do
        if not (owner.scope and sync.is_confirmed(owner.scope, listed_since)) then return nil end
    end
    local named = owners[#owners]
    return named and named.scope.is_listed and named or nil
end

---@return string?
function Count:problem()
    if self:has_only_orphans() then return "the Job was deleted" end
    return self.pods and sync.problem_of(self.pods.scope or self.pods.demanded)
        or self.guard and self.guard:problem()
end

return Count
