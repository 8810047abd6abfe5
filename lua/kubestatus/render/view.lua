---What every format shows of a report or a wait's result: rows, counts and a headline.
local describe = require("kubestatus.describe")
local duration = require("kubestatus.duration")
local standing = require("kubestatus.report.standing")
local tables = require("kubestatus.tables")

---`bad` has failed, `stuck` has a cause but may recover, and `busy` has no cause.
---@alias kubestatus.Tone "bad"|"stuck"|"busy"|"ok"

---One workload, or pods that share a state.
---@class kubestatus.Row
---@field state kubestatus.Diagnosis of the first member
---@field tone kubestatus.Tone
---@field members kubestatus.Diagnosis[]

---@class kubestatus.Count
---@field name string
---@field count integer
---@field tone kubestatus.Tone

---@class kubestatus.View
---@field value table
---@field is_wait boolean
---@field items kubestatus.Diagnosis[]
---@field rows kubestatus.Row[] worst first
---@field tone kubestatus.Tone
---@field totals kubestatus.Count[] by tone, worst first, even when zero
---@field causes kubestatus.Count[] commonest first
---@field missing string[]
local View = {}
View.__index = View

local TONES = { "bad", "stuck", "busy", "ok" }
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
---@param tone kubestatus.Tone
---@return string? key the same for the pods that share a row
function View:pod_group(state, tone)
    if state.kind ~= "Pod" or not state.name then return nil end
    -- A wait's pods were asked for by name, so each keeps its row unless a cause unites them.
    if self.is_wait and not state.cause then return nil end
    local trouble = (state.cause or "") .. "\0" .. (state.action or "")
    return tone .. state.status .. "\0" .. trouble .. "\0" .. (state.namespace or "")
end

---@return table<kubestatus.Tone, kubestatus.Row[]>
function View:rows_by_tone()
    local rows, groups = { bad = {}, stuck = {}, busy = {}, ok = {} }, {}
    for _, item in ipairs(self.items) do
        local state, tone = self:judge(item)
        local key = self:pod_group(state, tone)
        local row = groups[key]
        if not row then
            row = { state = state, tone = tone, members = {} }
            table.insert(rows[tone], row)
            if key then groups[key] = row end
        end
        row.members[#row.members + 1] = state
    end
    return rows
end

---@param rows kubestatus.Row[] worst first
---@return kubestatus.Count[]
local function causes_of(rows)
    local causes, by_name = {}, {}
    for _, row in ipairs(rows) do
        local name = row.state.cause
        if name and not by_name[name] then
            by_name[name] = { name = name, count = 0, tone = row.tone }
            causes[#causes + 1] = by_name[name]
        end
        if name then by_name[name].count = by_name[name].count + #row.members end
    end
    table.sort(causes, function(a, b)
        if a.count ~= b.count then return a.count > b.count end
        return a.name < b.name
    end)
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

---@param value table as `document.open` gives it
---@return kubestatus.View
function View.of(value)
    local self = setmetatable({ value = value, is_wait = not value.items, totals = {} }, View)
    self.items, self.rows = value.items or value.targets or {}, {}
    local rows, worst = self:rows_by_tone(), nil
    for index, tone in ipairs(TONES) do
        local name, count = (self.is_wait and WAIT_WORDS or REPORT_WORDS)[tone], 0
        for _, row in ipairs(rows[tone]) do
            count = count + #row.members
            if row.state.action == "accept" and not self.is_wait then
                name = "healthy or accepted"
            end
        end
        self.totals[index] = { name = name, count = count, tone = tone }
        worst = worst or (count > 0 and tone or nil)
        tables.extend(self.rows, rows[tone])
    end
    self.tone = self.is_wait and value.code ~= "ok" and "bad" or worst or "busy"
    self.causes, self.missing = causes_of(self.rows), self:missing_kinds()
    return self
end

---@return string such as "Wait timed out after 5m"
function View:ending()
    local code, elapsed = self.value.code, self.value.elapsed
    local ending = ENDINGS[code] or ("ended with the error %s"):format(code)
    return "Wait " .. ending .. (elapsed and " after " .. duration.format(elapsed) or "")
end

---@return string such as "10 workloads: 2 failed, 3 stuck, 5 healthy"
function View:headline()
    local parts = {}
    for _, total in ipairs(self.totals) do
        if total.count > 0 then parts[#parts + 1] = ("%d %s"):format(total.count, total.name) end
    end
    local counts = table.concat(parts, ", ")
    if self.is_wait then return self:ending() .. (parts[1] and ": " .. counts or "") end
    return parts[1] and describe.counted(#self.items, "workload") .. ": " .. counts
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
    if self.missing[1] then notes[#notes + 1] = "Not read: " .. table.concat(self.missing, ", ") end
    return notes
end

---@param state kubestatus.Diagnosis
---@return string? how long its cause has lasted
function View:age(state)
    local now = not self.is_wait and self.value.now
    return now and state.since and duration.age(math.max(0, now - state.since)) or nil
end

return View
