---Reads the rules of a policy from Lua, YAML or JSON.
local core = require("kubestatus.core")
local failure = require("kubestatus.util.failure")
local format = require("kubestatus.source.dump.format")
local json = require("kubestatus.json")
local suggest = require("kubestatus.util.suggest")

local M = {}

local MOST_NESTED_FILES = 8

local nested_files = 0

---@param text string
---@return boolean
local function looks_like_lua(text)
    local start = text:match("^%s*(.*)$")
    if start:find("^%-%-%-") then return start:find("\nreturn%f[%W]") ~= nil end
    return (
        start:find("^%-%-")
        or start:find("^return%f[%W]")
        or start:find("^local%s")
        or start:find("^{%s*[{}-]")
    ) ~= nil
end

---`ks.policy` for a file, which gets copies: so a policy is its rules and a function.
---@param api kubestatus.policy
---@return table ks
---@return function new_policy
local function api_for_file(api)
    local function decide(self, ...)
        return assert(api(self.rules)):decide(...)
    end
    local function plain(policy, ...)
        return policy and { rules = policy.rules, decide = decide }, ...
    end
    local function load_policy(path)
        return plain(api.load(path))
    end
    local function new_policy(_, rules)
        return plain(api(rules))
    end
    return { policy = { fail_fast = api.fail_fast, load = load_policy } }, new_policy
end

---A nil in a table would leave out a rule or a condition in silence. Elsewhere, as in `count or 0`,
---an undefined name is meant.
---@param source string
---@return fun(prefix: string, name: any)
local function undefined_checker(source)
    return function(prefix, name)
        name = tostring(name)
        if prefix == "" and not source:find("[={,]%s*" .. name .. "%s*[,;}]") then return end
        local advice = suggest.nearest(name, { "fail_fast" }):gsub("fail_fast", "ks.policy.%0")
        if advice == "" and prefix == "" then advice = "; if it is text, put it in quotes" end
        error(("%s%s is not defined%s"):format(prefix, name, advice), 0)
    end
end

---@param text string
---@param path? string
---@param api kubestatus.policy
---@return any rules
---@return string? problem
local function run_lua(text, path, api)
    if nested_files == MOST_NESTED_FILES then return nil, "it loads itself, or nests too deeply" end
    local prefix = ("kubestatus: cannot use the policy%s: "):format(path and " " .. path or "")
    local source = load("return " .. text, "=policy", "t") and "return " .. text or text
    local run, ks, new_policy = core.policy_runner(prefix), api_for_file(api)
    nested_files = nested_files + 1
    local has_run, result = pcall(run, source, ks, new_policy, undefined_checker(source))
    nested_files = nested_files - 1
    if has_run then return result end
    if failure.is_interrupt(result) or result:sub(1, #prefix) ~= prefix then error(result, 0) end
    return nil, result:sub(#prefix + 1)
end

-- HAProxy must not start another file meanwhile, which would count as nested.
run_lua = core.atomic(run_lua)

---A null would be dropped, and a rule that has lost a condition matches too much.
---@param rules any with its nulls
---@return string? problem
local function find_null(rules)
    for position, rule in ipairs(type(rules) == "table" and rules or {}) do
        if rule == core.null then return ("rule %d: it is empty"):format(position) end
        for key, value in pairs(type(rule) == "table" and rule or {}) do
            if value == core.null then return ("rule %d: %s has no value"):format(position, key) end
            local problem = type(key) == "number" and find_null({ value })
            if problem then return (problem:gsub("%d+", position, 1)) end
        end
    end
    return nil
end

---@param map table the top level of the data
---@return string problem
local function explain_map(map)
    local advice = map.action and "start each rule with a -"
        or map.rules and "leave out the line rules:"
        or not next(map) and "write [] for no rules"
        or "if it is Lua, name it .lua or start it with return"
    return "a policy must be a list of rules, and this is a map; " .. advice
end

---@param text string
---@return any rules
---@return string? problem
local function read_data(text)
    if text:find("^%s*/[/*]") then return nil, "JSON cannot have comments; in YAML, use #" end
    -- Only YAML's reader notices a repeated key, but it refuses some JSON, such as surrogates.
    local is_json = format.streams(text) and json.decode(text)
    local lines, problem =
        failure.public(core.yaml_to_json)(is_json and text:gsub("\\u[dD]", "\\u0") or text, true)
    if is_json and not tostring(problem):find("repeated") then lines = text:gsub("%s", " ") end
    if not lines then return nil, problem end
    if lines == "" then return nil, "it is empty; write [] for no rules" end
    if lines:find("\n.") then return nil, "it has several YAML documents; a policy is one list" end
    local rules
    rules, problem = json.decode(lines)
    if problem then return nil, problem end
    local with_nulls = require("cjson").decode(lines)
    problem = lines:find("^%s*{") and explain_map(with_nulls) or find_null(with_nulls)
    return not problem and rules or nil, problem
end

---@param bytes string
---@param path? string its extension says the language; without one, the text does
---@param api kubestatus.policy
---@return any rules
---@return string? problem
function M.parse(bytes, path, api)
    local text, problem = format.to_utf8(bytes)
    if not text then return nil, problem end
    local extension = (path or ""):lower():match("%.(%a+)$")
    local is_data = extension == "json" or extension == "yaml" or extension == "yml"
    if extension == "lua" or (not is_data and looks_like_lua(text)) then
        return run_lua(text, path, api)
    end
    return read_data(text)
end

return M
