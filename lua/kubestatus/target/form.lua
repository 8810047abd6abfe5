---The one form that every target is brought to, and what makes one valid.
local check = require("kubestatus.util.check")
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

return M
