---Why a release is not deployed: a hook, the server's refusal, an object, or else Helm's own words.
local core = require("kubestatus.core")
local describe = require("kubestatus.util.describe")
local kinds = require("kubestatus.source.kinds")
local tables = require("kubestatus.util.tables")

---A hook or an object as it is now, or as it last was while it showed what its revision did.
---@class kubestatus.Sighting
---@field diagnosis kubestatus.Diagnosis
---@field change kubestatus.Change
---@field is_past? boolean

---@alias kubestatus.Look fun(target: kubestatus.Target): kubestatus.Sighting?

local M = {}

local WAITING_FIELDS = "waiting_on since pod container"
-- Not the part's revisions, whose numbers are not Helm's.
local CAUSE_FIELDS = WAITING_FIELDS
    .. [[ cause fault detail hint exit_code restarts outdated in_job previous_run failed_indexes
    field changes serving]]

---@param record kubestatus.HelmRecord
---@return string
function M.state_of(record)
    local state = ("Revision %d is %s"):format(
        record.number,
        record.has_failed and "failed" or record.status
    )
    return record.summary and state .. ": " .. record.summary or state
end

---Objects are applied only after the hooks before them.
---@param record kubestatus.HelmRecord
---@return kubestatus.Target[]
function M.suspects_of(record)
    local suspects = tables.extend({}, record.hooks)
    if record.has_failed_hook or record.outcome == "refused" then return suspects end
    return tables.extend(suspects, record.objects)
end

---A revision may be the fix for a cause that is older than itself. So that counts only if Helm has
---waited for it in vain.
---@param record? kubestatus.HelmRecord
---@param look kubestatus.Look
---@return kubestatus.Sighting?
---@return boolean? is_hook
function M.find(record, look)
    if not record then return nil end
    local began, first = record.outcome ~= "timeout" and record.stored.created or 0, nil
    for _, target in ipairs(M.suspects_of(record)) do
        local seen = look(target)
        local part = seen and seen.diagnosis or { status = "NotFound" }
        local runs_to_end = (kinds.of[part.kind] or {}).is_current_before_end
        local is_running = target.is_hook and runs_to_end and not part.final
        local is_unready = not part.done and part.status ~= "Current"
        if (is_running or is_unready) and part.status ~= "NotFound" then
            if target.is_hook then return seen, true end
            if part.cause and (part.since or began) >= began then return seen end
            first = first or not part.cause and seen or nil
        end
    end
    return first
end

---@param diagnosis kubestatus.Diagnosis the release's, which this changes
---@param record kubestatus.HelmRecord
---@param seen kubestatus.Sighting
---@param is_hook? boolean
local function take_over(diagnosis, record, seen, is_hook)
    local part = seen.diagnosis
    for name in (part.cause and CAUSE_FIELDS or WAITING_FIELDS):gmatch("%S+") do
        diagnosis[name] = part[name]
    end
    local namespace = part.pod_namespace or part.namespace
    diagnosis.pod_namespace = part.pod and namespace ~= diagnosis.namespace and namespace or nil
    if seen.is_past or (record.known or {}).is_preserved then
        diagnosis.serving = nil
        diagnosis.hint = diagnosis.hint and diagnosis.hint:gsub(" Read its log with: .*", "")
    end
    if not diagnosis.cause then return end
    diagnosis.root = part.root or { kind = part.kind, namespace = part.namespace, name = part.name }
    diagnosis.evidence = tables.extend(diagnosis.evidence, part.evidence or {})
    if part.cause then return end
    diagnosis.field, diagnosis.changes = part.field, part.changes
    local suspect = seen.change.suspect or {}
    diagnosis.pod, diagnosis.container = suspect.pod, suspect.container
    local awaited = part.waiting_on and describe.timeless(part.waiting_on) or describe.label(part)
    diagnosis.detail = "Helm was still waiting on " .. awaited
    if record.outcome ~= "timeout" then return end
    diagnosis.cause, diagnosis.fault = core.cause_of_failure(nil, is_hook)
    diagnosis.hint = part.hint or "Find out what holds it up, or raise Helm's --timeout."
end

---The newest revision is explained, unless only the one before it shows what went wrong.
---@param diagnosis kubestatus.Diagnosis the release's, which this changes
---@param revision kubestatus.Revision
---@param look kubestatus.Look
---@param seen? kubestatus.Sighting what `find` gave for the newest
---@param is_hook? boolean
---@return kubestatus.Sighting? blamed the part whose cause it took, or that it waits on
function M.apply(diagnosis, revision, look, seen, is_hook)
    local record, failed = revision.unfinished, revision.failed
    local has_own_cause = is_hook or seen and seen.diagnosis.cause or record and record.outcome
    local steps = { { kind = diagnosis.kind, name = diagnosis.name, message = diagnosis.message } }
    if failed and failed ~= revision.newest then
        steps[2] = tables.merged(steps[1], { message = M.state_of(failed) })
    end
    if failed and not has_own_cause then
        record, diagnosis.revision = failed, failed.number
        seen, is_hook = M.find(failed, look)
    end
    local has_cause = seen and seen.diagnosis.cause
    if has_cause or diagnosis.cause and (seen or steps[2]) then diagnosis.evidence = steps end
    if record and record.outcome == "refused" and not has_cause then
        diagnosis.cause, diagnosis.fault = core.cause_of_failure(record.summary)
        diagnosis.detail, diagnosis.root = M.state_of(record), record.root
        diagnosis.hint = "Correct the chart or its values; helm history has the server's own words."
        return nil
    end
    if record and seen then take_over(diagnosis, record, seen, is_hook) end
    return seen
end

return M
