---Policies: ordered rules that say what to do about a diagnosis. The first that matches decides.
local check = require("kubestatus.util.check")
local consult = require("kubestatus.policy.consult")
local core = require("kubestatus.core")
local failure = require("kubestatus.util.failure")
local file = require("kubestatus.policy.file")
local files = require("kubestatus.util.files")
local has_message = require("kubestatus.policy.message")
local tables = require("kubestatus.util.tables")

---@class kubestatus.Policy
---@field rules kubestatus.Rule[] the user's own
---@field package _all kubestatus.Rule[] those, then the defaults
---@field _compiled kubestatus.CompiledPolicy of all
local Policy = {}
Policy.__index = Policy

---@class kubestatus.policy
---@field fail_fast kubestatus.Rule[] to opt into: give up on what has not cleared in a minute
---@overload fun(rules: table|string): kubestatus.Policy?, string?, kubestatus.Failure?
local M = {}

local DEFAULTS
DEFAULTS, M.fail_fast = core.built_in_rules()

---A policy that has been through a policy file is a plain table.
---@param value any
---@return any
local function rules_of(value)
    return type(value) == "table" and type(value.decide) == "function" and value.rules or value
end

---@param given any a list of rules, in which a list or a policy stands for its rules
---@return kubestatus.Policy
local function compile(given)
    if getmetatable(given) == Policy then return given end
    given = rules_of(given)
    if given == nil then
        failure.raise("input", "it returns nothing; end it with return { RULES }")
    end
    if not tables.is_list(given) then failure.raise("input", "a policy must be a list of rules") end
    local own, positions = {}, {}
    for position, item in ipairs(given) do
        local rules = rules_of(item)
        local is_list = rules ~= item or tables.is_list(item) and #item > 0
        for _, one in ipairs(is_list and rules or { item }) do
            table.insert(own, one)
            table.insert(positions, position)
        end
    end
    local all = tables.extend(tables.merged(own), DEFAULTS)
    local compiled, problem, index = core.compile_policy(all, #own, has_message)
    if not compiled then
        failure.raise("input", ("rule %d: %s"):format(positions[index], problem))
    end
    return setmetatable({ rules = own, _all = all, _compiled = compiled }, Policy)
end

---@param text string
---@param path? string
---@return kubestatus.Policy
local function from_text(text, path)
    return failure.within("cannot use the policy" .. (path and " " .. path or ""), function()
        return compile(file.parse(text, path, M --[[@as table]]))
    end)
end

---@param path string
---@return kubestatus.Policy
function M._load(path)
    local text, reason = files.read(check.argument("policy.load", "the path", path, check.string))
    return from_text(text or failure.raise("input", "cannot read the policy " .. reason), path)
end

---Reads a policy file in Lua, YAML or JSON.
---@type fun(path: string): kubestatus.Policy?, string?, kubestatus.Failure?
M.load = failure.public(M._load)

---For a `policy` option: a policy, or a list of rules.
---@type kubestatus.Checker
function M._checker(value)
    local policy, err = failure.try(compile, value)
    return policy, err and "a policy or a list of sound rules: " .. err.message
end

---The rules for a word of --fail-on or --accept, which may be a cause, a reason or both.
---@param word string
---@param fields table the rest of each rule
---@return kubestatus.Rule[]
function M._for_word(word, fields)
    local is_cause, is_reason, problem = core.meaning_of_word(word)
    problem = problem or select(2, core.compile_policy({ fields }, 1, has_message))
    if problem then failure.raise("input", problem) end
    local rules = { is_cause and tables.merged(fields, { cause = word }) or nil }
    rules[#rules + 1] = is_reason and tables.merged(fields, { reason = word }) or nil
    return rules
end

local default_policy

---@param diagnosis kubestatus.Diagnosis
---@return boolean
function M._accepts_by_default(diagnosis)
    default_policy = default_policy or compile({})
    return consult(core.ask_policy, default_policy._compiled, diagnosis, 0, 1).action == "accept"
end

local CIRCUMSTANCES = { age = check.of_type("number", "string"), attempt = check.integer_from(1) }

---@param diagnosis kubestatus.Diagnosis|kubestatus.Summary
---@param circumstances? {age: number|string|nil, attempt: integer?}
---@return kubestatus.Action action
---@return kubestatus.Rule? rule nil when none matched, which means `wait`
---@return number? seconds until age alone could change the answer
function Policy:decide(diagnosis, circumstances)
    check.argument("policy:decide", "the diagnosis", diagnosis, check.table)
    local given = check.options("policy:decide", circumstances, CIRCUMSTANCES)
    if type(given.age) == "string" then
        given.age = check.argument("policy:decide", "option age", given.age, check.duration)
    end
    local decision = self:_ask(diagnosis, { circumstances = given })
    return decision.action or "wait", self._all[decision.position], decision.again
end

---@param diagnosis kubestatus.Diagnosis|kubestatus.Summary
---@param asked {circumstances: {age: number?, attempt: integer?}, only_reasons: boolean?}
---@return kubestatus.Decision
function Policy:_ask(diagnosis, asked)
    local age, attempt = asked.circumstances.age or 0, asked.circumstances.attempt or 1
    return consult(core.ask_policy, self._compiled, diagnosis, age, attempt, asked.only_reasons)
end

---Whether any cause could turn a final failure into something else.
---@return boolean
function Policy:_can_override_failure()
    return core.can_override_failure(self._compiled)
end

check.guard_methods(Policy, "policy")

---Text is the user's data, and fails as input. A bad table is a mistake in the program, and
---raises: a nil that went unchecked into `policy =` would wait with no policy at all.
local function new(_, rules)
    if type(rules) == "string" then return failure.public(from_text)(rules) end
    local policy, err = failure.try(compile, rules == nil and {} or rules)
    if err then check.misuse("policy", err.message) end
    return policy
end

return setmetatable(M --[[@as table]], { __call = new }) --[[@as kubestatus.policy]]
