---Small helpers for plain tables.
local M = {}

---A shallow copy of the first table, with the fields of the others laid over it.
---@param ... table
---@return table
function M.merged(...)
    local result = {}
    for _, source in ipairs({ ... }) do
        for key, value in pairs(source) do
            result[key] = value
        end
    end
    return result
end

---@param map table<string, any>
---@return string[]
function M.sorted_keys(map)
    local keys = {}
    for key in pairs(map) do
        keys[#keys + 1] = key
    end
    table.sort(keys)
    return keys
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

return M
