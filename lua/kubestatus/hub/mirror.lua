---What is known of one kind in one scope. Lists and watch events go in, and changes come out.
local history = require("kubestatus.hub.history")
local tables = require("kubestatus.tables")

---@alias kubestatus.MirrorListener fun(record: kubestatus.Record, is_deleted: boolean)

---@class kubestatus.Mirror
---@field records table<string, kubestatus.Record> by uid
---@field package emit kubestatus.MirrorListener
local Mirror = {}
Mirror.__index = Mirror

---@param emit kubestatus.MirrorListener
---@return kubestatus.Mirror
function Mirror.new(emit)
    return setmetatable({ emit = emit, records = {} }, Mirror)
end

---Some aggregated APIs give no uid.
---@param record kubestatus.Record
---@return string
function Mirror.identify(record)
    record.uid = record.uid
        or ("%s/%s/%s"):format(record.kind, record.namespace or "", record.name or "")
    return record.uid
end

---@param record kubestatus.Record
---@return string?
function Mirror.version_of(record)
    record.resource_version = record.resource_version or record.model:facts().resource_version
    return record.resource_version
end

---Versions of one kind are ordered if they are numbers, as the API server's own are.
---@param a? string
---@param b? string
---@return boolean
function Mirror.is_later(a, b)
    if not (a and b and a:find("^%d+$") and b:find("^%d+$")) then return false end
    return #a > #b or (#a == #b and a > b)
end

---@param record kubestatus.Record
function Mirror:put(record)
    local previous = self.records[Mirror.identify(record)]
    local version = previous and Mirror.version_of(previous)
    if version and version == Mirror.version_of(record) then return end
    self.records[record.uid] = record
    history.note(record, previous)
    self.emit(record, false)
end

---@param record kubestatus.Record its last state
function Mirror:drop(record)
    local previous = self.records[Mirror.identify(record)]
    self.records[record.uid] = nil
    history.note(record, previous, true)
    self.emit(record, true)
end

---Takes a whole list. Deletions come first, so that an object leaves before its namesake comes.
---@param records kubestatus.Record[]
function Mirror:replace(records)
    local listed = {}
    for _, record in ipairs(records) do
        listed[Mirror.identify(record)] = true
    end
    for uid, record in pairs(self.records) do
        if not listed[uid] then self:drop(tables.merged(record)) end
    end
    for _, record in ipairs(records) do
        self:put(record)
    end
end

---What a watch has yet to deliver for the mirror to be at least as new as a list.
---@param records kubestatus.Record[]
---@param version? string the list's
---@return table<string, string|true> awaited by uid: a version, or true for its deletion
function Mirror:lag_behind(records, version)
    local awaited = {}
    for uid, record in pairs(self.records) do
        awaited[uid] = not Mirror.is_later(Mirror.version_of(record), version) or nil
    end
    for _, record in ipairs(records) do
        local held, listed = self.records[Mirror.identify(record)], Mirror.version_of(record)
        local own = held and Mirror.version_of(held)
        local is_shown = held and (own == listed or Mirror.is_later(own, listed))
        awaited[record.uid] = not is_shown and (listed or "") or nil
    end
    return awaited
end

return Mirror
