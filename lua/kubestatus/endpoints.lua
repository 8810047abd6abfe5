---source:endpoints: where a Service's traffic can go.
local Source = require("kubestatus.source")
local check = require("kubestatus.util.check")
local core = require("kubestatus.core")
local failure = require("kubestatus.util.failure")
local inspect = require("kubestatus.inspect")
local kinds = require("kubestatus.source.kinds")
local target = require("kubestatus.target")

local OPTIONS = { namespace = check.string, family = check.one_of("IPv4", "IPv6") }

---@type kubestatus.Checker
function OPTIONS.port(value)
    return check.string(value) or check.integer_from(1)(value), "a port's name or number"
end

---@param source kubestatus.AnySource
---@param given string|table
---@param options any
---@return kubestatus.ServiceEndpoint[]
return function(source, given, options)
    options = check.options("endpoints", options, OPTIONS)
    local named = target.parse("endpoints", given, options.namespace)
    if not named.name or kinds.find({ kinds.of.Service }, named.kind) == nil then
        failure.raise("input", "endpoints are those of one Service, as in svc/web")
    end
    return source:run(function(call, opened)
        local within = { source = opened, call = call }
        local service = inspect.records(within, named)[1]
        local scope = { namespace = service.namespace }
        scope.selector = "kubernetes.io/service-name=" .. service.name
        local sink, resource = Source.collector({ yields = "records" }), kinds.of.EndpointSlice
        opened:list(call, resource, opened:scope(resource, scope), sink)
        local endpoints = core.endpoints(service, sink.items, options.port, options.family)
        if sink.items[1] or not (opened.is_dump or opened.is_partial) then return endpoints end
        failure.raise("input", "no EndpointSlice of service/" .. service.name .. " is at hand")
    end, { targets = { named }, relatives = { EndpointSlice = true } })
end
