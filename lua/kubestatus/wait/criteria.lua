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
        local message =
            'cannot use the condition "%s": write TYPE or TYPE=STATUS, as in Ready=False'
        failure.raise("input", message:format(text))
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
                if member.goal.lookup.resource.is_judged_by_metadata then
                    return path .. " differs"
                end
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
    if not (options.condition or options.jsonpath or options.done or options.created) then
        return nil
    end
    local criteria = { needs_text = (options.jsonpath or options.done) ~= nil }
    tables.extend(criteria, tables.map(options.condition or {}, of_condition))
    tables.extend(criteria, tables.map(options.jsonpath or {}, of_jsonpath))
    criteria[#criteria + 1] = options.done
        and function(_, diagnosis, object)
            if options.done(object, tables.merged(diagnosis)) then return nil end
            return "The function done has yet to return true"
        end
    return criteria
end

---@param criteria kubestatus.Criteria
---@param member kubestatus.Member
---@param diagnosis kubestatus.Diagnosis
---@return string? shortfall of the first that is not met
function M.check(criteria, member, diagnosis)
    local object = criteria.needs_text and Source.object(member.change.record) or nil
    for _, criterion in ipairs(criteria) do
        local shortfall = criterion(member, diagnosis, object)
        if shortfall then return shortfall end
    end
    return nil
end

return M
