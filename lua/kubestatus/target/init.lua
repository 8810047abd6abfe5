---The many ways to say which object is meant, brought to one form.
local check = require("kubestatus.util.check")
local failure = require("kubestatus.util.failure")
local form = require("kubestatus.target.form")
local tables = require("kubestatus.util.tables")

local M = {}

local RELEASE = { release = check.string, namespace = check.string }

---@param text string
---@return table?, string?, kubestatus.Failure?
local function from_text(text)
    if text:find("^%s*{") or text:find("\n") then
        local targets, message, err =
            require("kubestatus.target.manifests").targets(text, { hooks = true })
        if not targets then return nil, message, err end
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
    if given.metadata ~= nil then return form.of_manifest(given) end
    -- A summary or a diagnosis names its object too.
    if type(given.status) == "string" then
        local kind = given.group and given.kind .. "." .. given.group or given.kind
        given = { kind = kind, namespace = given.namespace, name = given.name, uid = given.uid }
    end
    local target = check.options(caller, given, form.FIELDS)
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
    local target, message, err
    if type(given) == "string" then
        target, message, err = from_text(given)
    else
        target, message, err = from_table(caller, given)
    end
    if not target then return nil, message, err end
    target.namespace = target.namespace or namespace
    return form.validated(target)
end

---As `parse`, for the calls that take a Helm release too.
---@param caller string
---@param given string|table
---@param namespace? string
---@return kubestatus.Target?, string?, kubestatus.Failure?
function M.parse_or_release(caller, given, namespace)
    if type(given) ~= "table" or given.release == nil or given.metadata ~= nil then
        return M.parse(caller, given, namespace)
    end
    local target = check.options(caller, given, RELEASE)
    target.namespace = target.namespace or namespace
    if target.release:find("^%w[%w.-]*$") then return form.validated(target) end
    local message = '"%s" is not the name of a release, which has letters, digits, - and . only'
    return failure.new("input", message:format(target.release))
end

---@param caller string
---@param given string|table one target or an array of them
---@param namespace? string
---@return kubestatus.Target[]?, string?, kubestatus.Failure?
function M.parse_all(caller, given, namespace)
    local is_array = type(given) == "table" and (given[1] ~= nil or type(next(given)) ~= "string")
    if is_array and not tables.is_list(given) then
        check.misuse(caller, "the list of targets has a gap, or a key that is no index")
    end
    local targets = {}
    local list = is_array and given --[[@as table]] or { given or false }
    for index, one in ipairs(list) do
        local target, message, err = M.parse_or_release(caller, one, namespace)
        if not target then return nil, message, err end
        targets[index] = target
    end
    if #targets == 0 then return failure.new("input", "there is no target to wait for") end
    return targets
end

return M
