-- The kinds that the simulated server has: those that explain workloads, and those of its objects.
--   served.plural("Ingress")        served.kinds(objects)        served.discovery(objects).apis
local lists = require("spec.support.lists")

local M = {}

local ALWAYS = {
    ["v1"] = "Pod Event Node Namespace PersistentVolumeClaim Service",
    ["apps/v1"] = "Deployment ReplicaSet StatefulSet DaemonSet",
    ["batch/v1"] = "Job CronJob",
    ["discovery.k8s.io/v1"] = "EndpointSlice",
}

function M.plural(kind)
    local lower = kind:lower()
    if lower:find("[^aeiou]y$") then return lower:sub(1, -2) .. "ies" end
    return lower .. (lower:find("s$") and "es" or "s")
end

---Each has kind, api_version, plural and is_namespaced.
function M.kinds(objects)
    local kinds, is_known = {}, {}
    local function add(api_version, kind, is_namespaced)
        if is_known[kind] then return end
        is_known[kind] = true
        table.insert(kinds, {
            kind = kind,
            api_version = api_version,
            plural = M.plural(kind),
            is_namespaced = is_namespaced,
        })
    end
    for _, api_version in ipairs(lists.sorted_keys(ALWAYS)) do
        for _, kind in ipairs(lists.words(ALWAYS[api_version])) do
            add(api_version, kind, kind ~= "Node" and kind ~= "Namespace")
        end
    end
    for _, object in ipairs(objects) do
        add(object.apiVersion, object.kind, object.metadata.namespace ~= nil)
    end
    return kinds
end

---The aggregated discovery documents, as `api` and `apis`.
function M.discovery(objects)
    local documents, resources = { api = { items = {} }, apis = { items = {} } }, {}
    for _, one in ipairs(M.kinds(objects)) do
        if not resources[one.api_version] then
            resources[one.api_version] = {}
            local group, version = one.api_version:match("^(.*)/(.*)$")
            local served = { version = version or "v1", resources = resources[one.api_version] }
            table.insert(documents[group and "apis" or "api"].items, {
                metadata = { name = group },
                versions = { served },
            })
        end
        local has_status = one.kind ~= "Event" and one.kind ~= "EndpointSlice"
        table.insert(resources[one.api_version], {
            resource = one.plural,
            singularResource = one.kind:lower(),
            responseKind = { kind = one.kind },
            scope = one.is_namespaced and "Namespaced" or "Cluster",
            verbs = { "get", "list", "watch" },
            subresources = has_status and { { subresource = "status" } } or nil,
        })
    end
    return documents
end

return M
