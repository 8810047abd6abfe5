-- Selectors as the API server matches them, for the simulated one. They share no code with the
-- product's, and raise on what they cannot parse.
--   selectors.match_labels("app=web,tier in (a,b)", object)
--   selectors.match_fields("involvedObject.kind=Pod,type!=Normal", object)
local M = {}

local function meets(requirement, labels)
    local key, operator, values = requirement:match("^(%S+) (%a+) ?%((.*)%)$")
    if key then
        local is_among = labels[key]
            and (";" .. values .. ";"):find(";" .. labels[key] .. ";", 1, true)
        assert(operator == "in" or operator == "notin", requirement)
        return (is_among ~= nil) == (operator == "in")
    end
    key, operator, values = requirement:match("^([%w_./-]+)([!=]?=)([%w_.-]*)$")
    if key then return (labels[key] == values) == (operator ~= "!=") end
    operator, key = requirement:match("^(!?)([%w_./-]+)$")
    return (labels[assert(key, requirement)] == nil) == (operator == "!")
end

function M.match_labels(selector, object)
    local text = (selector or ""):gsub("%b()", function(values)
        return (values:gsub(", ?", ";"))
    end)
    for requirement in text:gmatch("[^,]+") do
        if not meets(requirement, object.metadata.labels or {}) then return false end
    end
    return true
end

function M.match_fields(selector, object)
    for term in (selector or ""):gmatch("[^,]+") do
        local path, operator, wanted = term:match("^([%w.]+)([!=]?=)(.*)$")
        local value = object
        for key in assert(path, term):gmatch("[^.]+") do
            value = value and value[key]
        end
        if (tostring(value or "") == wanted) == (operator == "!=") then return false end
    end
    return true
end

return M
