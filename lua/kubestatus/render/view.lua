---What every format shows of a report or a wait's result: incidents, rows, counts and a headline.
---It goes by the state that C gives each item, and no format judges anything.
local account = require("kubestatus.util.account")
local describe = require("kubestatus.util.describe")
local duration = require("kubestatus.util.duration")
local incidents = require("kubestatus.render.incidents")
local state_of = require("kubestatus.report.state")
local tables = require("kubestatus.util.tables")
local words = require("kubestatus.render.words")

---@alias kubestatus.Severity "error"|"warning"|"notice"

---One workload, or pods that have the same status, cause, action and warnings.
---@class kubestatus.Row
---@field item kubestatus.Diagnosis the first member
---@field state kubestatus.State
---@field is_done boolean
---@field members kubestatus.Diagnosis[]
---@field position integer of the first member among the items
---@field warnings string[] their reasons, once each
---@field basis? string unless it is `rule`
---@field incident? kubestatus.ShownIncident

---@class kubestatus.Count
---@field name string
---@field count integer
---@field state kubestatus.State

---@class kubestatus.ReportView
---@field value table
---@field report table the value if it is a report, and empty for a wait
---@field is_wait boolean
---@field items kubestatus.Diagnosis[] in the value's order, as they are shown
---@field row_of kubestatus.Row[] by the position of an item
---@field rows kubestatus.Row[] worst first
---@field incidents kubestatus.ShownIncident[] largest first
---@field others kubestatus.Row[] those of the rows that are in no incident, and not among `fine`
---@field fine kubestatus.Diagnosis[] the targets of a failed wait that share one note
---@field told kubestatus.Told
---@field total integer
---@field unlisted integer the healthy items that a `troubled` report only counts
---@field warned integer the items that are done and have a warning to show
---@field state kubestatus.State of the whole
---@field totals kubestatus.Count[] by state, worst first, even when zero; `warned` counts as `ok`
---@field missing string[]
local View = {}
View.__index = View

local ENDS_GATE = { fail = true, retry = true }

local ENDINGS = {
    ok = "succeeded",
    failed = "failed",
    timeout = "timed out",
    retry = "asked for a retry",
    gone = "lost a target",
    not_found = "did not find a target",
    aborted = "was aborted",
}

---@param item kubestatus.Diagnosis
---@return string[] reasons once each
local function warning_reasons(item)
    local reasons = {}
    for _, warning in ipairs(item.warnings or {}) do
        tables.add_once(reasons, warning.reason)
    end
    return reasons
end

---@param item kubestatus.Diagnosis
---@param state kubestatus.State
---@param incident? integer
---@return string? key the same for the pods that share a row
function View:pod_group(item, state, incident)
    -- A wait's pods were asked for by name, so each keeps its row unless they share a cause.
    if item.kind ~= "Pod" or not item.name or self.is_wait and not item.cause then return nil end
    local key = state .. "\0" .. item.status .. "\0" .. (item.namespace or "")
    if not (item.cause or item.action or item.warnings) then return key end
    local shared = { key, item.cause or "", item.action or "", incident or "" }
    return table.concat(tables.extend(shared, warning_reasons(item)), "\0")
end

---Makes the rows, and gives each to its incident.
---@param most_incidents? integer
function View:group(most_incidents)
    local shown, incident_of = incidents.index(self.report.incidents or {}, most_incidents)
    local by_state, groups = tables.groups(), {}
    for position, diagnosis in ipairs(self.value.items or self.value.targets or {}) do
        local item, state = state_of(diagnosis, self.is_wait)
        local incident = item.cause and incident_of(item)
        local key = self:pod_group(item, state, incident)
        local row = groups[key]
        if not row then
            row = { item = item, state = state, members = {}, position = position }
            row.is_done = state == "ok" or state == "warned"
            row.warnings, row.incident = warning_reasons(item), shown[incident]
            row.basis = item.basis ~= "rule" and item.basis or nil
            if row.incident then table.insert(row.incident.rows, row) end
            table.insert(by_state[state], row)
            if key then groups[key] = row end
        end
        row.members[#row.members + 1], self.items[position], self.row_of[position] = item, item, row
    end
    for _, state in ipairs(account.STATES) do
        tables.extend(self.rows, by_state[state])
    end
    self.incidents = incidents.summarize(shown)
    local has_failed = self.is_wait and self.value.code ~= "ok"
    self.fine = tables.map(has_failed and self.items or {}, function(item)
        return account.is_fine(item) and item
    end)
    self.others = tables.map(self.rows, function(row)
        return not (row.incident or self.fine[2] and account.is_fine(row.item)) and row
    end)
end

---Counts the items by state, and takes the worst for the whole.
function View:count()
    local done = { state = "ok", name = self.is_wait and "done" or "healthy", count = 0 }
    local totals = {
        failed = { state = "failed", name = "failed", count = 0 },
        stuck = { state = "stuck", name = "stuck", count = 0 },
        busy = { state = "busy", name = self.is_wait and "unfinished" or "in progress", count = 0 },
    }
    local current = (self.report.by_status or {}).Current or 0
    self.warned = 0
    for _, row in ipairs(self.rows) do
        local total, size = totals[row.state] or done, #row.members
        total.count = total.count + size
        if row.item.status == "Current" then current = current - size end
        if row.is_done and words.warning_reasons(row) then self.warned = self.warned + size end
        if row.item.action == "accept" and not self.is_wait then
            done.name = "healthy or accepted"
        end
    end
    self.unlisted = math.max(0, math.floor(current))
    self.total, done.count = #self.items + self.unlisted, done.count + self.unlisted
    self.totals = { totals.failed, totals.stuck, totals.busy, done }
    self.state = self.rows[1] and self.rows[1].state or self.total > 0 and "ok" or "busy"
    if self.is_wait and self.value.code ~= "ok" then self.state = "failed" end
end

---@return string[]
function View:missing_kinds()
    if not self.is_wait then return self.report.missing or {} end
    local missing = {}
    for _, item in ipairs(self.items) do
        tables.update(missing, tables.set(item.missing or {}))
    end
    return tables.sorted_keys(missing)
end

---@param value table as `render.open` gives it
---@param most_incidents? integer the items of any further incidents get rows among the others
---@return kubestatus.ReportView
function View.of(value, most_incidents)
    local self =
        setmetatable({ value = value, items = {}, row_of = {}, rows = {}, told = {} }, View)
    self.is_wait, self.report = not value.items, value.items and value or {}
    self:group(most_incidents)
    self:count()
    self.missing = self:missing_kinds()
    return self
end

---@return kubestatus.Count[] commonest first, each with the worst state that it has
function View:causes()
    local counts, states = {}, {}
    for _, row in ipairs(self.rows) do
        local name = row.item.cause
        if name then
            counts[name] = (counts[name] or 0) + #row.members
            states[name] = states[name] or row.state
        end
    end
    return tables.map(words.ranked(counts), function(name)
        return { name = name, count = counts[name], state = states[name] }
    end)
end

---@param row kubestatus.Row
---@return kubestatus.Severity? nil when there is nothing to say of it
function View:severity(row)
    if row.state == "failed" then return "error" end
    if row.is_done then
        return words.warning_reasons(row) and "warning" or row.item.cause and "notice" or nil
    end
    -- What is unfinished is to blame for a wait's end, unless something else has failed.
    if self.is_wait then return self.rows[1].state == "failed" and "warning" or "error" end
    return (row.state == "stuck" or row.warnings[1]) and "warning" or "notice"
end

---@return kubestatus.Severity of the headline and the notes
function View:summary_severity()
    if self.is_wait and self.value.code ~= "ok" then return "error" end
    return (self.report.refused or self.report.warnings) and "warning" or "notice"
end

---How a row counts as a test. A wait's target must be done. In a report, work under way is
---skipped; under a policy, so is all that it does not fail or retry, as the exit code goes by that.
---@param row kubestatus.Row
---@return "passed"|"skipped"|"failed"
function View:outcome(row)
    if row.is_done then return "passed" end
    local is_stuck = row.state == "stuck" and row.item.action ~= "wait"
    local has_failed = self.is_wait or row.state == "failed" or is_stuck
    if self.value.has_policy then has_failed = ENDS_GATE[row.item.action] end
    return has_failed and "failed" or "skipped"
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
    local notes, pods = { self.fine[2] and account.fine(self.fine) }, self.report.pods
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
