---The one form that every target is brought to, and what makes one valid.
local check = require("kubestatus.util.check")
local failure = require("kubestatus.util.failure")
local images = require("kubestatus.target.images")
local tables = require("kubestatus.util.tables")

---Has either a `name` or a `selector`.
---@class kubestatus.Target
---@field kind string in any spelling that kubectl takes
---@field api_version? string
---@field namespace? string
---@field name? string
---@field selector? string empty for every object of the kind
---@field field_selector? string
---@field all_namespaces? boolean
---@field uid? string
---@field generation? integer
---@field images? table<string, string> that its manifest names
---@field release? string in place of all but `namespace`
---@field revision? integer of that release; by default the newest

local M = {}

M.FIELDS = {
    kind = check.string,
    api_version = check.string,
    namespace = check.string,
    name = check.string,
    selector = check.string,
    field_selector = check.string,
    all_namespaces = check.boolean,
    uid = check.string,
    generation = check.integer_from(0),
    images = check.table,
}

---@param target kubestatus.Target
---@return kubestatus.Target
function M.validated(target)
    if target.name then check.name("name", target.name) end
    if target.namespace then check.name("namespace", target.namespace) end
    return target
end

---As in kubectl, a selector may go with several kinds, such as `deploy,sts`.
---@param target kubestatus.Target
---@return kubestatus.Target[] one for each kind
function M.by_kind(target)
    local parts = {}
    for kind in (target.selector and target.kind or ""):gmatch("[^,]+") do
        parts[#parts + 1] = tables.merged(target, { kind = kind })
    end
    return parts[1] and parts or { target }
end

---@param manifest table
---@return kubestatus.Target
function M.of_manifest(manifest)
    local target = {
        kind = manifest.kind,
        api_version = manifest.apiVersion,
        name = tables.dig(manifest, "metadata", "name"),
        namespace = tables.dig(manifest, "metadata", "namespace"),
        uid = tables.dig(manifest, "metadata", "uid"),
        generation = tables.dig(manifest, "metadata", "generation"),
        images = images.of(manifest),
    }
    for field, value in pairs(target) do
        local checked, expected = M.FIELDS[field](value)
        if checked == nil and type(value) ~= "userdata" then
            failure.raise("input", ("a manifest's %s must be %s"):format(field, expected))
        end
        target[field] = checked ~= "" and checked or nil
    end
    if not target.kind then failure.raise("input", "a manifest of an object has no kind") end
    if not target.name then
        local advice = tables.dig(manifest, "metadata", "generateName")
            and "; with generateName, pass the output of kubectl create -o json"
        local message = "a manifest of %s has no metadata.name%s"
        failure.raise("input", message:format(target.kind, advice or ""))
    end
    return M.validated(target)
end

return M
