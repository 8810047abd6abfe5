---The options `condition`, `jsonpath`, `done` and `created`, which replace the test for being done.
local Source = require("kubestatus.source")
local describe = require("kubestatus.util.describe")
local failure = require("kubestatus.util.failure")
local json = require("kubestatus.util.json")
local jsonpath = require("kubestatus.util.jsonpath")
local tables = require("kubestatus.util.tables")

---Says why a member does not meet it, or nothing if it does.
---@alias kubestatus.Criterion fun(member: kubestatus.Member, diagnosis: kubestatus.Diagnosis,
---    object: table?): string?

---@class kubestatus.Criteria
---@field [integer] kubestatus.Criterion
---@field needs_text? boolean whether any reads the whole object

local M = {}

local LONGEST_VALUE = 100

---@param text string such as Ready or Ready=False
---@return kubestatus.Criterion
local function of_condition(text)
    local name, status = text:match("^([^=]*)=(.*)$")
    name, status = name or text, status or "True"
    if name == "" or status == "" then
        local advice = "write TYPE or TYPE=STATUS, as in Ready=False"
        failure.raise("input", ('cannot use the condition "%s": %s'):format(text, advice))
    end
    return function(member)
        return member.change.record:check_condition(name, status)
    end
end

---@param text string
---@return kubestatus.Criterion
local function of_jsonpath(text)
    local expression = jsonpath.parse(text)
    local path, wanted = expression.path, expression.wanted
    return function(member, diagnosis, object)
        local values = jsonpath.find(expression, object or {})
        if values[1] == nil then return path .. " is not set" end
        for _, value in ipairs(wanted and values or {}) do
            if type(value) == "table" then
                local problem = "%s of %s is a list or an object, which no value can equal"
                failure.raise("input", problem:format(path, describe.label(diagnosis)))
            end
            local actual = type(value) == "string" and value or json.encode(value)
            if actual:match("^%s*(.*%S)") ~= wanted then
                -- What a Secret holds is not for messages.
                local is_secret = member.demands.resource.is_judged_by_metadata
                if is_secret then return path .. " differs" end
                local shown = describe.excerpt(actual, LONGEST_VALUE)
                return ('%s is "%s", not "%s"'):format(path, shown, wanted)
            end
        end
        return nil
    end
end

---@param options {condition: string[]?, jsonpath: string[]?, done: function?, created: boolean?}
---@return kubestatus.Criteria? criteria nil when none is asked for
function M.of(options)
    local needs_text = (options.jsonpath or options.done) ~= nil
    if not (needs_text or options.condition or options.created) then return nil end
    local criteria = { needs_text = needs_text }
    tables.extend(criteria, tables.map(options.condition or {}, of_condition))
    tables.extend(criteria, tables.map(options.jsonpath or {}, of_jsonpath))
    local function of_function(_, diagnosis, object)
        if options.done(object, tables.merged(diagnosis)) then return nil end
        return "The function done has yet to return true"
    end
    if options.done then table.insert(criteria, of_function) end
    return criteria
end

---@param member kubestatus.Member of a goal that has criteria
---@param diagnosis kubestatus.Diagnosis gains `unmet`, from the first that is not met
---@return boolean passes whether it is done, unless the wait holds it back
function M.check(member, diagnosis)
    local options = member.demands.options
    local object = options.criteria.needs_text and Source.object(member.change.record) or nil
    for _, criterion in ipairs(options.criteria) do
        diagnosis.unmet = diagnosis.unmet or criterion(member, diagnosis, object)
    end
    return not (diagnosis.unmet or options.strict and diagnosis.warnings)
end

return M
