---Which kinds a report is about.
local kinds = require("kubestatus.kinds")

local M = {}

local K = kinds.of

---The kinds that a report is about unless it is told others.
M.WORKLOADS = { K.Deployment, K.StatefulSet, K.DaemonSet, K.CronJob, K.Job, K.ReplicaSet, K.Pod }

---@param backend kubestatus.Backend
---@param call kubestatus.Call
---@param names string[]
---@return kubestatus.Resource[]?, string?, kubestatus.Failure?
function M.named(backend, call, names)
    local subjects = {}
    for index, name in ipairs(names) do
        local resource, message, why = backend:resolve(call, name)
        if not resource then return nil, message, why end
        subjects[index] = resource
    end
    return subjects
end

---The source's custom kinds for which it has a health script.
---@param backend kubestatus.Backend
---@param call kubestatus.Call
---@param is_cluster_wide boolean
---@return kubestatus.Resource[]?, string?, kubestatus.Failure?
function M.scripted(backend, call, is_cluster_wide)
    if not backend.health then return {} end
    local known, message, why = backend:kinds(call)
    if not known then return nil, message, why end
    local scripted = {}
    for _, resource in ipairs(known) do
        local is_built_in = K[resource.kind] and K[resource.kind].key == kinds.key_of(resource)
        if not is_built_in and (resource.namespaced or is_cluster_wide) then
            local blank = { apiVersion = resource.api_version, kind = resource.kind, metadata = {} }
            local refusal = select(3, backend.health:check(blank))
            if not (refusal and refusal.code == "not_found") then
                table.insert(scripted, resource)
            end
        end
    end
    return scripted
end

return M
