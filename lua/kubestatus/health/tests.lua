---Runs the `health_test.yaml` files that lie beside health scripts, in Argo CD's format.
local catalog = require("kubestatus.health.catalog")
local core = require("kubestatus.core")
local failure = require("kubestatus.util.failure")
local files = require("kubestatus.util.files")
local health = require("kubestatus.health")
local json = require("kubestatus.util.json")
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
---@return table document the first in the file
local function read_yaml(path, is_settings)
    local text, reason = files.read(path)
    if not text then failure.raise("input", "cannot read " .. reason) end
    local first = failure.within(path, core.yaml_to_json, text, is_settings):match("^{[^\n]*")
    if not first then failure.raise("input", path .. ": expected a YAML mapping") end
    return failure.within(path, json.decode, first)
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

---@param path string
---@return kubestatus.HealthTest[]
local function read_tests(path)
    local entries, tests = member(read_yaml(path, true), "tests"), {}
    if type(entries) ~= "table" or #entries == 0 then
        failure.raise("input", path .. ": `tests` must list at least one test")
    end
    for index, entry in ipairs(entries) do
        local input, wanted = member(entry, "inputPath"), member(entry, "healthStatus")
        local status, message = member(wanted, "status") or "", member(wanted, "message") or ""
        local has_strings = type(status) == "string" and type(message) == "string"
        if type(input) ~= "string" or type(wanted) ~= "table" or not has_strings then
            local needs = "%s: test %d needs an inputPath, and a healthStatus of strings"
            failure.raise("input", needs:format(path, index))
        end
        local expected = { status = status, message = message }
        tests[index] = { input = files.beside(input, path), expected = expected }
    end
    return tests
end

---Each input goes to the script that its kind selects, which need not be the one beside the test.
---@param folder string
---@return kubestatus.HealthTest[]
function M.run(folder)
    local checker, tests = health.new({ paths = { folder } }), {}
    for _, path in ipairs(tables.sorted_values(catalog.find_files(folder, "health_test.yaml"))) do
        tables.extend(tests, read_tests(path))
    end
    for _, test in ipairs(tests) do
        local actual, err = failure.try(function()
            return health.judge(checker, read_yaml(test.input), {})
        end)
        test.actual, test.error = actual, err and err.message
        test.passed = actual ~= nil
            and actual.status == test.expected.status
            and actual.message == test.expected.message
    end
    return tests
end

return M
