---Label and field selectors, for when no API server is there to apply them.
local failure = require("kubestatus.failure")
local json = require("kubestatus.json")
local tables = require("kubestatus.tables")

---@alias kubestatus.Matcher fun(record: kubestatus.Record): boolean?, string?, kubestatus.Failure?

local M = {}

local KEY, VALUE = "(%w[%w._/-]*)", "([%w._-]*)"
local LONGEST_NAME, LONGEST_PREFIX = 63, 253

---Whether this may be a label's value, or its key after the prefix.
---@param name string
---@return boolean
local function is_name(name)
    return #name <= LONGEST_NAME and name:find("^%w[%w._-]*$") ~= nil and name:find("%w$") ~= nil
end

---@param key string
---@return boolean
local function is_key(key)
    local prefix, name = key:match("^([^/]*)/(.*)$")
    if not prefix then return is_name(key) end
    for part in (prefix .. "."):gmatch("([^.]*)%.") do
        if not part:find("^[%l%d][%l%d-]*$") or part:find("%-$") then return false end
    end
    return #prefix <= LONGEST_PREFIX and is_name(name)
end

---@param list string
---@return table<string, true>?
local function value_set(list)
    local set = {}
    for item in (list .. ","):gmatch("([^,]*),") do
        local value = item:match("^%s*" .. VALUE .. "%s*$")
        if not value or (value ~= "" and not is_name(value)) then return nil end
        set[value] = true
    end
    return set
end

---@param term string
---@return string? key
---@return (fun(value: string?): boolean)? holds
local function parse_requirement(term)
    local bang, key = term:match("^(!?)%s*" .. KEY .. "$")
    if key then
        return key, function(value)
            return (value == nil) == (bang == "!")
        end
    end
    local operator, operand
    key, operator, operand = term:match("^" .. KEY .. "%s+(%a+)%s*%((.*)%)$")
    if not key then
        key, operator, operand = term:match("^" .. KEY .. "%s*([=!<>]=?)%s*" .. VALUE .. "$")
    end
    local set, bound = key and value_set(operand), key and tonumber(operand:match("^%d+$") or "")
    if set and (operator == "in" or operator == "=" or operator == "==") then
        return key, function(value)
            return set[value] == true
        end
    elseif set and (operator == "notin" or operator == "!=") then
        return key, function(value)
            return not set[value]
        end
    elseif bound and (operator == "<" or operator == ">") then
        return key,
            function(value)
                local number = tonumber((value or ""):match("^%-?%d+$") or "")
                return number ~= nil and number ~= bound and (number < bound) == (operator == "<")
            end
    end
    return nil
end

---@param selector string
---@return kubestatus.Matcher?, string?, kubestatus.Failure?
local function label_matcher(selector)
    local requirements = {}
    local outer_commas = selector:gsub("%([^()]*%)", function(list)
        return (list:gsub(",", "\1"))
    end)
    for term in (outer_commas .. ","):gmatch("%s*([^,]*),") do
        local key, holds = parse_requirement((term:gsub("\1", ","):gsub("%s+$", "")))
        if not key or not is_key(key) then
            local message = '"%s" is not a label selector; write one like app=web,tier in (a,b)'
            return failure.new("input", message:format(selector))
        end
        requirements[#requirements + 1] = { key = key, holds = holds }
    end
    return function(record)
        local labels, message, why = record.model:labels()
        if not labels then return nil, message, why end
        for _, requirement in ipairs(requirements) do
            if not requirement.holds(labels[requirement.key]) then return false end
        end
        return true
    end
end

-- What the API server can select by, with the value that an absent field has.
local SELECTABLE = {
    Pod = {
        ["spec.nodeName"] = "",
        ["spec.restartPolicy"] = "",
        ["spec.schedulerName"] = "",
        ["spec.serviceAccountName"] = "",
        ["spec.hostNetwork"] = "false",
        ["status.phase"] = "",
        ["status.podIP"] = "",
        ["status.nominatedNodeName"] = "",
    },
    Event = {
        ["involvedObject.kind"] = "",
        ["involvedObject.namespace"] = "",
        ["involvedObject.name"] = "",
        ["involvedObject.uid"] = "",
        ["involvedObject.apiVersion"] = "",
        ["involvedObject.resourceVersion"] = "",
        ["involvedObject.fieldPath"] = "",
        reportingComponent = "",
        source = "",
        reason = "",
        type = "",
    },
    Job = { ["status.successful"] = "0" },
    ReplicaSet = { ["status.replicas"] = "0" },
    ReplicationController = { ["status.replicas"] = "0" },
    CertificateSigningRequest = { ["spec.signerName"] = "" },
    Secret = { type = "" },
    Service = { ["spec.clusterIP"] = "", ["spec.type"] = "" },
    Namespace = { ["status.phase"] = "" },
    Node = { ["spec.unschedulable"] = "false" },
}

-- Fields that an object keeps under other names, of which the first that it has counts.
local PATHS = {
    ["status.successful"] = { "status.succeeded" },
    source = { "source.component", "reportingComponent" },
}

---@param record kubestatus.Record
---@param field string
---@return string?, string?, kubestatus.Failure?
local function field_value(record, field)
    if field == "metadata.name" then return record.name or "" end
    if field == "metadata.namespace" then return record.namespace or "" end
    if field == "status.phase" then return record.model:facts().phase or "" end
    if field == "spec.nodeName" then return record.model:facts().node or "" end
    if not record.text then
        return failure.new("input", "protobuf cannot be selected by " .. field)
    end
    local object, message, why = json.decode(record.text)
    if not object then return nil, message, why end
    for _, path in ipairs(PATHS[field] or { field }) do
        local value = object
        for key in path:gmatch("[^.]+") do
            value = tables.dig(value, key)
        end
        if value ~= nil and value ~= "" then return tostring(value) end
    end
    return SELECTABLE[record.kind][field]
end

---@param term string with escaped characters hidden as \1 and their code
---@param kind string
---@return kubestatus.Matcher?, string?, kubestatus.Failure?
local function field_matcher(term, kind)
    local field, operator, wanted = term:match("^([%w.]+)([=!]=?)([^=\\]*)$")
    if not field or operator == "!" then
        local message = '"%s" is not a field selector; write one like status.phase=Failed'
        return failure.new("input", message:format(term))
    end
    local is_common = field == "metadata.name" or field == "metadata.namespace"
    if not is_common and not (SELECTABLE[kind] or {})[field] then
        return failure.new("input", ("a %s cannot be selected by the field %s"):format(kind, field))
    end
    wanted = wanted:gsub("\1(%d%d%d)", string.char)
    return function(record)
        local value, message, why = field_value(record, field)
        if not value then return nil, message, why end
        return (value == wanted) ~= (operator == "!=")
    end
end

---Tests a record against a query's namespace and selectors.
---@param kind string
---@param query kubestatus.Query
---@return kubestatus.Matcher?, string?, kubestatus.Failure?
function M.matcher(kind, query)
    local matchers = {}
    local message, why
    if (query.selector or ""):find("%S") then
        matchers[1], message, why = label_matcher(query.selector)
    end
    local fields = (query.field_selector or ""):gsub("\\([\\,=])", function(escaped)
        return ("\1%03d"):format(escaped:byte())
    end)
    for term in fields:gmatch("[^,]+") do
        if why then break end
        matchers[#matchers + 1], message, why = field_matcher(term, kind)
    end
    if why then return nil, message, why end
    return function(record)
        if query.namespace and record.namespace ~= query.namespace then return false end
        for _, matches in ipairs(matchers) do
            local matched, problem, cause = matches(record)
            if not matched then return matched, problem, cause end
        end
        return true
    end
end

local EXPRESSIONS = {
    Is = "%s=%s",
    In = "%s in (%s)",
    NotIn = "%s notin (%s)",
    Exists = "%s",
    DoesNotExist = "!%s",
}

---@param value any
---@return table
local function as_table(value)
    return type(value) == "table" and value or {}
end

---@param key any
---@param operator any
---@param values any
---@return string? nil unless they make a requirement
local function term_of(key, operator, values)
    if not EXPRESSIONS[operator] or type(key) ~= "string" or not is_key(key) then return nil end
    for _, value in ipairs(as_table(values)) do
        if type(value) ~= "string" or (value ~= "" and not is_name(value)) then return nil end
    end
    return EXPRESSIONS[operator]:format(key, table.concat(as_table(values), ","))
end

---The selector by which a workload finds what it owns. A malformed term is left out.
---@param record kubestatus.Record
---@return string? nil when it has none
function M.of_workload(record)
    local selector = record.text and tables.dig(json.decode(record.text) or {}, "spec", "selector")
    local labels, terms = as_table(tables.dig(selector, "matchLabels")), {}
    for _, key in ipairs(tables.sorted_keys(labels)) do
        terms[#terms + 1] = term_of(key, "Is", { labels[key] })
    end
    for _, expression in ipairs(as_table(tables.dig(selector, "matchExpressions"))) do
        expression = as_table(expression)
        terms[#terms + 1] = term_of(expression.key, expression.operator, expression.values)
    end
    return #terms > 0 and table.concat(terms, ",") or nil
end

---The field selector for one object.
---@param name string
---@return string
function M.by_name(name)
    return "metadata.name=" .. name:gsub("[\\,=]", "\\%0")
end

return M
