---What every format shows of a report or a wait's result: the rows, incidents and counts that C
---makes of it, and its headline and notes. No format judges anything.
local account = require("kubestatus.util.account")
local core = require("kubestatus.core")
local describe = require("kubestatus.util.describe")
local duration = require("kubestatus.util.duration")
local tables = require("kubestatus.util.tables")

---@class kubestatus.ReportView: kubestatus.Rows
---@field value table
---@field report table the value if it is a report, and empty for a wait
---@field told kubestatus.Told
local View = {}
View.__index = View

local ENDINGS = {
    ok = "succeeded",
    failed = "failed",
    timeout = "timed out",
    retry = "asked for a retry",
    gone = "lost a target",
    not_found = "did not find a target",
    aborted = "was aborted",
}

---@param value table as `render.open` gives it
---@param most_incidents? integer the items of any further incidents get rows among the others
---@return kubestatus.ReportView
function View.of(value, most_incidents)
    local self = core.view(value, most_incidents) --[[@as kubestatus.ReportView]]
    self.value, self.report, self.told = value, self.is_wait and {} or value, {}
    return setmetatable(self, View)
end

---A wait, or a report under a policy, can fail with no item to blame.
---@return string? code
---@return string? message
function View:own_failure()
    if self.is_wait and self.value.code ~= "ok" then return self.value.code, self:ending() end
    if not (self.report.has_policy and self.report.refused) then return nil end
    return "forbidden", "The cluster refused to list " .. table.concat(self.report.refused, ", ")
end

---@return string such as "Wait timed out after 5m"
function View:ending()
    local code, elapsed = self.value.code, self.value.elapsed
    local ending = ENDINGS[code] or ("ended with the error %s"):format(code)
    ending = "Wait " .. ending .. (elapsed and " after " .. duration.format(elapsed) or "")
    -- An error such as a refusal shows in no target.
    local is_unshown = not ENDINGS[code] or account.is_unexplained(code, self.items)
    local message = is_unshown and self.value.message
    return message and ending .. ": " .. describe.excerpt(message) or ending
end

---@return string such as "10 workloads: 2 failed, 3 stuck, 5 healthy (1 with a warning)"
function View:headline()
    local parts = tables.map(self.totals, function(total)
        return total.count > 0 and ("%d %s"):format(total.count, total.name)
    end)
    if not parts[1] then return self.is_wait and self:ending() or "No workloads found" end
    local subject = self.is_wait and self:ending() or describe.counted(self.total, "workload")
    local warned = self.warned > 0 and (" (%d with a warning)"):format(self.warned) or ""
    return subject .. ": " .. table.concat(parts, ", ") .. warned
end

---@return string[] lines that go under the rows
function View:notes()
    local notes, pods = { self.fine[1] and account.fine(self.fine) }, self.report.pods
    notes[#notes + 1] = describe.failed_command(self.value.command)
    notes[#notes + 1] = account.releases(self.items)
    if pods and pods.total > 0 then
        local parts = tables.map(tables.sorted_keys(pods.by_phase or {}), function(phase)
            return ("%d %s"):format(pods.by_phase[phase], phase)
        end)
        local phases = parts[1] and ": " .. table.concat(parts, ", ") or ""
        notes[#notes + 1] = describe.counted(pods.total, "pod") .. phases
    end
    if self.unlisted > 0 then
        notes[#notes + 1] = "Not listed: " .. describe.counted(self.unlisted, "healthy workload")
    end
    if self.missing[1] then notes[#notes + 1] = "Not read: " .. table.concat(self.missing, ", ") end
    for _, warning in ipairs(self.report.warnings or {}) do
        notes[#notes + 1] = "Warning: " .. (warning.message or warning.reason)
    end
    notes[#notes + 1] = describe.dump_time(self.value.dump_time)
    return notes
end

---@param subject {since: integer?} an item or an incident
---@return string? how long its cause has lasted
function View:age(subject)
    local now = self.report.now
    return now and subject.since and duration.age(math.max(0, now - subject.since)) or nil
end

return View
