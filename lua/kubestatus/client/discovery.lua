---Asks the server which kinds it has.
local Exchange = require("kubestatus.client.exchange")
local json = require("kubestatus.json")
local kinds = require("kubestatus.kinds")
local tables = require("kubestatus.tables")
local url = require("kubestatus.client.url")

---@class kubestatus.Discovery
---@field resources kubestatus.Resource[] the core group first, and preferred versions first
---@field unavailable string[] API versions that did not answer, such as a dead aggregated API

local M = {}

local AGGREGATED =
    "application/json;g=apidiscovery.k8s.io;v=v2;as=APIGroupDiscoveryList,application/json"

---The items of a list that are of one type, whatever the server sent in its place.
---@param list any
---@param wanted type
---@return any[]
local function only(list, wanted)
    local kept = {}
    for _, item in ipairs(type(list) == "table" and list or {}) do
        if type(item) == wanted then kept[#kept + 1] = item end
    end
    return kept
end

---@param call kubestatus.Call
---@param path string
---@param accept? string
---@return table?, string?, kubestatus.Failure?
local function get(call, path, accept)
    local request = { action = "discover the kinds at " .. path, path = path, accept = accept }
    request.once = not accept
    local answer, message, why = Exchange.fetch(call, request)
    if not answer then return nil, message, why end
    local document
    document, message, why = json.decode(answer.body)
    if why then return nil, ("cannot %s: %s"):format(request.action, message), why end
    return type(document) == "table" and document or {}
end

---@param found kubestatus.Discovery
---@param api_version string
---@param entry {kind: any, plural: any, singular: any, short: any, namespaced: boolean, has_status: boolean}
local function add(found, api_version, entry)
    if type(entry.kind) ~= "string" or type(entry.plural) ~= "string" then return end
    local names = tables.extend(only({ entry.singular }, "string"), only(entry.short, "string"))
    local resource = kinds.describe(api_version, entry.kind, entry.plural, entry.namespaced, names)
    resource.has_status = entry.has_status
    table.insert(found.resources, resource)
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
            local has_status = false
            for _, subresource in ipairs(only(entry.subresources, "table")) do
                has_status = has_status or subresource.subresource == "status"
            end
            add(found, api_version, {
                kind = tables.dig(entry, "responseKind", "kind"),
                plural = entry.resource,
                singular = entry.singularResource,
                short = entry.shortNames,
                namespaced = entry.scope == "Namespaced",
                has_status = has_status,
            })
        end
    end
end

---@param found kubestatus.Discovery
---@param call kubestatus.Call
---@param root string
---@param api_version string
local function add_legacy(found, call, root, api_version)
    local document = get(call, root .. "/" .. api_version:gsub("[^/]+", url.escape))
    if not document then return table.insert(found.unavailable, api_version) end
    local entries, served = only(document.resources, "table"), {}
    for _, entry in ipairs(entries) do
        served[tostring(entry.name)] = true
    end
    for _, entry in ipairs(entries) do
        if not tostring(entry.name):find("/") then
            add(found, api_version, {
                kind = entry.kind,
                plural = entry.name,
                singular = entry.singularName,
                short = entry.shortNames,
                namespaced = entry.namespaced == true,
                has_status = served[tostring(entry.name) .. "/status"] == true,
            })
        end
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
            if version.groupVersion ~= preferred then
                versions[#versions + 1] = version.groupVersion
            end
        end
    end
    return only(versions, "string")
end

---@param call kubestatus.Call
---@return kubestatus.Discovery?, string?, kubestatus.Failure?
function M.discover(call)
    local found = { resources = {}, unavailable = {} }
    for _, root in ipairs({ "/api", "/apis" }) do
        local document, message, why = get(call, root, AGGREGATED)
        if not document then return nil, message, why end
        for _, group in ipairs(only(document.items, "table")) do
            add_aggregated(found, group)
        end
        for _, api_version in ipairs(legacy_versions(document)) do
            add_legacy(found, call, root, api_version)
        end
    end
    return found
end

return M
