---The Helm releases that a default report shows: those that are failed or long pending.
local core = require("kubestatus.core")
local failure = require("kubestatus.util.failure")
local inspect = require("kubestatus.inspect")
local kinds = require("kubestatus.source.kinds")
local tables = require("kubestatus.util.tables")

local M = {}

-- Old revisions stay failed, so the deployed ones are needed to tell that they are old.
local SELECTOR = "owner=helm,status!=superseded"

---Lists only the metadata of Helm's records, beside the report's other lists.
---@param query kubestatus.SyncedQuery
---@param scope kubestatus.Query
function M.add_to(query, scope)
    local resource = kinds.of[core.helm_storage(query.source)]
    if scope.field_selector or not resource or query.source:lacks(resource) then return end
    local secrets = tables.merged(scope, { selector = SELECTOR })
    local added = query:add(resource, secrets, { purpose = "records", is_exact = true })
    added.demanded.is_optional = true
end

---@param query kubestatus.SyncedQuery
---@param secret kubestatus.Record
---@param may_guess? boolean from its labels alone
---@return kubestatus.Diagnosis?
local function diagnose(query, secret, may_guess)
    local secrets = { secret }
    if not (may_guess or secret.text) then
        local named = { kind = secret.kind, namespace = secret.namespace }
        named.selector, named.field_selector = SELECTOR, "metadata.name=" .. secret.name
        secrets = inspect.records(query, named, { purpose = "records", text = true })
    end
    local revision = core.release_of(secrets):revision(false, may_guess)
    if not revision or revision.is_deployed then return nil end
    return inspect.ask_about_revision(query, "explain", revision, { now = query.time.now })[1]
end

---@param query kubestatus.SyncedQuery
---@param secrets kubestatus.Record[] of the target that was added
---@param scope kubestatus.Query
---@return kubestatus.Diagnosis[]
function M.troubled(query, secrets, scope)
    return tables.map(core.troubled_releases(secrets, query.time.now), function(newest)
        if not newest:matches({ selector = scope.selector }) then return nil end
        local diagnosis, err = failure.try(diagnose, query, newest)
        -- A dump's Secrets are often redacted.
        if err and not (err.code == "input" or failure.is_tolerable(err)) then error(err) end
        return err and diagnose(query, newest, true) or diagnosis
    end)
end

return M
