---Calls `on_change` for each member or goal whose description has changed.
local describe = require("kubestatus.util.describe")
local results = require("kubestatus.wait.results")
local tables = require("kubestatus.util.tables")

---@alias kubestatus.Subject kubestatus.Member|kubestatus.Goal

---@class kubestatus.Notifier
---@field package on_change? fun(diagnosis: kubestatus.Diagnosis)
---@field package touched table<kubestatus.Subject, true>
---@field package reported table<kubestatus.Subject, string> the last description of each
---@field package removals kubestatus.Diagnosis[]
local Notifier = {}
Notifier.__index = Notifier

---@param on_change? fun(diagnosis: kubestatus.Diagnosis)
---@return kubestatus.Notifier
function Notifier.new(on_change)
    return setmetatable(
        { on_change = on_change, touched = {}, reported = {}, removals = {} },
        Notifier
    )
end

---@param subject kubestatus.Member|kubestatus.AnyGoal whose state may have changed
function Notifier:touch(subject)
    if self.on_change then self.touched[subject] = true end
end

---@param subject kubestatus.Subject that the wait is no longer about
function Notifier:forget(subject)
    local was_reported = self.reported[subject]
    self.touched[subject], self.reported[subject] = nil, nil
    if not (was_reported and subject.goal) or subject.goal.target.name then return end
    local record = subject.change.record
    local left = {
        reason = "Deleted",
        message = "No longer selected",
        final = true,
        done = false,
        left = true,
    }
    table.insert(self.removals, describe.absent(record, tables.merged(left, { uid = record.uid })))
end

---A selector's own line comes after those of its members.
---@param diagnosis kubestatus.Diagnosis
---@return string
local function sort_key(diagnosis)
    return diagnosis.kind .. "/" .. (diagnosis.name or "~")
end

function Notifier:publish()
    local touched, removals, changed = self.touched, self.removals, {}
    self.touched, self.removals = {}, {}
    for subject in pairs(touched) do
        local diagnosis, description = results.diagnosis_of(subject), nil
        if diagnosis then
            description = diagnosis.status
                .. tostring(diagnosis.done)
                .. describe.progress(diagnosis)
            if description ~= self.reported[subject] then changed[#changed + 1] = diagnosis end
        end
        self.reported[subject] = description
    end
    table.sort(changed, function(a, b)
        return sort_key(a) < sort_key(b)
    end)
    for _, diagnosis in ipairs(tables.extend(removals, changed)) do
        self.on_change(tables.merged(diagnosis))
    end
end

return Notifier
