---The many ways to say which object is meant, brought to one form.
local check = require("kubestatus.util.check")
local core = require("kubestatus.core")
local failure = require("kubestatus.util.failure")
local form = require("kubestatus.target.form")
local tables = require("kubestatus.util.tables")

local M = {}

local QUERY = {
    namespace = check.string,
    all_namespaces = check.boolean,
    selector = check.string,
    field_selector = check.string,
    resource_version = check.string,
    labels = check.boolean,
    fields = check.fields,
}

---@param caller string
---@param given any
---@return kubestatus.Query
function M.query(caller, given)
    return check.options(caller, given, QUERY)
end

---@type kubestatus.Checker
function M.revision(value)
    local checked = check.one_of("next", "newest")(value) or check.integer_from(1)(value)
    return checked, "a whole number from 1, next or newest"
end

local RELEASE = { release = check.string, namespace = check.string, revision = M.revision }

local NOT_A_TARGET = '"%s" is not a target; write KIND/NAME, as in job/migrate'
local NOT_A_RELEASE = '"%s" is not the name of a release, which has letters, digits, - and . only'

---@param text string
---@return table
local function from_text(text)
    if text:find("^%s*{") or text:find("\n") then
        local targets = require("kubestatus.target.manifests").targets(text, { hooks = true })
        if #targets == 1 then return targets[1] end
        failure.raise("input", ("expected one manifest, got %d; use ks.manifests"):format(#targets))
    end
    local kind, name = text:match("^([^/]+)/(.*)$")
    if not kind then failure.raise("input", NOT_A_TARGET:format(text)) end
    return { kind = kind, name = name }
end

---@param caller string
---@param given any a table
---@return table
local function from_table(caller, given)
    if given.metadata ~= nil then return core.target_of_manifest(given) end
    -- A summary or a diagnosis names its object too.
    if type(given.status) == "string" then
        local kind = given.group and given.kind .. "." .. given.group or given.kind
        given = { kind = kind, namespace = given.namespace, name = given.name, uid = given.uid }
    end
    local target = check.options(caller, given, form.FIELDS)
    if target.field_selector then target.selector = target.selector or "" end
    if not target.kind or (target.name == nil) == (target.selector == nil) then
        failure.raise("input", "a target needs a kind, and either a name or a selector")
    end
    return target
end

---@param caller string
---@param given string|table
---@param namespace? string for a target that names none
---@return kubestatus.Target
function M.parse(caller, given, namespace)
    check.argument(caller, "the target", given, check.table_or_text)
    local target = type(given) == "string" and from_text(given) or from_table(caller, given)
    target.namespace = target.namespace or namespace
    return form.validated(target)
end

---As `parse`, for the calls that take a Helm release too.
---@param caller string
---@param given string|table
---@param namespace? string
---@return kubestatus.Target
function M.parse_or_release(caller, given, namespace)
    if type(given) ~= "table" or given.release == nil or given.metadata ~= nil then
        return M.parse(caller, given, namespace)
    end
    local target = check.options(caller, given, RELEASE)
    target.namespace = target.namespace or namespace
    if not target.release:find("^%w[%w.-]*$") then
        failure.raise("input", NOT_A_RELEASE:format(target.release))
    end
    return form.validated(target)
end

---@param caller string
---@param given string|table one target or an array of them
---@param namespace? string
---@return kubestatus.Target[]
function M.parse_all(caller, given, namespace)
    local is_array = type(given) == "table" and (given[1] ~= nil or type(next(given)) ~= "string")
    if is_array and not tables.is_list(given) then
        check.misuse(caller, "the list of targets has a gap, or a key that is no index")
    end
    local list = is_array and given --[[@as table]] or { given or false }
    if #list == 0 then failure.raise("input", "there is no target to wait for") end
    return tables.map(list, function(one)
        return M.parse_or_release(caller, one, namespace)
    end)
end

return M
