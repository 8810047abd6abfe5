---Label selectors, read from text to match records.
local failure = require("kubestatus.util.failure")

local M = {}

local KEY, VALUE = "(%w[%w._/-]*)", "([%w._-]*)"
local LONGEST_NAME, LONGEST_PREFIX = 63, 253

---Whether this may be a label's value, or its key after the prefix.
---@param name string
---@return boolean
local function is_name(name)
    return #name <= LONGEST_NAME and name:find("^%w[%w._-]*$") ~= nil and name:find("%w$") ~= nil
end

---@param key string
---@return boolean
local function is_key(key)
    local prefix, name = key:match("^([^/]*)/(.*)$")
    if not prefix then return is_name(key) end
    for part in (prefix .. "."):gmatch("([^.]*)%.") do
        if not part:find("^[%l%d][%l%d-]*$") or part:find("%-$") then return false end
    end
    return #prefix <= LONGEST_PREFIX and is_name(name)
end

---@param list string
---@return table<string, true>?
local function value_set(list)
    local set = {}
    for item in (list .. ","):gmatch("([^,]*),") do
        local value = item:match("^%s*" .. VALUE .. "%s*$")
        if not value or (value ~= "" and not is_name(value)) then return nil end
        set[value] = true
    end
    return set
end

---@param term string
---@return string? key
---@return (fun(value: string?): boolean)? holds
local function parse_requirement(term)
    local bang, key = term:match("^(!?)%s*" .. KEY .. "$")
    if key then
        return key, function(value)
            return (value == nil) == (bang == "!")
        end
    end
    local operator, operand
    key, operator, operand = term:match("^" .. KEY .. "%s+(%a+)%s*%((.*)%)$")
    if not key then
        key, operator, operand = term:match("^" .. KEY .. "%s*([=!<>]=?)%s*" .. VALUE .. "$")
    end
    local set, bound = key and value_set(operand), key and tonumber(operand:match("^%d+$") or "")
    if set and (operator == "in" or operator == "=" or operator == "==") then
        return key, function(value)
            return set[value] == true
        end
    elseif set and (operator == "notin" or operator == "!=") then
        return key, function(value)
            return not set[value]
        end
    elseif bound and (operator == "<" or operator == ">") then
        return key,
            function(value)
                local number = tonumber((value or ""):match("^%-?%d+$") or "")
                return number ~= nil and number ~= bound and (number < bound) == (operator == "<")
            end
    end
    return nil
end

---@param selector string
---@return kubestatus.Matcher?, string?, kubestatus.Failure?
function M.matcher(selector)
    local requirements = {}
    local outer_commas = selector:gsub("%([^()]*%)", function(list)
        return (list:gsub(",", "\1"))
    end)
    for term in (outer_commas .. ","):gmatch("%s*([^,]*),") do
        local key, holds = parse_requirement((term:gsub("\1", ","):gsub("%s+$", "")))
        if not key or not is_key(key) then
            local message = '"%s" is not a label selector; write one like app=web,tier in (a,b)'
            return failure.new("input", message:format(selector))
        end
        requirements[#requirements + 1] = { key = key, holds = holds }
    end
    return function(record)
        local labels, message, err = failure.public(record.model.labels)(record.model)
        if not labels then return nil, message, err end
        for _, requirement in ipairs(requirements) do
            if not requirement.holds(labels[requirement.key]) then return false end
        end
        return true
    end
end

return M
