---Small helpers for plain tables.
local core = require("kubestatus.core")

local M = { unpack = table.unpack or unpack, merged = core.merged }

---Sets in `target` all that `source` has.
---@param target table
---@param source table
function M.update(target, source)
    for key, value in pairs(source) do
        target[key] = value
    end
end

---@generic K: string|integer
---@param map table<K, any>
---@return K[]
function M.sorted_keys(map)
    local keys = {}
    for key in pairs(map) do
        keys[#keys + 1] = key
    end
    table.sort(keys)
    return keys
end

---@generic V
---@param map table<string, V>
---@return V[] in the order of their keys
function M.sorted_values(map)
    local values = M.sorted_keys(map)
    for index, key in ipairs(values) do
        values[index] = map[key]
    end
    return values
end

---Whether this is a table whose keys are 1 to n, or an empty one.
---@param value any
---@return boolean
function M.is_list(value)
    if type(value) ~= "table" then return false end
    local count = 0
    for _ in pairs(value) do
        count = count + 1
        if value[count] == nil then return false end
    end
    return true
end

---@param list any[]
---@param more any[]
---@return any[] list
function M.extend(list, more)
    local count = #list
    for index = 1, #more do
        list[count + index] = more[index]
    end
    return list
end

---@generic T, R
---@param list T[]
---@param convert fun(item: T): R?
---@return R[] results but for those that are nil or false
function M.map(list, convert)
    local results = {}
    for _, item in ipairs(list) do
        results[#results + 1] = convert(item) or nil
    end
    return results
end

---@param text string
---@param pattern string
---@return string[] matches
function M.split(text, pattern)
    local matches = {}
    for match in text:gmatch(pattern) do
        matches[#matches + 1] = match
    end
    return matches
end

---@generic T
---@param list T[]
---@return table<T, true>
function M.set(list)
    local set = {}
    for _, item in ipairs(list) do
        set[item] = true
    end
    return set
end

---A table that computes each value the first time that its key is asked for.
---@generic K, V
---@param compute fun(key: K): V
---@return table<K, V>
function M.lazy(compute)
    return setmetatable({}, {
        __index = function(known, key)
            known[key] = compute(key)
            return known[key]
        end,
    })
end

---@return table<any, any[]> lists each of which is made when its key is first asked for
function M.groups()
    return M.lazy(function()
        return {}
    end)
end

---Follows keys through nested tables, and gives nil where there is none.
---@param value any
---@param ... string
---@return any
function M.dig(value, ...)
    for _, key in ipairs({ ... }) do
        if type(value) ~= "table" then return nil end
        value = value[key]
    end
    return value
end

---@generic T
---@param list T[]
---@param holds fun(item: T): any
---@return boolean
function M.any(list, holds)
    for _, item in ipairs(list) do
        if holds(item) then return true end
    end
    return false
end

---@param list any[]
---@param item any
---@return integer?
function M.index_of(list, item)
    for index, known in ipairs(list) do
        if known == item then return index end
    end
    return nil
end

---@generic T
---@param list T[]
---@param item T appended unless the list has it
function M.add_once(list, item)
    if not M.index_of(list, item) then list[#list + 1] = item end
end

return M
