---Which kinds a report is about.
local core = require("kubestatus.core")
local failure = require("kubestatus.util.failure")
local kinds = require("kubestatus.source.kinds")
local tables = require("kubestatus.util.tables")

---@param source kubestatus.AnySource
---@param resource kubestatus.Resource
---@return boolean
local function has_script(source, resource)
    if kinds.by_key[kinds.key_of(resource)] then return false end
    if not source.health then return source.captured.scripted[resource.kind] == true end
    local blank = { apiVersion = resource.api_version, kind = resource.kind, metadata = {} }
    local err = select(3, source.health:check(blank))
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
        if not is_taken[resource.key] then table.insert(subjects, resource) end
        is_taken[resource.key] = true
    end
    for _, name in ipairs(names or {}) do
        if name ~= "all" then add(source:resolve(call, name)) end
    end
    for _, resource in ipairs(names and {} or kinds.WORKLOADS) do
        add(resource)
    end
    local is_wanted = names and can_be_judged or has_script
    if names and not tables.index_of(names, "all") then return subjects end
    if not (names or source.health or source.captured) then return subjects end
    for _, resource in ipairs(source:kinds(call)) do
        if (resource.namespaced or is_cluster_wide) and is_wanted(source, resource) then
            add(kinds.by_key[kinds.key_of(resource)] or resource)
        end
    end
    return subjects
end
