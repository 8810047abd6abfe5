---Opens a report or a wait's result, however it was saved, and validates it.
local failure = require("kubestatus.util.failure")
local json = require("kubestatus.util.json")
local tables = require("kubestatus.util.tables")

local M = {}

-- Saved reports must open in every later release. Adding a field needs no new version.
M.FORMAT_VERSION = 1

local DEEPEST = 100
local NONE = {}

---A type's name, or a table with `fields` (and `required` ones), `list_of` or `map_of`.
---@alias kubestatus.Shape string|table

local TESTS = {
    ["a string"] = function(value)
        return type(value) == "string"
    end,
    ["true or false"] = function(value)
        return type(value) == "boolean"
    end,
    ["a number"] = function(value)
        return type(value) == "number" and math.abs(value) < 2 ^ 53
    end,
    ["a whole number"] = function(value)
        return type(value) == "number" and math.abs(value) < 2 ^ 53 and value % 1 == 0
    end,
    ["a JSON value"] = function(value)
        return type(value) == "string"
            or type(value) == "boolean"
            or failure.try(json.encode, value) ~= nil
    end,
}
local TEXT, WHOLE, ANY = "a string", "a whole number", "a JSON value"

---@param shape kubestatus.Shape
---@param names string
---@return table<string, kubestatus.Shape>
local function all(shape, names)
    local fields = {}
    for name in names:gmatch("%S+") do
        fields[name] = shape
    end
    return fields
end

local COUNTS, TEXTS, UNKNOWN = { map_of = WHOLE }, { list_of = TEXT }, { fields = {} }
local STEP = { required = { "kind" }, fields = all(TEXT, "kind name reason message") }
local NAMED = { required = { "kind" }, fields = all(TEXT, "kind namespace name") }
local WARNING = { required = { "reason" }, fields = all(TEXT, "reason message") }
local INCIDENT = { required = { "cause", "items" }, fields = all(TEXT, "cause fault detail hint") }
INCIDENT.fields.root, INCIDENT.fields.items = NAMED, { list_of = NAMED }
local FIELD = { required = { "path" }, fields = all(TEXT, "path value message") }
local CHANGE = { required = { "path" }, fields = all(TEXT, "path from to") }
CHANGE.fields.added, CHANGE.fields.removed = "true or false", "true or false"
local RELEASE = { required = { "name", "revision" }, fields = { name = TEXT, revision = WHOLE } }
local DIAGNOSIS = { required = { "kind", "status" } }
DIAGNOSIS.fields = tables.merged(
    all(TEXT, "kind namespace name selector status reason message cause fault detail hint"),
    all(TEXT, "pod container action logs owner_kind owner_name basis waiting_on failed_indexes"),
    all(TEXT, "unmet group logs_error logs_run"),
    all(WHOLE, "since exit_code restarts affected_pods revision previous_revision serving"),
    all("true or false", "done serving_mixed"),
    { last_job = DIAGNOSIS, missing = TEXTS, root = NAMED, in_release = RELEASE },
    { conditions = { list_of = UNKNOWN }, evidence = { list_of = STEP } },
    { warnings = { list_of = WARNING }, field = FIELD, changes = { list_of = CHANGE } }
)
local TALLY = all(COUNTS, "by_status by_phase by_cause")
TALLY.total = WHOLE
local TIME = { fields = { now = WHOLE, from = TEXT, seen_until = WHOLE } }

local SHARED = tables.merged(all(TEXT, "context cluster server"), { now = WHOLE, dump_time = TIME })

local REPORT = {
    required = { "items" },
    fields = tables.merged(SHARED, all(WHOLE, "format_version total"), {
        by_status = COUNTS,
        by_cause = COUNTS,
        pods = { required = { "total" }, fields = TALLY },
        items = { list_of = DIAGNOSIS },
        incidents = { list_of = INCIDENT },
        missing = TEXTS,
        refused = TEXTS,
        has_policy = "true or false",
        warnings = { list_of = WARNING },
    }),
}
local RESULT = {
    required = { "code" },
    fields = tables.merged(SHARED, all(TEXT, "code message"), {
        elapsed = "a number",
        revision = WHOLE,
        command = { required = { "name" }, fields = { name = TEXT, exit_code = WHOLE } },
        culprit = DIAGNOSIS,
        targets = { list_of = DIAGNOSIS },
    }),
}

---A field that a later release adds only has to be JSON.
---@param value any
---@return kubestatus.Shape
local function shape_of_unknown(value)
    if type(value) ~= "table" then return ANY end
    return json.is_array(value) and { list_of = false } or UNKNOWN
end

---@param value table
---@param is_list boolean
---@return boolean
local function has_keys_of(value, is_list)
    local count = 0
    for key in pairs(value) do
        count = count + 1
        if is_list and (value[count] == nil or value[count] == json.null) then return false end
        if not is_list and type(key) ~= "string" then return false end
    end
    return true
end

---Copies only the tables that hold nulls, so the caller's stay as they are and cost nothing.
---@param value any
---@param shape kubestatus.Shape
---@param depth integer
---@return any checked
---@return string? message such as ".items[2].kind must be a string"
local function without_nulls(value, shape, depth)
    if type(shape) == "string" then
        return value, not TESTS[shape](value) and " must be " .. shape or nil
    end
    local is_list = shape.list_of ~= nil
    if type(value) ~= "table" or not has_keys_of(value, is_list) then
        return nil, is_list and " must be a list" or " must be an object"
    end
    if depth > DEEPEST then return nil, " nests too deeply" end
    local checked = value
    for key, field in pairs(value) do
        local kept, message
        if field ~= json.null then
            local expected = shape.list_of or shape.map_of or shape.fields and shape.fields[key]
            kept, message = without_nulls(field, expected or shape_of_unknown(field), depth + 1)
        end
        if message then return nil, (is_list and "[%d]" or ".%s"):format(key) .. message end
        if kept ~= field then
            checked = checked == value and tables.merged(value) or checked
            checked[key] = kept
        end
    end
    for _, name in ipairs(shape.required or NONE) do
        if checked[name] == nil then return nil, " has no " .. name end
    end
    return is_list and not checked[1] and json.array(checked) or checked
end

---@param given table|string
---@return table
function M.open(given)
    local value = given ---@type any
    if type(given) == "string" then value = json.decode(given) end
    if type(value) ~= "table" then value = NONE end
    local version = value.format_version
    if type(version) == "number" and version > M.FORMAT_VERSION then
        local message = "the report has format version %g, and this release reads up to %d"
        failure.raise("input", message:format(version, M.FORMAT_VERSION) .. "; upgrade it")
    end
    -- A list of Kubernetes objects has items too.
    local shape = not value.kind and (value.items and REPORT or value.code and RESULT)
    if not shape then failure.raise("input", "expected a report or the result of a wait") end
    ---@cast shape table
    local checked, message = without_nulls(value, shape, 1)
    if message then
        failure.raise("input", (shape == REPORT and "report" or "result") .. message)
    end
    return checked
end

return M
