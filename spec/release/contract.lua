-- Assertions that let a later release add to its results and reword its sentences.
--   contract.holds({ cause = "OOM", hint = contract.TEXT, logs = contract.ABSENT }, diagnosis)
--   contract.fails({ code = "not_found" }, source:get("job/absent"))
local assert = require("luassert")
local cli = require("spec.support.cli")
local files = require("spec.support.files")
local lists = require("spec.support.lists")
local project = require("spec.support.project")

local M = { NOW = "2026-01-15T10:00:00Z", NOW_SECONDS = 1768471200 }

function M.path(name)
    return project.path("spec/release/" .. name)
end

function M.read(name)
    return (assert(files.read(M.path(name))))
end

function M.ABSENT(value)
    return value == nil
end

function M.TEXT(value)
    return type(value) == "string" and value ~= ""
end

function M.NUMBER(value)
    return type(value) == "number" and value >= 0
end

function M.INTEGER(value)
    if math.type then return math.type(value) == "integer" end
    return type(value) == "number" and value % 1 == 0
end

local function difference(expected, actual, place)
    local problem = ("%s is %s (%s)"):format(place, tostring(actual), type(actual))
    if type(expected) == "function" then return not expected(actual) and problem or nil end
    if type(expected) ~= "table" then
        -- 137 equals 137.0, but they print differently.
        local is_same = expected == actual and M.INTEGER(expected) == M.INTEGER(actual)
        return not is_same and ("%s, not %s"):format(problem, tostring(expected)) or nil
    end
    if type(actual) ~= "table" then return problem .. ", not a table" end
    if (expected[1] ~= nil or next(expected) == nil) and #expected ~= #actual then
        return ("%s has %d entries, not %d"):format(place, #actual, #expected)
    end
    for key, value in pairs(expected) do
        local found = difference(value, actual[key], place .. "." .. key)
        if found then return found end
    end
    return nil
end

---A table may have more fields than expected, but a list must be as long. A function is a test.
function M.holds(expected, actual, message)
    local problem = difference(expected, actual, "result")
    assert(not problem, problem and problem .. (message and "\n" .. tostring(message) or ""))
    return actual
end

---Stands for a list that has these entries, in any order and among others.
function M.including(entries)
    return function(list)
        for _, entry in ipairs(entries) do
            local is_there = false
            for _, item in ipairs(type(list) == "table" and list or {}) do
                is_there = is_there or not difference(entry, item, "")
            end
            if not is_there then return false end
        end
        return true
    end
end

---Stands for a list of things with just these names, in any order.
function M.named(names)
    local entries = {}
    for index, name in ipairs(lists.words(names)) do
        entries[index] = { name = name }
    end
    return function(list)
        return M.including(entries)(list) and type(list) == "table" and #list == #entries
    end
end

---Checks for `nil, message, failure`, and returns the failure.
function M.fails(expected, result, message, failure)
    M.holds({ result = M.ABSENT, message = M.TEXT }, { result = result, message = message })
    return M.holds(expected, failure, message)
end

function M.mentions(text, parts)
    for _, part in ipairs(parts) do
        assert.matches(part, text, 1, true)
    end
end

---Starts the command in this folder. `line` is split at spaces.
function M.spawn(line, options)
    options = options or {}
    options.cwd = M.path(".")
    return cli.spawn(lists.words(line), options)
end

---Runs the command, checks its exit code, and returns its stdout.
function M.exits(code, line, options)
    local result = M.spawn(line, options):wait()
    assert.equal(code, result.code, line .. "\n" .. result.stderr)
    return result.stdout
end

return M
