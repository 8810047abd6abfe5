---A live cluster as a source, with what only a cluster can do.
local Api = require("kubestatus.source.cluster")
local Reads = require("kubestatus.reads")
local cache = require("kubestatus.client.cache")
local check = require("kubestatus.util.check")
local config = require("kubestatus.config")
local logs = require("kubestatus.client.logs")
local runtime = require("kubestatus.source.cluster.runtime")
local tables = require("kubestatus.util.tables")
local wait = require("kubestatus.wait")
local wait_pods = require("kubestatus.wait.pods")
local watch = require("kubestatus.client.watch")
local writes = require("kubestatus.client.writes")

local M = {}

---@class kubestatus.Client: kubestatus.Source, kubestatus.Writes
---@field _source kubestatus.Api
---@field namespace string the default for its calls
---@field server string
local Client = setmetatable(tables.merged(writes), { __index = Reads })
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
    local api = Api.new(check.options("connect", options, CONNECT))
    return M.over(api, { server = api.connection.endpoint.name })
end

---@param source kubestatus.Api|kubestatus.Fake
---@param fields table what else users may read of it
---@return kubestatus.Client
function M.over(source, fields)
    local client = tables.merged(fields, { _source = source, namespace = source.namespace })
    return (setmetatable(client, Client))
end

---Waits until every target is done, has failed, or cannot succeed.
---@param targets string|table one target or an array of them
---@param options? kubestatus.WaitOptions
---@return kubestatus.WaitResult?, string?, kubestatus.WaitResult?
function Client:wait(targets, options)
    return wait.run(self._source, targets, options)
end

---Waits until enough pods are in a phase.
---@param options kubestatus.WaitPodsOptions
---@return kubestatus.Summary[]?, string?, kubestatus.Failure?
function Client:wait_pods(options)
    return wait_pods.run(self._source, options)
end

---Calls `visit` with ADDED for what exists, then with each change, until it returns false.
---@param kind string
---@param query kubestatus.Query?
---@param visit fun(type: string, object: table): boolean? pods arrive as summaries
---@param options? {timeout: number|string|nil, abort: (fun(): boolean)?}
---@return true?, string?, kubestatus.Failure?
function Client:watch(kind, query, visit, options)
    return watch.run(self._source, kind, query, visit, options)
end

---A source that answers from memory, kept current by its `run`.
---@param query? kubestatus.Query
---@param options? kubestatus.CacheOptions
---@return kubestatus.Cache
function Client:cache(query, options)
    return cache.new(self._source, query, options)
end

---@param given string|table a pod's name, or any target that has pods
---@param options? kubestatus.LogOptions
---@return string|true|nil text or, with `follow`, true at the end
---@return string? message
---@return kubestatus.Failure? failure
function Client:logs(given, options)
    return logs.run(self._source, given, options)
end

---Pauses, as between attempts. A host's event loop runs meanwhile.
---@param duration number|string
---@return true?, string?, kubestatus.Failure?
function Client:sleep(duration)
    local seconds = check.argument("sleep", "the duration", duration, check.duration)
    self._source:call(function(call)
        call:sleep(seconds)
    end)
    return true
end

---Ends its connections, and aborts calls that are under way. The collector does it too.
function Client:close()
    self._source:close()
end

Client.__close = Client.close
check.guard_methods(Client, "client")

return M
