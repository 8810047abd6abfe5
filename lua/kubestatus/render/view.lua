---What every format shows of a report or a wait's result: incidents, rows, counts and a headline.
local describe = require("kubestatus.util.describe")
local duration = require("kubestatus.util.duration")
local incidents = require("kubestatus.render.incidents")
local standing = require("kubestatus.report.standing")
local tables = require("kubestatus.util.tables")
local words = require("kubestatus.render.words")

---`bad` has failed, `stuck` has a cause but may recover, and `busy` has no cause.
---@alias kubestatus.Tone "bad"|"stuck"|"busy"|"ok"

---One workload, or pods that share a state.
---@class kubestatus.Row
---@field state kubestatus.Diagnosis of the first member
---@field tone kubestatus.Tone
---@field members kubestatus.Diagnosis[]
---@field place integer of the first member among the items
---@field warnings string[] their reasons, once each, which all members share
---@field basis? string unless it is `rule`
---@field incident? kubestatus.ShownIncident

---@class kubestatus.Count
---@field name string
---@field count integer
---@field tone kubestatus.Tone

---@class kubestatus.ReportView
---@field value table
---@field is_wait boolean
---@field items kubestatus.Diagnosis[]
---@field rows kubestatus.Row[] worst first
---@field incidents kubestatus.ShownIncident[] largest first
---@field others kubestatus.Row[] those of the rows that are in no incident
---@field total integer
---@field unlisted integer the healthy items that a `troubled` report only counts
---@field warned integer the items that are marked ok and have a warning
---@field tone kubestatus.Tone
---@field totals kubestatus.Count[] by tone, worst first, even when zero
---@field causes kubestatus.Count[] commonest first
---@field missing string[]
local View = {}
View.__index = View

local TONES = { "bad", "stuck", "busy", "ok" }
local SECTIONS = { "bad", "stuck", "busy", "warned", "ok" }
local REPORT_WORDS = { bad = "failed", stuck = "stuck", busy = "in progress", ok = "healthy" }
local WAIT_WORDS = { bad = "failed", stuck = "stuck", busy = "unfinished", ok = "done" }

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
---@return kubestatus.Diagnosis state
---@return kubestatus.Tone tone
function View:judge(item)
    local state = self.is_wait and item or standing.of(item)
    local is_done = item.done == true
    if not self.is_wait then is_done = state.status == "Current" or state.action == "accept" end
    if is_done then return state, "ok" end
    if state.status == "Failed" or state.status == "NotFound" or state.action == "fail" then
        return state, "bad"
    end
    return state, state.cause and "stuck" or "busy"
end

---@param state kubestatus.Diagnosis
---@return string[] reasons once each
local function warning_reasons(state)
    local reasons = {}
    for _, warning in ipairs(state.warnings or {}) do
        tables.add_once(reasons, warning.reason)
    end
    return reasons
end

---@param state kubestatus.Diagnosis
---@param tone kubestatus.Tone
---@param incident? integer
---@return string? key the same for the pods that share a row
function View:pod_group(state, tone, incident)
    if state.kind ~= "Pod" or not state.name then return nil end
    local key = tone .. "\0" .. state.status .. "\0" .. (state.namespace or "")
    -- A wait's pods were asked for by name, so each keeps its row unless a cause unites them.
    if self.is_wait and not state.cause then return nil end
    if not (state.cause or state.action or state.warnings) then return key end
    local shared = { key, state.cause or "", state.action or "", incident or "" }
    return table.concat(tables.extend(shared, warning_reasons(state)), "\0")
end

---Makes the rows, and gives each to its incident.
---@param most_incidents? integer
function View:arrange(most_incidents)
    local listed = not self.is_wait and self.value.incidents or {}
    local shown, incident_of = incidents.index(listed, most_incidents)
    local sections, groups = { bad = {}, stuck = {}, busy = {}, warned = {}, ok = {} }, {}
    for place, item in ipairs(self.items) do
        local state, tone = self:judge(item)
        local incident = state.cause and incident_of(state)
        local key = self:pod_group(state, tone, incident)
        local row = groups[key]
        if not row then
            row = { state = state, tone = tone, members = {}, place = place }
            row.warnings, row.incident = warning_reasons(state), shown[incident]
            row.basis = state.basis ~= "rule" and state.basis or nil
            if row.incident then table.insert(row.incident.rows, row) end
            local is_warned = tone == "ok" and row.warnings[1]
            table.insert(sections[is_warned and "warned" or tone], row)
            if key then groups[key] = row end
        end
        row.members[#row.members + 1] = state
    end
    self.incidents, self.rows, self.others = incidents.sum_up(shown), {}, {}
    for _, section in ipairs(SECTIONS) do
        for _, row in ipairs(sections[section]) do
            table.insert(self.rows, row)
            if not row.incident then table.insert(self.others, row) end
        end
    end
end

---@param rows kubestatus.Row[] worst first
---@return kubestatus.Count[]
local function causes_of(rows)
    local causes, counts, tones = {}, {}, {}
    for _, row in ipairs(rows) do
        local name = row.state.cause
        if name then
            counts[name], tones[name] = (counts[name] or 0) + #row.members, tones[name] or row.tone
        end
    end
    for index, name in ipairs(words.ranked(counts)) do
        causes[index] = { name = name, count = counts[name], tone = tones[name] }
    end
    return causes
end

---@return string[]
function View:missing_kinds()
    if not self.is_wait then return self.value.missing or {} end
    local missing = {}
    for _, item in ipairs(self.items) do
        for _, kind in ipairs(item.missing or {}) do
            missing[kind] = true
        end
    end
    return tables.sorted_keys(missing)
end

---Counts the items by tone, and takes the worst for the whole.
function View:count()
    local counts, names = { bad = 0, stuck = 0, busy = 0, ok = 0 }, WAIT_WORDS
    local healthy = not self.is_wait and (self.value.by_status or {}).Current or 0
    if not self.is_wait then names = tables.merged(REPORT_WORDS) end
    self.warned = 0
    for _, row in ipairs(self.rows) do
        local size = #row.members
        counts[row.tone] = counts[row.tone] + size
        if row.state.status == "Current" then healthy = healthy - size end
        if row.tone == "ok" and words.warning_reasons(row) then self.warned = self.warned + size end
        if row.state.action == "accept" and not self.is_wait then
            names.ok = "healthy or accepted"
        end
    end
    self.unlisted = math.max(0, math.floor(healthy))
    self.total, counts.ok = #self.items + self.unlisted, counts.ok + self.unlisted
    local worst
    for index, tone in ipairs(TONES) do
        self.totals[index] = { name = names[tone], count = counts[tone], tone = tone }
        worst = worst or (counts[tone] > 0 and tone or nil)
    end
    self.tone = self.is_wait and self.value.code ~= "ok" and "bad" or worst or "busy"
end

---@param value table as `document.open` gives it
---@param most_incidents? integer the items of any further incidents stand by themselves
---@return kubestatus.ReportView
function View.of(value, most_incidents)
    local self = setmetatable({ value = value, is_wait = not value.items, totals = {} }, View)
    self.items = value.items or value.targets or {}
    self:arrange(most_incidents)
    self:count()
    self.causes, self.missing = causes_of(self.rows), self:missing_kinds()
    return self
end

---@return string such as "Wait timed out after 5m"
function View:ending()
    local code, elapsed = self.value.code, self.value.elapsed
    local ending = ENDINGS[code] or ("ended with the error %s"):format(code)
    ending = "Wait " .. ending .. (elapsed and " after " .. duration.format(elapsed) or "")
    -- No target tells of a fault such as a refusal.
    local message = not (ENDINGS[code] and self.items[1]) and self.value.message
    return message and ending .. ": " .. describe.excerpt(message) or ending
end

---@return string such as "10 workloads: 2 failed, 3 stuck, 5 healthy (1 with a warning)"
function View:headline()
    local parts = {}
    for _, total in ipairs(self.totals) do
        if total.count > 0 then parts[#parts + 1] = ("%d %s"):format(total.count, total.name) end
    end
    local counts = table.concat(parts, ", ")
    if self.warned > 0 then counts = ("%s (%d with a warning)"):format(counts, self.warned) end
    if self.is_wait then return self:ending() .. (parts[1] and ": " .. counts or "") end
    return parts[1] and describe.counted(self.total, "workload") .. ": " .. counts
        or "No workloads found"
end

---@return string[] lines that go under the rows
function View:notes()
    local notes, pods = {}, self.value.pods
    if not self.is_wait and pods and pods.total > 0 then
        local parts = {}
        for index, phase in ipairs(tables.sorted_keys(pods.by_phase or {})) do
            parts[index] = ("%d %s"):format(pods.by_phase[phase], phase)
        end
        notes[1] = describe.counted(pods.total, "pod") .. (parts[1] and ": " or "")
        notes[1] = notes[1] .. table.concat(parts, ", ")
    end
    if self.unlisted > 0 then
        notes[#notes + 1] = "Not listed: " .. describe.counted(self.unlisted, "healthy workload")
    end
    if self.missing[1] then notes[#notes + 1] = "Not read: " .. table.concat(self.missing, ", ") end
    for _, warning in ipairs(not self.is_wait and self.value.warnings or {}) do
        notes[#notes + 1] = "Warning: " .. (warning.message or warning.reason)
    end
    return notes
end

---@param state {since: integer?}
---@return string? how long its cause has lasted
function View:age(state)
    local now = not self.is_wait and self.value.now
    return now and state.since and duration.age(math.max(0, now - state.since)) or nil
end

return View
