---A client's methods that change the cluster, or that send a path of the caller's own.
local Source = require("kubestatus.source")
local check = require("kubestatus.util.check")
local clock = require("kubestatus.util.clock")
local core = require("kubestatus.core")
local describe = require("kubestatus.util.describe")
local failure = require("kubestatus.util.failure")
local json = require("kubestatus.util.json")
local tables = require("kubestatus.util.tables")
local targets = require("kubestatus.target")
local wait = require("kubestatus.wait")

---@class kubestatus.Writes
---@field _source kubestatus.Api
local Writes = {}

-- With their delays, these take about 20 s and 2 s.
local RETRIES_FOR_A_KIND, RETRIES_FOR_A_SCHEMA = 9, 4

---@param given table|string
---@return string json
local function as_json(given)
    if type(given) == "table" then return json.encode(given) end
    return core.readable(given, "give a manifest")
end

---@param call kubestatus.Call
---@param api kubestatus.Api
---@param verb string
---@param target kubestatus.Target|kubestatus.Manifest
---@param fields table the rest of the request
---@return any answer
local function write(call, api, verb, target, fields)
    local resource = api:resolve(call, target.kind, target.api_version)
    local namespace = resource.namespaced and (target.namespace or api.namespace) or nil
    local request = core.request(verb, resource, namespace, verb ~= "create" and target.name or nil)
    return api:write(call, tables.merged(request, fields))
end

---@param manifest table|string one object, as a table, JSON or YAML
---@param options? {namespace: string?} for a manifest that names none
---@return table? object as the server has made it
---@return string? message
---@return kubestatus.Failure? failure
function Writes:create(manifest, options)
    options = check.options("create", options, { namespace = check.string })
    check.argument("create", "the manifest", manifest, check.table_or_text)
    local text = type(manifest) == "string" and core.to_utf8(manifest) or nil
    local read = core.manifest_to_create(as_json(text or manifest), text)
    read.namespace = read.namespace or options.namespace
    -- Text goes as it was written, so that the server can refuse a repeated key.
    local request = { manifest = read, body = read.written or read.json }
    if text and not core.streams(text) then request.content_type = "application/yaml" end
    return self._source:call(write, "create", read, request)
end

---@class kubestatus.ApplyOptions
---@field field_manager? string `kubestatus` by default
---@field force? boolean take over the fields that another manager has set otherwise
---@field namespace? string for the manifests that name none

local APPLY = { field_manager = check.string, force = check.boolean, namespace = check.string }

---@param call kubestatus.Call
---@param api kubestatus.Api
---@param manifest kubestatus.Manifest
---@param options kubestatus.ApplyOptions
---@return table object as the server now has it
local function apply_one(call, api, manifest, options)
    local request = { manifest = manifest, body = manifest.json }
    request.query = { fieldManager = options.field_manager, force = options.force }
    local attempt = 0
    while true do
        attempt = attempt + 1
        local object, err = failure.try(write, call, api, "apply", manifest, request)
        if not err then return object end
        -- A server takes a moment to serve a definition as it now is, and nothing shows when.
        local retries = err.absent == "kind" and RETRIES_FOR_A_KIND
            or err.code == "api" and RETRIES_FOR_A_SCHEMA
        if not (manifest.definition and retries and attempt <= retries) then error(err) end
        call:sleep(core.backoff(attempt, clock.now()))
    end
end

---@param call kubestatus.Call
---@param api kubestatus.Api
---@param given table|string
---@param options kubestatus.ApplyOptions
---@param applied kubestatus.Target[] gains each that the server has accepted
local function apply(call, api, given, options, applied)
    if options.namespace then check.name("namespace", options.namespace) end
    local manifests, is_established = core.manifests_to_apply(as_json(given)), {}
    for _, manifest in ipairs(manifests) do
        manifest.namespace = manifest.namespace or options.namespace
        if not manifest.definition then api:resolve(call, manifest.kind, manifest.api_version) end
    end
    for index, manifest in ipairs(manifests) do
        local definition = applied[manifest.definition]
        if definition and not is_established[definition] then
            is_established[definition] = wait.run(api, definition, { timeout = "1m" })
        end
        -- The answer has the uid, the new generation, and the images as webhooks have left them.
        applied[index] = core.target_of_manifest(apply_one(call, api, manifest, options))
    end
end

---Server-side apply. Namespaces and definitions go first, and the rest in the order given.
---@param manifests table|string an object, a list of them, or their JSON or YAML
---@param options? kubestatus.ApplyOptions
---@return kubestatus.Target[]? applied for `wait`
---@return string? message
---@return kubestatus.Failure? failure
function Writes:apply(manifests, options)
    options = check.options("apply", options, APPLY)
    check.argument("apply", "the manifests", manifests, check.table_or_text)
    local api, applied = self._source, json.array()
    local _, err = failure.try(api.call, api, apply, manifests, options, applied)
    if not err then return applied end
    local labels = describe.excerpt(table.concat(tables.map(applied, describe.label), ", "))
    local outcome = applied[1] and "applied before that: " .. labels or "nothing had been applied"
    err.applied = applied
    return failure.raise(err.code, err.message .. "; " .. outcome, err)
end

---@class kubestatus.DeleteOptions
---@field namespace? string
---@field propagation? "Background"|"Foreground"|"Orphan"
---@field all? boolean an empty selector is meant; the target may say so too

local PROPAGATION = check.one_of("Background", "Foreground", "Orphan")
local DELETE = { namespace = check.string, propagation = PROPAGATION, all = check.boolean }

---@param call kubestatus.Call
---@param api kubestatus.Api
---@param target kubestatus.Target
---@param propagation string
---@return true
local function delete(call, api, target, propagation)
    local resource = api:resolve(call, target.kind, target.api_version)
    local scope, sink = api:scope(resource, target), Source.collector({ yields = "records" })
    if not target.name then api:list(call, resource, scope, sink) end
    local named = target.name and { tables.merged(scope, { uid = target.uid }) }
    for _, object in
        ipairs(named or sink.items --[[@as table]])
    do
        local request = core.request("delete", resource, object.namespace, object.name)
        request.uid = object.uid
        request.body = { propagationPolicy = propagation, preconditions = { uid = object.uid } }
        local _, err = failure.try(api.write, api, call, request)
        if err and (target.name or err.absent ~= "object") then error(err) end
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

local PATCH = { namespace = check.string, resource_version = check.string }

---Merges `status` into the target's. Arrays are replaced whole, and `ks.null` deletes a key. If the
---target has a uid, another object of its name is left alone.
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
    local request = { uid = target.uid, body = { status = status, metadata = metadata } }
    -- A selector has no name, and an empty one is refused.
    target.name = target.name or ""
    return self._source:call(write, "patch", target, request)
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
---@param api kubestatus.Api
---@param options kubestatus.RequestOptions
---@return table|string
local function send_own(call, api, options)
    return api:write(call, tables.merged(options, core.own_request(options)))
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
