---Which kinds a report is about, besides workloads.
local kinds = require("kubestatus.kinds")

local M = {}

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
        local is_built_in = kinds.by_key[kinds.key_of(resource)]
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
