---The read methods that a client, a cache and a snapshot share. A backend supplies the records.
local failure = require("kubestatus.util.failure")
local check = require("kubestatus.util.check")
local classify = require("kubestatus.classify")
local core = require("kubestatus.core")
local read = require("kubestatus.backend.read")
local tables = require("kubestatus.util.tables")
local target = require("kubestatus.target")

---@class kubestatus.Source
---@field _backend kubestatus.Backend
local Source = {}

local NAMESPACE = { namespace = check.string }
local STATUS = tables.merged(NAMESPACE, classify.OPTIONS.status)
local EXPLAIN = tables.merged(NAMESPACE, classify.OPTIONS.explain, { logs = check.integer_from(0) })
local TASK = tables.merged(NAMESPACE, classify.OPTIONS.task_conditions)

---@alias kubestatus.RecordJudge
---| fun(call: kubestatus.Call, record: kubestatus.Record, resource: kubestatus.Resource,
---    target: kubestatus.Target): any, string?, kubestatus.Failure?

---@alias kubestatus.RecordsJudge
---| fun(call: kubestatus.Call, records: kubestatus.Record[], resource: kubestatus.Resource,
---    target: kubestatus.Target): any[]?, string?, kubestatus.Failure?

local TAKES_RELEASES = { status = true, explain = true }

---@param backend kubestatus.Backend
---@param call kubestatus.Call
---@param wanted kubestatus.Target
---@param judge kubestatus.RecordsJudge
---@return any, string?, kubestatus.Failure?
local function ask(backend, call, wanted, judge)
    local resource, message, err = backend:resolve(call, wanted.kind, wanted.api_version)
    local results, more
    if err and err.kinds and wanted.selector then
        results = {}
        for _, kind in ipairs(err.kinds) do
            more, message, err = ask(backend, call, tables.merged(wanted, { kind = kind }), judge)
            if not more then return nil, message, err end
            tables.extend(results, more)
        end
    elseif resource then
        results, message, err = read.target(backend, call, resource, wanted)
        if results then
            results, message, err = judge(call, results, resource, wanted)
        end
    end
    if not results then return nil, message, err end
    return wanted.name and results[1] or results
end

---Applies `judge` to the target's record, or to all that its selector matches.
---@param source kubestatus.Source
---@param caller string
---@param given string|table
---@param options table
---@param judge kubestatus.RecordsJudge
---@return any, string?, kubestatus.Failure?
local function for_target(source, caller, given, options, judge)
    local parse = TAKES_RELEASES[caller] and target.parse_or_release or target.parse
    local parsed, message, err = parse(caller, given, options.namespace)
    if not parsed then return nil, message, err end
    local backend = source._backend
    local function ask_about(call, wanted)
        return ask(backend, call, wanted, judge)
    end
    return backend:run(function(call)
        if not parsed.release then return ask_about(call, parsed) end
        local terms = tables.merged(options, { explains = caller == "explain" })
        return require("kubestatus.helm").inspect(backend, call, parsed, terms, ask_about)
    end)
end

---@param judge kubestatus.RecordJudge
---@return kubestatus.RecordsJudge
local function each(judge)
    return function(call, records, resource, wanted)
        local results = {}
        for index, record in ipairs(records) do
            local result, message, err = judge(call, record, resource, wanted)
            if err then return nil, message, err end
            results[index] = result
        end
        return results
    end
end

---@param source kubestatus.Source
---@param kind string
---@param query kubestatus.Query
---@param sink kubestatus.Sink
---@return true?, string?, kubestatus.Failure?
local function scan(source, kind, query, sink)
    local backend = source._backend
    return backend:run(function(call)
        local resource, message, err = backend:resolve(call, kind)
        if not resource then return nil, message, err end
        return read.scan(backend, call, resource, query, sink)
    end)
end

---@param given string|table
---@param options? {namespace: string?}
---@return table? object or, for a selector, an array of them
---@return string? message
---@return kubestatus.Failure? failure
function Source:get(given, options)
    options = check.options("get", options, NAMESPACE)
    return for_target(
        self,
        "get",
        given,
        options,
        each(function(_, record)
            return read.object(record)
        end)
    )
end

---@param kind string
---@param query? kubestatus.Query
---@return table[]? objects
---@return string? message
---@return kubestatus.Failure? failure
function Source:list(kind, query)
    check.argument("list", "the kind", kind, check.string)
    local sink = read.collector({ yields = "records", text = true }, read.object)
    local completed, message, err = scan(self, kind, read.query("list", query), sink)
    if not completed then return nil, message, err end
    return sink.items
end

---@param query? kubestatus.Query
---@return kubestatus.Summary[]?, string?, kubestatus.Failure?
function Source:pods(query)
    query = read.query("pods", query)
    local sink = read.collector({ yields = "summaries", labels = query.labels })
    local completed, message, err = scan(self, "pods", query, sink)
    if not completed then return nil, message, err end
    return sink.items
end

---Streams, so `visit` may have seen some pods before a failure.
---@param query kubestatus.Query?
---@param visit fun(summary: kubestatus.Summary): boolean? returns false to stop
---@return integer? count of the pods visited
---@return string? message
---@return kubestatus.Failure? failure
function Source:each_pod(query, visit)
    query = read.query("each_pod", query)
    check.argument("each_pod", "the callback", visit, check.callback)
    return self:_each_pod(query, visit)
end

---@param query kubestatus.Query
---@param visit fun(summary: kubestatus.Summary): boolean?
---@param brief? kubestatus.BriefMode whether the fields of a listing are enough
---@return integer?, string?, kubestatus.Failure?
function Source:_each_pod(query, visit, brief)
    local count = 0
    local completed, message, err = scan(self, "pods", query, {
        yields = "summaries",
        labels = query.labels,
        brief = brief,
        take = function(summaries)
            for _, summary in ipairs(summaries) do
                count = count + 1
                if visit(summary) == false then return false end
            end
            return true
        end,
    })
    if not completed then return nil, message, err end
    return count
end

---@param query? kubestatus.Query
---@return kubestatus.Tally?, string?, kubestatus.Failure?
function Source:tally(query)
    local sink = read.counter()
    local completed, message, err = scan(self, "pods", read.query("tally", query), sink)
    if not completed then return nil, message, err end
    return sink.tally
end

---@param given string|table
---@param options? kubestatus.StatusOptions|{namespace: string?}
---@return kubestatus.Verdict? verdict or, for a selector or a release, an array of them
---@return string? message
---@return kubestatus.Failure? failure
function Source:status(given, options)
    options = check.options("status", options, STATUS)
    check.exclusive("status", options, "compat", "strict")
    local backend = self._backend
    return for_target(
        self,
        "status",
        given,
        options,
        each(function(_, record, resource, wanted)
            local terms = not options.compat
                and read.terms(backend, record, resource, options.strict, wanted)
            return failure.public(core.status)(
                record.model,
                options.compat,
                options.now or backend:time(),
                terms
            )
        end)
    )
end

---@param given string|table
---@param options? {namespace: string?, logs: integer?, strict: boolean?, now: number|string|nil}
---@return kubestatus.Diagnosis? diagnosis or, for a selector or a release, an array of them
---@return string? message
---@return kubestatus.Failure? failure
function Source:explain(given, options)
    options = check.options("explain", options, EXPLAIN)
    return for_target(self, "explain", given, options, function(call, records, resource, wanted)
        local explain = require("kubestatus.backend.explain").explain
        return explain(self._backend, call, records, resource, options, wanted)
    end)
end

---@param given string|table a Job
---@param options? {namespace: string?, compat: "korifi"?, container: string?}
---@return kubestatus.Condition[]?, string?, kubestatus.Failure?
function Source:task_conditions(given, options)
    options = check.options("task_conditions", options, TASK)
    return for_target(
        self,
        "task_conditions",
        given,
        options,
        each(function(call, record)
            return require("kubestatus.backend.explain").task(self._backend, call, record, options)
        end)
    )
end

---@param query? kubestatus.Query which Deployments
---@param options? {compat: "spinnaker"?, container_prefix: string?}
---@return kubestatus.Rollup?, string?, kubestatus.Failure?
function Source:rollup(query, options)
    options = check.options("rollup", options, classify.OPTIONS.rollup)
    local sink = read.collector({ yields = "records" }, function(record)
        return record.model
    end)
    local completed, message, err = scan(self, "deployments", read.query("rollup", query), sink)
    if not completed then return nil, message, err end
    return classify.rollup(sink.items, options)
end

---Says what is broken and why, for every workload in scope.
---@param query? kubestatus.Query its selectors choose among top-level objects
---@param options? kubestatus.ReportOptions
---@return kubestatus.Report?, string?, kubestatus.Failure?
function Source:report(query, options)
    return require("kubestatus.report").make(self._backend, read.query("report", query), options)
end

check.guard_methods(Source, "client")

return Source
