---Finds a rule's `message` in a diagnosis, as text that was copied from the output or as a pattern.
local describe = require("kubestatus.util.describe")
local tables = require("kubestatus.util.tables")

---@param diagnosis kubestatus.Diagnosis
---@param wanted string
---@param hyphenated? string if it is a pattern: with each - within a word standing for itself
---@return any
return function(diagnosis, wanted, hyphenated)
    local function is_in(text)
        return text:find(wanted, 1, true)
            or hyphenated and (text:find(wanted) or text:find(hyphenated))
    end
    if is_in(diagnosis.message or "") or is_in(diagnosis.detail or "") then return true end
    -- A word or a pattern would find too much in what is put around the cluster's own text.
    local has_space = wanted:find(" ")
    local state = has_space and diagnosis.status and describe.state(diagnosis)
    if state and state:find(wanted, 1, true) then return true end
    return tables.any(diagnosis.evidence or {}, function(step)
        if step.reason == wanted or step.message and is_in(step.message) then return true end
        local line = has_space and step.message and (step.reason or "") .. ": " .. step.message
        return line and line:find(wanted, 1, true)
    end)
end
