---@meta _
---Records: one state of one object.
-- luacheck: ignore 241 (a class is declared by a table that nothing reads)

---@class kubestatus.core
local core = {}

---It cannot be altered, so stores share it. An empty field is nil.
---@class kubestatus.Record
---@field kind string
---@field api_version? string
---@field namespace? string
---@field name string
---@field uid string for joins, so in a dump that has none it is made up
---@field resource_version? string
---@field state_key string names this state of this object, in a capture too
---@field generation? integer
---@field created? integer
---@field labels table<string, string>
---@field text? string its JSON, if that was asked for
---@field selector? string by which a workload finds what it owns
---@field takes_scripts boolean a health script would decide its verdict
local Record = {}

---@param selector? kubestatus.Query
---@return boolean
---@return string? problem why it cannot be matched
function Record:matches(selector) end

---Whether a watch's event is news to one who has listed what a selector matches.
---@param selector? kubestatus.Query
---@param previous? kubestatus.Record the object's state before it
---@param listed_version? string of that list, if the watch may be behind it
---@return boolean is_concerned
---@return boolean is_match if not, it has left the selection
function Record:concerns(selector, previous, listed_version) end

---Lets go of it before the collector would, which does not see its size.
function Record:close() end

---Raises a failure for a selector that the API server would refuse.
---@param resource {kind: string, api_version: string?}
---@param selector kubestatus.Query|kubestatus.Target
function core.check_selector(resource, selector) end

---@param version? string
---@param other? string
---@return boolean whether both are resource versions, and the first is the later
function core.is_later(version, other) end

---@param service kubestatus.Record
---@param slices kubestatus.Record[] its own
---@param port? string|integer one of the Service's; needed if it has several
---@param family? string by default its primary one
---@return kubestatus.ServiceEndpoint[] those that are ready and not terminating
function core.endpoints(service, slices, port, family) end
