-- Builds the `expect` of a scene, and compares a diagnosis with it.
local assert = require("luassert")
local objects = require("spec.support.objects")

local M = {}

-- Of a wait, by the status that ends it.
M.EXIT_CODES = { Current = 0, Failed = 1 }

local PATTERNS = { hint = true, detail = true, waiting_on = true }

function M.failed(cause, fields)
    return objects.merge({ status = "Failed", cause = cause }, fields)
end

function M.stuck(cause, fields)
    return objects.merge({ status = "InProgress", cause = cause }, fields)
end

---A workload that is done, but for one doubt.
function M.doubted(reason, message)
    return { status = "Current", cause = false, warnings = { [reason] = message } }
end

function M.named(kind, namespace, name)
    return { kind = kind, namespace = namespace, name = name }
end

-- Text that matches stands as its pattern, so that a failure shows only what differs.
local function as_pattern(text, pattern)
    return text and pattern and text:find(pattern) and pattern or text
end

local function by_reason(warnings, patterns)
    local messages = {}
    for _, warning in ipairs(warnings) do
        messages[warning.reason] = as_pattern(warning.message, patterns[warning.reason])
    end
    return messages
end

function M.check(expected, diagnosis)
    local seen = {}
    for field, value in pairs(expected) do
        local found = diagnosis[field]
        if PATTERNS[field] then found = as_pattern(found, value) end
        if field == "warnings" and found then found = by_reason(found, value or {}) end
        seen[field] = found or false
    end
    assert.same(expected, seen)
    if diagnosis.status ~= "Current" then assert(diagnosis.since, "it does not say since when") end
end

return M
