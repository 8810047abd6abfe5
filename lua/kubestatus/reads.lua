---The read methods that a client, a cache and a snapshot share.
local Source = require("kubestatus.source")
local check = require("kubestatus.util.check")
local classify = require("kubestatus.classify")
local endpoints = require("kubestatus.endpoints")
local inspect = require("kubestatus.inspect")
local report = require("kubestatus.report")
local tables = require("kubestatus.util.tables")
local target = require("kubestatus.target")

---@class kubestatus.Source
---@field _source kubestatus.AnySource
local Reads = {}

local NAMESPACE = { namespace = check.string }
local OPTIONS = {
    get = NAMESPACE,
    status = tables.merged(NAMESPACE, classify.OPTIONS.status),
    explain = tables.merged(
        NAMESPACE,
        classify.OPTIONS.explain,
        { logs = check.integer_from(0), capture = check.string }
    ),
    task_conditions = tables.merged(NAMESPACE, classify.OPTIONS.task_conditions),
}
local TAKES_RELEASES = { status = true, explain = true }

---@param self kubestatus.Source
---@param question kubestatus.Question
---@param given string|table
---@param given_options any
---@return table answer for a name, and otherwise an array of them
local function ask(self, question, given, given_options)
    local options = check.options(question, given_options, OPTIONS[question])
    check.exclusive(question, options, "compat", "strict")
    local parse = TAKES_RELEASES[question] and target.parse_or_release or target.parse
    local parsed = parse(question, given, options.namespace)
    return inspect.ask_one(self._source, question, parsed, options)
end

---@param given string|table
---@param options? {namespace: string?}
---@return table? object or, for a selector, an array of them
---@return string? message
---@return kubestatus.Failure? failure
function Reads:get(given, options)
    return ask(self, "get", given, options)
end

---@param self kubestatus.Source
---@param caller string
---@param given any
---@return kubestatus.Query query with the source's fields, unless it has its own
local function query_with_fields(self, caller, given)
    return tables.merged({ fields = self._source.fields }, target.query(caller, given))
end

---Protobuf has no names of fields, so paths need the JSON.
---@param query kubestatus.Query
---@return kubestatus.Sink
local function summaries(query)
    local text = query.fields and true
    return { yields = "summaries", labels = query.labels, fields = query.fields, text = text }
end

---The collector does not see a record's size, and would free it late.
---@param record kubestatus.Record
---@param query kubestatus.Query
---@return table
local function use_up(record, query)
    local object = Source.object(record, query.fields)
    record:close()
    return object
end

---@param kind string
---@param query? kubestatus.Query
---@return table[]?, string?, kubestatus.Failure?
function Reads:list(kind, query)
    check.argument("list", "the kind", kind, check.string)
    query = query_with_fields(self, "list", query)
    local sink = Source.collector({ yields = "records", text = true }, function(batch)
        return tables.map(batch, function(record)
            return use_up(record, query)
        end)
    end)
    return self._source:read(kind, query, sink).items
end

---Streams, so `visit` may have seen some objects before a failure.
---@param kind string
---@param query kubestatus.Query?
---@param visit fun(object: table|kubestatus.Projection): boolean? returns false to stop
---@return integer? count of the objects visited
---@return string? message
---@return kubestatus.Failure? failure
function Reads:each(kind, query, visit)
    check.argument("each", "the kind", kind, check.string)
    query = query_with_fields(self, "each", query)
    check.argument("each", "the callback", visit, check.callback)
    local sink = Source.visitor({ yields = "records", text = true }, function(record)
        return visit(use_up(record, query))
    end)
    return self._source:read(kind, query, sink).count
end

---@param query? kubestatus.Query
---@return kubestatus.Summary[]?, string?, kubestatus.Failure?
function Reads:pods(query)
    query = query_with_fields(self, "pods", query)
    return self._source:read("pods", query, Source.collector(summaries(query))).items
end

---Streams, so `visit` may have seen some pods before a failure.
---@param query kubestatus.Query?
---@param visit fun(summary: kubestatus.Summary): boolean? returns false to stop
---@return integer? count of the pods visited
---@return string? message
---@return kubestatus.Failure? failure
function Reads:each_pod(query, visit)
    query = query_with_fields(self, "each_pod", query)
    check.argument("each_pod", "the callback", visit, check.callback)
    return self._source:read("pods", query, Source.visitor(summaries(query), visit)).count
end

---@param query? kubestatus.Query
---@return kubestatus.Tally?, string?, kubestatus.Failure?
function Reads:tally(query)
    return self._source:read("pods", target.query("tally", query), Source.counter()).tally
end

---@param given string|table
---@param options? kubestatus.StatusOptions|{namespace: string?}
---@return kubestatus.Verdict? verdict or, for a selector or a release, an array of them
---@return string? message
---@return kubestatus.Failure? failure
function Reads:status(given, options)
    return ask(self, "status", given, options)
end

---@param given string|table
---@param options? {namespace: string?, logs: integer?, strict: boolean?, now: number|string|nil,
---    capture: string?}
---@return kubestatus.Diagnosis? diagnosis or, for a selector or a release, an array of them
---@return string? message
---@return kubestatus.Failure? failure
function Reads:explain(given, options)
    return ask(self, "explain", given, options)
end

---@param given string|table a Job
---@param options? {namespace: string?, compat: "korifi"?, container: string?}
---@return kubestatus.Condition[]?, string?, kubestatus.Failure?
function Reads:task_conditions(given, options)
    return ask(self, "task_conditions", given, options)
end

---@param query? kubestatus.Query which Deployments
---@param options? {compat: "spinnaker"?, container_prefix: string?}
---@return kubestatus.Rollup?, string?, kubestatus.Failure?
function Reads:rollup(query, options)
    options = check.options("rollup", options, classify.OPTIONS.rollup)
    local sink = Source.collector({ yields = "records" })
    local found = self._source:read("deployments", target.query("rollup", query), sink)
    return classify.rollup(found.items, options)
end

---@param given string|table a Service
---@param options? {namespace: string?, port: string|integer|nil, family: "IPv4"|"IPv6"|nil}
---@return kubestatus.ServiceEndpoint[]?, string?, kubestatus.Failure?
function Reads:endpoints(given, options)
    return endpoints(self._source, given, options)
end

---Says what is broken and why, for every workload in scope.
---@param query? kubestatus.Query its selectors choose among top-level objects
---@param options? kubestatus.ReportOptions
---@return kubestatus.Report?, string?, kubestatus.Failure?
function Reads:report(query, options)
    return report.make(self._source, target.query("report", query), options)
end

check.guard_methods(Reads, "client")

return Reads
