---Requests that carry a body or a path of the caller's own.
local Exchange = require("kubestatus.source.cluster.exchange")
local errors = require("kubestatus.source.cluster.errors")
local failure = require("kubestatus.util.failure")
local json = require("kubestatus.json")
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
---@return string? message
---@return kubestatus.Failure? failure
function M.send(call, request, body)
    local answer, message, err
    if type(body) == "table" then
        request.body, message, err = json.encode(body)
        if err then return nil, message, err end
    else
        request.body = body
    end
    answer, message, err = Exchange.fetch(call, request)
    if not answer then return nil, message, err end
    local is_json = (answer.head.content_type or ""):find("^application/json") and answer.body ~= ""
    if not is_json then return answer.body end
    return failure.within_returned("cannot " .. request.action, json.decode(answer.body))
end

---@param call kubestatus.Call
---@param options kubestatus.RequestOptions
---@return table|string|nil answer decoded if it is JSON
---@return string? message
---@return kubestatus.Failure? failure
function M.request(call, options)
    local method, path = (options.method or "GET"):upper(), options.path
    if not method:find("^%u+$") then return failure.new("input", "the method must be a word") end
    if path:find("[%c #\128-\255]") or not path:find("^/") or (path .. "/"):find("/%.%.?[/?]") then
        local rule = "it must start with /, be escaped, and hold no . or .. segment"
        return failure.new("input", ('"%s" is not a valid path: %s'):format(path, rule))
    end
    if ((options.content_type or "") .. (options.accept or "")):find("%c") then
        return failure.new("input", "content_type and accept may hold no control characters")
    end
    return M.send(call, {
        action = method .. " " .. path,
        method = method,
        path = path,
        query = options.query,
        accept = options.accept or "application/json, */*",
        content_type = options.content_type
            or (method == "PATCH" and MERGE_PATCH or "application/json"),
        -- libcurl repeats a request when a reused connection dies, and these are not idempotent.
        fresh = method == "POST" or method == "PATCH",
    }, options.body)
end

---Sends an object, or a patch, and returns the object that the server has made of it.
---@param call kubestatus.Call
---@param resource kubestatus.Resource
---@param request kubestatus.Request
---@param body table|string
---@return table?, string?, kubestatus.Failure?
function M.object(call, resource, request, body)
    -- Otherwise a field that the schema lacks is dropped, and the answer is still a success.
    request.query = { fieldValidation = "Strict", fieldManager = "kubestatus" }
    local object, message, err = M.send(call, request, body)
    if err or type(object) == "table" then return object, message, err end
    message = "cannot %s: the answer is not a %s"
    return failure.new("api", message:format(request.action, resource.kind))
end

---@param api kubestatus.Api
---@param call kubestatus.Call
---@param target kubestatus.Target
---@param status table
---@param resource_version? string
---@return table? object as the server now has it
---@return string? message
---@return kubestatus.Failure? failure
function M.patch_status(api, call, target, status, resource_version)
    local resource, message, err = api:resolve(call, target.kind, target.api_version)
    if not resource then return nil, message, err end
    local namespace = resource.namespaced and (target.namespace or api.namespace) or nil
    local path
    path, message, err = url.path(resource, namespace, target.name or "")
    if not path then return nil, message, err end
    local action = errors.action("patch the status of", resource, namespace, target.name)

    local object
    object, message, err = M.object(call, resource, {
        action = action,
        method = "PATCH",
        path = path .. "/status",
        content_type = MERGE_PATCH,
    }, {
        status = status,
        metadata = resource_version and { resourceVersion = resource_version },
    })
    -- The server gives the same 404 as for a missing object.
    if err and err.code == "not_found" and resource.has_status == false then
        message = "cannot %s: a %s has no status subresource; add one to its definition"
        return failure.new("api", message:format(action, resource.kind), { http_status = 404 })
    end
    return object, message, err
end

return M
