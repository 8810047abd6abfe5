---Helm's record of a release: a Secret for each revision, of which the newest counts. The record
---holds the release's values too, so only what is named here leaves this file.
local blame = require("kubestatus.helm.blame")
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
---@field record kubestatus.Record of an object that stands for it, and that rules can judge
---@field terms kubestatus.Terms
---@field is_deployed boolean
---@field parts kubestatus.Target[] that must be done if it is deployed, and else may say why not
---@field hook_count integer how many of those are hooks, which come first
---@field is_hidden boolean results list its objects, and not the release itself

local M = {}

M.RESOURCE = kinds.describe("helm.sh/v1", "Release", "releases", true, {})

local MAX_MIB = 32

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

---@param secrets table<any, kubestatus.Record>
---@return kubestatus.Record? newest nil if there is none
function M.newest(secrets)
    local newest, highest = nil, 0
    for _, secret in pairs(secrets) do
        local labels = secret.labels
        if newest and newest.namespace ~= secret.namespace then
            local message = "there is a release named %s in several namespaces; say which"
            failure.raise("input", message:format(labels.name))
        end
        local version = tonumber(labels.version or "") or 0
        if version > highest then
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
---@param release table
---@return kubestatus.Record
local function release_object_of(secret, release)
    local info, labels, summary = release.info, secret.labels, description.summary(release)
    local said = ("Revision %s is %s"):format(labels.version, info.status)
    local object = {
        apiVersion = M.RESOURCE.api_version,
        kind = M.RESOURCE.kind,
        metadata = {
            namespace = secret.namespace,
            name = labels.name,
            uid = secret.given_uid,
            creationTimestamp = describe.time(secret.created),
        },
        status = { phase = info.status, message = summary and said .. ": " .. summary or said },
    }
    local reader = core.reader({ yields = "records", text = true })
    local record = reader:read(json.encode(object))[1]
    reader:close()
    return record
end

---@param secret kubestatus.Record
---@return kubestatus.Revision? revision nil if it has been uninstalled
function M.of(secret)
    local place = "cannot read Helm's record in secret/" .. secret.name
    local release = failure.within(place, decode, secret)
    local info = release.info
    if info.status == "uninstalled" then return nil end
    place = place .. ", which helm get manifest prints"
    local objects = failure.within(place, targets_in, release.manifest, secret.namespace)
    local record, terms, parts = release_object_of(secret, release), {}, {}
    local is_deployed, has_failed_hook = core.status(record).status == "Current", false
    if tostring(info.description):find("^Rollback to %d+$") then
        terms = { warning = "RolledBack", warning_message = info.description }
    end
    if not is_deployed then
        parts, has_failed_hook = hooks_in(release, "Failed", secret.namespace)
        if not has_failed_hook then parts = hooks_in(release, "Running", secret.namespace) end
    end
    local revision = { record = record, terms = terms, is_deployed = is_deployed }
    revision.hook_count = #parts
    revision.parts = tables.extend(parts, has_failed_hook and {} or objects)
    revision.is_hidden = is_deployed and objects[1] ~= nil and not terms.warning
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
    if revision.is_deployed then return diagnosis end
    return diagnosis, blame(diagnosis, revision, parts)
end

return M
