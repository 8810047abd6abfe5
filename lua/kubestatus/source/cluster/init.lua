---The API server as a source.
local Connection = require("kubestatus.source.cluster.connection")
local Exchange = require("kubestatus.source.cluster.exchange")
local Source = require("kubestatus.source")
local config = require("kubestatus.config")
local core = require("kubestatus.core")
local errors = require("kubestatus.source.cluster.errors")
local failure = require("kubestatus.util.failure")
local kinds = require("kubestatus.source.kinds")
local list = require("kubestatus.source.cluster.list")
local tables = require("kubestatus.util.tables")

---@class kubestatus.Api: kubestatus.AnySource
---@field connection kubestatus.Connection
---@field namespace string
---@field discovered? kubestatus.Discovery
local Api = setmetatable({}, { __index = Source })
Api.__index = Api

local LARGEST_LOG = 16 * 1024 * 1024
local NOT_TRIED_AGAIN = { aborted = true, timeout = true, config = true }

---Reads the configuration, and sends nothing.
---@param options kubestatus.ConnectOptions checked
---@return kubestatus.Api
function Api.new(options)
    local settings = config.load(options)
    local self = { connection = Connection.new(settings, options), health = options.health }
    self.namespace, self.origin = settings.namespace, settings.origin
    return setmetatable(self, Api)
end

function Api:close()
    self.connection:close()
end

function Api:unix()
    return self.connection:unix()
end

---@param body fun(call: kubestatus.Call, api: kubestatus.Api, ...): any
---@return any
function Api:call(body, ...)
    return self.connection:run(body, self, ...)
end

-- A server makes no use of a `kubestatus.Reading`.
Api.run = Api.call

function Api.open_store(_, call, has_history)
    return call:own(core.store({ history = has_history }))
end

function Api:subscribe(call, options)
    return require("kubestatus.source.cluster.watch.subscription").new(self, call, options)
end

---A kind that is spelt with the group of an API that is down is not known to be absent.
---@param found kubestatus.Discovery
---@param kind string
---@param api_version? string
---@return any never
local function raise_unresolved(found, kind, api_version)
    local bare = kind:lower():match("^[^.]*")
    local unanswered = tables.map(found.unavailable, function(api)
        return kinds.find({ kinds.describe(api, bare, bare, true, {}) }, kind, api_version) and api
    end)
    local apis = table.concat(unanswered, " and ")
    if unanswered[1] and (api_version or kind:find("%.")) then
        local message = "cannot look up %s: the API %s is unavailable; check its APIService"
        failure.raise("api", message:format(kind, apis), { http_status = 503 })
    end
    local aside = unanswered[1] and (", where %s did not answer,"):format(apis) or ""
    kinds.raise_unknown(found.resources, kind, api_version, "the server" .. aside)
end

---Only a request can tell.
function Api.lacks(_, _)
    return false
end

---@param call kubestatus.Call
---@return kubestatus.Resource[]
function Api:kinds(call)
    self.discovered = require("kubestatus.source.cluster.discovery").discover(call)
    return self.discovered.resources
end

---Built-in kinds need no request. For a kind that is not known, discovery is run again.
---@param call kubestatus.Call
---@param kind string
---@param api_version? string
---@return kubestatus.Resource
function Api:resolve(call, kind, api_version)
    return kinds.find(kinds.BUILT_IN, kind, api_version)
        or self.discovered and kinds.find(self.discovered.resources, kind, api_version)
        or kinds.find(self:kinds(call), kind, api_version)
        or raise_unresolved(self.discovered, kind, api_version)
end

---After a 404, asks whether the server has the kind at all.
---@param call kubestatus.Call
---@param resource kubestatus.Resource
---@return kubestatus.Resource resource as it is served now
function Api:rediscover(call, resource)
    local resources = self:kinds(call)
    if not resources[1] then failure.raise("api", "discovery lists no kind at all") end
    local name = resource.plural .. "." .. resource.group
    return kinds.find(resources, name, resource.api_version)
        -- A definition may have moved on to another version.
        or not kinds.by_key[resource.key] and kinds.find(resources, name)
        or raise_unresolved(self.discovered, resource.plural, resource.api_version)
end

function Api:list(call, resource, scope, sink)
    local _, err = failure.try(list.scan, call, resource, scope, sink)
    if not err then return end
    if err.absent ~= "kind" then error(err) end
    local _, absence = failure.try(self.rediscover, self, call, resource)
    error(failure.is_absent_kind(absence) and absence or err)
end

---A target's name takes the right to get it. A verdict rests on the other lists, and a fault may
---have lasted a moment, so they are tried once more.
function Api:fetch(call, scope, on_count)
    local resource = scope.resource or self:resolve(call, scope.kind, scope.api_version)
    local query, sink = tables.merged(scope), { yields = "records", text = scope.text }
    scope.resource = resource
    if not resource.namespaced then query.namespace = nil end
    if scope.is_for_target and scope.name then return { self.get(call, resource, query) } end
    Source.collector(sink, function(batch)
        on_count(#sink.items + #batch)
    end)
    local _, err = failure.try(self.list, self, call, resource, query, sink)
    if err and not (failure.is_tolerable(err) or err.retry_after or NOT_TRIED_AGAIN[err.code]) then
        sink.restart()
        _, err = failure.try(self.list, self, call, resource, query, sink)
        -- `not_found` would be taken to be about the target.
        if err and err.http_status == 404 then
            err.code, err.absent = "api", nil
        end
    end
    if err then error(err) end
    return sink.items
end

---@param call kubestatus.Call
---@param resource kubestatus.Resource
---@param scope kubestatus.Query with a name
---@param fresh? boolean on a new connection
---@return kubestatus.Record
function Api.get(call, resource, scope, fresh)
    local request = core.request("get", resource, scope.namespace, scope.name)
    request.fresh = fresh
    local action, answer = request.action, Exchange.fetch(call, request)
    errors.reject_web_page(action, answer.head)
    return call:scoped(function()
        local reader = call:own(core.reader({ yields = "records", text = true }))
        local records = failure.within("cannot " .. action, reader.read, reader, answer.body)
        local is_one = list.finish(action, reader).lists == 0 and #records == 1
        if is_one and records[1].kind == resource.kind then return records[1] end
        failure.raise("api", ("cannot %s: the answer is not a %s"):format(action, resource.kind))
    end)
end

---@param namespace string
---@param pod string
---@param query table<string, string|number|boolean>
---@return kubestatus.Request
function Api.log_request(_, namespace, pod, query)
    return tables.merged(core.request("logs", kinds.of.Pod, namespace, pod), { query = query })
end

function Api:logs(call, namespace, pod, options)
    local query = { container = options.container, tailLines = options.tail }
    query.previous, query.limitBytes = options.previous or nil, options.tail and LARGEST_LOG
    local lost
    -- A container that has just restarted may have the log by the second reading.
    for _ = 1, 2 do
        local text = Exchange.fetch(call, self:log_request(namespace, pod, query)).body
        lost = Source.lost_log(text, pod)
        if not lost then return text end
    end
    error(lost)
end

---Every change to the cluster goes through here.
---@param call kubestatus.Call
---@param request kubestatus.Write
---@return any answer decoded if it is JSON
function Api.write(_, call, request)
    return require("kubestatus.source.cluster.write")(call, request)
end

return Api
