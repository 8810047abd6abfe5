---Runs the `health_test.yaml` files that lie beside health scripts, in Argo CD's format.
local catalog = require("kubestatus.health.catalog")
local core = require("kubestatus.core")
local failure = require("kubestatus.util.failure")
local files = require("kubestatus.util.files")
local health = require("kubestatus.health")
local json = require("kubestatus.json")
local tables = require("kubestatus.util.tables")

---@class kubestatus.HealthTest
---@field input string the object's file
---@field expected kubestatus.Health
---@field passed? boolean
---@field actual? kubestatus.Health
---@field error? string why there is no answer

local M = {}

---@param path string
---@param is_settings? boolean and no object
---@return table? document the first in the file
---@return string? message
---@return kubestatus.Failure? failure
local function read_yaml(path, is_settings)
    local text, problem = files.read(path)
    if not text then return failure.new("input", "cannot read " .. problem) end
    local lines, message, err =
        failure.within_returned(path, failure.public(core.yaml_to_json)(text, is_settings))
    if not lines then return nil, message, err end
    local first = lines:match("^{[^\n]*")
    if not first then return failure.new("input", path .. ": expected a YAML mapping") end
    return failure.within_returned(path, json.decode(first))
end

---Go matches keys without regard to case, and published tests rely on that.
---@param mapping any
---@param name string
---@return any
local function member(mapping, name)
    if type(mapping) ~= "table" then return nil end
    if mapping[name] ~= nil then return mapping[name] end
    for key, value in pairs(mapping) do
        if tostring(key):lower() == name:lower() then return value end
    end
end

---@param entry any
---@param origin string
---@return kubestatus.HealthTest?
local function parse_test(entry, origin)
    local input, expected = member(entry, "inputPath"), member(entry, "healthStatus")
    local status, message = member(expected, "status") or "", member(expected, "message") or ""
    if type(input) ~= "string" or type(expected) ~= "table" then return nil end
    if type(status) ~= "string" or type(message) ~= "string" then return nil end
    local path = files.beside(input, origin)
    return { input = path, expected = { status = status, message = message } }
end

---@param path string
---@return kubestatus.HealthTest[]?, string?, kubestatus.Failure?
local function read_tests(path)
    local document, message, err = read_yaml(path, true)
    if not document then return nil, message, err end
    local entries, tests = member(document, "tests"), {}
    if type(entries) ~= "table" or #entries == 0 then
        return failure.new("input", path .. ": `tests` must list at least one test")
    end
    for index, entry in ipairs(entries) do
        tests[index] = parse_test(entry, path)
        if not tests[index] then
            local problem = "%s: test %d needs an inputPath, and a healthStatus of strings"
            return failure.new("input", problem:format(path, index))
        end
    end
    return tests
end

---@param checker kubestatus.HealthChecker
---@param test kubestatus.HealthTest gets its outcome
local function run_test(checker, test)
    local actual
    local object, problem = read_yaml(test.input)
    if object then
        actual, problem = health.ask_script(checker, object)
    end
    test.actual, test.error = actual, problem
    test.passed = actual ~= nil
        and actual.status == test.expected.status
        and actual.message == test.expected.message
end

---Each input goes to the script that its kind selects, which need not be the one beside the test.
---@param folder string
---@return kubestatus.HealthTest[]?, string?, kubestatus.Failure?
function M.run(folder)
    local paths
    local checker, message, err = health.new({ paths = { folder } })
    if checker then
        paths, message, err = catalog.find_files(folder, "health_test.yaml")
    end
    if not checker or not paths then return nil, message, err end
    local all = {}
    for _, key in ipairs(tables.sorted_keys(paths)) do
        local tests, problem, cause = read_tests(paths[key])
        if not tests then return nil, problem, cause end
        tables.extend(all, tests)
    end
    for _, test in ipairs(all) do
        run_test(checker, test)
    end
    return all
end

return M
