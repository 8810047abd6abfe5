---The goal of client:wait_pods. It follows what the judge needs to count pods.
local Goal = require("kubestatus.wait.goal")
local kinds = require("kubestatus.source.kinds")
local sync = require("kubestatus.sync")

---@class kubestatus.PodCount: kubestatus.Goal
---@field options kubestatus.WaitPodsOptions
---@field guard? kubestatus.Goal for the Job that the name means
---@field reported? integer
local Count = setmetatable({}, { __index = Goal })
Count.__index = Count

---@package
---@param role kubestatus.Role
---@param resource kubestatus.Resource
---@param scope kubestatus.Query
---@param fields table
function Count:follow_here(role, resource, scope, fields)
    scope.namespace, scope.all_namespaces = self.options.namespace, not self.options.namespace
    self:follow(role, resource, scope, fields)
end

---@param judge kubestatus.Judge which gains it
---@param options kubestatus.WaitPodsOptions with a namespace and a phase
---@return kubestatus.PodCount
function Count.add_to(judge, options)
    local job = { kind = "Job", namespace = options.namespace, name = options.job }
    local guard = job.name and Goal.add_all(judge, job, { is_guard = true, stable_for = 0 })
    local self = Count:add({ judge = judge, options = options, lookup = {}, guard = guard })
    if options.cronjob then
        self:follow_here("jobs", kinds.of.Job, {}, { is_required = true })
        self:follow_here("cron_job", kinds.of.CronJob, { name = options.cronjob }, {})
    end
    if judge.core:start_count(self, options, guard) then
        self:follow_here("evictions", kinds.of.Event, { field_selector = "reason=Evicted" }, {})
    end
    return self
end

function Count:advance()
    local is_anew, selector = self.judge.core:recount(self)
    if not is_anew then return end
    self:unfollow("pods")
    local scope = { selector = selector, field_selector = self.options.field_selector }
    -- Only the server can tell whether the user's own selectors are sound.
    local fields = { is_required = true, is_exact = self.options.selector ~= nil }
    self:follow_here("pods", kinds.of.Pod, scope, fields)
end

---Here `on_change` is given only the count.
---@return integer[]
function Count:news()
    local count, is_known = self.judge.core:count_of(self)
    if not is_known or self.reported == count then return {} end
    self.reported = count
    return { count }
end

function Count:problem()
    local pods = self.following.pods
    return pods and sync.problem_of(pods.scope or pods.demanded)
        or self.guard and self.guard:problem()
end

return Count
