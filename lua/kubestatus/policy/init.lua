---Policies: ordered rules that say what to do about a diagnosis. The first that matches decides.
local check = require("kubestatus.util.check")
local core = require("kubestatus.core")
local failure = require("kubestatus.util.failure")
local file = require("kubestatus.policy.file")
local files = require("kubestatus.util.files")
local kinds = require("kubestatus.source.kinds")
local rule = require("kubestatus.policy.rule")
local tables = require("kubestatus.util.tables")

---@class kubestatus.Policy
---@field rules kubestatus.Rule[] the user's own
---@field package _compiled kubestatus.CompiledRule[] those, then the defaults
local Policy = {}
Policy.__index = Policy

---@class kubestatus.policy
---@overload fun(rules: table|string): kubestatus.Policy?, string?, kubestatus.Failure?
local M = {}

-- They never fail what might still recover.
local DEFAULTS = {}
for _, cause in ipairs(core.permanent_causes) do
    table.insert(DEFAULTS, { cause = cause, outdated = false, action = "fail" })
end
for _, cause in ipairs(core.harmless_causes) do
    table.insert(DEFAULTS, { cause = cause, action = "accept" })
end

---@param diagnosis kubestatus.Diagnosis
---@return boolean
local function restarts_for_ever(diagnosis)
    return not (diagnosis.in_job or (kinds.of[diagnosis.kind] or {}).limits_own_retries)
end

---A readiness probe only fails, while a liveness or startup probe ends a run.
---@param diagnosis kubestatus.Diagnosis
---@return boolean
local function is_loop_of_kills(diagnosis)
    return diagnosis.exit_code ~= nil and restarts_for_ever(diagnosis)
end

---@param diagnosis kubestatus.Diagnosis
---@return any whether a volume lacks its Secret or ConfigMap, which is the root, or a key
local function lacks_configuration(diagnosis)
    return diagnosis.root or (diagnosis.detail or ""):find("references non-existent", 1, true)
end

---A slow program may yet open a port or a path, so those count only if the rollout changed them.
---@param diagnosis kubestatus.Diagnosis
---@return any
local function has_wrong_field(diagnosis)
    local field = diagnosis.field
    if not field then return false end
    local is_number = field.path:find("%.port$") and tonumber(field.value)
    return not (is_number or field.path:find("%.path$"))
        or tables.any(diagnosis.changes or {}, function(change)
            return change.path == field.path
        end)
end

---@param causes string|string[]
---@param test? fun(diagnosis: kubestatus.Diagnosis): any
---@return kubestatus.Rule that leaves out what the cluster itself may yet mend
local function give_up_on(causes, test)
    local function when(diagnosis)
        return diagnosis.fault ~= "infrastructure" and (not test or test(diagnosis))
    end
    return { cause = causes, outdated = false, after = 60, when = when, action = "fail" }
end

---Rules to opt into: give up on what has not cleared in a minute.
---@type kubestatus.Rule[]
M.fail_fast = {
    give_up_on(core.persistent_causes),
    give_up_on(core.crash_causes, restarts_for_ever),
    give_up_on("ProbeFailed", is_loop_of_kills),
    give_up_on("VolumeMount", lacks_configuration),
    give_up_on({ "ProbeFailed", "Unschedulable", "ProvisioningFailed" }, has_wrong_field),
}

-- A user's `when` may depend on anything, so it is asked again this often.
local WHEN_INTERVAL = 1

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
    local self = setmetatable({ rules = {}, _compiled = {} }, Policy)
    for position, item in ipairs(given) do
        local rules = rules_of(item)
        local is_list = rules ~= item or tables.is_list(item) and #item > 0
        for _, one in ipairs(is_list and rules or { item }) do
            table.insert(self.rules, one)
            table.insert(self._compiled, failure.within("rule " .. position, rule.compile, one))
        end
    end
    for _, default in ipairs(DEFAULTS) do
        table.insert(self._compiled, rule.compile(default))
    end
    return self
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

local default_policy

---@param diagnosis kubestatus.Diagnosis
---@return boolean
function M._accepts_by_default(diagnosis)
    default_policy = default_policy or compile({})
    return default_policy:decide(diagnosis) == "accept"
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
    local asked = { circumstances = tables.merged({ age = 0, attempt = 1 }, given) }
    local decision = self:_ask(diagnosis, asked)
    return decision.action or "wait", decision.rule, decision.again
end

---@class kubestatus.PolicyQuestion
---@field circumstances kubestatus.Circumstances
---@field only_reasons? boolean nothing is wrong, so only the rules that name a reason are asked
---@field age_of? fun(rule: kubestatus.CompiledRule): number how long its reason has lasted

---@class kubestatus.Decision
---@field action? kubestatus.Action absent if no rule matches, or will with time
---@field rule? kubestatus.Rule
---@field warning? kubestatus.Warning that decides, or will
---@field again? number seconds until age alone could change it
---@field is_spent? boolean the action is `fail` because the attempts are used up

---@param diagnosis kubestatus.Diagnosis|kubestatus.Summary
---@param asked kubestatus.PolicyQuestion
---@return kubestatus.Decision
function Policy:_ask(diagnosis, asked)
    local given, decision = asked.circumstances, {}
    for _, one in ipairs(self._compiled) do
        if (one.reason or not asked.only_reasons) and rule.describes(one, diagnosis) then
            local named, others = rule.split_warnings(one, one.reason and diagnosis or {})
            local age = one.reason and asked.age_of and asked.age_of(one) or given.age
            if one.after and age < one.after then
                decision.again = math.min(decision.again or math.huge, one.after - age)
                decision.action, decision.warning = "wait", named[1] or decision.warning
            elseif one.when and not one.when(diagnosis, given) then
                decision.again = math.min(decision.again or math.huge, WHEN_INTERVAL)
            elseif one.action == "accept" and named[1] and others[1] then
                -- One warning that is accepted must not excuse another.
                local reason = diagnosis.reason and others[1].reason
                diagnosis = tables.merged(diagnosis, { warnings = others, reason = reason })
            else
                local is_spent = given.attempt >= (one.max_attempts or math.huge)
                decision.action, decision.rule = is_spent and "fail" or one.action, one.source
                decision.warning, decision.is_spent = named[1], is_spent
                break
            end
        end
    end
    return decision
end

---@param decided? kubestatus.Rule as `decide` gave it
---@return boolean
function Policy._is_default(_, decided)
    return tables.index_of(DEFAULTS, decided) ~= nil
end

---Whether any cause could turn a final failure into something else.
---@return boolean
function Policy:_can_override_failure()
    for index = 1, #self.rules do
        local action = self._compiled[index].action
        if action == "accept" or action == "retry" then return true end
    end
    return false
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
