---The JSONPath of `kubectl wait --for=jsonpath=`: a path, and perhaps the value that it must have.
local failure = require("kubestatus.util.failure")
local json = require("kubestatus.util.json")
local tables = require("kubestatus.util.tables")

---Adds to `found` what it selects in a value.
---@alias kubestatus.PathStep fun(value: table, found: any[])

---@class kubestatus.JsonPath
---@field path string as it was written
---@field wanted? string absent if any value will do
---@field package steps kubestatus.PathStep[]

---@class kubestatus.PathParser
---@field text string
---@field at integer
local Parser = {}
Parser.__index = Parser

local M = {}

-- For each operator, whether it holds when the left side is less, the same, or more.
local OPERATORS = {
    ["=="] = { false, true, false },
    ["!="] = { true, false, true },
    ["<"] = { true, false, false },
    ["<="] = { true, true, false },
    [">"] = { false, false, true },
    [">="] = { false, true, true },
}

---@param steps kubestatus.PathStep[]
---@param root any
---@return any[]
local function select_in(steps, root)
    local values = { root }
    for _, step in ipairs(steps) do
        local found = {}
        for _, value in ipairs(values) do
            if type(value) == "table" then step(value, found) end
        end
        values = found
    end
    return values
end

---@param key string
---@return kubestatus.PathStep
local function field(key)
    key = key:gsub("\\(.)", "%1")
    return function(value, found)
        found[#found + 1] = value[key]
    end
end

---Positions count from 0, or from the end if they are negative.
---@param first number
---@param limit? number the one after the last
---@return kubestatus.PathStep
local function slice(first, limit)
    return function(list, found)
        local from = first < 0 and #list + first or first
        local to = limit and (limit < 0 and #list + limit or limit) or #list
        for index = math.min(math.max(from, 0), #list) + 1, math.min(to, #list) do
            found[#found + 1] = list[index]
        end
    end
end

---@type kubestatus.PathStep
local function everything(value, found)
    tables.extend(found, tables.sorted_values(value))
end

---@param left any
---@param operator boolean[]
---@param right any
---@return boolean
local function compares(left, operator, right)
    if type(left) ~= type(right) or type(left) == "table" or left == nil then return false end
    if left == right then return operator[2] end
    if type(left) == "boolean" then return operator == OPERATORS["!="] end
    return operator[left < right and 1 or 3]
end

---Moves past a pattern, if that comes next.
---@param pattern string
---@return string? match or its capture
function Parser:take(pattern)
    local first, last, capture = self.text:find("^" .. pattern, self.at)
    if not first then return nil end
    self.at = last + 1
    return capture or self.text:sub(first, last)
end

---@param reason string
---@return any never
function Parser:refuse(reason)
    local message = "cannot use the JSONPath %s: at position %d, %s"
    return failure.raise("input", message:format(self.text, self.at, reason))
end

---@param pattern string
---@param what string
function Parser:expect(pattern, what)
    if not self:take(pattern) then self:refuse("expected " .. what) end
end

---@param character string a pattern for what it is made of, besides escapes
---@return string with its backslashes
function Parser:run_of(character)
    local start = self.at
    repeat
    until not (self:take("\\.") or self:take(character))
    return self.text:sub(start, self.at - 1)
end

---@return string? with its backslashes
function Parser:quoted()
    local quote = self:take("[\"']")
    if not quote then return nil end
    local text = self:run_of("[^" .. quote .. "]")
    self:expect(quote, "the closing " .. quote)
    return text
end

---@return kubestatus.PathStep
function Parser:field()
    if self:take("%*") then return everything end
    local name = self:run_of("[^%s.,%[%]{}()$@=!<>'\"]")
    if name == "" then self:refuse("expected the name of a field") end
    return field(name)
end

---@return fun(item: any): any
function Parser:operand()
    if self:take("%s*@") then
        local steps = self:steps({})
        return function(item)
            return select_in(steps, item)[1]
        end
    end
    self:take("%s*")
    local value = self:quoted() ---@type any
    if value then
        value = value:gsub("\\(.)", "%1")
    else
        value = failure.try(json.decode, self.text:match("^[%w.-]*", self.at))
        if type(value) ~= "number" and type(value) ~= "boolean" then
            self:refuse("expected @, a quoted string, a number, true or false")
        end
        self:take("[%w.-]*")
    end
    return function()
        return value
    end
end

---@return kubestatus.PathStep
function Parser:filter()
    local left = self:operand()
    self:take("%s*")
    local operator = OPERATORS[self.text:match("^[=!<>~]*", self.at)]
    local right = operator and self:take("[=!<>]+") and self:operand()
    self:expect("%s*%)", right and ")" or "), ==, !=, <, <=, > or >=")
    return function(list, found)
        for _, item in ipairs(list) do
            local holds = left(item) ~= nil
            if right then holds = compares(left(item), operator, right(item)) end
            if holds then found[#found + 1] = item end
        end
    end
end

---@return kubestatus.PathStep
function Parser:subscript()
    if self:take("%?%(") then return self:filter() end
    if self:take("%*") then return everything end
    local key = self:quoted()
    if key then return field(key) end
    local first = tonumber(self:take("%-?%d+") or "")
    if self:take(":") then return slice(first or 0, tonumber(self:take("%-?%d+") or "")) end
    if not first then return self:refuse("expected an index, a quoted key, * or ?(") end
    return slice(first, first ~= -1 and first + 1 or nil)
end

---@param steps kubestatus.PathStep[] those before
---@return kubestatus.PathStep[]
function Parser:steps(steps)
    while true do
        if self.text:find("^%.%.", self.at) then self:refuse(".. is not supported") end
        if self:take("%.") then
            steps[#steps + 1] = self:field()
        elseif self:take("%[") then
            steps[#steps + 1] = self:subscript()
            self:expect("%]", "]")
        else
            return steps
        end
    end
end

---@param text string such as {.status.phase}=Running; the braces and the first dot are optional
---@return kubestatus.JsonPath
function M.parse(text)
    local parser = setmetatable({ text = text, at = 1 }, Parser)
    local is_braced = parser:take("{%s*")
    parser:take("[$@]")
    local steps = parser:steps(text:find("^[.%[]", parser.at) and {} or { parser:field() })
    if is_braced then parser:expect("%s*}", "}") end
    local path, wanted = text:sub(1, parser.at - 1), nil
    if parser.at <= #text then
        parser:expect("=", "= and a value, or the end")
        if text:find("^=", parser.at) then parser:refuse("expected one = and not two") end
        wanted = (parser:take(".+") or ""):match("^[\"']*(.-)[\"']*$"):match("^%s*(.-)%s*$")
        if wanted == "" then parser:refuse("expected a value") end
    end
    return { path = path, wanted = wanted, steps = steps }
end

---@param expression kubestatus.JsonPath
---@param object table
---@return any[] values
function M.find(expression, object)
    return select_in(expression.steps, object)
end

return M
