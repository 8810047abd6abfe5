---Calls a cache's `on_change` for each workload whose status or cause has changed.
local failure = require("kubestatus.util.failure")
local Resolver = require("kubestatus.backend.resolver")
local Workloads = require("kubestatus.cache.workloads")
local clock = require("kubestatus.util.clock")
local json = require("kubestatus.json")
local standing = require("kubestatus.report.standing")

---@alias kubestatus.CacheListener
---| fun(diagnosis: kubestatus.Diagnosis, previous: {status: string, cause: string?}?)

---What `on_change` last got for a workload. It is a copy, since the callback may alter a diagnosis.
---@class kubestatus.Notified
---@field kind string
---@field namespace? string
---@field name string
---@field status string
---@field cause? string
---@field is_explained? boolean it has ended, and a pod showed why

---@class kubestatus.CacheNotifier
---@field package on_change kubestatus.CacheListener
---@field package notified table<string, kubestatus.Notified> by uid; it outlives a run
---@field package memory kubestatus.CacheMemory
---@field package workloads kubestatus.Workloads
---@field package has_published? boolean in this run
local Notifier = {}
Notifier.__index = Notifier

-- A pod may be seen before its new owner, and outlives a deleted one until it is collected.
local ORPHAN_GRACE = 30

---@param on_change kubestatus.CacheListener
---@return kubestatus.CacheNotifier
function Notifier.new(on_change)
    return setmetatable({ on_change = on_change, notified = {} }, Notifier)
end

---Starts a run, which fills a memory of its own.
---@param memory kubestatus.CacheMemory
---@param resources kubestatus.Resource[] the kinds to notify of
function Notifier:begin(memory, resources)
    self.memory, self.workloads, self.has_published = memory, Workloads.new(memory, resources), nil
end

---@param call kubestatus.Call
---@param changes kubestatus.Change[] that the memory has applied
function Notifier:note(call, changes)
    for _, change in ipairs(changes) do
        self.workloads:note(change)
        call:give_turn()
    end
end

---@param call kubestatus.Call
---@return number when time alone could next change a diagnosis, on the monotonic clock
function Notifier:next_due(call)
    return clock.now() + self.workloads.rechecks.earliest - call.connection:unix()
end

---@package
---@param uid string
---@param diagnosis kubestatus.Diagnosis
function Notifier:notify(uid, diagnosis)
    local before = self.notified[uid]
    local notified =
        { kind = diagnosis.kind, namespace = diagnosis.namespace, name = diagnosis.name }
    notified.status, notified.cause = diagnosis.status, diagnosis.cause
    notified.is_explained = diagnosis.final and diagnosis.pod ~= nil
    self.notified[uid] = not diagnosis.left and notified or nil
    self.on_change(diagnosis, before and { status = before.status, cause = before.cause })
end

---@package
---@param uid string
function Notifier:notify_deleted(uid)
    local notified = self.notified[uid]
    if not notified then return end
    local diagnosis =
        { kind = notified.kind, namespace = notified.namespace, name = notified.name, uid = uid }
    diagnosis.status, diagnosis.reason = "NotFound", "Deleted"
    diagnosis.message, diagnosis.conditions = "Deleted, or no longer selected", json.array()
    diagnosis.final, diagnosis.left = true, true
    self:notify(uid, diagnosis)
end

---@param state kubestatus.Diagnosis
---@param notified kubestatus.Notified
---@return boolean
local function differs(state, notified)
    if state.status ~= notified.status then return true end
    -- Cleaning up the pod that showed why it failed does not change why.
    return state.cause ~= notified.cause and not (notified.is_explained and not state.pod)
end

---@package
---@param workload kubestatus.Workload
---@param now integer
---@return kubestatus.Diagnosis? changed
---@return integer? recheck
function Notifier:judge(workload, now)
    local model, notified = workload.record.model, self.notified[workload.record.uid]
    -- Once reported, it is followed until it is deleted, or an alert on it would never clear.
    local place = notified and "top" or self.workloads:place_of(workload)
    local orphaned = workload.orphaned or (self.has_published and now or -math.huge)
    workload.orphaned = place == "orphan" and orphaned or nil
    if place == "owned" then return nil end
    if place == "orphan" and now < orphaned + ORPHAN_GRACE then
        return nil, orphaned + ORPHAN_GRACE
    end

    local terms = self.workloads:terms_of(workload)
    local diagnosis, outlook =
        failure.public(self.memory.graph.explain)(self.memory.graph, model, now, terms)
    if not diagnosis then return nil end
    ---@cast outlook kubestatus.Outlook
    local state = standing.of(diagnosis)
    local is_skipped = notified and not differs(state, notified)
        or place == "silently_owned" and state.status == "Current"
        or place == "orphan" and state.status == "Terminating" and not state.cause
    if is_skipped then return nil, outlook.recheck end
    -- The resolver adds which kinds are missing, as it does for cache:explain.
    local whole = Resolver.new(self.memory, nil, now):diagnose({ { model = model, terms = terms } })
    return whole and standing.of(whole[1]) or state, outlook.recheck
end

---@package
---@param workload kubestatus.Workload
---@param now integer
function Notifier:update(workload, now)
    local uid, is_deleted = workload.record.uid, workload.is_deleted
    local changed, recheck = self:judge(workload, now)
    self.workloads.rechecks:set(workload, not is_deleted and recheck or nil)
    -- A Job may fail and be cleaned up within one batch of changes.
    if changed and (changed.final or not is_deleted) then self:notify(uid, changed) end
    if is_deleted then self:notify_deleted(uid) end
end

---What an interruption leaves out is found again by the next run.
---@param call kubestatus.Call
---@return true?, string?, kubestatus.Failure?
function Notifier:publish(call)
    local now, gone = self.memory:time(), {}
    for uid in pairs(self.has_published and {} or self.notified) do
        if not self.workloads.by_uid[uid] then gone[#gone + 1] = uid end
    end
    local stale = self.workloads:take_stale(now)
    for index = 1, #gone + #stale do
        local _, message, err = failure.public(call.check_abort)(call)
        if err then return nil, message, err end
        if gone[index] then
            self:notify_deleted(gone[index])
        else
            self:update(stale[index - #gone], now)
        end
        call:give_turn()
    end
    self.has_published = true
    return true
end

return Notifier
