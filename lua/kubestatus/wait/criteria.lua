---The options `condition`, `jsonpath`, `done` and `created`, which replace the test for being done.
local Source = require("kubestatus.source")
local core = require("kubestatus.core")
local tables = require("kubestatus.util.tables")

---Says why a member does not meet it, or nothing if it does.
---@alias kubestatus.Criterion fun(change: kubestatus.Change, diagnosis: kubestatus.Diagnosis):
---    string?

---@class kubestatus.Criteria
---@field [integer] kubestatus.Criterion
---@field needs_text? boolean whether any reads the whole object

local M = { EXPIRED = "Its TTL removed it before it could be read" }

---@param options {condition: string[]?, jsonpath: string[]?, done: function?, created: boolean?}
---@return kubestatus.Criteria? criteria nil when none is asked for
function M.of(options)
    local needs_text = (options.jsonpath or options.done) ~= nil
    if not (needs_text or options.condition or options.created) then return nil end
    local compiled = core.criteria(options.condition, options.jsonpath)
    local function of_object(change)
        return core.unmet(compiled, change.record)
    end
    local function of_function(change, diagnosis)
        if options.done(Source.object(change.record), tables.merged(diagnosis)) then return end
        return "The function done has yet to return true"
    end
    return { of_object, options.done and of_function, needs_text = needs_text }
end

---@param options kubestatus.GoalOptions that have criteria
---@param change kubestatus.Change
---@param diagnosis kubestatus.Diagnosis gains `unmet`, from the first that is not met
---@return boolean passes whether it is done, unless the wait holds it back
function M.check(options, change, diagnosis)
    if change.has_expired and options.criteria.needs_text then diagnosis.unmet = M.EXPIRED end
    for _, criterion in ipairs(options.criteria) do
        diagnosis.unmet = diagnosis.unmet or criterion(change, diagnosis)
    end
    return not (diagnosis.unmet or options.strict and diagnosis.warnings)
end

return M
