---Checks arguments and option tables. Misuse raises, naming what is wrong.
local core = require("kubestatus.core")
local duration = require("kubestatus.util.duration")
local failure = require("kubestatus.util.failure")
local tables = require("kubestatus.util.tables")

---Returns the value in its usual form, or nil and what it should have been.
---@alias kubestatus.Checker fun(value: any): any, string?

local M = {}

---@param ... string
---@return kubestatus.Checker
function M.of_type(...)
    local allowed, expected = tables.set({ ... }), "a " .. table.concat({ ... }, " or a ")
    return function(value)
        if allowed[type(value)] then return value end
        return nil, expected
    end
end

M.string = M.of_type("string")
M.boolean = M.of_type("boolean")
M.table = M.of_type("table")
M.callback = M.of_type("function")
M.table_or_text = M.of_type("table", "string")

---@param ... string
---@return kubestatus.Checker
function M.one_of(...)
    local choices = { ... }
    return function(value)
        if tables.index_of(choices, value) then return value end
        return nil, "one of " .. table.concat(choices, ", ")
    end
end

---@param least integer
---@return kubestatus.Checker
function M.integer_from(least)
    return function(value)
        if type(value) == "number" and value >= least and value < 2 ^ 53 and value % 1 == 0 then
            return math.floor(value)
        end
        return nil, ("a whole number, %d or more"):format(least)
    end
end

---@type kubestatus.Checker
function M.count_or_percentage(value)
    local percentage = type(value) == "string" and tonumber(value:match("^([1-9]%d*)%%$") or "")
    local checked = percentage and percentage <= 100 and value or M.integer_from(1)(value)
    return checked, "a whole number, 1 or more, or a whole percentage from 1% to 100%"
end

---@type kubestatus.Checker
function M.duration(value)
    return duration.parse(value), 'seconds or a duration such as "90s"'
end

---@type kubestatus.Checker
function M.time(value)
    local expected = "Unix seconds or an RFC 3339 time"
    if type(value) == "string" then return core.parse_time(value), expected end
    if type(value) == "number" and math.abs(value) < 2 ^ 53 then return math.floor(value) end
    return nil, expected
end

---@type kubestatus.Checker
function M.list(value)
    return tables.is_list(value) and value or nil, "a list"
end

---@type kubestatus.Checker
function M.strings(value)
    local is_list = tables.is_list(value)
    for _, item in pairs(is_list and value or {}) do
        is_list = is_list and type(item) == "string"
    end
    return is_list and value or nil, "a list of strings"
end

---Compiles paths, and raises a failure for one that is wrong. False stands for none.
---@type kubestatus.Checker
function M.fields(value)
    return value and core.fields(value), "a table of JSONPaths by name"
end

---@param caller string
---@param message string
function M.misuse(caller, message)
    error(("kubestatus: %s: %s"):format(caller, message), 0)
end

---@param caller string
---@param name string
---@param value any
---@param checker kubestatus.Checker
---@return any
function M.argument(caller, name, value, checker)
    local checked, expected = checker(value)
    if checked == nil then M.misuse(caller, ("%s must be %s"):format(name, expected)) end
    return checked
end

---@param caller string
---@param given any a table or nil
---@param checkers table<string, kubestatus.Checker>
---@return table options a copy, with each value in its usual form
function M.options(caller, given, checkers)
    local options = {}
    if given == nil then return options end
    for name, value in pairs(M.argument(caller, "the options", given, M.table)) do
        if not checkers[name] then M.misuse(caller, "unknown option " .. tostring(name)) end
        options[name] = M.argument(caller, "option " .. name, value, checkers[name])
    end
    return options
end

M.name = core.check_name

---Makes the public edge of a class: each method returns its failures, and raises if it is called
---with a dot, and so without its object.
---@param class table
---@param owner string how the manual names one, such as `client`
function M.guard_methods(class, owner)
    for name, method in pairs(class) do
        if type(method) == "function" and not name:find("^_") then
            local public = failure.public(method)
            class[name] = function(self, ...)
                if type(self) ~= "table" or not (getmetatable(self) and self[name]) then
                    M.misuse(name, ("call it with a colon, as in %s:%s(...)"):format(owner, name))
                end
                return public(self, ...)
            end
        end
    end
end

---Raises if two options are both set.
---@param caller string
---@param options table
---@param one string
---@param other string
function M.exclusive(caller, options, one, other)
    if not (options[one] and options[other]) then return end
    M.misuse(caller, ("the options %s and %s exclude each other"):format(one, other))
end

return M
