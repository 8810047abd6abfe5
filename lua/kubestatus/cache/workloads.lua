---A cache's workloads: which of them stand by themselves, and which may have changed.
local failure = require("kubestatus.util.failure")
local Schedule = require("kubestatus.schedule")
local core = require("kubestatus.core")
local read = require("kubestatus.backend.read")
local tables = require("kubestatus.util.tables")

---@class kubestatus.Workload
---@field record kubestatus.Record for one that is deleted, its last state
---@field resource kubestatus.Resource
---@field terms? kubestatus.Terms
---@field is_silent_owner? boolean it is Current by itself, whatever the state of what it owns
---@field is_deleted? boolean
---@field is_stale? boolean
---@field orphaned? number when it was first seen without its owner

---@class kubestatus.Workloads
---@field by_uid table<string, kubestatus.Workload>
---@field rechecks kubestatus.Schedule of workloads
---@field package memory kubestatus.CacheMemory
---@field package resources table<string, kubestatus.Resource> by key, and by kind
---@field package owned table<string, table<kubestatus.Workload, true>> by the owner's uid
---@field package stale kubestatus.Workload[]
local Workloads = {}
Workloads.__index = Workloads

---@param memory kubestatus.CacheMemory
---@param resources kubestatus.Resource[] of which those with a status count
---@return kubestatus.Workloads
function Workloads.new(memory, resources)
    local self = { memory = memory, resources = {}, by_uid = {}, owned = {}, stale = {} }
    self.rechecks = Schedule.new()
    for _, resource in ipairs(resources) do
        if core.has_status(resource.kind, resource.api_version) ~= false then
            self.resources[resource.key], self.resources[resource.kind] = resource, resource
        end
    end
    return setmetatable(self, Workloads)
end

---@package
---@param workload? kubestatus.Workload
function Workloads:mark_stale(workload)
    if not workload or workload.is_stale then return end
    workload.is_stale, self.stale[#self.stale + 1] = true, workload
end

---@package
---@param record kubestatus.Record
function Workloads:mark_above(record)
    -- Until the first list is whole, all are stale.
    if not self.memory.has_synced then return end
    for _, key in ipairs(self.memory.graph:above(record.model)) do
        self:mark_stale(self.by_uid[key])
    end
end

---@package
---@param uid string
function Workloads:mark_below(uid)
    local uids, is_seen = { uid }, {}
    for _, owner in ipairs(uids) do
        for workload in pairs(self.owned[owner] or {}) do
            if not is_seen[workload] then uids[#uids + 1] = workload.record.uid end
            is_seen[workload] = true
            self:mark_stale(workload)
        end
    end
end

---@package
---@param workload kubestatus.Workload
---@param is_owned? true
function Workloads:index_by_owner(workload, is_owned)
    for _, owner in ipairs(workload.record.model:owners()) do
        local owned = self.owned[owner.uid] or {}
        owned[workload] = is_owned
        self.owned[owner.uid] = next(owned) and owned or nil
    end
end

---@param change kubestatus.Change that the memory has applied
function Workloads:note(change)
    local record, resource = change.record, change.view.need.resource
    self:mark_above(record)
    if not self.resources[resource.key] then return end
    local known = self.by_uid[record.uid]
    local workload = known or { resource = resource }
    if known then
        self:mark_above(known.record)
        self:index_by_owner(known, nil)
    end
    workload.record, workload.terms, workload.is_deleted = record, nil, change.type == "DELETED"
    self.by_uid[record.uid] = not workload.is_deleted and workload or nil
    if not workload.is_deleted then self:index_by_owner(workload, true) end
    self:mark_stale(workload)

    local was_silent = workload.is_silent_owner
    if resource.takes_scripts and record.model:facts().takes_scripts then
        local verdict = failure.public(core.status)(
            record.model,
            nil,
            self.memory:time(),
            self:terms_of(workload)
        )
        workload.is_silent_owner = verdict ~= nil and verdict.status == "Current"
    end
    if not known or workload.is_deleted or was_silent ~= workload.is_silent_owner then
        self:mark_below(record.uid)
    end
end

---Kept, since a health script may have to run for them.
---@param workload kubestatus.Workload
---@return kubestatus.Terms
function Workloads:terms_of(workload)
    workload.terms = workload.terms or read.terms(self.memory, workload.record, workload.resource)
    return workload.terms
end

---Those that a change or the time may have altered, in the order in which that happened.
---@param now integer
---@return kubestatus.Workload[]
function Workloads:take_stale(now)
    for _, workload in ipairs(self.rechecks:take(now)) do
        self:mark_stale(workload)
    end
    local stale = self.stale
    self.stale = {}
    for _, workload in ipairs(stale) do
        workload.is_stale = nil
    end
    return stale
end

---Whether a report would have it as an item. An orphan's owner is of a cached kind, and absent.
---@param workload kubestatus.Workload
---@return "top"|"orphan"|"owned"|"silently_owned"
function Workloads:place_of(workload)
    local record, place = workload.record, nil
    for _, uid in ipairs(self.memory.graph:owners(record.model)) do
        local owner = self.by_uid[uid]
        if uid == record.uid then return "top" end
        if owner and place ~= "owned" then
            place = owner.is_silent_owner and "silently_owned" or "owned"
        end
    end
    if place then return place end
    local is_orphan = tables.any(record.model:owners(), function(owner)
        local resource = self.resources[owner.kind]
        return resource and not self.memory:lacks(resource)
    end)
    return is_orphan and "orphan" or "top"
end

return Workloads
