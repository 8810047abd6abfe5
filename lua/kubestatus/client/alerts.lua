---Calls a cache's `on_change` for each workload whose status or cause has changed.
local core = require("kubestatus.core")
local describe = require("kubestatus.util.describe")
local state_of = require("kubestatus.report.state")

---@alias kubestatus.CacheListener
---| fun(diagnosis: kubestatus.Diagnosis, previous: {status: string, cause: string?}?)

---Tells of all that has changed since it was last called.
---@alias kubestatus.Alerts fun()

---What `on_change` last got for a workload. It is a copy, since the callback may alter a diagnosis.
---@class kubestatus.Alerted
---@field status string
---@field cause? string
---@field is_explained? boolean it has ended, and a pod showed why

local M = {}

local DELETED =
    { reason = "Deleted", message = "Deleted, or no longer selected", final = true, left = true }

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
---@return kubestatus.Alerts
function M.new(query, resources, on_change)
    local alerted = {} ---@type table<integer, kubestatus.Alerted>
    for _, resource in ipairs(resources) do
        if
            core.has_status(resource.kind, resource.api_version) ~= false
            and not query.source:lacks(resource)
        then
            query:add(resource, {}, { purpose = "items" })
        end
    end
    local function alert(id, diagnosis)
        local last, status, cause = alerted[id], diagnosis.status, diagnosis.cause
        alerted[id] = not diagnosis.left
                and {
                    status = status,
                    cause = cause,
                    is_explained = diagnosis.final and diagnosis.pod ~= nil,
                }
            or nil
        on_change(diagnosis, last and { status = last.status, cause = last.cause })
    end
    local function take(_, change)
        local diagnosis = change.diagnosis and state_of(change.diagnosis)
        -- A Job may fail and be cleaned up within one batch of changes.
        if
            diagnosis
            and is_news(diagnosis, alerted[change.id])
            and (diagnosis.final or not change.is_deleted)
        then
            alert(change.id, diagnosis)
        end
        if change.is_deleted and alerted[change.id] then
            local gone = describe.absent(change.record, DELETED)
            gone.uid = change.record.uid
            alert(change.id, gone)
        end
        query.call:check_abort()
    end
    -- One at a time, so that an error or a stop leaves the rest for the next run.
    return function()
        query:poll(take, nil, 1)
    end
end

return M
