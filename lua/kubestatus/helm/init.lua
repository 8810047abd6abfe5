---How a Helm release stands: its newest revision, and whether that is the one that was asked for.
local blame = require("kubestatus.helm.blame")
local core = require("kubestatus.core")
local describe = require("kubestatus.util.describe")
local failure = require("kubestatus.util.failure")
local json = require("kubestatus.util.json")
local kinds = require("kubestatus.source.kinds")
local storage = require("kubestatus.helm.storage")
local tables = require("kubestatus.util.tables")

---@class kubestatus.Revision
---@field number integer the one that is judged
---@field newest kubestatus.HelmRecord
---@field record kubestatus.Record of an object that stands for it, and that rules can judge
---@field terms kubestatus.Terms
---@field hint? string
---@field is_deployed boolean so its objects count, even if it is not the revision that is wanted
---@field parts kubestatus.Target[] that must be done
---@field suspects kubestatus.Target[] that may say what is wrong
---@field unfinished? kubestatus.HelmRecord the newest, if it is to be explained
---@field failed? kubestatus.HelmRecord an earlier one, whose failure the newest has replaced
---@field is_failed_wanted? boolean that one is what was asked about
---@field way_out? string if it is pending
---@field is_left any it is pending, and what was to finish it has failed
---@field is_hidden any results list its objects, and not the release itself

---What is demanded of a release's newest revision, and what else is known of it.
---@class kubestatus.RevisionDemand
---@field revision? number infinite for one that is yet to be numbered
---@field is_new? boolean it was not yet deployed when the wait began
---@field is_rollback? boolean it was seen to be one
---@field is_abandoned? boolean the command that might have finished it has failed
---@field is_removed? boolean Helm has deleted its record
---@field is_preserved? boolean a capture has its objects as they were before Helm undid it
---@field from_labels? boolean if the record cannot be read, those will do

local M = {}

M.RESOURCE = kinds.describe("helm.sh/v1", "Release", "releases", true, {})
-- Twice what Helm waits by default.
M.LONG_PENDING = 10 * 60

local FAILED_HINT = "Fix what helm history says and upgrade again, or run %s."
local PENDING_HINT = "Helm refuses to upgrade a release that is %s. If no helm is at work on it, "
    .. "the last one was cut short: run %s, and deploy again."
local HINTS = {
    RolledBack = "Find out why, and upgrade again. To await the rollback, name revision %d.",
    Replaced = "See helm history for who replaced it. To await that, name revision %d or newest.",
    Uninstalled = "Fix what Helm said of revision %d, and install again.",
}

---@param record kubestatus.HelmRecord
---@param phase string
---@param message string
---@return kubestatus.Record
local function stand_in(record, phase, message)
    local stored = record.stored
    local object = {
        apiVersion = M.RESOURCE.api_version,
        kind = M.RESOURCE.kind,
        metadata = {
            namespace = stored.namespace,
            name = stored.labels.name,
            uid = stored.given_uid,
            creationTimestamp = describe.time(stored.created),
        },
        status = { phase = phase, message = message },
    }
    local reader = core.reader({ yields = "records", text = true })
    local read = reader:read(json.encode(object))[1]
    reader:close()
    return read
end

---@param all table<any, kubestatus.Record>
---@param number integer
---@return kubestatus.HelmRecord? failed that revision, if it was never deployed
local function failed_at(all, number)
    local stored = storage.newest(all, function(one)
        return storage.number_of(one) == number
    end)
    local record = stored and (failure.try(storage.read, stored) or storage.read(stored, true))
    return record and (record.has_failed or storage.is_pending(record.stored)) and record or nil
end

---@param newest kubestatus.HelmRecord
---@param all table<any, kubestatus.Record>
---@param demand kubestatus.RevisionDemand
---@return {reason: string?, message: string?, number: integer?, failed: kubestatus.HelmRecord?}
local function find_mismatch(newest, all, demand)
    local wanted, number, back_to = demand.revision, newest.number, newest.back_to
    if demand.is_removed then
        local message = ("Revision %d was never deployed, and has been uninstalled"):format(number)
        return { reason = "Uninstalled", message = message, failed = newest }
    end
    local is_rollback = back_to or newest.is_rollback or demand.is_rollback
    local is_other = wanted and wanted < number and wanted ~= back_to
    if not (is_other or is_rollback and not wanted) then return {} end
    local undone = wanted or number - 1
    local failed = failed_at(all, undone)
    -- With no revision named, an earlier rollback of a good one is only worth a warning.
    if not (wanted or failed or demand.is_new) then return {} end
    local how = is_rollback and "was rolled back: revision %d is a rollback"
        or "has been replaced by revision %d"
    local message = ("Revision %d %s" .. how):format(undone, failed and "failed and " or "", number)
        .. (back_to and (" to %d"):format(back_to) or "")
    local reason = is_rollback and "RolledBack" or "Replaced"
    return { reason = reason, message = message, number = undone, failed = failed }
end

---@param newest kubestatus.HelmRecord which is not deployed
---@param all table<any, kubestatus.Record>
---@return string
local function command_to_undo(newest, all)
    local good = storage.newest(all, function(stored)
        return stored.labels.status == "deployed"
    end)
    local stored, verb = newest.stored, newest.number == 1 and "uninstall" or "rollback"
    local number = good and " " .. storage.number_of(good) or ""
    local place = stored.namespace and " -n " .. stored.namespace or ""
    return ("helm %s %s%s%s"):format(verb, stored.labels.name, number, place)
end

---@param all table<any, kubestatus.Record> of one release
---@param demand kubestatus.RevisionDemand
---@return kubestatus.Revision? revision nil if it is yet to come, or has been uninstalled
function M.of(all, demand)
    local stored = storage.newest(all)
    if not stored then return nil end
    local newest, err = failure.try(storage.read, stored, demand.from_labels)
    local known = newest and newest.known or {}
    demand = tables.merged(known, demand)
    if demand.revision == math.huge then demand.revision = known.revision or math.huge end
    local is_left = demand.is_abandoned and storage.is_pending(stored)
    local is_earlier = storage.number_of(stored) < (demand.revision or 0)
    if is_earlier and not is_left then return nil end
    if not newest then error(err) end
    if newest.status == "uninstalled" then return nil end
    local record = stand_in(newest, newest.status, blame.state_of(newest))
    local is_deployed, mismatch =
        core.status(record).status == "Current", find_mismatch(newest, all, demand)
    local revision = { newest = newest, number = newest.number, record = record, terms = {} }
    revision.failed, revision.is_deployed = mismatch.failed, is_deployed
    revision.is_failed_wanted = mismatch.failed and demand.revision and true
    -- A rollback that is under way, or has failed, is judged as any such revision is.
    if mismatch.reason and (is_deployed or mismatch.reason ~= "RolledBack") then
        revision.record = stand_in(newest, mismatch.reason, mismatch.message)
        revision.hint = HINTS[mismatch.reason]:format(newest.number)
        revision.number = mismatch.number or newest.number
        revision.is_deployed = mismatch.reason == "RolledBack"
    elseif not is_deployed then
        revision.unfinished, revision.is_left = not is_earlier and newest or nil, is_left
        local undo = command_to_undo(newest, all)
        revision.hint = newest.has_failed and FAILED_HINT:format(undo) or nil
        revision.way_out = storage.is_pending(stored) and PENDING_HINT:format(newest.status, undo)
        local message = ("Revision %d was left %s"):format(newest.number, newest.status)
        if is_left then revision.record = stand_in(newest, "LeftPending", message) end
    elseif newest.back_to and not demand.revision then
        local message = ("Rollback to %d"):format(newest.back_to)
        revision.terms = { warning = "RolledBack", warning_message = message }
    end
    revision.parts = revision.is_deployed and newest.objects or {}
    for _, part in ipairs(revision.parts) do
        part.in_release = { name = stored.labels.name, revision = newest.number }
    end
    -- The objects of a revision that has been replaced no longer show what it did.
    local failed = revision.failed or { hooks = {} }
    revision.suspects = tables.extend(
        revision.unfinished and blame.suspects_of(newest) or {},
        (failed.known or {}).is_preserved and blame.suspects_of(failed) or failed.hooks
    )
    revision.is_hidden = revision.parts[1] and not (revision.terms.warning or mismatch.reason)
    return revision
end

---@param revision kubestatus.Revision
---@param look kubestatus.Look
---@param now integer
---@param strict? boolean
---@return kubestatus.Diagnosis
---@return kubestatus.Sighting? blamed the part whose cause it took, or that it waits on
---@return kubestatus.Sighting[] others that have a cause too
function M.explain(revision, look, now, strict)
    local newest, record = revision.newest, revision.record
    local found = blame.find(revision.unfinished, look)
    -- Helm goes no further, but it records that only later, and for a rollback never.
    local has_failed_hook = revision.way_out and found.is_hook and found[1].diagnosis.final
    if has_failed_hook and not revision.is_left then
        record = stand_in(newest, "failed", blame.state_of(newest) .. ", and a hook has failed")
    end
    local terms = tables.merged(revision.terms, { strict = strict })
    local diagnosis = core.explain(record, {}, now, terms)
    diagnosis.hint, diagnosis.revision = revision.way_out or revision.hint, revision.number
    local blamed, others =
        blame.apply(diagnosis, revision, found, blame.find(revision.failed, look))
    local seems_left = revision.is_left
        or has_failed_hook and newest.status == "pending-rollback"
        or now - (newest.stored.created or now) >= M.LONG_PENDING
    if seems_left and revision.way_out and diagnosis.hint ~= revision.way_out then
        diagnosis.warnings = { { reason = "LeftPending", message = revision.way_out } }
    elseif revision.failed and newest.has_failed and revision.unfinished then
        diagnosis.warnings = { { reason = "RollbackFailed", message = blame.state_of(newest) } }
    end
    return diagnosis, blamed, others
end

---@param job kubestatus.Target
---@return kubestatus.Target
function M.events_of(job)
    local about = "involvedObject.name=" .. job.name
    return { kind = "Event", namespace = job.namespace, selector = "", field_selector = about }
end

---A chart's Job that is absent and has a TTL has ended, but it may have failed.
---@param job kubestatus.Target
---@param events kubestatus.Record[]
---@param now integer
---@param strict? boolean
---@return kubestatus.Diagnosis? diagnosis nil if it was deleted before it had ended
---@return kubestatus.Record? record that stands for it
function M.explain_expired(job, events, now, strict)
    local record = core.expired_job(job.namespace, job.name, events)
    if not record then return nil end
    local terms = { strict = strict, warning = not record.uid and "Unverified" or nil }
    terms.warning_message = terms.warning and "It has expired, and no event says how it ended"
    local diagnosis = core.explain(record, events, now, terms)
    if diagnosis.status == "Current" then diagnosis.message = "Its TTL has removed it" end
    return diagnosis, record
end

return M
