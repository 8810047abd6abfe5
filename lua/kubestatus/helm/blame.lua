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

---What is to blame in one revision, hooks first; or else the first that it waits on.
---@class kubestatus.Findings
---@field [integer] kubestatus.Sighting
---@field record? kubestatus.HelmRecord
---@field is_hook? boolean the first is

local M = {}

local WAITING_FIELDS = "waiting_on since pod container"
-- Not the part's revisions, whose numbers are not Helm's.
local CAUSE_FIELDS = WAITING_FIELDS
    .. [[ cause fault detail hint exit_code restarts outdated in_job previous_run failed_indexes
    field changes serving]]

---@param record kubestatus.HelmRecord
---@return string
function M.state_of(record)
    local failed = record.is_rollback and "a rollback that failed" or "failed"
    local state = ("Revision %d is %s"):format(
        record.number,
        record.has_failed and failed or record.status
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

---@param seen kubestatus.Sighting
---@param record kubestatus.HelmRecord
---@return kubestatus.Sighting seen without what no longer holds, if it is past
local function as_told(seen, record)
    if not (seen.is_past or (record.known or {}).is_preserved) then return seen end
    local diagnosis = tables.merged(seen.diagnosis)
    diagnosis.serving = nil
    diagnosis.hint = diagnosis.hint and diagnosis.hint:gsub(" Read its log with: .*", "")
    return tables.merged(seen, { diagnosis = diagnosis })
end

---@param part kubestatus.Diagnosis
---@param is_hook? boolean so that it must run to its end
---@return any
local function is_in_the_way(part, is_hook)
    local runs_to_end = is_hook and (kinds.of[part.kind] or {}).is_current_before_end
    local is_unready = not part.done and part.status ~= "Current"
    return (is_unready or runs_to_end and not part.final) and part.status ~= "NotFound"
end

---A revision may be the fix for a cause that is older than itself. So that counts only if Helm has
---waited for it in vain.
---@param record? kubestatus.HelmRecord
---@param look kubestatus.Look
---@return kubestatus.Findings
function M.find(record, look)
    local found, awaited = { record = record }, nil
    if not record then return found end
    local began = record.outcome ~= "timeout" and record.stored.created or 0
    for _, target in ipairs(M.suspects_of(record)) do
        local seen = look(target)
        if seen and is_in_the_way(seen.diagnosis, target.is_hook) then
            local part = seen.diagnosis
            if target.is_hook or part.cause and (part.since or began) >= began then
                found[#found + 1] = as_told(seen, record)
                found.is_hook = found.is_hook or target.is_hook
            end
            awaited = awaited or not part.cause and seen or nil
        end
    end
    found[1] = found[1] or awaited and as_told(awaited, record)
    return found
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

---@param found kubestatus.Findings
---@return any
local function has_cause(found)
    return found.is_hook or found[1] and found[1].diagnosis.cause or (found.record or {}).outcome
end

---Of a revision that failed and the rollback after it, the one that was asked about is explained,
---unless only the other shows what went wrong.
---@param diagnosis kubestatus.Diagnosis the release's, which this changes
---@param revision kubestatus.Revision
---@param of_newest kubestatus.Findings
---@param of_failed kubestatus.Findings
---@return kubestatus.Sighting? blamed the part whose cause it took, or that it waits on
---@return kubestatus.Sighting[] others that have a cause too
function M.apply(diagnosis, revision, of_newest, of_failed)
    local failed, found, others = revision.failed, of_newest, {}
    if
        failed and (not has_cause(of_newest) or revision.is_failed_wanted and has_cause(of_failed))
    then
        found, diagnosis.revision = of_failed, failed.number
    end
    local record, seen = found.record, found[1] --[[@as kubestatus.Sighting?]]
    local steps = { { kind = diagnosis.kind, name = diagnosis.name, message = diagnosis.message } }
    if failed and failed ~= revision.newest then
        steps[2] = tables.merged(steps[1], { message = M.state_of(failed) })
    end
    local is_caused = seen and seen.diagnosis.cause
    if is_caused or diagnosis.cause and (seen or steps[2]) then diagnosis.evidence = steps end
    if record and record.outcome == "refused" and not is_caused then
        diagnosis.cause, diagnosis.fault = core.cause_of_failure(record.summary)
        diagnosis.detail, diagnosis.root, seen = M.state_of(record), record.root, nil
        diagnosis.hint = "Correct the chart or its values; helm history has the server's own words."
    elseif record and seen then
        take_over(diagnosis, record, seen, found.is_hook)
    end
    local told = { [seen and seen.diagnosis.uid or ""] = true }
    for _, each in ipairs({ of_failed, of_newest }) do
        for _, other in ipairs(each) do
            local part = tables.merged(other.diagnosis)
            part.in_release = { name = diagnosis.name, revision = each.record.number }
            if part.cause and not told[part.uid or ""] then
                others[#others + 1] = tables.merged(other, { diagnosis = part })
            end
            told[part.uid or ""] = true
        end
    end
    return seen, others
end

return M
