---@meta _
---Records and their models.
-- luacheck: ignore 241 (a class is declared by a table that nothing reads)

---What Lua keeps of an object.
---@class kubestatus.Record
---@field kind string
---@field api_version? string
---@field namespace? string
---@field name string
---@field uid string
---@field model kubestatus.Model
---@field text? string its JSON, if that was asked for
---@field change? string in a watch: ADDED, MODIFIED, DELETED, BOOKMARK or ERROR
---@field resource_version? string in a watch
---@field status? kubestatus.ApiStatus for ERROR, which has no other field
---@field empty_kind? string alone with `api_version`, in a dump: the kind of a list with no items
---@field late_kind? string alone with `api_version`: the kind of the records that had none

---@class kubestatus.Facts
---@field resource_version? string
---@field generation? integer
---@field created? integer
---@field deleting boolean
---@field phase? string
---@field node? string
---@field has_controller boolean
---@field is_replaced_late boolean its controller may replace it only once it has gone
---@field is_blank boolean its controller has yet to write a status
---@field has_ended boolean
---@field takes_scripts boolean a health script would decide its verdict
---@field reports_last_job boolean
---@field subject_uid? string for an event
---@field subject_name? string
---@field may_run_on? boolean for a pod that has not ended
---@field is_of_job? boolean
---@field is_superseded? boolean it has failed, and its controller makes another

---@class kubestatus.Owner
---@field uid string
---@field kind? string
---@field name? string

---The fields that rules read, in one block of memory.
---@class kubestatus.Model
local Model = {}

---@return string[] keys besides its uid under which lies what helps to explain it
function Model:references() end

---@return kubestatus.Facts
function Model:facts() end

---@return string?
function Model:resource_version() end

---@return table<string, string>
function Model:labels() end

---@return kubestatus.Owner[]
function Model:owners() end

---@return string[] kinds that can explain it, top down
function Model:owned_kinds() end

---@return string? selector by which a workload finds what it owns
function Model:selector() end

---@param type string
---@param status string
---@return string? shortfall why it does not have that condition, as `kubectl wait` means it
function Model:check_condition(type, status) end

---@param kind string
---@param api_version? string
---@param json? string from which to read that kind's own fields
---@return kubestatus.Model
function Model:as_kind(kind, api_version, json) end

---@param name string
---@param uid? string
---@param as_aws_tester? boolean
---@return boolean
function Model:belongs_to_job(name, uid, as_aws_tester) end

---What to remember of a pod that is deleted, or being deleted. Anything else gives nothing.
---@param before kubestatus.Model|false|nil its last state before the deletion began: false if it
---was never seen in one, nil if it was never seen at all
---@param is_deleted? boolean
---@return kubestatus.Model? hindsight the state that best explains it, marked as removed
---@return kubestatus.Model? before
function Model:in_hindsight(before, is_deleted) end

---Whether a list would give it before a name or, without a name, before a namespace's end.
---@param namespace? string
---@param name? string
---@return boolean
function Model:is_before(namespace, name) end

---A record that takes a third of the memory, all outside Lua's heap, and cannot be altered. Objects
---of a kind are mostly alike, so the JSON of the first is the dictionary for deflating the others.
---@param json string
---@param shared {dictionary: string?} one table for the records of a kind
---@return kubestatus.Record? record none if it is large, is being deleted or has no uid
function Model:pack(json, shared) end

---@class kubestatus.core
local core = {}

---@return boolean
function core.can_yield() end
