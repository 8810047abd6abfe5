-- Builds the `expect` of a scene, and compares a diagnosis with it.
local assert = require("luassert")
local objects = require("spec.support.objects")

local M = {}

-- Of a wait, by the status that ends it.
M.EXIT_CODES = { Current = 0, Failed = 1 }

local PATTERNS = { hint = true, detail = true }

function M.failed(cause, fields)
    return objects.merge({ status = "Failed", cause = cause }, fields)
end

function M.stuck(cause, fields)
    return objects.merge({ status = "InProgress", cause = cause }, fields)
end

function M.check(expected, diagnosis)
    local seen = {}
    for field, value in pairs(expected) do
        local found = diagnosis[field]
        seen[field] = found or false
        if PATTERNS[field] and value and found and found:find(value) then seen[field] = value end
    end
    assert.same(expected, seen)
end

return M
