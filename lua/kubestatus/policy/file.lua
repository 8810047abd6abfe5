---Reads the rules of a policy from Lua, YAML or JSON.
local core = require("kubestatus.core")
local failure = require("kubestatus.util.failure")
local json = require("kubestatus.util.json")

local M = {}

local MOST_NESTED_FILES = 8

local nested_files = 0

---@param message string
local function refuse(message)
    failure.raise("input", message)
end

---@param text string
---@return any is_lua
local function looks_like_lua(text)
    local start = text:match("^%s*(.*)$")
    if start:find("^%-%-%-") then return (start:find("\nreturn%f[%W]")) end
    local has_keyword = start:find("^return%f[%W]") or start:find("^local%s")
    return has_keyword or start:find("^%-%-") or start:find("^{%s*[{}-]")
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
        local advice = core.suggest(name, { "fail_fast" }):gsub("fail_fast", "ks.policy.%0")
        if advice == "" and prefix == "" then advice = "; if it is text, put it in quotes" end
        error(("%s%s is not defined%s"):format(prefix, name, advice), 0)
    end
end

---@param text string
---@param path? string
---@param api kubestatus.policy
---@return any rules
local function run_lua(text, path, api)
    if nested_files == MOST_NESTED_FILES then refuse("it loads itself, or nests too deeply") end
    local prefix = ("kubestatus: cannot use the policy%s: "):format(path and " " .. path or "")
    local source = load("return " .. text, "=policy", "t") and "return " .. text or text
    local run, ks, new_policy = core.policy_runner(prefix), api_for_file(api)
    nested_files = nested_files + 1
    local has_run, result = pcall(run, source, ks, new_policy, undefined_checker(source))
    nested_files = nested_files - 1
    if has_run then return result end
    if failure.is_interrupt(result) or result:sub(1, #prefix) ~= prefix then error(result, 0) end
    refuse(result:sub(#prefix + 1))
end

-- HAProxy must not start another file meanwhile, which would count as nested.
run_lua = core.atomic(run_lua)

---A null would be dropped, and a rule that has lost a condition matches too much.
---@param rule any with its nulls, or a list of rules
local function refuse_nulls(rule)
    if rule == core.null then refuse("it is empty") end
    for key, value in pairs(type(rule) == "table" and rule or {}) do
        if value == core.null then refuse(key .. " has no value") end
        if type(key) == "number" then refuse_nulls(value) end
    end
end

---@param map table the top level of the data
local function refuse_map(map)
    local advice = map.action and "start each rule with a -"
        or map.rules and "leave out the line rules:"
        or not next(map) and "write [] for no rules"
        or "if it is Lua, name it .lua or start it with return"
    refuse("a policy must be a list of rules, and this is a map; " .. advice)
end

---@param text string YAML or JSON
---@return string lines one of JSON for each document
local function json_lines(text)
    local is_json = core.streams(text) and failure.try(json.decode, text)
    if not is_json then return core.yaml_to_json(text, true) end
    -- Only YAML's reader notices a repeated key, but it refuses some JSON, such as surrogates.
    local _, err = failure.try(core.yaml_to_json, text:gsub("\\u[dD]", "\\u0"), true)
    if err and err.message:find("repeated") then error(err) end
    return (text:gsub("%s", " "))
end

---@param text string
---@return any rules
local function read_data(text)
    if text:find("^%s*/[/*]") then refuse("JSON cannot have comments; in YAML, use #") end
    local lines = json_lines(text)
    if lines == "" then refuse("it is empty; write [] for no rules") end
    if lines:find("\n.") then refuse("it has several YAML documents; a policy is one list") end
    local rules, with_nulls = json.decode(lines), require("cjson").decode(lines)
    if lines:find("^%s*{") then refuse_map(with_nulls) end
    for position, rule in ipairs(type(with_nulls) == "table" and with_nulls or {}) do
        failure.within("rule " .. position, refuse_nulls, rule)
    end
    return rules
end

---@param bytes string
---@param path? string its extension says the language; without one, the text does
---@param api kubestatus.policy
---@return any rules
function M.parse(bytes, path, api)
    local text = core.to_utf8(bytes)
    local extension = (path or ""):lower():match("%.(%a+)$")
    local is_data = extension == "json" or extension == "yaml" or extension == "yml"
    local is_lua = extension == "lua" or not is_data and looks_like_lua(text)
    if is_lua then return run_lua(text, path, api) end
    return read_data(text)
end

return M
