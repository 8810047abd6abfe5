---A client's methods that change the cluster, or that send a path of the caller's own.
local Exchange = require("kubestatus.source.cluster.exchange")
local Source = require("kubestatus.source")
local check = require("kubestatus.util.check")
local encoding = require("kubestatus.util.encoding")
local failure = require("kubestatus.util.failure")
local format = require("kubestatus.source.dump.format")
local json = require("kubestatus.util.json")
local tables = require("kubestatus.util.tables")
local targets = require("kubestatus.target")
local url = require("kubestatus.source.cluster.url")

---@class kubestatus.Writes
---@field _source kubestatus.Api
local Writes = {}

local MERGE_PATCH = "application/merge-patch+json"

---@param call kubestatus.Call
---@param request kubestatus.Request
---@param body? table|string
---@return any answer decoded if it is JSON
local function send(call, request, body)
    if type(body) == "table" then body = json.encode(body) end
    request.body = body
    local answer = Exchange.fetch(call, request)
    local is_json = (answer.head.content_type or ""):find("^application/json") and answer.body ~= ""
    if not is_json then return answer.body end
    return failure.within("cannot " .. request.action, json.decode, answer.body)
end

---Sends an object, or a patch, and returns the object that the server has made of it.
---@param call kubestatus.Call
---@param resource kubestatus.Resource
---@param request kubestatus.Request
---@param body table|string
---@return table
local function send_object(call, resource, request, body)
    -- Otherwise a field that the schema lacks is dropped, and the answer is still a success.
    request.query = { fieldValidation = "Strict", fieldManager = "kubestatus" }
    local object = send(call, request, body)
    if type(object) == "table" then return object end
    local message = "cannot %s: the answer is not a %s"
    return failure.raise("api", message:format(request.action, resource.kind))
end

---The server reads only the first YAML document, even if that is empty.
---@param text string
---@return string
local function from_first_content(text)
    local start = 1
    while true do
        local after = text:match("^%-?%-?%-?[ \t]*#[^\n]*\n()", start)
            or text:match("^%-?%-?%-?%s*\n()", start)
        if not after then return text:sub(start) end
        start = after
    end
end

---@param text string JSON or YAML
---@return any manifest
local function decode(text)
    local lines = format.advising("give a manifest", format.readable, text)
    if not format.streams(text) and lines:find("\n%S") then
        failure.raise("input", "expected one manifest, got several; create each by itself")
    end
    return json.decode(lines)
end

---@param call kubestatus.Call
---@param api kubestatus.Api
---@param given table|string
---@param namespace string for a manifest that names none
---@return table
local function create(call, api, given, namespace)
    local text = type(given) == "string" and encoding.to_utf8(given)
    local manifest = text and decode(text) or given
    local kind, api_version = tables.dig(manifest, "kind"), tables.dig(manifest, "apiVersion")
    if type(kind) ~= "string" or type(api_version) ~= "string" or kind == "List" then
        failure.raise("input", "a manifest must be one object, with a kind and an apiVersion")
    end
    local resource = api:resolve(call, kind, api_version)
    local own = tables.dig(manifest, "metadata", "namespace")
    if type(own) == "string" and own ~= "" then namespace = own end
    local request = url.request("create", resource, resource.namespaced and namespace or nil)
    if text and not format.streams(text) then request.content_type = "application/yaml" end
    -- When a reused connection dies, libcurl sends the request again, which would make two.
    request.method, request.fresh = "POST", true
    -- Text goes as it was written, since the server types some scalars, such as 0644, its own way.
    return send_object(call, resource, request, text and from_first_content(text) or given)
end

---@param manifest table|string one object, as a table, JSON or YAML
---@param options? {namespace: string?} for a manifest that names none
---@return table? object as the server has made it
---@return string? message
---@return kubestatus.Failure? failure
function Writes:create(manifest, options)
    options = check.options("create", options, { namespace = check.string })
    check.argument("create", "the manifest", manifest, check.table_or_text)
    return self._source:call(create, manifest, options.namespace or self._source.namespace)
end

---@class kubestatus.DeleteOptions
---@field namespace? string
---@field propagation? "Background"|"Foreground"|"Orphan"
---@field all? boolean an empty selector is meant; the target may say so too

local PROPAGATION = check.one_of("Background", "Foreground", "Orphan")
local DELETE = { namespace = check.string, propagation = PROPAGATION, all = check.boolean }

---@param call kubestatus.Call
---@param resource kubestatus.Resource
---@param object {namespace: string?, name: string?, uid: string?}
---@param propagation string
---@return kubestatus.Failure? absence if there is no such object
local function delete_one(call, resource, object, propagation)
    local request = url.request("delete", resource, object.namespace, object.name)
    request.method = "DELETE"
    local body = { propagationPolicy = propagation, preconditions = { uid = object.uid } }
    local _, err = failure.try(send, call, request, body)
    if not err or err.absent == "object" then return err end
    if not (err.code == "conflict" and object.uid) then error(err) end
    local name = object.name .. " with uid " .. object.uid
    return Source.not_found(resource.kind, object.namespace, name)
end

---@param call kubestatus.Call
---@param api kubestatus.Api
---@param target kubestatus.Target
---@param propagation string
---@return true
local function delete(call, api, target, propagation)
    local resource = api:resolve(call, target.kind, target.api_version)
    local scope, sink = api:scope(resource, target), Source.collector({ yields = "records" })
    if target.name then
        local object = tables.merged(scope, { uid = target.uid })
        local absence = delete_one(call, resource, object, propagation)
        if absence then error(absence) end
        return true
    end
    api:list(call, resource, scope, sink)
    for _, record in ipairs(sink.items) do
        delete_one(call, resource, record, propagation)
    end
    return true
end

---Returns once the server has accepted it. A wait with `deleted` says when it has gone.
---@param given any a target
---@param options? kubestatus.DeleteOptions
---@return true?, string?, kubestatus.Failure?
function Writes:delete(given, options)
    options = check.options("delete", options, DELETE)
    if type(given) == "table" and given.all ~= nil then
        options.all = check.argument("delete", "all", given.all, check.boolean) or options.all
        given = tables.merged(given)
        given.all = nil
    end
    if options.all and type(given) == "table" and not (given.name or given.metadata) then
        given = tables.merged({ selector = "" }, given)
    end
    local target = targets.parse("delete", given, options.namespace)
    -- An unset variable leaves a selector empty, and the server skips blanks and a bare =.
    local is_narrow = target.name or (target.selector .. (target.field_selector or "")):find("%w")
    if not (is_narrow or options.all) then
        local message = "an empty selector would delete all of the kind " .. target.kind
        failure.raise("input", message .. "; if that is meant, add all = true")
    end
    return self._source:call(delete, target, options.propagation or "Background")
end

---@param call kubestatus.Call
---@param api kubestatus.Api
---@param target kubestatus.Target
---@param patch table
---@return table
local function patch_status(call, api, target, patch)
    local resource = api:resolve(call, target.kind, target.api_version)
    local namespace = resource.namespaced and (target.namespace or api.namespace) or nil
    local request = url.request("patch the status of", resource, namespace, target.name or "")
    request.method, request.content_type = "PATCH", MERGE_PATCH
    request.path = request.path .. "/status"
    local object, err = failure.try(send_object, call, resource, request, patch)
    -- The server gives the same 404 as for a missing object.
    if err and err.code == "not_found" and resource.has_status == false then
        local message = "cannot %s: a %s has no status subresource; add one to its definition"
        failure.raise("api", message:format(request.action, resource.kind), { http_status = 404 })
    end
    if not object then error(err) end
    return object
end

local PATCH = { namespace = check.string, resource_version = check.string }

---Merges `status` into the target's. Arrays are replaced whole, and `ks.null` deletes a key.
---@param given string|table
---@param status table
---@param options? {namespace: string?, resource_version: string?} the version makes it conditional
---@return table? object as the server now has it
---@return string? message
---@return kubestatus.Failure? failure
function Writes:patch_status(given, status, options)
    options = check.options("patch_status", options, PATCH)
    check.argument("patch_status", "the status", status, check.table)
    local target = targets.parse("patch_status", given, options.namespace)
    local metadata = options.resource_version and { resourceVersion = options.resource_version }
    return self._source:call(patch_status, target, { status = status, metadata = metadata })
end

---@class kubestatus.RequestOptions
---@field path string
---@field method? string GET by default
---@field query? table<string, string|number|boolean>
---@field body? table|string a table is sent as JSON
---@field content_type? string JSON by default, and a merge patch for PATCH
---@field accept? string

local QUERY_VALUE = check.of_type("string", "number", "boolean")
local REQUEST = {
    method = check.string,
    path = check.string,
    query = check.table,
    body = check.table_or_text,
    content_type = check.string,
    accept = check.string,
}

---@param call kubestatus.Call
---@param request table the checked options, which become the request
---@return table|string
local function send_own(call, _, request)
    local method, path = (request.method or "GET"):upper(), request.path
    if not method:find("^%u+$") then failure.raise("input", "the method must be a word") end
    if path:find("[%c #\128-\255]") or not path:find("^/") or (path .. "/"):find("/%.%.?[/?]") then
        local rule = "it must start with /, be escaped, and hold no . or .. segment"
        failure.raise("input", ('"%s" is not a valid path: %s'):format(path, rule))
    end
    if ((request.content_type or "") .. (request.accept or "")):find("%c") then
        failure.raise("input", "content_type and accept may hold no control characters")
    end
    request.method, request.action = method, method .. " " .. path
    request.accept = request.accept or "application/json, */*"
    if method == "PATCH" then request.content_type = request.content_type or MERGE_PATCH end
    -- libcurl repeats a request when a reused connection dies, and these are not idempotent.
    request.fresh = method == "POST" or method == "PATCH"
    return send(call, request, request.body)
end

---Any other call, with the same credentials and errors.
---@param options kubestatus.RequestOptions
---@return table|string|nil answer decoded if it is JSON
---@return string? message
---@return kubestatus.Failure? failure
function Writes:request(options)
    local given = check.options("request", options, REQUEST)
    check.argument("request", "option path", given.path, check.string)
    for name, value in pairs(given.query or {}) do
        check.argument("request", "a key of option query", name, check.string)
        check.argument("request", "query." .. name, value, QUERY_VALUE)
    end
    return self._source:call(send_own, given)
end

return Writes
