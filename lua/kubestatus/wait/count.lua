---The goal of client:wait_pods: enough pods of a Job, a CronJob or a selector are in a phase.
local Goal = require("kubestatus.wait.goal")
local core = require("kubestatus.core")
local failure = require("kubestatus.util.failure")
local kinds = require("kubestatus.source.kinds")
local sync = require("kubestatus.sync")
local tables = require("kubestatus.util.tables")

---@class kubestatus.CountedTarget: kubestatus.StoreTarget
---@field scope? kubestatus.Scope once it has answered

---@class kubestatus.PodCount: kubestatus.AnyGoal
---@field judge kubestatus.Judge
---@field count integer
---@field package guard? kubestatus.Goal for the Job that the name means
---@field package options kubestatus.WaitPodsOptions
---@field package is_phase_final boolean
---@field package pods? kubestatus.CountedTarget
---@field package owners kubestatus.CountedTarget[] a CronJob's Jobs, and then itself
---@field package seen table<string, kubestatus.Change> by uid, the pods that exist or may count
---@field package counted table<string, true>
---@field package jobs table<string, kubestatus.Record> a CronJob's, pruned ones included
---@field package cron_job? kubestatus.Record
local Count = {}
Count.__index = Count

---@package
---@param resource kubestatus.Resource
---@param scope kubestatus.Query
---@param take fun(change: kubestatus.Change)
---@return kubestatus.CountedTarget
function Count:follow(resource, scope, take)
    local options, judge = self.options, self.judge
    scope.namespace, scope.all_namespaces = options.namespace, not options.namespace
    -- Only the server can tell whether the user's own selectors are sound.
    local is_exact = resource == kinds.of.Pod and options.selector ~= nil
    local added = judge.query:add(resource, scope, { purpose = "records", is_exact = is_exact })
    ---@cast added kubestatus.CountedTarget
    function added.observe(change)
        if change.record then take(change) end
        if change.scope and change.scope.failure and not scope.name then
            error(change.scope.failure)
        end
        if change.scope then
            added.scope, change.scope.has_targets = change.scope, true
        end
        if change.scope or resource ~= kinds.of.Pod and change.is_new then
            judge.pending[self] = true
        end
        judge:review(self)
    end
    return added
end

---@param judge kubestatus.Judge which gains it
---@param options kubestatus.WaitPodsOptions with a namespace and a phase
---@return kubestatus.PodCount
function Count.add(judge, options)
    local self = setmetatable({ judge = judge, options = options, count = 0, owners = {} }, Count)
    self.seen, self.counted, self.jobs, self.is_phase_final =
        {}, {}, {}, core.is_final_phase(options.phase)
    if options.job then
        local job = { kind = "Job", namespace = options.namespace, name = options.job }
        local known = false
        self.guard = Goal.add_all(judge, job, { is_guard = true, stable_for = 0 })[1]
        function self.guard.after_review()
            local current = self:job() or self.guard.scope
            if current ~= known then
                known, judge.pending[self] = current, true
            end
            judge:review(self)
        end
    elseif options.cronjob then
        self.owners[1] = self:follow(kinds.of.Job, {}, function(change)
            -- It may be of a new CronJob of that name, which the CronJobs' watch has yet to show.
            if change.record:belongs_to_cron_job(options.cronjob) then
                self.jobs[change.record.uid] = change.record
            end
        end)
        self.owners[2] = self:follow(kinds.of.CronJob, { name = options.cronjob }, function(change)
            self.cron_job = change.record
        end)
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
        return tables.any(pod.owner_uids, function(uid)
            return self.jobs[uid]
                and self.jobs[uid]:belongs_to_cron_job(name, self.cron_job and self.cron_job.uid)
        end)
    end
    -- While the Job is known not to exist, a pod of its name is of an earlier Job.
    return (job or self:lacks_job()) and pod:belongs_to_job(name, job and job.change.record.uid)
end

---@package
---@param key string
---@param change? kubestatus.Change nil if the pod is no longer followed
function Count:recount(key, change)
    local options = self.options
    local is_in_phase = change
        and change.record:counts_in_phase(
            change.before,
            change.is_deleted,
            options.phase,
            options.compat
        )
    local counts = is_in_phase and self:owns(change.record)
    self.count = self.count + (counts and 1 or 0) - (self.counted[key] and 1 or 0)
    self.counted[key] = counts or nil
    self.seen[key] = change and (is_in_phase or not change.is_deleted) and change or nil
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
    if self.pods then self.judge.query.core:remove(self.pods) end
    for key in pairs(self.seen) do
        if not (self.is_phase_final and self.counted[key]) then self:recount(key, nil) end
    end
    local scope = { selector = selector, field_selector = options.field_selector }
    self.pods = self:follow(kinds.of.Pod, scope, function(change)
        self:recount(("%s %s"):format(change.record.name, change.record.uid), change)
    end)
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
    for _, target in pairs({ self.pods, self.guard, tables.unpack(self.owners) }) do
        if target.scope then
            inputs[self.is_phase_final and "ended" or "scopes"][target.scope] = true
        end
    end
end

---@return kubestatus.Summary[] by name
function Count:summaries()
    return tables.map(tables.sorted_keys(self.counted), function(key)
        local change = self.seen[key]
        local state = change.before and change.before.has_ended and change.before or change.record
        return (failure.try(core.pod, state, self.judge.query:now()))
    end)
end

---The pods that might have counted, each judged by itself.
---@return kubestatus.Diagnosis[]? by name; nil if the pods were never listed
function Count:diagnose_uncounted()
    if not (self.pods and self.pods.scope) then return nil end
    return tables.map(tables.sorted_keys(self.seen), function(key)
        local change = self.seen[key]
        return not (self.counted[key] or change.is_deleted)
            and self:owns(change.record)
            and (failure.try(core.explain, change.record, {}, self.judge.query:now()))
    end)
end

---The Job or CronJob, if it is known never to have appeared. Under `compat` it need not exist.
---@param final_list_time number
---@return kubestatus.StoreTarget?
function Count:absent_owner(final_list_time)
    local owner = self.guard or self.owners[2]
    local has_appeared = self:job() or self.cron_job or next(self.jobs) or self.count > 0
    if
        not (owner and owner.scope and owner.scope.is_listed)
        or self.options.compat
        or has_appeared
    then
        return nil
    end
    for _, one in ipairs(self.guard and { owner } or self.owners) do
        if not (one.scope and sync.is_confirmed(one.scope, final_list_time)) then return nil end
    end
    return self.guard and self.guard.added or self.owners[2]
end

---@return string?
function Count:problem()
    if self:has_only_orphans() then return "the Job was deleted" end
    return self.pods and sync.problem_of(self.pods.scope or self.pods.demanded)
        or self.guard and self.guard:problem()
end

return Count
