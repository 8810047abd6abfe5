---Helm's record of a release: a Secret for each revision, of which the newest counts. The record
---holds the release's values too, so only what is named here leaves this file.
local blame = require("kubestatus.helm.blame")
local check = require("kubestatus.util.check")
local core = require("kubestatus.core")
local describe = require("kubestatus.util.describe")
local description = require("kubestatus.helm.description")
local failure = require("kubestatus.util.failure")
local json = require("kubestatus.util.json")
local kinds = require("kubestatus.source.kinds")
local manifests = require("kubestatus.target.manifests")
local pieces = require("kubestatus.source.dump.pieces")
local tables = require("kubestatus.util.tables")

---@class kubestatus.Revision
---@field number integer
---@field record kubestatus.Record of an object that stands for it, and that rules can judge
---@field terms kubestatus.Terms
---@field hint? string if it is not the revision that is wanted
---@field is_deployed boolean so its objects count, even if it is not the revision that is wanted
---@field parts kubestatus.Target[] that must be done if it is deployed, and else may say why not
---@field hook_count integer how many of those are hooks, which come first
---@field is_hidden any results list its objects, and not the release itself

local M = {}

M.RESOURCE = kinds.describe("helm.sh/v1", "Release", "releases", true, {})

local MAX_MIB = 32

local HINTS = {
    RolledBack = "Find out why, and upgrade again. To await the rollback, name revision %d.",
    Replaced = "See helm history for who replaced it. To await what did, name revision %d.",
}

---@param target kubestatus.Target
---@return string that goes before a failure to read them
function M.purpose(target)
    return "Helm keeps the release " .. target.release .. " in Secrets"
end

---How to add its Secrets to a query.
---@param target kubestatus.Target
---@return kubestatus.Target secrets
---@return table fields
function M.secrets_of(target)
    local selector = "owner=helm,name=" .. target.release
    local secrets = { kind = "Secret", namespace = target.namespace, selector = selector }
    return secrets, { purpose = "records", text = true, is_exact = true }
end

---@param secret kubestatus.Record
---@return integer
local function version_of(secret)
    return check.integer_from(1)(tonumber(secret.labels.version or "")) or 0
end

---@param secrets table<any, kubestatus.Record>
---@param before? integer only earlier revisions count
---@return kubestatus.Record? newest nil if there is none
function M.newest(secrets, before)
    local newest, highest = nil, 0
    for _, secret in pairs(secrets) do
        if newest and newest.namespace ~= secret.namespace then
            local message = "there is a release named %s in several namespaces; say which"
            failure.raise("input", message:format(secret.labels.name))
        end
        local version = version_of(secret)
        if version > highest and version < (before or math.huge) then
            newest, highest = secret, version
        end
    end
    return newest
end

---@param secret kubestatus.Record
---@return table release
local function decode(secret)
    local object = secret.text and failure.try(json.decode, secret.text)
    local text = tables.dig(object, "data", "release")
    local gzip = type(text) == "string" and core.from_base64(core.from_base64(text) or "?")
        or failure.raise("input", "data.release is absent, or is not base64 twice")
    local inflated = pieces.joined(pieces.inflated(pieces.of_text(gzip)), MAX_MIB)
    local release = failure.try(json.decode, inflated)
    if type(tables.dig(release, "info", "status")) ~= "string" then
        failure.raise("input", "it is not JSON that has info.status")
    end
    return release
end

---@param manifest any
---@param namespace? string the release's
---@return kubestatus.Target[]
local function targets_in(manifest, namespace)
    if type(manifest) ~= "string" or not manifest:find("%S") then return {} end
    local targets = manifests.targets(manifest, { hooks = true })
    for _, target in ipairs(targets) do
        -- Helm ignores these, so the live object does not have them.
        target.uid, target.generation = nil, nil
        target.namespace = target.namespace or namespace
    end
    return targets
end

---@param release table
---@param phase string
---@param namespace? string
---@return kubestatus.Target[] those that can be found again, which one with generateName cannot
---@return boolean has_any
local function hooks_in(release, phase, namespace)
    local targets, has_any = {}, false
    for _, hook in ipairs(tables.is_list(release.hooks) and release.hooks or {}) do
        local events = tables.dig(hook, "events")
        local is_test = type(events) == "table" and tables.index_of(events, "test")
        if tables.dig(hook, "last_run", "phase") == phase and not is_test then
            has_any = true
            tables.extend(targets, failure.try(targets_in, hook.manifest, namespace) or {})
        end
    end
    return targets, has_any
end

---@param secret kubestatus.Record
---@param phase string
---@param message string
---@return kubestatus.Record
local function release_object_of(secret, phase, message)
    local object = {
        apiVersion = M.RESOURCE.api_version,
        kind = M.RESOURCE.kind,
        metadata = {
            namespace = secret.namespace,
            name = secret.labels.name,
            uid = secret.given_uid,
            creationTimestamp = describe.time(secret.created),
        },
        status = { phase = phase, message = message },
    }
    local reader = core.reader({ yields = "records", text = true })
    local record = reader:read(json.encode(object))[1]
    reader:close()
    return record
end

---Some versions of Helm mark a failed revision as superseded, and only its description tells.
---@param secret? kubestatus.Record
---@return any
local function was_never_deployed(secret)
    if not secret then return false end
    local info = (failure.try(decode, secret) or {}).info or secret.labels
    local status = tostring(info.status)
    return status == "failed"
        or status:find("^pending")
        or tostring(info.description):find('^%a+ "[^"]*" failed')
end

---@param info table of Helm's record
---@return string? revision that it went back to. Only newer versions of Helm have a field for that
local function rollback_in(info)
    local said = tostring(info.description):match("^Rollback to (%d+)$")
    return said or tostring(info.rollback_revision):match("^[1-9]%d*$")
end

---What is demanded of a release's newest revision.
---@class kubestatus.RevisionDemand
---@field revision? integer
---@field is_new? boolean it was not yet deployed when the wait began

---@param secrets table<any, kubestatus.Record>
---@param version integer the newest
---@param back_to? string if that is a rollback
---@param demand kubestatus.RevisionDemand
---@return string? reason why it is not what was asked for
---@return string? message
local function find_mismatch(secrets, version, back_to, demand)
    local wanted = demand.revision
    if wanted and (wanted == version or wanted == tonumber(back_to or 0)) then return nil end
    if not back_to then
        if not wanted then return nil end
        return "Replaced", ("Revision %d has been replaced by revision %d"):format(wanted, version)
    end
    local has_failed = not wanted and was_never_deployed(M.newest(secrets, version))
    if not (wanted or has_failed or demand.is_new) then return nil end
    local message = "Revision %d %swas rolled back: revision %d is a rollback to %s"
    return "RolledBack",
        message:format(wanted or version - 1, has_failed and "failed and " or "", version, back_to)
end

---@param secrets table<any, kubestatus.Record> of one release
---@param demand kubestatus.RevisionDemand
---@param may_guess? boolean if the record cannot be read, its labels will do
---@return kubestatus.Revision? revision nil if it is yet to come, or has been uninstalled
function M.of(secrets, demand, may_guess)
    local secret = M.newest(secrets)
    if not secret or version_of(secret) < (demand.revision or 0) then return nil end
    local place = "cannot read Helm's record in secret/" .. secret.name
    local release = may_guess and { info = secret.labels } or failure.within(place, decode, secret)
    local info, version, summary = release.info, version_of(secret), description.summary(release)
    if info.status == "uninstalled" then return nil end
    place = place .. ", which helm get manifest prints"
    local objects = failure.within(place, targets_in, release.manifest, secret.namespace)
    local said = ("Revision %d is %s%s"):format(
        version,
        info.status,
        summary and ": " .. summary or ""
    )
    local record, parts = release_object_of(secret, info.status, said), {}
    local is_deployed, has_failed_hook = core.status(record).status == "Current", false
    local revision = { number = version, record = record, terms = {}, is_deployed = is_deployed }
    local back_to = rollback_in(info)
    local reason, message = find_mismatch(secrets, version, back_to, demand)
    -- A rollback that is under way, or has failed, is judged as any such revision is.
    if reason and message and (is_deployed or not back_to) then
        revision.record = release_object_of(secret, reason, message)
        revision.hint, revision.is_deployed = HINTS[reason]:format(version), back_to ~= nil
    elseif back_to and not demand.revision then
        revision.terms = { warning = "RolledBack", warning_message = "Rollback to " .. back_to }
    end
    if not is_deployed then
        parts, has_failed_hook = hooks_in(release, "Failed", secret.namespace)
        if not has_failed_hook then parts = hooks_in(release, "Running", secret.namespace) end
    end
    revision.hook_count = #parts
    revision.parts = tables.extend(parts, has_failed_hook and {} or objects)
    revision.is_hidden = is_deployed and objects[1] and not (revision.terms.warning or reason)
    return revision
end

---@param revision kubestatus.Revision
---@param parts table<integer, kubestatus.Diagnosis> in the order of its parts, with gaps
---@param now integer
---@param strict? boolean
---@return kubestatus.Diagnosis
---@return kubestatus.Diagnosis? blamed the part whose cause it took
function M.explain(revision, parts, now, strict)
    local terms = tables.merged(revision.terms, { strict = strict })
    local diagnosis = core.explain(revision.record, {}, now, terms)
    diagnosis.hint, diagnosis.revision = revision.hint or diagnosis.hint, revision.number
    if revision.is_deployed or revision.hint then return diagnosis end
    return diagnosis, blame(diagnosis, revision, parts)
end

return M
