---The backend of a client: records from the API server.
local Exchange = require("kubestatus.source.cluster.exchange")
local core = require("kubestatus.core")
local errors = require("kubestatus.source.cluster.errors")
local failure = require("kubestatus.util.failure")
local kinds = require("kubestatus.source.kinds")
local list = require("kubestatus.source.cluster.list")
local url = require("kubestatus.source.cluster.url")

---@class kubestatus.Api: kubestatus.Backend
---@field connection kubestatus.Connection
---@field namespace string
---@field discovered? kubestatus.Discovery
local Api = { is_remote = true }
Api.__index = Api

local LARGEST_LOG = 16 * 1024 * 1024

---@param connection kubestatus.Connection
---@param namespace string
---@param health? kubestatus.HealthScripts
---@return kubestatus.Api
function Api.new(connection, namespace, health)
    return setmetatable({ connection = connection, namespace = namespace, health = health }, Api)
end

function Api:time()
    return math.floor(self.connection:unix())
end

function Api:run(body)
    return self.connection:run(body)
end

---A kind that is spelt with the group of an API that is down is not known to be absent.
---@param found kubestatus.Discovery
---@param kind string
---@param api_version? string
---@return nil, string, kubestatus.Failure
local function unresolved(found, kind, api_version)
    local bare, unanswered = kind:lower():match("^[^.]*"), {}
    for _, silent in ipairs(found.unavailable) do
        if kinds.find({ kinds.describe(silent, bare, bare, true, {}) }, kind, api_version) then
            unanswered[#unanswered + 1] = silent
        end
    end
    local apis = table.concat(unanswered, " and ")
    if unanswered[1] and (api_version or kind:find("%.")) then
        local message = "cannot look up %s: the API %s is unavailable; check its APIService"
        return failure.new("api", message:format(kind, apis), { http_status = 503 })
    end
    local aside = unanswered[1] and (", where %s did not answer,"):format(apis) or ""
    return kinds.unknown(found.resources, kind, api_version, "the server" .. aside)
end

---Only a request can tell.
function Api.lacks(_, _)
    return false
end

function Api:kinds(call)
    local found, message, err = require("kubestatus.source.cluster.discovery").discover(call)
    self.discovered = found or self.discovered
    return found and found.resources, message, err
end

---Built-in kinds need no request. For a kind that is not known, discovery is run again.
function Api:resolve(call, kind, api_version)
    local resource = kinds.find(kinds.BUILT_IN, kind, api_version)
        or self.discovered and kinds.find(self.discovered.resources, kind, api_version)
    if resource then return resource end
    local resources, message, err = self:kinds(call)
    if not resources then return nil, message, err end
    resource = kinds.find(resources, kind, api_version)
    if resource then return resource end
    return unresolved(self.discovered, kind, api_version)
end

---After a 404, asks whether the server has the kind at all.
---@param call kubestatus.Call
---@param resource kubestatus.Resource
---@return kubestatus.Resource? resource as it is served now
---@return string? message
---@return kubestatus.Failure? failure
function Api:rediscover(call, resource)
    local resources, message, err = self:kinds(call)
    if not resources then return nil, message, err end
    if not resources[1] then return failure.new("api", "discovery lists no kind at all") end
    local name = resource.plural .. "." .. resource.group
    local found = kinds.find(resources, name, resource.api_version)
    -- A definition may have moved on to another version.
    if not (found or kinds.by_key[resource.key]) then found = kinds.find(resources, name) end
    if found then return found end
    return unresolved(self.discovered, resource.plural, resource.api_version)
end

function Api:scan(call, resource, query, sink)
    local completed, message, err = list.scan(call, resource, query, sink)
    if not (err and err.absent == "kind") then return completed, message, err end
    local _, problem, absence = self:rediscover(call, resource)
    if failure.is_absent_kind(absence) then return nil, problem, absence end
    return nil, message, err
end

---@param fresh? boolean on a new connection
function Api.fetch(_, call, resource, namespace, name, fresh)
    local path, message, err = url.path(resource, namespace, name)
    if not path then return nil, message, err end
    local action = errors.action("get", resource, namespace, name)
    local answer
    answer, message, err = Exchange.fetch(call, { action = action, path = path, fresh = fresh })
    if not answer then return nil, message, err end
    message, err = select(2, errors.unless_web_page(action, answer.head))
    if err then return nil, message, err end

    local reader = call:own(core.reader({ yields = "records", text = true }))
    local records, head
    records, message, err = failure.public(reader.read)(reader, answer.body)
    if records then
        head, message, err = list.finish(reader)
    end
    call:release(reader)
    if not records or not head then
        return failure.within_returned("cannot " .. action, nil, message, err)
    end
    if #records == 1 and head.lists == 0 and records[1].kind == resource.kind then
        return records[1]
    end
    return failure.new("api", ("cannot %s: the answer is not a %s"):format(action, resource.kind))
end

---@param namespace string
---@param pod string
---@param query table<string, string|number|boolean>
---@return kubestatus.Request?, string?, kubestatus.Failure?
function Api.log_request(_, namespace, pod, query)
    local path, message, err = url.path(kinds.of.Pod, namespace, pod)
    if not path then return nil, message, err end
    return {
        action = ("get pods/log of %s in namespace %s"):format(pod, namespace),
        path = path .. "/log",
        accept = "*/*", -- the answer is text/plain, yet asking for that is refused
        query = query,
    }
end

function Api:logs(call, namespace, pod, options)
    local query = { container = options.container, tailLines = options.tail }
    query.previous, query.limitBytes = options.previous or nil, options.tail and LARGEST_LOG
    local request, message, err = self:log_request(namespace, pod, query)
    if not request then return nil, message, err end
    local answer
    answer, message, err = Exchange.fetch(call, request)
    if not answer then return nil, message, err end
    return answer.body
end

return Api
