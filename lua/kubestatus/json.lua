---Whole documents. lua-cjson decodes them. Encoding is ours, because cjson cannot write an empty
---array or keep keys in order, and rounds large integers.
local core = require("kubestatus.core")
local failure = require("kubestatus.failure")
local tables = require("kubestatus.tables")

local M = { null = core.null }

local DEEPEST = 1000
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

---@param text string
---@return any value plain tables with no nulls; `M.null` for a null by itself
---@return string? message
---@return kubestatus.Failure? failure
function M.decode(text)
    if not decoder then
        decoder = require("cjson").new() -- settings of our own: the host may use cjson too
        decoder.decode_invalid_numbers(false)
    end
    local value, problem = failure.attempt(decoder.decode, core.disguise(text))
    if not problem then return core.tidy(value, arrays) end
    if problem:find("too many nested") then problem = TOO_DEEP end
    return failure.new("input", "cannot read the JSON: " .. problem)
end

---@param number number
---@return string
local function encode_number(number)
    if number ~= number or math.abs(number) == math.huge then error("a number is not finite", 0) end
    local is_integer = math.type and math.type(number) == "integer"
    if is_integer or (number % 1 == 0 and math.abs(number) <= 2 ^ 53) then
        return ("%d"):format(number)
    end
    local short = ("%.14g"):format(number)
    return ((tonumber(short) == number and short or ("%.17g"):format(number)):gsub(",", "."))
end

---@param object table
---@return string[]
local function keys_of(object)
    local keys = {}
    for key in pairs(object) do
        if type(key) ~= "string" then error("a table is neither an array nor an object", 0) end
        keys[#keys + 1] = key
    end
    table.sort(keys)
    return keys
end

---@param value any
---@param margin string? what starts each line at this level; nil for compact output
---@param depth integer
---@return string
local function encode(value, margin, depth)
    local kind = type(value)
    if kind == "string" then return core.json_string(value) end
    if kind == "number" then return encode_number(value) end
    if kind == "boolean" then return tostring(value) end
    if value == M.null then return "null" end
    if kind ~= "table" then error(("a %s cannot be written as JSON"):format(kind), 0) end
    if depth > DEEPEST then error(TOO_DEEP, 0) end

    local inner, parts, brackets = margin and margin .. "  ", {}, "[]"
    if M.is_array(value) then
        if not tables.is_list(value) then error("an array has gaps or named keys", 0) end
        for index = 1, #value do
            parts[index] = encode(value[index], inner, depth + 1)
        end
    else
        brackets = "{}"
        local colon = margin and ": " or ":"
        for index, key in ipairs(keys_of(value)) do
            parts[index] = core.json_string(key) .. colon .. encode(value[key], inner, depth + 1)
        end
    end
    if #parts == 0 then return brackets end
    local content = (inner or "") .. table.concat(parts, "," .. (inner or "")) .. (margin or "")
    return brackets:sub(1, 1) .. content .. brackets:sub(2)
end

---Keys are sorted. Invalid UTF-8 becomes U+FFFD, and control characters are escaped.
---@param value any
---@param indent? string indents the output, starting each line after the first with this
---@return string? text
---@return string? message
---@return kubestatus.Failure? failure
function M.encode(value, indent)
    local text, problem = failure.attempt(encode, value, indent and "\n" .. indent, 1)
    if text then return text end
    return failure.new("input", "cannot write the JSON: " .. problem)
end

return M
