---Asks the server which kinds it has.
local Exchange = require("kubestatus.source.cluster.exchange")
local clock = require("kubestatus.util.clock")
local failure = require("kubestatus.util.failure")
local json = require("kubestatus.util.json")
local kinds = require("kubestatus.source.kinds")
local tables = require("kubestatus.util.tables")
local url = require("kubestatus.source.cluster.url")

---@class kubestatus.Discovery
---@field resources kubestatus.Resource[] the core group first, and preferred versions first
---@field unavailable string[] API versions that did not answer, such as a dead aggregated API

local M = {}

local GROUP_TIMEOUT = 10
-- Before Kubernetes 1.30 the same document is v2beta1.
local AGGREGATED = "application/json;g=apidiscovery.k8s.io;v=v2;as=APIGroupDiscoveryList,"
    .. "application/json;g=apidiscovery.k8s.io;v=v2beta1;as=APIGroupDiscoveryList,application/json"

---The items of a list that are of one type, whatever the server sent in its place.
---@param list any
---@param wanted type
---@return any[]
local function only(list, wanted)
    return tables.map(type(list) == "table" and list or {}, function(item)
        return type(item) == wanted and item
    end)
end

---@param call kubestatus.Call
---@param path string
---@param accept? string
---@param timeout? number
---@return table
local function get(call, path, accept, timeout)
    local action = "discover the kinds at " .. path
    local request = { action = action, path = path, accept = accept, timeout = timeout }
    local answer, err = failure.try(Exchange.fetch, call, request)
    -- Every API server has these paths, so a 404 says nothing about any kind.
    if err and err.code == "not_found" then
        err.code, err.absent = "api", nil
    end
    local document = failure.try(json.decode, (answer or error(err)).body)
    local kind = tables.dig(document, "kind")
    for _, key in ipairs({ "items", "versions", "groups", "resources" }) do
        if not kind and tables.dig(document, key) then return document end
    end
    if type(kind) == "string" and kind:find("^API") then return document end
    local message = "cannot %s: the answer is no discovery document; check the server's address"
    return failure.raise("api", message:format(action))
end

---@param found kubestatus.Discovery
---@param api_version string
---@param entry table an APIResource of legacy discovery, whose types are yet to be checked
---@param has_status boolean
local function add(found, api_version, entry, has_status)
    if type(entry.kind) ~= "string" or type(entry.name) ~= "string" then return end
    local names, is_namespaced = only({ entry.singularName }, "string"), entry.namespaced == true
    tables.extend(names, only(entry.shortNames, "string"))
    local resource = kinds.describe(api_version, entry.kind, entry.name, is_namespaced, names)
    resource.singular, resource.has_status = entry.singularName, has_status
    resource.categories = only(entry.categories, "string")
    resource.is_listable = tables.index_of(only(entry.verbs, "string"), "list") ~= nil
    table.insert(found.resources, resource)
end

---@param entry table
---@return boolean
local function is_status(entry)
    return entry.subresource == "status"
end

---@param found kubestatus.Discovery
---@param group table
local function add_aggregated(found, group)
    local name = tables.dig(group, "metadata", "name")
    local prefix = (name or "") ~= "" and tostring(name) .. "/" or ""
    for _, version in ipairs(only(group.versions, "table")) do
        local api_version = prefix .. tostring(version.version)
        if version.freshness == "Stale" then table.insert(found.unavailable, api_version) end
        for _, entry in ipairs(only(version.resources, "table")) do
            entry.kind, entry.name = tables.dig(entry, "responseKind", "kind"), entry.resource
            entry.singularName = entry.singularResource
            entry.namespaced = entry.scope == "Namespaced"
            add(found, api_version, entry, tables.any(only(entry.subresources, "table"), is_status))
        end
    end
end

---@param found kubestatus.Discovery
---@param api_version string
---@param document table
local function add_legacy(found, api_version, document)
    local entries, served = only(document.resources, "table"), {}
    for _, entry in ipairs(entries) do
        served[tostring(entry.name)] = true
    end
    for _, entry in ipairs(entries) do
        local name = tostring(entry.name)
        local has_status = served[name .. "/status"] == true
        if not name:find("/") then add(found, api_version, entry, has_status) end
    end
end

---@param document table the legacy answer of /api or /apis
---@return string[]
local function legacy_versions(document)
    local versions = only(document.versions, "string")
    for _, group in ipairs(only(document.groups, "table")) do
        local preferred = tables.dig(group, "preferredVersion", "groupVersion")
        versions[#versions + 1] = preferred
        for _, version in ipairs(only(group.versions, "table")) do
            local other = version.groupVersion
            if other ~= preferred then versions[#versions + 1] = other end
        end
    end
    return only(versions, "string")
end

---Whether the trouble is one API's, so that the others are still worth asking.
---@param call kubestatus.Call
---@param err kubestatus.Failure
---@return boolean
local function is_confined(call, err)
    if err.code == "timeout" then return clock.now() < call.deadline end
    return err.code == "api" or err.code == "forbidden"
end

---@param call kubestatus.Call
---@return kubestatus.Discovery
function M.discover(call)
    local found = { resources = {}, unavailable = {} }
    local timeout = math.min(call.connection.request_timeout, GROUP_TIMEOUT)
    for _, root in ipairs({ "/api", "/apis" }) do
        local document = get(call, root, AGGREGATED)
        for _, group in ipairs(only(document.items, "table")) do
            add_aggregated(found, group)
        end
        for _, api_version in ipairs(legacy_versions(document)) do
            local path = root .. "/" .. api_version:gsub("[^/]+", url.escape)
            local listed, err = failure.try(get, call, path, nil, timeout)
            if listed then
                add_legacy(found, api_version, listed)
            elseif err and is_confined(call, err) then
                table.insert(found.unavailable, api_version)
            else
                error(err)
            end
        end
    end
    return found
end

return M
