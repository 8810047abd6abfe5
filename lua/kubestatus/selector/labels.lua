---Label selectors: read from text to match records, and written from a workload's spec.
local failure = require("kubestatus.failure")
local json = require("kubestatus.json")
local tables = require("kubestatus.tables")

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
        local labels, message, why = record.model:labels()
        if not labels then return nil, message, why end
        for _, requirement in ipairs(requirements) do
            if not requirement.holds(labels[requirement.key]) then return false end
        end
        return true
    end
end

local EXPRESSIONS = {
    Is = "%s=%s",
    In = "%s in (%s)",
    NotIn = "%s notin (%s)",
    Exists = "%s",
    DoesNotExist = "!%s",
}

---@param value any
---@return table
local function as_table(value)
    return type(value) == "table" and value or {}
end

---@param key any
---@param operator any
---@param values any
---@return string? nil unless they make a requirement
local function term_of(key, operator, values)
    if not EXPRESSIONS[operator] or type(key) ~= "string" or not is_key(key) then return nil end
    for _, value in ipairs(as_table(values)) do
        if type(value) ~= "string" or (value ~= "" and not is_name(value)) then return nil end
    end
    return EXPRESSIONS[operator]:format(key, table.concat(as_table(values), ","))
end

---The selector by which a workload finds what it owns. A malformed term is left out.
---@param record kubestatus.Record
---@return string? nil when it has none
function M.of_workload(record)
    local selector = record.text and tables.dig(json.decode(record.text) or {}, "spec", "selector")
    local labels, terms = as_table(tables.dig(selector, "matchLabels")), {}
    for _, key in ipairs(tables.sorted_keys(labels)) do
        terms[#terms + 1] = term_of(key, "Is", { labels[key] })
    end
    for _, expression in ipairs(as_table(tables.dig(selector, "matchExpressions"))) do
        expression = as_table(expression)
        terms[#terms + 1] = term_of(expression.key, expression.operator, expression.values)
    end
    return #terms > 0 and table.concat(terms, ",") or nil
end

return M
