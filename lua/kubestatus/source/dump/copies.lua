---Which file of a folder has the newest copy of each object.
local kinds = require("kubestatus.source.kinds")
local tables = require("kubestatus.util.tables")

---@class kubestatus.Copies
---@field package versions table<string, table<string, string>> by kind and namespace, then name
---@field package holders table<string, table<string, kubestatus.DumpPart>> likewise
---@field package older table<kubestatus.DumpPart, table<string, table<string, true>>>
local Copies = {}
Copies.__index = Copies

local function new_table()
    return {}
end

---@return kubestatus.Copies
function Copies.new()
    local fields = { versions = tables.lazy(new_table), holders = tables.lazy(new_table) }
    fields.older = {}
    return setmetatable(fields, Copies)
end

---@param record kubestatus.Record
---@return string
local function scope_of(record)
    return kinds.key_of(record) .. "/" .. (record.namespace or "")
end

---Digits that sort by age. A server's resource versions grow across all its objects, so they also
---order two objects that had one name in turn. A manifest has none, and is the oldest.
---@param record kubestatus.Record
---@return string
local function version_of(record)
    local facts = record.model:facts()
    local digits = (facts.resource_version or ""):match("^0*(%d+)$")
    if digits then return ("1%04d%s"):format(#digits, digits) end
    return ("0%020d%020d"):format(math.max(facts.created or 0, 0), facts.generation or 0)
end

---Of two copies that are as new as each other, the later file's counts.
---@param part kubestatus.DumpPart
---@param record kubestatus.Record
function Copies:note(part, record)
    local name, scope = record.name, scope_of(record)
    if not name then return end
    local versions, holders, version = self.versions[scope], self.holders[scope], version_of(record)
    local holder = holders[name] or part
    if holder == part or version >= versions[name] then
        if not versions[name] or version > versions[name] then versions[name] = version end
        holders[name] = part
    end
    if holder == part then return end
    self:mark(holder, scope, name, holders[name] ~= holder)
    self:mark(part, scope, name, holders[name] ~= part)
end

---@package
---@param part kubestatus.DumpPart
---@param scope string
---@param name string
---@param is_older boolean
function Copies:mark(part, scope, name, is_older)
    if not is_older and not self.older[part] then return end
    self.older[part] = self.older[part] or tables.lazy(new_table)
    self.older[part][scope][name] = is_older or nil
end

---Frees what only `note` needs.
function Copies:finish()
    self.versions, self.holders = {}, {}
end

---@return boolean
function Copies:has_any()
    return next(self.older) ~= nil
end

---@param part kubestatus.DumpPart
---@param records kubestatus.Record[] of that part
---@return kubestatus.Record[] without those of which another file has a newer copy
function Copies:newest(part, records)
    local older, kept = self.older[part], {}
    if not older then return records end
    for _, record in ipairs(records) do
        if not older[scope_of(record)][record.name] then kept[#kept + 1] = record end
    end
    return kept
end

return Copies
