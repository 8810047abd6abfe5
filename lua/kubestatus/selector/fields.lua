---Field selectors, by the fields that the API server offers.
local failure = require("kubestatus.util.failure")
local json = require("kubestatus.json")
local kinds = require("kubestatus.source.kinds")
local tables = require("kubestatus.util.tables")

local M = {}

---What the API server can select each kind by.
---@type table<string, table<string, {paths: string, default: string}>>
local SELECTABLE = tables.lazy(function(kind)
    local fields, registered = {}, (kinds.of[kind] or {}).selectable or ""
    for name, paths, default in registered:gmatch("([^ :=]+)([^ =]*)=?(%S*)") do
        fields[name] = { paths = paths ~= "" and paths or name, default = default }
    end
    return fields
end)

-- Fields that a model has, so that no text need be kept or decoded.
local FACTS = {
    ["status.phase"] = "phase",
    ["spec.nodeName"] = "node",
    ["involvedObject.uid"] = "subject_uid",
    ["involvedObject.name"] = "subject_name",
}

---@param record kubestatus.Record
---@param field string
---@return string?, string?, kubestatus.Failure?
local function field_value(record, field)
    if field == "metadata.name" then return record.name or "" end
    if field == "metadata.namespace" then return record.namespace or "" end
    if FACTS[field] then return record.model:facts()[FACTS[field]] or "" end
    if not record.text then
        return failure.new("input", "protobuf cannot be selected by " .. field)
    end
    local object, message, err = json.decode(record.text)
    if not object then return nil, message, err end
    local selectable = SELECTABLE[record.kind][field]
    for path in selectable.paths:gmatch("[^:]+") do
        local value = object
        for key in path:gmatch("[^.]+") do
            value = tables.dig(value, key)
        end
        if value ~= nil and value ~= "" then return tostring(value) end
    end
    return selectable.default
end

---@param term string with escaped characters hidden as \1 and their code
---@param kind string
---@return kubestatus.Matcher?, string?, kubestatus.Failure?
local function term_matcher(term, kind)
    local field, operator, wanted = term:match("^([%w.]+)([=!]=?)([^=\\]*)$")
    if not field or operator == "!" then
        local message = '"%s" is not a field selector; write one like status.phase=Failed'
        return failure.new("input", message:format(term))
    end
    local is_common = field == "metadata.name" or field == "metadata.namespace"
    if not is_common and not SELECTABLE[kind][field] then
        return failure.new("input", ("a %s cannot be selected by the field %s"):format(kind, field))
    end
    wanted = wanted:gsub("\1(%d%d%d)", string.char)
    return function(record)
        local value, message, err = field_value(record, field)
        if not value then return nil, message, err end
        return (value == wanted) ~= (operator == "!=")
    end
end

---@param selector string
---@param kind string
---@return kubestatus.Matcher[]? matchers one for each term
---@return string? message
---@return kubestatus.Failure? failure
function M.matchers(selector, kind)
    local matchers = {}
    local terms = selector:gsub("\\([\\,=])", function(escaped)
        return ("\1%03d"):format(escaped:byte())
    end)
    for term in terms:gmatch("[^,]+") do
        local matcher, message, err = term_matcher(term, kind)
        if not matcher then return nil, message, err end
        matchers[#matchers + 1] = matcher
    end
    return matchers
end

---The field selector for one object.
---@param name string
---@return string
function M.by_name(name)
    return "metadata.name=" .. name:gsub("[\\,=]", "\\%0")
end

return M
