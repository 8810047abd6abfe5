---@meta kubestatus.core
---The C module. It is internal: programs use `kubestatus`. Times are whole Unix seconds, and a
---missing `now` means the clock.

---@class kubestatus.core
---@field Failure table the metatable of a failure, which a function here raises for bad input
---@field null lightuserdata the same value as cjson.null
---@field empty_arrays table<table, true> the empty tables that stand for arrays
---@field statuses string[] from best to worst
local core = {}

---Runs a health script in a Lua state of its own. Whatever the script does wrong is `Unknown`; a
---failure means that the object is not JSON, or is too large.
---@param source string
---@param name string for messages
---@param object table the script gets a copy
---@param keeps_wrong_types? boolean keep an answer that has a wrong type, unlike Argo CD
---@param now? integer what the script's clock shows
---@return kubestatus.Health
function core.run_script(source, name, object, keeps_wrong_types, now) end

---A Lua state for one policy file, with the limits of health scripts on each call into it. Values
---are copied both ways, and functions stay callable.
---@param error_prefix string goes before what such a call raises
---@return fun(source: string, ks: table, new_policy: function, on_undefined: function): any run
---    `new_policy` is the `__call` of `ks.policy`; `on_undefined` gets a table's prefix and a name
function core.policy_runner(error_prefix) end

return core
