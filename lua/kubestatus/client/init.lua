---A live cluster as a source, with what only a cluster can do.
local Api = require("kubestatus.source.cluster")
local Connection = require("kubestatus.source.cluster.connection")
local Reads = require("kubestatus.reads")
local check = require("kubestatus.util.check")
local config = require("kubestatus.config")
local runtime = require("kubestatus.source.cluster.runtime")
local tables = require("kubestatus.util.tables")
local target = require("kubestatus.target")

local M = {}

---@class kubestatus.Client: kubestatus.Source
---@field _source kubestatus.Api
---@field namespace string the default for its calls
---@field server string
local Client = setmetatable({}, { __index = Reads })
Client.__index = Client

local CONNECT = tables.merged(config.OPTIONS, {
    runtime = runtime.checker,
    request_timeout = check.duration,
    max_connections = check.integer_from(1),
    health = check.table,
})

---Reads the configuration. Nothing is sent until the first call.
---@param options? kubestatus.ConnectOptions
---@return kubestatus.Client
function M.connect(options)
    local given = check.options("connect", options, CONNECT)
    local settings = config.load(given)
    local api = Api.new(Connection.new(settings, given), settings.namespace, given.health)
    local client = { _source = api, namespace = api.namespace, server = settings.endpoint.name }
    return (setmetatable(client, Client))
end

---Waits until every target is done, has failed, or cannot succeed.
---@param targets string|table one target or an array of them
---@param options? kubestatus.WaitOptions
---@return kubestatus.WaitResult?, string?, kubestatus.WaitResult?
function Client:wait(targets, options)
    return require("kubestatus.wait").run(self._source, targets, options)
end

---Waits until enough pods are in a phase.
---@param options kubestatus.WaitPodsOptions
---@return kubestatus.Summary[]?, string?, kubestatus.Failure?
function Client:wait_pods(options)
    return require("kubestatus.wait.pods").run(self._source, options)
end

---Calls `visit` with ADDED for what exists, then with each change, until it returns false.
---@param kind string
---@param query kubestatus.Query?
---@param visit fun(type: string, object: table): boolean? pods arrive as summaries
---@param options? {timeout: number|string|nil, abort: (fun(): boolean)?}
---@return true?, string?, kubestatus.Failure?
function Client:watch(kind, query, visit, options)
    return require("kubestatus.client.watch").run(self._source, kind, query, visit, options)
end

---A source that answers from memory, kept current by its `run`.
---@param query? kubestatus.Query
---@param options? kubestatus.CacheOptions
---@return kubestatus.Cache
function Client:cache(query, options)
    return require("kubestatus.client.cache").new(self._source, query, options)
end

---@param given string|table a pod's name, or any target that has pods
---@param options? kubestatus.LogOptions
---@return string|true|nil text or, with `follow`, true at the end
---@return string? message
---@return kubestatus.Failure? failure
function Client:logs(given, options)
    return require("kubestatus.client.logs").run(self._source, given, options)
end

---@param manifest table|string one object, as a table, JSON or YAML
---@param options? {namespace: string?} for a manifest that names none
---@return table? object as the server has made it
---@return string? message
---@return kubestatus.Failure? failure
function Client:create(manifest, options)
    options = check.options("create", options, { namespace = check.string })
    check.argument("create", "the manifest", manifest, check.table_or_text)
    return self._source:run(function(call)
        return require("kubestatus.client.create")(self._source, call, manifest, options.namespace)
    end)
end

---Returns once the server has accepted it. A wait with `deleted` says when it has gone.
---@param given string|table
---@param options? kubestatus.DeleteOptions
---@return true?, string?, kubestatus.Failure?
function Client:delete(given, options)
    return require("kubestatus.client.delete")(self._source, given, options)
end

local PATCH = { namespace = check.string, resource_version = check.string }

---Merges `status` into the target's. Arrays are replaced whole, and `ks.null` deletes a key.
---@param given string|table
---@param status table
---@param options? {namespace: string?, resource_version: string?} the version makes it conditional
---@return table? object as the server now has it
---@return string? message
---@return kubestatus.Failure? failure
function Client:patch_status(given, status, options)
    options = check.options("patch_status", options, PATCH)
    check.argument("patch_status", "the status", status, check.table)
    local parsed = target.parse("patch_status", given, options.namespace)
    return self._source:run(function(call)
        local write = require("kubestatus.source.cluster.write")
        return write.patch_status(self._source, call, parsed, status, options.resource_version)
    end)
end

local QUERY_VALUE = check.of_type("string", "number", "boolean")
local REQUEST = {
    method = check.string,
    path = check.string,
    query = check.table,
    body = check.table_or_text,
    content_type = check.string,
    accept = check.string,
}

---Any other call, with the same credentials and errors.
---@param options kubestatus.RequestOptions
---@return table|string|nil answer decoded if it is JSON
---@return string? message
---@return kubestatus.Failure? failure
function Client:request(options)
    local given = check.options("request", options, REQUEST)
    check.argument("request", "option path", given.path, check.string)
    for name, value in pairs(given.query or {}) do
        check.argument("request", "a key of option query", name, check.string)
        check.argument("request", "query." .. name, value, QUERY_VALUE)
    end
    return self._source:run(function(call)
        return require("kubestatus.source.cluster.write").request(call, given)
    end)
end

---Ends its connections, and aborts calls that are under way. The collector does it too.
function Client:close()
    self._source.connection:close()
end

Client.__close = Client.close
check.guard_methods(Client, "client")

return M
