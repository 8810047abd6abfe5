---Requests that carry a body or a path of the caller's own.
local Exchange = require("kubestatus.source.cluster.exchange")
local failure = require("kubestatus.util.failure")
local json = require("kubestatus.util.json")
local url = require("kubestatus.source.cluster.url")

local M = {}

local MERGE_PATCH = "application/merge-patch+json"

---@class kubestatus.RequestOptions
---@field path string
---@field method? string GET by default
---@field query? table<string, string|number|boolean>
---@field body? table|string a table is sent as JSON
---@field content_type? string JSON by default, and a merge patch for PATCH
---@field accept? string

---@param call kubestatus.Call
---@param request kubestatus.Request
---@param body? table|string
---@return any answer decoded if it is JSON
function M.send(call, request, body)
    if type(body) == "table" then body = json.encode(body) end
    request.body = body
    local answer = Exchange.fetch(call, request)
    local is_json = (answer.head.content_type or ""):find("^application/json") and answer.body ~= ""
    if not is_json then return answer.body end
    return failure.within("cannot " .. request.action, json.decode, answer.body)
end

---@param call kubestatus.Call
---@param options kubestatus.RequestOptions
---@return table|string answer decoded if it is JSON
function M.request(call, options)
    local method, path = (options.method or "GET"):upper(), options.path
    if not method:find("^%u+$") then failure.raise("input", "the method must be a word") end
    if path:find("[%c #\128-\255]") or not path:find("^/") or (path .. "/"):find("/%.%.?[/?]") then
        local rule = "it must start with /, be escaped, and hold no . or .. segment"
        failure.raise("input", ('"%s" is not a valid path: %s'):format(path, rule))
    end
    if ((options.content_type or "") .. (options.accept or "")):find("%c") then
        failure.raise("input", "content_type and accept may hold no control characters")
    end
    return M.send(call, {
        action = method .. " " .. path,
        method = method,
        path = path,
        query = options.query,
        accept = options.accept or "application/json, */*",
        content_type = options.content_type or method == "PATCH" and MERGE_PATCH or nil,
        -- libcurl repeats a request when a reused connection dies, and these are not idempotent.
        fresh = method == "POST" or method == "PATCH",
    }, options.body)
end

---Sends an object, or a patch, and returns the object that the server has made of it.
---@param call kubestatus.Call
---@param resource kubestatus.Resource
---@param request kubestatus.Request
---@param body table|string
---@return table
function M.object(call, resource, request, body)
    -- Otherwise a field that the schema lacks is dropped, and the answer is still a success.
    request.query = { fieldValidation = "Strict", fieldManager = "kubestatus" }
    local object = M.send(call, request, body)
    if type(object) == "table" then return object end
    local message = "cannot %s: the answer is not a %s"
    return failure.raise("api", message:format(request.action, resource.kind))
end

---@param api kubestatus.Api
---@param call kubestatus.Call
---@param target kubestatus.Target
---@param status table
---@param resource_version? string
---@return table object as the server now has it
function M.patch_status(api, call, target, status, resource_version)
    local resource = api:resolve(call, target.kind, target.api_version)
    local namespace = resource.namespaced and (target.namespace or api.namespace) or nil
    local request = url.request("patch the status of", resource, namespace, target.name or "")
    request.method, request.content_type = "PATCH", MERGE_PATCH
    request.path = request.path .. "/status"
    local metadata = resource_version and { resourceVersion = resource_version }
    local object, err =
        failure.try(M.object, call, resource, request, { status = status, metadata = metadata })
    -- The server gives the same 404 as for a missing object.
    if err and err.code == "not_found" and resource.has_status == false then
        local message = "cannot %s: a %s has no status subresource; add one to its definition"
        failure.raise("api", message:format(request.action, resource.kind), { http_status = 404 })
    end
    return object or error(err)
end

return M
