---The many ways to say which object is meant, brought to one form.
local check = require("kubestatus.check")
local failure = require("kubestatus.failure")
local tables = require("kubestatus.tables")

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

local M = {}

local FIELDS = {
    kind = check.string,
    api_version = check.string,
    namespace = check.string,
    name = check.string,
    selector = check.string,
    field_selector = check.string,
    all_namespaces = check.boolean,
    uid = check.string,
    generation = check.integer_from(0),
}

---Escaping is not enough: the server decodes `%2F`, and takes an empty name for the list.
---@param what string
---@param name string
---@return true?, string?, kubestatus.Failure?
function M.check_name(what, name)
    if name ~= "" and name ~= "." and name ~= ".." and not name:find("[/%%%c]") then return true end
    local rule = "it may not be empty, . or .., nor hold /, % or control characters"
    return failure.new("input", ('"%s" is not a valid %s: %s'):format(name, what, rule))
end

---@param manifest table
---@return table?, string?, kubestatus.Failure?
local function from_manifest(manifest)
    local target = {
        kind = manifest.kind,
        api_version = manifest.apiVersion,
        name = tables.dig(manifest, "metadata", "name"),
        namespace = tables.dig(manifest, "metadata", "namespace"),
        uid = tables.dig(manifest, "metadata", "uid"),
        generation = tables.dig(manifest, "metadata", "generation"),
    }
    for field, value in pairs(target) do
        local checked, expected = FIELDS[field](value)
        if checked == nil and type(value) ~= "userdata" then
            return failure.new("input", ("a manifest's %s must be %s"):format(field, expected))
        end
        target[field] = checked ~= "" and checked or nil
    end
    if not target.kind or not target.name then
        local lack = target.kind and "metadata.name" or "kind"
        return failure.new(
            "input",
            ("a manifest of %s has no %s"):format(target.kind or "an object", lack)
        )
    end
    return target
end

---@param text string
---@return table?, string?, kubestatus.Failure?
local function from_text(text)
    if text:find("^%s*{") or text:find("\n") then
        local targets, message, why =
            require("kubestatus.manifests").targets(text, { hooks = true })
        if not targets then return nil, message, why end
        if #targets == 1 then return targets[1] end
        return failure.new(
            "input",
            ("expected one manifest, got %d; use ks.manifests"):format(#targets)
        )
    end
    local kind, name = text:match("^([^/]+)/(.*)$")
    if kind then return { kind = kind, name = name } end
    return failure.new(
        "input",
        ('"%s" is not a target; write KIND/NAME, as in job/migrate'):format(text)
    )
end

---@param caller string
---@param given table
---@return table?, string?, kubestatus.Failure?
local function from_table(caller, given)
    if given.metadata ~= nil then return from_manifest(given) end
    -- A summary or a diagnosis names its object too.
    if type(given.status) == "string" then
        given =
            { kind = given.kind, namespace = given.namespace, name = given.name, uid = given.uid }
    end
    local target = check.options(caller, given, FIELDS)
    if target.field_selector then target.selector = target.selector or "" end
    if not target.kind or (target.name == nil) == (target.selector == nil) then
        return failure.new("input", "a target needs a kind, and either a name or a selector")
    end
    return target
end

---@param caller string
---@param given string|table
---@param namespace? string for a target that names none
---@return kubestatus.Target?, string?, kubestatus.Failure?
function M.parse(caller, given, namespace)
    check.argument(caller, "the target", given, check.table_or_text)
    local target, message, why
    if type(given) == "string" then
        target, message, why = from_text(given)
    else
        target, message, why = from_table(caller, given)
    end
    if not target then return nil, message, why end
    target.namespace = target.namespace or namespace
    for _, field in ipairs({ "name", "namespace" }) do
        if target[field] then
            local is_valid, problem, cause = M.check_name(field, target[field])
            if not is_valid then return nil, problem, cause end
        end
    end
    return target
end

---@param caller string
---@param given string|table one target or an array of them
---@param namespace? string
---@return kubestatus.Target[]?, string?, kubestatus.Failure?
function M.parse_all(caller, given, namespace)
    local is_array = type(given) == "table" and (given[1] ~= nil or next(given) == nil)
    local targets = {}
    local list = is_array and given --[[@as table]] or { given or false }
    for index, one in ipairs(list) do
        local target, message, why = M.parse(caller, one, namespace)
        if not target then return nil, message, why end
        targets[index] = target
    end
    if #targets == 0 then return failure.new("input", "there is no target to wait for") end
    return targets
end

---How messages name an object or a selection, such as `job/migrate`.
---@param subject {kind: string?, name: string?, selector: string?}
---@return string
function M.label(subject)
    local kind = (subject.kind or "object"):lower()
    if subject.name then return kind .. "/" .. subject.name end
    return (subject.selector or "") == "" and kind or ("%s -l %s"):format(kind, subject.selector)
end

return M
