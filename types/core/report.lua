---@meta _
---Reports: making one, checking a saved one, and the rows that formats show of it.
-- luacheck: ignore 241 (a class is declared by a table that nothing reads)

---@class kubestatus.core
local core = {}

---Raises a failure that names the field, unless this is a sound report or result of a wait.
---@param value any
---@return table value without nulls; only the tables that held some are copies
function core.check_document(value) end
