---Fetches what is needed to explain an object, and no more.
local Family = require("kubestatus.family")
local core = require("kubestatus.core")
local kinds = require("kubestatus.kinds")
local labels = require("kubestatus.selector.labels")
local read = require("kubestatus.backend.read")

local M = {}

local K = kinds.of

-- What each kind owns, top down. Any other built-in kind owns nothing that could explain it.
local OWNED = {
    [K.Deployment.key] = { K.ReplicaSet, K.Pod },
    [K.ReplicaSet.key] = { K.Pod },
    [K.StatefulSet.key] = { K.Pod },
    [K.DaemonSet.key] = { K.Pod },
    [K.Job.key] = { K.Pod },
    [K.CronJob.key] = { K.Job, K.Pod },
}
local ANYTHING = {
    K.Deployment,
    K.StatefulSet,
    K.DaemonSet,
    K.ReplicaSet,
    K.Job,
    K.PersistentVolumeClaim,
    K.Pod,
}

-- Beyond this many objects, one list of a namespace's events is cheaper than a list for each.
local MOST_EVENT_LISTS = 4
local MOST_UNKNOWN_OWNER_KINDS = 16

---@param record kubestatus.Record
---@return kubestatus.Resource[] owned
---@return boolean has_events
local function kinds_for(record)
    local key = kinds.key_of(record)
    if OWNED[key] then return OWNED[key], true end
    if record.model:is_custom() then return ANYTHING, true end
    return {}, key == K.Pod.key or key == K.PersistentVolumeClaim.key
end

---The kinds whose objects can explain this record's trouble.
---@param record kubestatus.Record
---@return kubestatus.Resource[] owned
---@return boolean has_events whether events can say anything
---@return string? selector that all of the owned ones match
function M.needs(record)
    local owned, has_events = kinds_for(record)
    return owned, has_events, OWNED[kinds.key_of(record)] and labels.of_workload(record)
end

---Whether a record's events, or its pods, could hold a cause.
---@param record kubestatus.Record
---@return boolean
local function is_suspect(record)
    local verdict = core.status(record.model)
    return record.model:is_custom() or not verdict or verdict.status ~= "Current"
end

---@class kubestatus.Gathering
---@field backend kubestatus.Backend
---@field call kubestatus.Call
---@field root kubestatus.Record
---@field family kubestatus.Family
---@field missing string[]
---@field message? string
---@field failure? kubestatus.Failure the first that was more than a lack of rights
local Gathering = {}
Gathering.__index = Gathering

---A lack of rights costs detail. Any other failure ends the gathering.
---@param kind string
---@param message? string
---@param why? kubestatus.Failure
function Gathering:note_failure(kind, message, why)
    if why and (why.code == "forbidden" or why.code == "not_found") then
        self.missing[#self.missing + 1] = kind
    elseif why then
        self.message, self.failure = message, why
    end
end

---@param resource kubestatus.Resource
---@param query kubestatus.Query
---@param with_text? boolean
---@return kubestatus.Record[]
function Gathering:list(resource, query, with_text)
    if self.failure or self.missing[#self.missing] == resource.kind then return {} end
    query.namespace, query.all_namespaces = self.root.namespace, not self.root.namespace
    local records, message, why = read.records(self.backend, self.call, resource, query, with_text)
    for _, record in ipairs(records or {}) do
        self.family:add(record)
    end
    self:note_failure(resource.kind, message, why)
    if self.backend:lacks(resource) then table.insert(self.missing, resource.kind) end
    return records or {}
end

---Lists a CronJob's Jobs, and returns the one that its diagnosis will tell of.
---@return kubestatus.Record?
function Gathering:last_job()
    local models = {}
    for index, job in ipairs(self:list(K.Job, {}, true)) do
        models[index] = job.model
    end
    local diagnosis = core.explain(self.root.model, models)
    return diagnosis and diagnosis.last_job and self.family.by_uid[diagnosis.last_job.uid]
end

---An owner that nothing has listed yet, of a kind that has not been tried.
---@param tried table<string, true>
---@return kubestatus.Parent?
function Gathering:unknown_owner(tried)
    for uid, children in pairs(self.family.children) do
        local _, child = next(children)
        local is_unknown = uid ~= self.root.uid and not self.family.by_uid[uid]
        for _, parent in ipairs(is_unknown and child and child.model:parents() or {}) do
            local key = parent.uid == uid and parent.kind and kinds.key_of(parent)
            if key and not tried[key] and not OWNED[key] then
                tried[key] = true
                return parent
            end
        end
    end
    return nil
end

---A custom resource may own its workloads through others, whose kinds only those workloads name.
function Gathering:list_go_betweens()
    local tried = {}
    for _ = 1, MOST_UNKNOWN_OWNER_KINDS do
        local owner = self:unknown_owner(tried)
        if not owner or self.failure then return end
        local resource, message, why =
            self.backend:resolve(self.call, owner.kind, owner.api_version)
        if resource then self:list(resource, {}) end
        self:note_failure(owner.kind, message, why)
    end
end

---@param top kubestatus.Record
function Gathering:list_events(top)
    local uids = { top.uid }
    for _, record in ipairs(self.family:descendants(top)) do
        if is_suspect(record) then uids[#uids + 1] = record.uid end
        if #uids > MOST_EVENT_LISTS then
            self:list(K.Event, {})
            return
        end
    end
    for _, uid in ipairs(uids) do
        self:list(K.Event, { field_selector = "involvedObject.uid=" .. uid })
    end
end

---@param top kubestatus.Record
---@param without_events? boolean
function Gathering:list_below(top, without_events)
    local owned, has_events, selector = M.needs(top)
    for _, resource in ipairs(owned) do
        self:list(resource, { selector = selector })
    end
    if owned == ANYTHING then self:list_go_betweens() end
    if has_events and not without_events then self:list_events(top) end
end

---@param backend kubestatus.Backend
---@param root kubestatus.Record
---@return kubestatus.Record[], string[]
local function from_memory(backend, root)
    local owned, has_events = kinds_for(root)
    local missing = {}
    for _, resource in ipairs(owned) do
        if backend:lacks(resource) then missing[#missing + 1] = resource.kind end
    end
    if has_events and backend:lacks(K.Event) then missing[#missing + 1] = K.Event.kind end
    return backend.family:descendants(root), missing
end

---@param backend kubestatus.Backend
---@param call kubestatus.Call
---@param root kubestatus.Record
---@param without_events? boolean
---@return kubestatus.Record[]? related
---@return string[]|string missing the kinds that could not be read, or the failure's message
---@return kubestatus.Failure? failure
function M.gather(backend, call, root, without_events)
    if backend.family then return from_memory(backend, root) end
    local gathering = setmetatable(
        { backend = backend, call = call, root = root, family = Family.new(), missing = {} },
        Gathering
    )
    if kinds.key_of(root) == K.CronJob.key then
        local job = gathering:last_job()
        if job and is_suspect(job) then gathering:list_below(job, without_events) end
    else
        gathering:list_below(root, without_events)
    end
    if gathering.failure then return nil, gathering.message, gathering.failure end
    return gathering.family:descendants(root), gathering.missing
end

return M
