---Sends a change to the API server.
local Exchange = require("kubestatus.source.cluster.exchange")
local Source = require("kubestatus.source")
local failure = require("kubestatus.util.failure")
local json = require("kubestatus.util.json")
local tables = require("kubestatus.util.tables")

---@class kubestatus.Write: kubestatus.Request
---@field verb kubestatus.Verb|"request"
---@field resource? kubestatus.Resource but for `request`
---@field namespace? string
---@field name? string but for `create`, whose manifest may have one
---@field subresource? "status"
---@field uid? string that the object must have, or else it is not found
---@field manifest? kubestatus.Manifest for `create` and `apply`
---@field body? table|string

-- Otherwise a field that the schema lacks is dropped, and the answer is still a success.
local STRICT = { fieldValidation = "Strict", fieldManager = "kubestatus" }
local MOST_ATTEMPTS = 10

---@param request kubestatus.Write
---@return kubestatus.Failure
local function replaced(request)
    local name = request.name .. " with uid " .. request.uid
    return Source.not_found(request.resource.kind, request.namespace, name)
end

---@param call kubestatus.Call
---@param request kubestatus.Write
---@return any answer decoded if it is JSON
local function send(call, request)
    local body, gives_object = request.body, request.manifest or request.subresource
    local sent =
        tables.merged(request, { body = type(body) == "table" and json.encode(body) or body })
    if gives_object then sent.query = tables.merged(STRICT, request.query) end
    local answer, action = Exchange.fetch(call, sent), "cannot " .. request.action
    local is_json = (answer.head.content_type or ""):find("^application/json") and answer.body ~= ""
    local value = answer.body
    if is_json then value = failure.within(action, json.decode, value) end
    if type(value) == "table" or not gives_object then return value end
    return failure.raise(
        "api",
        ("%s: the answer is not a %s"):format(action, request.resource.kind)
    )
end

---The server ignores the uid in a patch of a custom resource's status, but not the version. A dry
---run tells both, and takes no right to read.
---@param call kubestatus.Call
---@param request kubestatus.Write
---@return table
local function patch_same_object(call, request)
    local status, condition = request.body.status, request.body.metadata
    local trial = tables.merged(request, { query = { dryRun = "All" }, body = { status = status } })
    local object, err
    for _ = 1, condition and 1 or MOST_ATTEMPTS do
        local found = send(call, trial).metadata or {}
        if found.uid ~= request.uid then error(replaced(request)) end
        request.body.metadata = condition or { resourceVersion = found.resourceVersion }
        object, err = failure.try(send, call, request)
        if not (err and err.code == "conflict") then break end
    end
    return object or error(err)
end

---@param call kubestatus.Call
---@param request kubestatus.Write
---@return any answer
return function(call, request)
    local has_trial = request.subresource and request.uid
    local answer, err = failure.try(has_trial and patch_same_object or send, call, request)
    if not err then return answer end
    if request.verb == "delete" and request.uid and err.code == "conflict" then
        error(replaced(request))
    end
    -- The server gives the same 404 as for a missing object.
    if request.subresource and err.code == "not_found" and request.resource.has_status == false then
        local message = "cannot %s: a %s has no status subresource; add one to its definition"
        message = message:format(request.action, request.resource.kind)
        failure.raise("api", message, { http_status = 404 })
    end
    error(err)
end
