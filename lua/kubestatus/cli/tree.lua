---A diagnosis for someone on call: the cause, then the chain, the log tail and the hint.
local core = require("kubestatus.core")
local describe = require("kubestatus.util.describe")
local duration = require("kubestatus.util.duration")
local output = require("kubestatus.cli.output")
local policy = require("kubestatus.policy")

local M = {}

local IS_DONE_BY_STATUS = { Current = true, NotFound = true }

---@param step kubestatus.Evidence
---@return string
local function step_text(step)
    local name = step.kind == "Event" and step.reason or step.name
    local facts = { step.kind ~= "Event" and step.reason or nil }
    facts[#facts + 1] = step.message and describe.excerpt(step.message)
    local head = step.kind .. (name and " " .. name or "")
    return core.printable(#facts > 0 and head .. ": " .. table.concat(facts, ": ") or head)
end

---Each step is indented under the one before it, but events are siblings.
---@param lines string[]
---@param evidence kubestatus.Evidence[]
local function add_chain(lines, evidence)
    local depth = 0
    for index, step in ipairs(evidence) do
        if index > 1 and evidence[index - 1].kind ~= "Event" then depth = depth + 1 end
        local has_sibling = step.kind == "Event" and index < #evidence
        local branch = depth == 0 and ""
            or ("   "):rep(depth - 1) .. (has_sibling and "├─ " or "└─ ")
        lines[#lines + 1] = "  " .. branch .. step_text(step)
    end
end

---@param lines string[]
---@param diagnosis kubestatus.Diagnosis
---@param paint fun(text: string, style: string?): string
local function add_logs(lines, diagnosis, paint)
    if diagnosis.logs_error then
        lines[#lines + 1] = "  No logs: " .. core.printable(diagnosis.logs_error)
    end
    if not diagnosis.logs then return end
    local heading = diagnosis.previous_run and "Logs of the previous run" or "Logs"
    lines[#lines + 1] = "  " .. heading .. (diagnosis.logs == "" and ": empty" or ":")
    for _, line in ipairs(describe.lines(diagnosis.logs)) do
        lines[#lines + 1] = "  " .. paint("│ ", "dim") .. describe.log_line(line)
    end
end

---@param lines string[]
---@param diagnosis kubestatus.Diagnosis
---@param now number
---@param paint fun(text: string, style: string?): string
local function add_diagnosis(lines, diagnosis, now, paint)
    local status = paint(diagnosis.status, output.STATUS_STYLES[diagnosis.status])
    local subject = paint(core.printable(describe.label(diagnosis)), "bold")
    local gist = diagnosis.cause and paint(describe.cause(diagnosis), "bold")
        or describe.state(diagnosis)
    lines[#lines + 1] = ("%s %s: %s"):format(subject, status, gist)
    add_chain(lines, diagnosis.evidence or {})
    if diagnosis.cause then
        local is_shown = false
        for _, step in ipairs(diagnosis.evidence) do
            is_shown = is_shown or (step.message or ""):find(diagnosis.detail or "", 1, true) ~= nil
        end
        if not is_shown and diagnosis.detail then
            lines[#lines + 1] = "  Detail: " .. describe.excerpt(diagnosis.detail)
        end
        add_logs(lines, diagnosis, paint)
        local since = diagnosis.since
            and now >= diagnosis.since
            and (", for %s"):format(duration.age(now - diagnosis.since))
        -- A cause that a wait accepts by default is not a problem, so no fault is shown.
        if not policy._accepts_by_default(diagnosis) then
            lines[#lines + 1] = "  Fault: " .. diagnosis.fault .. (since or "")
        end
        lines[#lines + 1] = diagnosis.unmet and "  Unmet: " .. describe.excerpt(diagnosis.unmet)
    end
    if diagnosis.done and not diagnosis.action and not IS_DONE_BY_STATUS[diagnosis.status] then
        lines[#lines + 1] = "  Done: what was waited for holds"
    end
    if diagnosis.failed_indexes then
        lines[#lines + 1] = "  Failed indexes: " .. describe.excerpt(diagnosis.failed_indexes)
    end
    if diagnosis.hint then
        lines[#lines + 1] = "  Hint: " .. describe.excerpt(diagnosis.hint, 600)
    end
    for _, warning in ipairs(diagnosis.warnings or {}) do
        local text = ("  Warning: %s: %s"):format(warning.reason, describe.excerpt(warning.message))
        lines[#lines + 1] = paint(text, "yellow")
    end
    if diagnosis.missing then
        lines[#lines + 1] =
            paint("  Could not read: " .. table.concat(diagnosis.missing, ", "), "dim")
    end
    if diagnosis.last_job then
        lines[#lines + 1] = "  Its last Job:"
        add_diagnosis(lines, diagnosis.last_job, now, paint)
    end
end

---@param diagnoses kubestatus.Diagnosis[]
---@param now number
function M.print(diagnoses, now)
    local paint, was_long = output.painter(output.STDOUT), false
    for index, diagnosis in ipairs(diagnoses) do
        local lines = {}
        add_diagnosis(lines, diagnosis, now, paint)
        local gap = index > 1 and (was_long or #lines > 1) and "\n" or ""
        was_long = #lines > 1
        output.write(gap, table.concat(lines, "\n"), "\n")
    end
end

return M
