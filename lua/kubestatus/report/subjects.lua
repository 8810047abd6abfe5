---Which kinds a report is about.
local core = require("kubestatus.core")
local failure = require("kubestatus.util.failure")
local kinds = require("kubestatus.source.kinds")
local tables = require("kubestatus.util.tables")

---@param scripts kubestatus.HealthScripts
---@param resource kubestatus.Resource
---@return boolean
local function has_script(scripts, resource)
    if kinds.by_key[kinds.key_of(resource)] then return false end
    local blank = { apiVersion = resource.api_version, kind = resource.kind, metadata = {} }
    local err = select(3, scripts:check(blank))
    return not (err and err.code == "not_found")
end

---@param source kubestatus.AnySource
---@param resource kubestatus.Resource
---@return boolean
local function can_be_judged(source, resource)
    if resource.is_listable == false or source:lacks(resource) then return false end
    local has_status = core.has_status(resource.kind, resource.api_version)
    return has_status or (has_status == nil and resource.has_status ~= false)
end

---By default, the workloads and the custom kinds that have a health script. The name `all` is every
---kind that can be listed and has a status.
---@param source kubestatus.AnySource
---@param call kubestatus.Call
---@param names? string[]
---@param is_cluster_wide boolean
---@return kubestatus.Resource[] once each
return function(source, call, names, is_cluster_wide)
    local subjects, is_taken = {}, {}
    local function add(resource)
        if resource.key == kinds.of.Event.key then
            failure.raise("input", "events explain a report's items, and cannot be among them")
        end
        subjects[#subjects + 1], is_taken[resource.key] =
            not is_taken[resource.key] and resource or nil, true
    end
    for _, name in ipairs(names or {}) do
        if name ~= "all" then add(source:resolve(call, name)) end
    end
    tables.map(names and {} or kinds.WORKLOADS, add)
    local wants_all = names and tables.index_of(names, "all")
    for _, resource in
        ipairs((wants_all or source.health and not names) and source:kinds(call) or {})
    do
        local is_wanted = (resource.namespaced or is_cluster_wide)
            and (
                wants_all and can_be_judged(source, resource)
                or not names and has_script(source.health, resource)
            )
        if is_wanted then add(kinds.by_key[kinds.key_of(resource)] or resource) end
    end
    return subjects
end
