---Asks the server which kinds it has.
local Exchange = require("kubestatus.source.cluster.exchange")
local clock = require("kubestatus.util.clock")
local core = require("kubestatus.core")
local failure = require("kubestatus.util.failure")
local kinds = require("kubestatus.source.kinds")
local tables = require("kubestatus.util.tables")

---@class kubestatus.Discovery
---@field resources kubestatus.Resource[] the core group first, and preferred versions first
---@field unavailable string[] API versions that did not answer, such as a dead aggregated API

local M = {}

local GROUP_TIMEOUT = 10
-- Before Kubernetes 1.30 the same document is v2beta1.
local AGGREGATED = "application/json;g=apidiscovery.k8s.io;v=v2;as=APIGroupDiscoveryList,"
    .. "application/json;g=apidiscovery.k8s.io;v=v2beta1;as=APIGroupDiscoveryList,application/json"

---Reads one document.
---@param call kubestatus.Call
---@param found kubestatus.Discovery which gains what it has
---@param request {path: string, accept: string?, timeout: number?}
---@param api_version? string whose legacy document it is
---@return string[] versions that have a legacy document each
local function read(call, found, request, api_version)
    local action = "discover the kinds at " .. request.path
    local answer, err =
        failure.try(Exchange.fetch, call, tables.merged(request, { action = action }))
    -- Every API server has these paths, so a 404 says nothing about any kind.
    if err and err.code == "not_found" then
        err.code, err.absent = "api", nil
    end
    local message = "cannot %s: the answer is no discovery document; check the server's address"
    local document = core.discovery((answer or error(err)).body, api_version)
        or failure.raise("api", message:format(action))
    for _, one in ipairs(document.kinds) do
        local resource =
            kinds.describe(one.api_version, one.kind, one.plural, one.namespaced, one.other_names)
        table.insert(found.resources, tables.merged(resource, one))
    end
    tables.extend(found.unavailable, document.unavailable)
    return document.to_ask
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
        for _, api_version in ipairs(read(call, found, { path = root, accept = AGGREGATED })) do
            local path = root .. "/" .. api_version:gsub("[^/]+", core.percent_encode)
            local _, err =
                failure.try(read, call, found, { path = path, timeout = timeout }, api_version)
            if err and not is_confined(call, err) then error(err) end
            if err then table.insert(found.unavailable, api_version) end
        end
    end
    return found
end

return M
