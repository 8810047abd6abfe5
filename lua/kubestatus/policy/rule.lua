---One rule of a policy: checked when it is loaded, so that a typo cannot match nothing in silence.
local check = require("kubestatus.util.check")
local core = require("kubestatus.core")
local failure = require("kubestatus.util.failure")
local message_matcher = require("kubestatus.policy.message")
local names = require("kubestatus.policy.names")
local suggest = require("kubestatus.util.suggest")
local tables = require("kubestatus.util.tables")

---@alias kubestatus.Action "fail"|"retry"|"wait"|"accept"

---@class kubestatus.Circumstances
---@field age number seconds for which the cause has lasted
---@field attempt integer counted from 1

---@class kubestatus.Rule
---@field action kubestatus.Action
---@field cause? string|string[]
---@field reason? string|string[] of the diagnosis, or of one of its warnings
---@field fault? string|string[]
---@field status? string|string[]
---@field kind? string|string[]
---@field namespace? string|string[]
---@field name? string|string[]
---@field container? string|string[]
---@field exit_code? integer|integer[]
---@field outdated? boolean
---@field message? string plain text or a Lua pattern
---@field min_restarts? integer
---@field after? number|string
---@field max_attempts? integer
---@field when? fun(diagnosis: kubestatus.Diagnosis, circumstances: kubestatus.Circumstances): any

---The keys of a rule, each with its value in the usual form.
---@class kubestatus.CompiledRule
---@field source kubestatus.Rule as it was written
---@field [string] any

local M = {}

---@param choices string[]
---@return kubestatus.Checker
local function known(choices)
    local one_of = check.one_of(tables.unpack(choices))
    return function(value)
        local found, expected = one_of(value)
        if found or type(value) ~= "string" then return found, expected end
        local guess = suggest.nearest(value, choices)
        return nil, guess == "" and expected or ("a known value, not %s%s"):format(value, guess)
    end
end

---Takes a value or a list of them, and gives a set.
---@param checker kubestatus.Checker
---@return kubestatus.Checker
local function any_of(checker)
    return function(given)
        local set = {}
        for _, value in ipairs(tables.is_list(given) and given or { given }) do
            local checked, expected = checker(value)
            if checked == nil then return nil, expected end
            set[checked] = true
        end
        return next(set) and set or nil, "a value or a list that is not empty"
    end
end

local known_cause = known(core.causes)

---A cause may be spelt as Kubernetes does, such as CrashLoopBackOff.
---@type kubestatus.Checker
local function cause_name(value)
    return known_cause(type(value) == "string" and core.cause_meant_by(value) or value)
end

local REASONS = tables.split(core.reasons, "%S+")

---An operator may give any reason, so only what is nearly one of ours, or is a cause, is refused.
---@type kubestatus.Checker
local function reason_name(value)
    if type(value) ~= "string" or not value:find("^[%w_]+$") then return nil, "one word" end
    if tables.index_of(REASONS, value) then return value end
    if tables.index_of(core.causes, value) then return nil, "no cause; write cause: " .. value end
    local guess = suggest.nearest(value, REASONS, 1)
    return guess == "" and value or nil, ("a known value, not %s%s"):format(value, guess)
end

local SETS = {
    cause = any_of(cause_name),
    fault = any_of(known(core.faults)),
    status = any_of(known(core.statuses)),
    kind = any_of(names.kind),
    namespace = any_of(names.namespace),
    name = any_of(names.object),
    container = any_of(names.container),
    exit_code = any_of(check.integer_from(-2147483648)),
}

local KEYS = tables.merged(SETS, {
    reason = any_of(reason_name),
    action = known({ "fail", "retry", "wait", "accept" }),
    outdated = check.boolean,
    message = message_matcher,
    min_restarts = check.integer_from(0),
    after = check.duration,
    max_attempts = check.integer_from(1),
    when = check.callback,
})

---@param message string
local function refuse(message)
    failure.raise("input", message)
end

---@param rule any
---@return kubestatus.CompiledRule
function M.compile(rule)
    if type(rule) ~= "table" then refuse("a rule must be a table of keys and values") end
    local values = { source = rule }
    for key, value in pairs(rule) do
        if not KEYS[key] then
            key = tostring(key)
            refuse("unknown key " .. key .. suggest.nearest(key, tables.sorted_keys(KEYS)))
        end
        local checked, expected = KEYS[key](value)
        if checked == nil then refuse(("%s must be %s"):format(key, expected)) end
        values[key] = checked
    end
    if not values.action then refuse("action is missing: fail, retry, wait or accept") end
    if values.max_attempts and values.action ~= "retry" then
        refuse("max_attempts goes only with the action retry")
    end
    if values.name then names.check_for_kinds(values.name, values.kind) end
    return values
end

---The rules for a word of --fail-on or --accept, which may be a cause, a reason or both.
---@param word string
---@param fields table the rest of each rule
---@return kubestatus.Rule[]
function M.for_word(word, fields)
    local is_reason, cause = tables.index_of(REASONS, word), cause_name(word)
    if not (is_reason or cause) then
        local guess = suggest.nearest(word, tables.extend(tables.merged(core.causes), REASONS))
        local advice = guess ~= "" and guess or "; for an operator's own reason, write a policy"
        refuse(word .. " is no known cause, reason or warning" .. advice)
    end
    local rules = { cause and tables.merged(fields, { cause = word }) }
    rules[#rules + 1] = is_reason and tables.merged(fields, { reason = word }) or nil
    M.compile(rules[1])
    return rules
end

---@param rule kubestatus.CompiledRule that has a reason
---@param diagnosis kubestatus.Diagnosis|table<string, any>
---@return kubestatus.Warning[] named
---@return kubestatus.Warning[] others
function M.split_warnings(rule, diagnosis)
    local named, others = {}, {}
    for _, warning in ipairs(diagnosis.warnings or {}) do
        table.insert(rule.reason[warning.reason] and named or others, warning)
    end
    return named, others
end

---Whether all of the rule holds but `after` and `when`.
---@param rule kubestatus.CompiledRule
---@param diagnosis kubestatus.Diagnosis|table<string, any>
---@return boolean
function M.describes(rule, diagnosis)
    for key in pairs(SETS) do
        if key ~= "kind" and rule[key] and not rule[key][diagnosis[key]] then return false end
    end
    if rule.reason and not rule.reason[diagnosis.reason] then
        if not M.split_warnings(rule, diagnosis)[1] then return false end
    end
    if rule.kind and not names.has_kind(rule.kind, diagnosis) then return false end
    if rule.outdated ~= nil and rule.outdated ~= (diagnosis.outdated == true) then return false end
    if (diagnosis.restarts or 0) < (rule.min_restarts or 0) then return false end
    return not rule.message or rule.message(diagnosis)
end

return M
