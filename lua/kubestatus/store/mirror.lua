---What is known of one kind in one scope. Lists and watch events go in, and changes come out.

---@class kubestatus.Change
---@field type "ADDED"|"MODIFIED"|"DELETED"
---@field resource kubestatus.Resource
---@field record kubestatus.Record for DELETED, the last state that was seen
---@field previous? kubestatus.Record

---@class kubestatus.Mirror
---@field records table<string, kubestatus.Record> by uid
---@field package resource kubestatus.Resource
---@field package emit fun(change: kubestatus.Change)
local Mirror = {}
Mirror.__index = Mirror

---@param resource kubestatus.Resource
---@param emit fun(change: kubestatus.Change)
---@return kubestatus.Mirror
function Mirror.new(resource, emit)
    return setmetatable({ resource = resource, emit = emit, records = {} }, Mirror)
end

---Some aggregated APIs give no uid.
---@param record kubestatus.Record
---@return string
local function identify(record)
    record.uid = record.uid
        or ("%s/%s/%s"):format(record.kind, record.namespace or "", record.name or "")
    return record.uid
end

---@param record kubestatus.Record
---@return string?
local function version_of(record)
    record.resource_version = record.resource_version or record.model:facts().resource_version
    return record.resource_version
end

---@param record kubestatus.Record
function Mirror:put(record)
    local previous = self.records[identify(record)]
    local version = previous and version_of(previous)
    local gains_text = record.text and not (previous or record).text
    if version and version == version_of(record) and not gains_text then return end
    self.records[record.uid] = record
    local kind = previous and "MODIFIED" or "ADDED"
    self.emit({ type = kind, resource = self.resource, record = record, previous = previous })
end

---@param record kubestatus.Record
function Mirror:drop(record)
    local previous = self.records[identify(record)]
    self.records[record.uid] = nil
    self.emit({ type = "DELETED", resource = self.resource, record = record, previous = previous })
end

---Takes a whole list. Deletions come first, so that an object leaves before its namesake comes.
---@param records kubestatus.Record[]
function Mirror:replace(records)
    local listed = {}
    for _, record in ipairs(records) do
        listed[identify(record)] = true
    end
    for uid, record in pairs(self.records) do
        if not listed[uid] then self:drop(record) end
    end
    for _, record in ipairs(records) do
        self:put(record)
    end
end

return Mirror
