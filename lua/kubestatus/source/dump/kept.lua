---What one call needs a dump to keep of all that it reads.
local Source = require("kubestatus.source")
local kinds = require("kubestatus.source.kinds")
local tables = require("kubestatus.util.tables")

---Sets of kinds have built-in ones, and "custom". The first object of every kind is kept too.
---@class kubestatus.Kept
---@field text? true|table<string, true> the kinds that keep their JSON
---@field only_kinds? table<string, true>
---@field only_namespace? string and what is in none

---@param target kubestatus.Target|kubestatus.Query
---@return kubestatus.Resource? resource if it is of one built-in kind
local function built_in(target)
    local name = target.api_version and kinds.key_of(target) or target.kind
    return name and kinds.find(kinds.BUILT_IN, name) or nil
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
            local resource = built_in(target)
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
return function(dump, reading)
    local text = kinds_with_text(dump, reading)
    -- A custom kind may turn out to have a built-in one's short name.
    local only_kinds = reading.relatives and tables.merged(reading.relatives, { custom = true })
    local kept = { text = text, only_kinds = only_kinds }
    for index, target in ipairs(reading.targets or {}) do
        local resource = built_in(target)
        if reading.capture or target.release or not resource then return { text = text } end
        local namespace = Source.scope(dump, resource, target).namespace
        kept.only_namespace = (index == 1 or namespace == kept.only_namespace) and namespace or nil
        if only_kinds then only_kinds[resource.kind] = true end
    end
    return kept
end
