---The read methods that a client, a cache and a snapshot share.
local Source = require("kubestatus.source")
local check = require("kubestatus.util.check")
local classify = require("kubestatus.classify")
local kinds = require("kubestatus.source.kinds")
local tables = require("kubestatus.util.tables")
local target = require("kubestatus.target")

---@class kubestatus.Source
---@field _source kubestatus.AnySource
local Reads = {}

local NAMESPACE = { namespace = check.string }
local OPTIONS = {
    get = NAMESPACE,
    status = tables.merged(NAMESPACE, classify.OPTIONS.status),
    explain = tables.merged(NAMESPACE, classify.OPTIONS.explain, { logs = check.integer_from(0) }),
    task_conditions = tables.merged(NAMESPACE, classify.OPTIONS.task_conditions),
}
local TAKES_RELEASES = { status = true, explain = true }

---@param self kubestatus.Source
---@param question "get"|"status"|"explain"|"task_conditions"
---@param given string|table
---@param given_options any
---@return table answer for a name, and otherwise an array of them
local function ask(self, question, given, given_options)
    local options = check.options(question, given_options, OPTIONS[question])
    check.exclusive(question, options, "compat", "strict")
    local parse = TAKES_RELEASES[question] and target.parse_or_release or target.parse
    local parsed = parse(question, given, options.namespace)
    local answers =
        require("kubestatus.inspect").ask(self._source, question, { parsed }, options)[1]
    if answers.failure then error(answers.failure) end
    return parsed.name and answers[1] or answers
end

---@param self kubestatus.Source
---@param kind string
---@param query kubestatus.Query
---@param sink kubestatus.Sink
---@return kubestatus.Sink
local function list(self, kind, query, sink)
    local reading = { only_pods = sink.yields ~= "records" }
    reading.text = (sink.text or query.field_selector) and { { kind = kind } } or nil
    self._source:run(function(call, source)
        local resource = reading.only_pods and kinds.of.Pod or source:resolve(call, kind)
        source:list(call, resource, source:scope(resource, query), sink)
    end, reading)
    return sink
end

---@param given string|table
---@param options? {namespace: string?}
---@return table? object or, for a selector, an array of them
---@return string? message
---@return kubestatus.Failure? failure
function Reads:get(given, options)
    return ask(self, "get", given, options)
end

---@param kind string
---@param query? kubestatus.Query
---@return table[]?, string?, kubestatus.Failure?
function Reads:list(kind, query)
    check.argument("list", "the kind", kind, check.string)
    local sink = Source.collector({ yields = "records", text = true }, function(batch)
        for index, record in ipairs(batch) do
            batch[index] = Source.object(record)
        end
    end)
    return list(self, kind, target.query("list", query), sink).items
end

---@param query? kubestatus.Query
---@return kubestatus.Summary[]?, string?, kubestatus.Failure?
function Reads:pods(query)
    query = target.query("pods", query)
    return list(
        self,
        "pods",
        query,
        Source.collector({ yields = "summaries", labels = query.labels })
    ).items
end

---Streams, so `visit` may have seen some pods before a failure.
---@param query kubestatus.Query?
---@param visit fun(summary: kubestatus.Summary): boolean? returns false to stop
---@return integer? count of the pods visited
---@return string? message
---@return kubestatus.Failure? failure
function Reads:each_pod(query, visit)
    query = target.query("each_pod", query)
    check.argument("each_pod", "the callback", visit, check.callback)
    return self:_each_pod(query, visit)
end

---@param query kubestatus.Query
---@param visit fun(summary: kubestatus.Summary): boolean?
---@param brief? kubestatus.BriefMode whether the fields of a listing are enough
---@return integer
function Reads:_each_pod(query, visit, brief)
    local count = 0
    local function take(summaries)
        for _, summary in ipairs(summaries) do
            count = count + 1
            if visit(summary) == false then return false end
        end
        return true
    end
    list(
        self,
        "pods",
        query,
        { yields = "summaries", labels = query.labels, brief = brief, take = take }
    )
    return count
end

---@param query? kubestatus.Query
---@return kubestatus.Tally?, string?, kubestatus.Failure?
function Reads:tally(query)
    return list(self, "pods", target.query("tally", query), Source.counter()).tally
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
---@param options? {namespace: string?, logs: integer?, strict: boolean?, now: number|string|nil}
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
    return classify.rollup(
        list(self, "deployments", target.query("rollup", query), sink).items,
        options
    )
end

---Says what is broken and why, for every workload in scope.
---@param query? kubestatus.Query its selectors choose among top-level objects
---@param options? kubestatus.ReportOptions
---@return kubestatus.Report?, string?, kubestatus.Failure?
function Reads:report(query, options)
    return require("kubestatus.report").make(self._source, target.query("report", query), options)
end

check.guard_methods(Reads, "client")

return Reads
