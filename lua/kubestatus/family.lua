---Records joined by uid: who owns what, and which events tell of it.

---@class kubestatus.Family
---@field by_uid table<string, kubestatus.Record>
---@field children table<string, table<any, kubestatus.Record>> by the parent's uid
local Family = {}
Family.__index = Family

---@return kubestatus.Family
function Family.new()
    return setmetatable({ by_uid = {}, children = {} }, Family)
end

---Takes the place of any record with the same uid.
---@param record kubestatus.Record
function Family:add(record)
    if record.uid then
        local previous = self.by_uid[record.uid]
        if previous then self:remove(previous) end
        self.by_uid[record.uid] = record
    end
    for _, parent in ipairs(record.model:parents()) do
        local siblings = self.children[parent.uid] or {}
        self.children[parent.uid] = siblings
        siblings[record.uid or record] = record
    end
end

---@param record kubestatus.Record
function Family:remove(record)
    record = self.by_uid[record.uid] or record
    if record.uid then self.by_uid[record.uid] = nil end
    for _, parent in ipairs(record.model:parents()) do
        local siblings = self.children[parent.uid] or {}
        siblings[record.uid or record] = nil
        if next(siblings) == nil then self.children[parent.uid] = nil end
    end
end

---All that a record owns, at any depth, and the events of all of them.
---@param root kubestatus.Record
---@return kubestatus.Record[]
function Family:descendants(root)
    local found, seen = {}, { [root] = true }
    local parent, visited = root, 0
    while parent do
        for _, child in pairs(self.children[parent.uid] or {}) do
            if not seen[child] then found[#found + 1] = child end
            seen[child] = true
        end
        visited = visited + 1
        parent = found[visited]
    end
    return found
end

---The uids of its owners, at any height, whether or not their records are known.
---@param record kubestatus.Record
---@return string[]
function Family:ancestors(record)
    local uids, seen = {}, {}
    local child, visited = record, 0
    repeat
        for _, parent in ipairs(child and child.model:parents() or {}) do
            if not seen[parent.uid] then uids[#uids + 1] = parent.uid end
            seen[parent.uid] = true
        end
        visited = visited + 1
        child = self.by_uid[uids[visited]]
    until not uids[visited]
    return uids
end

return Family
