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
---@field keep? boolean its manifest tells Helm not to delete it
---@field release? string in place of all but `namespace`
---@field revision? integer|"next"|"newest" of that release
---@field prefix? string the `generateName` of a release's object, which is then selected by that
---@field created_since? integer an older object is not the one that is meant
---@field is_hook? boolean of a release
---@field expires? boolean it is a release's Job that has a TTL
---@field key? string that tells it from a release's other hooks and objects, in any revision
---@field in_release? {name: string, revision: integer}

local M = {}

-- How the API server makes a name from `generateName`.
local LONGEST_PREFIX, GENERATED_SUFFIX = 58, 5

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
    keep = check.boolean,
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

---Whether an object that a target's name or selector has found is one that it means.
---@param target kubestatus.Target
---@param record kubestatus.Record
---@return boolean
function M.means(target, record)
    if target.uid and target.uid ~= record.given_uid then return false end
    local since, prefix = target.created_since, target.prefix
    if since and (record.created or since) < since then return false end
    if not prefix then return true end
    local start = record.name:sub(1, -GENERATED_SUFFIX - 1)
    return start == prefix:sub(1, LONGEST_PREFIX) and not record.has_controller
end

---@param manifest table
---@param may_be_generated? boolean it may have a `generateName` in place of a name
---@return kubestatus.Target
function M.of_manifest(manifest, may_be_generated)
    local policy = tables.dig(manifest, "metadata", "annotations", "helm.sh/resource-policy")
    local target = {
        kind = manifest.kind,
        api_version = manifest.apiVersion,
        name = tables.dig(manifest, "metadata", "name"),
        namespace = tables.dig(manifest, "metadata", "namespace"),
        uid = tables.dig(manifest, "metadata", "uid"),
        generation = tables.dig(manifest, "metadata", "generation"),
        images = images.of(manifest),
        keep = tostring(policy):lower():find("^%s*keep%s*$") and true,
    }
    for field, value in pairs(target) do
        local checked, expected = M.FIELDS[field](value)
        if checked == nil and type(value) ~= "userdata" then
            failure.raise("input", ("a manifest's %s must be %s"):format(field, expected))
        end
        target[field] = checked ~= "" and checked or nil
    end
    if not target.kind then failure.raise("input", "a manifest of an object has no kind") end
    local prefix = tables.dig(manifest, "metadata", "generateName")
    if not target.name and may_be_generated and type(prefix) == "string" then
        target.selector, target.prefix = "", prefix
    elseif not target.name then
        local advice = prefix and "; with generateName, pass the output of kubectl create -o json"
        local message = "a manifest of %s has no metadata.name%s"
        failure.raise("input", message:format(target.kind, advice or ""))
    end
    return M.validated(target)
end

return M
