---Fetches what is needed to explain an object, and no more.
local Family = require("kubestatus.family")
local kinds = require("kubestatus.kinds")
local read = require("kubestatus.source.read")
local selector = require("kubestatus.selector")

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

---The kinds whose objects can explain this record's trouble.
---@param record kubestatus.Record
---@return kubestatus.Resource[] owned
---@return boolean has_events whether events can say anything
---@return string? selector that all of the owned ones match
function M.needs(record)
    local key = kinds.key_of(record)
    if OWNED[key] then return OWNED[key], true, selector.of_workload(record) end
    if record.model:is_custom() then return ANYTHING, true end
    return {}, key == K.Pod.key or key == K.PersistentVolumeClaim.key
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

---@param resource kubestatus.Resource
---@param query kubestatus.Query
---@param with_text? boolean
function Gathering:list(resource, query, with_text)
    if self.failure or self.missing[#self.missing] == resource.kind then return end
    query.namespace, query.all_namespaces = self.root.namespace, not self.root.namespace
    local records, message, why = read.records(self.backend, self.call, resource, query, with_text)
    for _, record in ipairs(records or {}) do
        self.family:add(record)
    end
    if why and (why.code == "forbidden" or why.code == "not_found") then
        self.missing[#self.missing + 1] = resource.kind
    else
        self.message, self.failure = message, why
    end
end

---Only the newest Job is explained, so only its pods are read.
function Gathering:list_for_cron_job()
    self:list(K.Job, {}, true)
    local jobs, latest = self.family:descendants(self.root), -math.huge
    for _, job in ipairs(jobs) do
        latest = math.max(latest, job.model:facts().created or 0)
    end
    for _, job in ipairs(jobs) do
        if (job.model:facts().created or 0) == latest then
            self:list(K.Pod, { selector = selector.of_workload(job) })
        end
    end
end

---An owner that nothing has listed yet, of a kind that has not been tried.
---@param tried table<string, true>
---@return kubestatus.Parent?
function Gathering:unknown_owner(tried)
    for uid, children in pairs(self.family.children) do
        local _, child = next(children)
        for _, parent in ipairs(self.family.by_uid[uid] and {} or child.model:parents()) do
            local key = parent.kind and parent.uid ~= self.root.uid and kinds.key_of(parent)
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
        if not owner then return end
        local resource = self.backend:resolve(self.call, owner.kind, owner.api_version)
        if resource then self:list(resource, {}) end
    end
end

function Gathering:list_events()
    local subjects = self.family:descendants(self.root)
    subjects[#subjects + 1] = self.root
    if #subjects > MOST_EVENT_LISTS then return self:list(K.Event, {}) end
    for _, subject in ipairs(subjects) do
        if subject.uid then
            self:list(K.Event, { field_selector = "involvedObject.uid=" .. subject.uid })
        end
    end
end

---@param backend kubestatus.Backend
---@param root kubestatus.Record
---@return kubestatus.Record[], string[]
local function from_memory(backend, root)
    local owned, has_events = M.needs(root)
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
    local owned, has_events, labels = M.needs(root)
    if kinds.key_of(root) == K.CronJob.key then
        gathering:list_for_cron_job()
    else
        for _, resource in ipairs(owned) do
            gathering:list(resource, { selector = labels })
        end
    end
    if owned == ANYTHING then gathering:list_go_betweens() end
    if has_events and not without_events then gathering:list_events() end
    if gathering.failure then return nil, gathering.message, gathering.failure end
    return gathering.family:descendants(root), gathering.missing
end

return M
