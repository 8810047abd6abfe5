---Whole documents as plain tables. lua-cjson decodes them. Bad input raises a failure.
local core = require("kubestatus.core")
local failure = require("kubestatus.util.failure")

local M = { null = core.null, encode = core.to_json }

local TOO_DEEP = "nesting is deeper than the limit of 1000 levels"

-- Marks live here and not in metatables, so that decoded tables stay plain.
local arrays = core.empty_arrays

local decoder

---Marks a table as an array, which matters when it is empty.
---@generic T: table
---@param items? T
---@return T
function M.array(items)
    local array = items or {}
    arrays[array] = true
    return array
end

---@param value any
---@return boolean
function M.is_array(value)
    return type(value) == "table" and (value[1] ~= nil or arrays[value] == true)
end

---Indents a value, and gives an array one item at a time, so that its text is never held whole.
---@param value any
---@param emit fun(text: string)
---@param margin string that starts each line after the first
function M.write(value, emit, margin)
    if type(value) ~= "table" or value[1] == nil then return emit(M.encode(value, margin)) end
    local inner = margin .. "  "
    for index, item in ipairs(value) do
        emit((index == 1 and "[\n" or ",\n") .. inner .. M.encode(item, inner))
    end
    emit("\n" .. margin .. "]")
end

---@param text string
---@return any value plain tables with no nulls; `M.null` for a null by itself
function M.decode(text)
    if not decoder then
        decoder = require("cjson").new() -- settings of our own: the host may use cjson too
        decoder.decode_invalid_numbers(false)
    end
    local value, reason = failure.attempt(decoder.decode, core.before_cjson(text))
    if not reason then return core.after_cjson(value, arrays) end
    if reason:find("too many nested") then reason = TOO_DEEP end
    failure.raise("input", "cannot read the JSON: " .. reason)
end

return M
