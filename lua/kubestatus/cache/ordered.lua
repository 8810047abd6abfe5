---Records in the API server's order, as a list of short batches, so that none need ever be sorted.
---A change replaces a batch and never alters one, so a copy of the list is a snapshot.
local tables = require("kubestatus.util.tables")

local M = {}

local LARGEST_BATCH = 64

---@param count integer
---@param is_before fun(index: integer): boolean true up to some index, and false from there on
---@return integer index the first for which it is false, or one past the last
local function bisect(count, is_before)
    local low, high = 1, count + 1
    while low < high do
        local middle = math.floor((low + high) / 2)
        if is_before(middle) then
            low = middle + 1
        else
            high = middle
        end
    end
    return low
end

---Finds the first record that is not before a name. Without one, it is after the namespace.
---@param batches kubestatus.Record[][]
---@param namespace? string
---@param name? string
---@return kubestatus.Record?
---@return integer place of its batch
---@return integer position in that
local function seek(batches, namespace, name)
    local place = bisect(#batches - 1, function(index)
        return batches[index][#batches[index]].model:is_before(namespace, name)
    end)
    local batch = batches[place] or {}
    local position = bisect(#batch, function(index)
        return batch[index].model:is_before(namespace, name)
    end)
    return batch[position], place, position
end

---@param record? kubestatus.Record
---@param namespace? string
---@param name? string
---@return boolean?
local function is_named(record, namespace, name)
    return record and record.name == name and record.namespace == namespace
end

---The records of a name, in one namespace or in any.
---@param batches kubestatus.Record[][]
---@param namespace? string
---@param name string
---@return table<string, kubestatus.Record> by namespace, "" for none
function M.find(batches, namespace, name)
    local found = {}
    local first = batches[1] and batches[1][1] ---@type kubestatus.Record?
    while first do
        local searched = namespace or first.namespace
        local record = seek(batches, searched, name)
        if is_named(record, searched, name) then found[searched or ""] = record end
        first = not namespace and seek(batches, searched) or nil
    end
    return found
end

---Adds, replaces or removes the record of one namespace and name.
---@param batches kubestatus.Record[][]
---@param record kubestatus.Record
---@param is_deleted boolean
function M.update(batches, record, is_deleted)
    local namespace, name = record.namespace, record.name
    local held, place, position = seek(batches, namespace, name or "")
    local batch = { tables.unpack(batches[place] or {}) }
    if is_named(held, namespace, name) then table.remove(batch, position) end
    if not is_deleted then table.insert(batch, position, record) end
    if #batch > LARGEST_BATCH then
        local half = math.floor(#batch / 2)
        batches[place] = { tables.unpack(batch, 1, half) }
        table.insert(batches, place + 1, { tables.unpack(batch, half + 1) })
    elseif batch[1] then
        batches[place] = batch
    elseif batches[place] then
        table.remove(batches, place)
    end
end

return M
