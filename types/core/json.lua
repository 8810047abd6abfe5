---@meta _
---JSON as Lua values.
-- luacheck: ignore 241 (a class is declared by a table that nothing reads)

---@class kubestatus.core
local core = {}

---A shallow copy of the first table, with the fields of the others, up to any nil, laid over it.
---@param ... table?
---@return table
function core.merged(...) end

---Rewrites what cjson would lose, for `after_cjson` to restore.
---@param json string
---@return string
function core.before_cjson(json) end

---Removes nulls and makes whole numbers integers, in place.
---@param decoded any
---@param empty_arrays table<table, true> gets each empty array
---@return any
function core.after_cjson(decoded, empty_arrays) end

---Keys are sorted. Invalid UTF-8 becomes U+FFFD, and control characters are escaped.
---@param value any
---@param indent? string indents the output, starting each line after the first with this
---@return string
function core.to_json(value, indent) end
