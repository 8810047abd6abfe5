---@meta _
---JSONPaths, and what lists make of pods.
-- luacheck: ignore 241 (a class is declared by a table that nothing reads)

---@class kubestatus.core
local core = {}

---@class kubestatus.CompiledFields: userdata
---@class kubestatus.CompiledCriteria: userdata
---@class kubestatus.Layout: userdata

---JSONPaths by name, as a caller gives them or compiled. False is none.
---@alias kubestatus.FieldPaths table<string, string>|kubestatus.CompiledFields|false

---Raises a failure for a path that is wrong.
---@param paths any
---@return kubestatus.CompiledFields? fields nil unless they are strings by name, or compiled
function core.fields(paths) end

---@param record kubestatus.Record with its JSON
---@param fields kubestatus.FieldPaths compiled
---@return kubestatus.Projection
function core.project(record, fields) end

---Raises a failure for one that is wrong.
---@param conditions? string[] such as Ready or Ready=False
---@param paths? string[] such as {.status.phase}=Bound
---@return kubestatus.CompiledCriteria
function core.criteria(conditions, paths) end

---@param criteria kubestatus.CompiledCriteria
---@param record kubestatus.Record with its JSON, if there are paths
---@return string? shortfall why it does not meet the first that it fails
function core.unmet(criteria, record) end

---What to make of each pod. A list has false in place of one that is not chosen.
---@class kubestatus.PodForm
---@field labels? boolean summaries carry their labels
---@field fields? kubestatus.FieldPaths compiled, for summaries to carry
---@field layout? kubestatus.Layout rows for a grid take the place of summaries
---@field failed? boolean only pods whose status is Failed are chosen
---@field troubled? boolean only pods that have a cause are chosen

---@param pod kubestatus.Input with fields, a text or a record with its JSON
---@param now? integer|kubestatus.Time
---@param form? kubestatus.PodForm|table
---@return kubestatus.Summary
function core.pod(pod, now, form) end

---@param record kubestatus.Record
---@param now integer
---@param form kubestatus.PodForm
---@param is_gone? boolean
---@return boolean is_chosen
---@return any item its summary or its row
---@return string? state for a row, a text that changes when it does, but not as it ages
function core.listed_pod(record, now, form, is_gone) end

---Raises a failure for custom columns that are wrong.
---@param format string table, wide, name, custom-columns or custom-columns-file
---@param columns string what follows `custom-columns=`, or the text of the file
---@param has_namespace any for a table
---@return kubestatus.Layout
---@return string[] headings
---@return boolean needs_text
function core.layout(format, columns, has_namespace) end
