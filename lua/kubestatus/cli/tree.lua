---A diagnosis for someone on call: the cause and what to check, then the chain, the log tail and
---the hint.
local account = require("kubestatus.util.account")
local core = require("kubestatus.core")
local describe = require("kubestatus.util.describe")
local output = require("kubestatus.cli.output")
local policy = require("kubestatus.policy")
local tables = require("kubestatus.util.tables")

local IS_DONE_BY_STATUS = { Current = true, NotFound = true }

---@param step kubestatus.Evidence
---@return string
local function step_text(step)
    local name = step.kind == "Event" and step.reason or step.name
    local reason = step.kind ~= "Event" and step.reason
    local head = step.kind .. (name and " " .. name or "") .. (reason and ": " .. reason or "")
    return core.printable(step.message and head .. ": " .. describe.excerpt(step.message) or head)
end

---Each step is indented under the one before it, but events are siblings.
---@param lines string[]
---@param evidence kubestatus.Evidence[]
local function add_chain(lines, evidence)
    local depth = 0
    for index, step in ipairs(evidence) do
        if index > 1 and evidence[index - 1].kind ~= "Event" then depth = depth + 1 end
        local fork = step.kind == "Event" and index < #evidence and "├─ " or "└─ "
        local branch = depth > 0 and ("   "):rep(depth - 1) .. fork or ""
        lines[#lines + 1] = "  " .. branch .. step_text(step)
    end
end

---@param label string
---@param text? string from the cluster
---@param most? integer bytes
---@return string? line nil without a text
local function labelled(label, text, most)
    return text and ("  %s: %s"):format(label, describe.excerpt(text, most))
end

---@param lines string[]
---@param diagnosis kubestatus.Diagnosis
---@param paint kubestatus.Paint
local function add_logs(lines, diagnosis, paint)
    local logs, logs_error = diagnosis.logs, diagnosis.logs_error
    if logs_error then lines[#lines + 1] = "  No logs: " .. core.printable(logs_error) end
    if not logs then return end
    local run = diagnosis.logs_run or diagnosis.previous_run and "previous"
    local heading = run == "previous" and "  Logs of the previous run:" or "  Logs:"
    lines[#lines + 1] = heading .. (logs == "" and " empty" or "")
    for _, line in ipairs(core.lines(logs)) do
        lines[#lines + 1] = core.log_text({ line }, "  " .. paint("│ ", "dim"))
    end
end

---@param lines string[]
---@param diagnosis kubestatus.Diagnosis one that has a cause
---@param now? number
local function add_fault(lines, diagnosis, now)
    local since = diagnosis.since
    -- A cause that a wait accepts by default is not a problem, so no fault is shown.
    if not policy._accepts_by_default(diagnosis) then
        local age = since and now and now >= since and ", for " .. core.age(now - since) or ""
        lines[#lines + 1] = labelled("Fault", (diagnosis.fault or "unknown") .. age)
    end
    lines[#lines + 1] = labelled("Unmet", diagnosis.unmet)
end

---@param diagnosis kubestatus.Diagnosis
---@param now? number
---@param paint kubestatus.Paint
---@param told kubestatus.Told
---@return string[]
local function lines_of(diagnosis, now, paint, told)
    local status = paint(core.printable(diagnosis.status), output.STATUS_STYLES[diagnosis.status])
    local subject = paint(core.printable(describe.label(diagnosis)), "bold")
    local headline = paint(describe.headline(diagnosis), diagnosis.cause and "bold")
    local lines = { ("%s %s: %s"):format(subject, status, headline) }
    for _, lead in ipairs(account.leads(diagnosis)) do
        lines[#lines + 1] = ("  %s: %s"):format(lead.label, paint(lead.text, "bold"))
    end
    lines[#lines + 1] = labelled("Detail", account.detail(diagnosis, told))
    add_chain(lines, account.evidence(diagnosis))
    add_logs(lines, diagnosis, paint)
    if diagnosis.cause then add_fault(lines, diagnosis, now) end
    if diagnosis.done and not diagnosis.action and not IS_DONE_BY_STATUS[diagnosis.status] then
        lines[#lines + 1] = "  Done: what was waited for holds"
    end
    lines[#lines + 1] = labelled("Failed indexes", diagnosis.failed_indexes)
    lines[#lines + 1] = labelled("Hint", diagnosis.hint, describe.LONGEST_HINT)
    for _, warning in ipairs(diagnosis.warnings or {}) do
        local text = warning.reason .. ": " .. describe.excerpt(warning.message or "")
        lines[#lines + 1] = paint("  Warning: " .. core.printable(text), "yellow")
    end
    local missing = diagnosis.missing and core.printable(table.concat(diagnosis.missing, ", "))
    if missing then lines[#lines + 1] = paint("  Could not read: " .. missing, "dim") end
    if not diagnosis.last_job then return lines end
    lines[#lines + 1] = "  Its last Job:"
    return tables.extend(lines, lines_of(diagnosis.last_job, now, paint, told))
end

---The worst come first, and those that are simply fine share the last line.
---@param diagnoses kubestatus.Diagnosis[]
---@param now? number
---@param to_file? kubestatus.Emit in place of stdout
return function(diagnoses, now, to_file)
    local paint = output.painter(not to_file and output.STDOUT or nil)
    local notable, fine = core.triage(diagnoses)
    local emit, told, is_begun, was_long = to_file or output.write, {}, false, false
    local function add_block(lines)
        local gap = is_begun and (was_long or #lines > 1) and "\n" or ""
        is_begun, was_long = true, #lines > 1
        emit(gap .. table.concat(lines, "\n") .. "\n")
    end
    for _, diagnosis in ipairs(notable) do
        add_block(lines_of(diagnosis, now, paint, told))
    end
    if fine[1] then
        add_block(fine[2] and { account.fine(fine) } or lines_of(fine[1], now, paint, told))
    end
    local releases = account.releases(diagnoses)
    if releases then add_block({ releases }) end
end
