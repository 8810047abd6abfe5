---What one call needs a dump to keep of all that it reads.
local Source = require("kubestatus.source")
local kinds = require("kubestatus.source.kinds")
local tables = require("kubestatus.util.tables")

---Sets of kinds have built-in ones, and "custom". The first object of every kind is kept too.
---@class kubestatus.Kept
---@field text? true|table<string, true> the kinds that keep their JSON
---@field only_kinds? table<string, true>
---@field only_namespace? string and what is in none

local M = {}

---A custom kind may turn out to have a built-in one's short name, as `Quota` does. A pipe cannot be
---read again then, so only a full name counts there.
---@param dump kubestatus.Dump
---@param target kubestatus.Target|kubestatus.Query
---@return kubestatus.Resource? resource if it is taken to be of one built-in kind
local function built_in(dump, target)
    local name = target.api_version and kinds.key_of(target) or target.kind
    local resource = name and kinds.find(kinds.BUILT_IN, name)
    if not (resource and dump.parts[1].is_pipe) or target.api_version then return resource end
    return tables.index_of({ resource.plural, resource.kind:lower() }, name:lower()) and resource
end

---JSON takes several times the memory of a model, so it is kept only where it will be read.
---@param dump kubestatus.Dump
---@param reading kubestatus.Reading
---@return true|table<string, true>
local function kinds_with_text(dump, reading)
    local with_text = { custom = dump.health and true }
    for _, resource in ipairs(dump.health and kinds.BUILT_IN or {}) do
        with_text[resource.kind] = resource.takes_scripts or nil
    end
    for _, target in ipairs(reading.targets or {}) do
        if reading.text or target.images or target.field_selector or target.release then
            local resource = built_in(dump, target)
            -- It may be a category, several kinds, or a release of anything.
            if not (resource or target.api_version) then return true end
            with_text[resource and resource.kind or "custom"] = true
        end
    end
    return with_text
end

---All that explains an object of a built-in kind is in its namespace, or in none.
---@param dump kubestatus.Dump
---@param reading kubestatus.Reading
---@return kubestatus.Kept
function M.for_call(dump, reading)
    local text = kinds_with_text(dump, reading)
    -- A built-in kind in a group that never had it is read as a custom one.
    local only_kinds = reading.relatives and tables.merged(reading.relatives, { custom = true })
    local kept = { text = text, only_kinds = only_kinds }
    for index, target in ipairs(reading.targets or {}) do
        local resource = built_in(dump, target)
        if reading.capture or target.release or not resource then return { text = text } end
        local namespace = Source.scope(dump, resource, target).namespace
        kept.only_namespace = (index == 1 or namespace == kept.only_namespace) and namespace or nil
        if only_kinds then only_kinds[resource.kind] = true end
    end
    return kept
end

---Whether a target that was taken to be of a built-in kind is of a custom one.
---@param dump kubestatus.Dump
---@param reading kubestatus.Reading
---@param resources kubestatus.Resource[] all that the dump has turned out to have
---@return boolean
function M.was_misled(dump, reading, resources)
    for _, target in ipairs(reading.targets or {}) do
        local assumed = not target.api_version and built_in(dump, target)
        if assumed and kinds.find(resources, target.kind) ~= assumed then return true end
    end
    return false
end

return M
