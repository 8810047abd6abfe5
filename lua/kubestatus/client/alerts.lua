---Calls a cache's `on_change` for each workload whose status or cause has changed.
local core = require("kubestatus.core")
local describe = require("kubestatus.util.describe")

---@alias kubestatus.CacheListener
---| fun(diagnosis: kubestatus.Diagnosis, previous: {status: string, cause: string?}?)

---What `on_change` last got for a workload. It is a copy, since the callback may alter a diagnosis.
---@class kubestatus.Alerted
---@field status string
---@field cause? string
---@field is_explained? boolean it has ended, and a pod showed why

---@param diagnosis kubestatus.Diagnosis
---@param last? kubestatus.Alerted
---@return boolean
local function is_news(diagnosis, last)
    if not last or diagnosis.status ~= last.status then return true end
    -- Cleaning up the pod that showed why it failed does not change why.
    return diagnosis.cause ~= last.cause and not (last.is_explained and not diagnosis.pod)
end

---@param query kubestatus.SyncedQuery that follows the cache
---@param resources kubestatus.Resource[] of which those with a status count
---@param on_change kubestatus.CacheListener
---@return fun(context: any, change: kubestatus.Change) visit for the query's `poll`
return function(query, resources, on_change)
    local alerted = {} ---@type table<integer, kubestatus.Alerted>
    for _, resource in ipairs(resources) do
        if core.has_status(resource.kind, resource.api_version) ~= false then
            query:add(resource, {}, { purpose = "items", is_judged = true })
        end
    end
    local function alert(id, diagnosis)
        local last, state = alerted[id], { status = diagnosis.status, cause = diagnosis.cause }
        state.is_explained = diagnosis.final and diagnosis.pod ~= nil
        alerted[id] = not diagnosis.left and state or nil
        on_change(diagnosis, last and { status = last.status, cause = last.cause })
    end
    return function(_, change)
        local id, diagnosis =
            change.id, change.diagnosis and select(2, core.state(change.diagnosis))
        -- A Job may fail and be cleaned up within one batch of changes.
        local counts = diagnosis and (diagnosis.final or not change.is_deleted)
        if counts and is_news(diagnosis, alerted[id]) then alert(id, diagnosis) end
        if change.is_deleted and alerted[id] then
            alert(id, describe.left(change.record, "Deleted, or no longer selected"))
        end
        query.call:check_abort()
    end
end
