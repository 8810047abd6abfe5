---@meta _
---Policies, and what a wait decides about one object.
-- luacheck: ignore 241 (a class is declared by a table that nothing reads)

---@class kubestatus.core
---@field stale_failure_delay integer seconds in which a controller may take a failure back
local core = {}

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

---@class kubestatus.CompiledPolicy

---@class kubestatus.Decision
---@field action? kubestatus.Action absent if no rule matches, or will with time
---@field position? integer of the rule that matched
---@field again? number seconds until age alone could change it

---@return kubestatus.Rule[] defaults
---@return kubestatus.Rule[] fail_fast
function core.built_in_rules() end

---@param rules any[]
---@param own_rules integer how many come before the defaults
---@param has_message fun(diagnosis: table, wanted: string, hyphenated: string?): any called from C
---@return kubestatus.CompiledPolicy? policy
---@return string problem
---@return integer position of the rule that has it
function core.compile_policy(rules, own_rules, has_message) end

---Whether any cause could turn a final failure into something else.
---@param policy kubestatus.CompiledPolicy
---@return boolean
function core.can_override_failure(policy) end

---@param word string of --fail-on or --accept
---@return boolean is_cause
---@return boolean is_reason
---@return string? problem if it is neither
function core.meaning_of_word(word) end

---Call it through policy/consult.lua.
---@param answers table<integer, boolean>
---@param policy kubestatus.CompiledPolicy
---@param diagnosis table
---@param age number
---@param attempt integer
---@param only_reasons? boolean nothing is wrong, so only the rules that name a reason are asked
---@return kubestatus.Decision decision or nil, and the call of a `when`
function core.ask_policy(answers, policy, diagnosis, age, attempt, only_reasons) end

---What a goal demands of each of its members.
---@class kubestatus.Demands

---@param options kubestatus.GoalOptions
---@param target kubestatus.Target
---@param resource? kubestatus.Resource
---@return kubestatus.Demands
function core.demands(options, target, resource) end

---Sets the member's `diagnosis`, `code`, `due` and `depends_on_time`. Call it through
---policy/consult.lua.
---@param answers table<integer, boolean>
---@param member kubestatus.Member
---@param diagnosis kubestatus.Diagnosis of its last change, which this may alter
---@param demands kubestatus.Demands
---@param query kubestatus.StoreQuery that gave the change
---@param moment kubestatus.Moment
---@param now integer|kubestatus.Time to judge at
---@param passes? boolean the goal's criteria
---@return kubestatus.Member member or nil, and the call of a `when`
function core.judge_member(answers, member, diagnosis, demands, query, moment, now, passes) end
