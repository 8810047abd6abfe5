---Helm's records: a Secret or ConfigMap for each revision. A record holds the release's values too,
---so only what is named here leaves this file.
local check = require("kubestatus.util.check")
local core = require("kubestatus.core")
local describe = require("kubestatus.util.describe")
local description = require("kubestatus.helm.description")
local failure = require("kubestatus.util.failure")
local form = require("kubestatus.target.form")
local json = require("kubestatus.util.json")
local kinds = require("kubestatus.source.kinds")
local manifests = require("kubestatus.target.manifests")
local tables = require("kubestatus.util.tables")

---What may be known of one revision.
---@class kubestatus.HelmRecord: kubestatus.HelmSummary
---@field number integer
---@field status string
---@field stored kubestatus.Record that it was read from
---@field back_to? integer the revision that it is a rollback to
---@field objects kubestatus.Target[]
---@field hooks kubestatus.Target[] that have begun, and have not succeeded
---@field has_failed_hook? boolean
---@field known? kubestatus.RevisionDemand in a capture, what the wait had seen of it

local M = {}

---How a query takes them.
M.READING = { purpose = "records", text = true, is_exact = true }

local MAX_MIB = 32
local DRIVERS = { [""] = "Secret", secret = "Secret", configmap = "ConfigMap" }
local UNFINISHED = { Running = true, Failed = true, Unknown = true }

local TEXT, FLAG, TABLE, WHOLE = check.string, check.boolean, check.table, check.integer_from(0)
local SAVED = { status = TEXT, summary = TEXT, outcome = TEXT, root = TABLE, known = TABLE }
SAVED.objects, SAVED.hooks, SAVED.back_to = TABLE, TABLE, WHOLE
SAVED.has_failed, SAVED.has_failed_hook, SAVED.is_rollback = FLAG, FLAG, FLAG
local SAVED_TARGET = tables.merged(form.FIELDS, { key = TEXT, prefix = TEXT, expires = FLAG })
SAVED_TARGET.created_since, SAVED_TARGET.is_hook = WHOLE, FLAG

---A dump may come from anywhere, so there it goes by what is in it.
---@param source kubestatus.AnySource
---@return kubestatus.Resource?
function M.resource(source)
    if not source.is_dump then
        return kinds.of[DRIVERS[(os.getenv("HELM_DRIVER") or ""):gsub("(.)s$", "%1")]]
    end
    ---@cast source kubestatus.Memory
    local maps = source.store:scope(kinds.of.ConfigMap)
    local has_maps = source.store:select(maps, { selector = "owner=helm" })[1]
    return has_maps and kinds.of.ConfigMap or kinds.of.Secret
end

---@param source kubestatus.AnySource
---@param release kubestatus.Target
---@return kubestatus.Target target that selects its records
---@return string purpose that goes before a failure to read them
function M.target_of(source, release)
    local unreadable = "HELM_DRIVER is set to a storage that cannot be read; only secret and "
        .. "configmap can"
    local kind = (M.resource(source) or failure.raise("input", unreadable)).kind
    local selector = "owner=helm,name=" .. release.release
    return { kind = kind, namespace = release.namespace, selector = selector },
        ("Helm keeps the release %s in %ss"):format(release.release, kind)
end

---@param stored kubestatus.Record
---@return integer
function M.number_of(stored)
    return check.integer_from(1)(tonumber(stored.labels.version or "")) or 0
end

---@param stored kubestatus.Record
---@return boolean
function M.is_pending(stored)
    return tostring(stored.labels.status):find("^pending") ~= nil
end

---@param all table<any, kubestatus.Record> of one release
---@param test? fun(stored: kubestatus.Record): any only those that pass it count
---@return kubestatus.Record? newest nil if there is none
function M.newest(all, test)
    local newest, highest = nil, 0
    for _, stored in pairs(all) do
        if newest and newest.namespace ~= stored.namespace then
            local message = "there is a release named %s in several namespaces; say which"
            failure.raise("input", message:format(stored.labels.name))
        end
        local number = M.number_of(stored)
        if number > highest and (not test or test(stored)) then
            newest, highest = stored, number
        end
    end
    return newest
end

---@param object any
---@param kind string its own, which an item of a list does not say
---@return table release
local function decode(object, kind)
    local text = tables.dig(object, "data", "release")
    if type(text) == "string" and kind ~= "ConfigMap" then text = core.from_base64(text) end
    local gzip = type(text) == "string" and core.from_base64(text)
        or failure.raise("input", "data.release is absent, or is not base64")
    local inflated = assert(core.input({ text = gzip }, { as_text = true })):rest(MAX_MIB)
    local release = failure.try(json.decode, inflated)
    if type(tables.dig(release, "info", "status")) ~= "string" then
        failure.raise("input", "it is not JSON that has info.status")
    end
    return release
end

---@param text any manifests
---@param stored kubestatus.Record
---@param run? string when they were run, if they are a hook's
---@return kubestatus.Target[]
local function targets_in(text, stored, run)
    if type(text) ~= "string" or not text:find("%S") then return {} end
    return manifests.targets_of(text, true, function(manifest)
        local target = form.of_manifest(manifest, true)
        -- Helm ignores these, so the live object does not have them.
        target.uid, target.generation = nil, nil
        target.namespace = target.namespace or stored.namespace
        -- What is older was made for an earlier revision.
        target.created_since = (run or target.prefix) and stored.created or nil
        target.is_hook = run and true
        local ttl = target.name and tables.dig(manifest, "spec", "ttlSecondsAfterFinished")
        target.expires = not run and target.kind == "Job" and type(ttl) == "number" or nil
        local place = { stored.uid or stored.name, kinds.key_of(target), target.namespace or "" }
        target.key = table.concat(tables.extend(place, { target.name or target.prefix, run }), "/")
        return target
    end)
end

---@param record kubestatus.HelmRecord
---@return kubestatus.Target[]
local function all_targets(record)
    return tables.extend(tables.extend({}, record.objects), record.hooks)
end

---@param saved any from `stand_in`
---@param stored kubestatus.Record
---@return kubestatus.HelmRecord
local function restored(saved, stored)
    local record = failure.attempt(function()
        local checked = check.options("revision", saved, SAVED)
        checked.stored, checked.number, checked.status =
            stored, M.number_of(stored), assert(checked.status)
        assert(check.options("root", checked.root or { kind = "" }, SAVED_TARGET).kind)
        assert(WHOLE((checked.known or {}).revision or 0))
        for _, target in ipairs(all_targets(checked)) do
            assert(check.options("target", target, SAVED_TARGET).kind and target.key)
        end
        return checked
    end)
    return record or failure.raise("input", ("the capture's %s is damaged"):format(stored.name))
end

---@param stored kubestatus.Record
---@param from_labels? boolean if its data cannot be read, those will do
---@return kubestatus.HelmRecord
function M.read(stored, from_labels)
    local place = ("cannot read Helm's record in %s/%s"):format(stored.kind:lower(), stored.name)
    local object = stored.text and failure.try(json.decode, stored.text)
    if tables.dig(object, "kubestatus", "stand_in") then
        return restored(object.revision, stored)
    end
    local release = from_labels and { info = stored.labels }
        or failure.within(place, decode, object, stored.kind)
    local info = release.info
    local record = description.summary(release) --[[@as kubestatus.HelmRecord]]
    record.stored, record.number, record.status = stored, M.number_of(stored), tostring(info.status)
    -- Only newer versions of Helm have a field for it, and let a rollback have other words.
    record.back_to = check.integer_from(1)(
        tonumber(tostring(info.description):match("^Rollback to (%d+)$")) or info.rollback_revision
    )
    place = place .. ", which helm get manifest prints"
    record.objects, record.hooks = failure.within(place, targets_in, release.manifest, stored), {}
    for _, hook in ipairs(tables.is_list(release.hooks) and release.hooks or {}) do
        local events, phase = tables.dig(hook, "events"), tables.dig(hook, "last_run", "phase")
        local is_test = type(events) == "table" and tables.index_of(events, "test")
        if UNFINISHED[phase] and not is_test then
            local run = tostring(hook.last_run.started_at)
            tables.extend(record.hooks, failure.try(targets_in, hook.manifest, stored, run) or {})
            record.has_failed_hook = record.has_failed_hook
                or record.has_failed and phase ~= "Running"
        end
    end
    return record
end

---What a capture has in place of one of Helm's records.
---@param stored kubestatus.Record any Secret or ConfigMap that has its text
---@param known kubestatus.RevisionDemand
---@return table? object nil if it is no record that can be read
function M.stand_in(stored, known)
    local record = stored.labels.owner == "helm" and failure.try(M.read, stored)
    if not record then return nil end
    -- The capture has what was made of the images, which may hold a login.
    for _, target in ipairs(all_targets(record)) do
        target.images = target.images and {}
    end
    record.known, record.stored, record.number = tables.merged(record.known or {}, known), nil, nil
    local metadata = { namespace = stored.namespace, name = stored.name, labels = stored.labels }
    metadata.uid, metadata.resourceVersion = stored.given_uid, stored.resource_version
    metadata.creationTimestamp = describe.time(stored.created)
    local object = { apiVersion = "v1", kind = stored.kind, metadata = metadata }
    return tables.merged(object, { revision = record, kubestatus = { stand_in = true } })
end

return M
