---Which kinds a report is about.
local core = require("kubestatus.core")
local kinds = require("kubestatus.source.kinds")
local read = require("kubestatus.backend.read")

local M = {}

---The source's custom kinds for which it has a health script.
---@param backend kubestatus.Backend
---@param call? kubestatus.Call
---@param is_cluster_wide boolean
---@return kubestatus.Resource[]?, string?, kubestatus.Failure?
function M.scripted(backend, call, is_cluster_wide)
    if not backend.health then return {} end
    local known, message, err = backend:kinds(call)
    if not known then return nil, message, err end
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

---@param backend kubestatus.Backend
---@param resource kubestatus.Resource
---@return boolean
local function can_be_judged(backend, resource)
    if resource.is_listable == false or backend:lacks(resource) then return false end
    local has_status = core.has_status(resource.kind, resource.api_version)
    return has_status or (has_status == nil and resource.has_status ~= false)
end

---The kinds that some names mean. `all` is every kind that can be listed and has a status.
---@param backend kubestatus.Backend
---@param call? kubestatus.Call
---@param names string[]
---@param is_cluster_wide boolean
---@return kubestatus.Resource[]?, string?, kubestatus.Failure?
function M.named(backend, call, names, is_cluster_wide)
    local others = {}
    for _, name in ipairs(names) do
        others[#others + 1] = name ~= "all" and name or nil
    end
    local resources, message, err = read.resources(backend, call, others)
    if not resources or #others == #names then return resources, message, err end
    local known
    known, message, err = backend:kinds(call)
    for _, resource in ipairs(known or {}) do
        if (resource.namespaced or is_cluster_wide) and can_be_judged(backend, resource) then
            table.insert(resources, kinds.by_key[kinds.key_of(resource)] or resource)
        end
    end
    return known and resources, message, err
end

return M
