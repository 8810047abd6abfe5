---What a backend is, and the steps that every reader of one takes.
local check = require("kubestatus.util.check")
local describe = require("kubestatus.util.describe")
local failure = require("kubestatus.util.failure")
local images = require("kubestatus.target.images")
local json = require("kubestatus.json")
local tables = require("kubestatus.util.tables")

---@class kubestatus.Query
---@field namespace? string once scoped, nil means every namespace
---@field all_namespaces? boolean
---@field selector? string
---@field field_selector? string
---@field resource_version? string
---@field labels? boolean whether summaries carry their labels

---Where a list goes, a batch at a time.
---@class kubestatus.Sink
---@field yields "summaries"|"tally"|"records"
---@field labels? boolean for summaries
---@field brief? kubestatus.BriefMode summaries need only have what a listing shows
---@field text? boolean whether records keep their JSON
---@field metadata_only? boolean whether records need no more than that
---@field tally? kubestatus.Tally counted into, in place of `take`
---@field survey? kubestatus.Survey may be given objects, in place of `take` and with no records
---@field read_ahead? kubestatus.Resource[] kinds that a streamed dump keeps for later in this call
---@field take? fun(items: table[]): boolean?, string?, kubestatus.Failure? true to go on
---@field on_answer? fun() a client calls it before it reads its first page
---@field restart? fun() forgets all so far; without it, a list goes on and repeats nothing
---@field items? table[] what a collector has gathered
---@field resource_version? string set by a client when the list is complete

---@class kubestatus.Backend
---@field namespace? string the default; nil for every namespace
---@field time fun(self): integer? the time to judge at, unless that is this machine's
---@field is_remote? boolean its time is right only once it has answered, and its faults may pass
---@field health? kubestatus.HealthScripts
---@field graph? kubestatus.Graph when everything is already in memory
---@field is_streamed? boolean each list costs a pass over all that it has
---@field run fun(self, body: function): any, string?, kubestatus.Failure? calls body(call)
---@field lacks fun(self, resource: kubestatus.Resource): boolean whether it cannot have the kind
---@field kinds kubestatus.KindList
---@field resolve kubestatus.KindLookup
---@field scan kubestatus.Scan
---@field fetch kubestatus.Fetch
---@field logs? kubestatus.LogFetch

---Every kind that it knows of, perhaps in several versions.
---@alias kubestatus.KindList fun(self, call: kubestatus.Call?):
---    kubestatus.Resource[]?, string?, kubestatus.Failure?

---@alias kubestatus.KindLookup fun(self, call: kubestatus.Call?, kind: string,
---    api_version: string?): kubestatus.Resource?, string?, kubestatus.Failure?

---@alias kubestatus.Scan fun(self, call: kubestatus.Call?, resource: kubestatus.Resource,
---    query: kubestatus.Query, sink: kubestatus.Sink): true?, string?, kubestatus.Failure?

---@alias kubestatus.Fetch fun(self, call: kubestatus.Call?, resource: kubestatus.Resource,
---    namespace: string?, name: string): kubestatus.Record?, string?, kubestatus.Failure?

---@alias kubestatus.LogFetch fun(self, call: kubestatus.Call, namespace: string,
---    pod: string, options: table): string?, string?, kubestatus.Failure?

---@class kubestatus.HealthScripts
---@field check fun(self, object: table|string): kubestatus.Health?, string?, kubestatus.Failure?
---@field _consult? fun(self, object: table, now: integer?):
---    kubestatus.Health?, string?, kubestatus.Failure?

local M = {}

---The state of an object that does not exist.
M.ABSENT = { status = "NotFound", reason = "NotFound", message = "Not found", final = false }

local NOT_TRIED_AGAIN = { aborted = true, timeout = true, config = true }

local QUERY = {
    namespace = check.string,
    all_namespaces = check.boolean,
    selector = check.string,
    field_selector = check.string,
    resource_version = check.string,
    labels = check.boolean,
}

---@param caller string
---@param given any
---@return kubestatus.Query
function M.query(caller, given)
    return check.options(caller, given, QUERY)
end

---@param call? kubestatus.Call none for what cannot yield
function M.give_turn(call)
    if call then call:give_turn() end
end

---Settles the namespace: the query's, else the backend's, and none for a cluster-scoped kind.
---@param backend kubestatus.Backend
---@param resource kubestatus.Resource
---@param query kubestatus.Query|kubestatus.Target
---@return kubestatus.Query
function M.scope(backend, resource, query)
    local is_narrow = resource.namespaced and not query.all_namespaces
    return {
        namespace = is_narrow and (query.namespace or backend.namespace) or nil,
        selector = query.selector ~= "" and query.selector or nil,
        field_selector = query.field_selector ~= "" and query.field_selector or nil,
        resource_version = query.resource_version,
    }
end

---A selector that the server rejects is the caller's mistake, as it is on a dump.
---@param query kubestatus.Query
---@param err? kubestatus.Failure of a list or a watch, whose code this may change
function M.blame_selector(query, err)
    local is_rejected = err and err.http_status == 400 and err.reason == "BadRequest"
    if is_rejected and (query.selector or query.field_selector) then err.code = "input" end
end

---@param backend kubestatus.Backend
---@param call? kubestatus.Call none for what is in memory
---@param resource kubestatus.Resource
---@param query kubestatus.Query|kubestatus.Target
---@param sink kubestatus.Sink
---@return true?, string?, kubestatus.Failure?
function M.scan(backend, call, resource, query, sink)
    local scope = M.scope(backend, resource, query)
    local completed, message, err = backend:scan(call, resource, scope, sink)
    M.blame_selector(scope, err)
    return completed, message, err
end

---Makes a sink gather its items, converted if asked, in `items`.
---@param sink kubestatus.Sink
---@param convert? fun(item: table): any, string?, kubestatus.Failure?
---@return kubestatus.Sink
function M.collector(sink, convert)
    function sink.restart()
        sink.items = {}
    end
    function sink.take(batch)
        if not convert then return tables.extend(sink.items, batch) and true end
        for _, item in ipairs(batch) do
            local converted, message, err = convert(item)
            if err then return nil, message, err end
            sink.items[#sink.items + 1] = converted
        end
        return true
    end
    sink.restart()
    return sink
end

---A sink that counts pods in `tally`.
---@return kubestatus.Sink
function M.counter()
    local sink = { yields = "tally" }
    function sink.restart()
        sink.tally = { total = 0, by_status = {}, by_phase = {}, by_cause = {} }
    end
    sink.restart()
    return sink
end

---@param backend kubestatus.Backend
---@param call? kubestatus.Call none for what is in memory
---@param resource kubestatus.Resource
---@param query kubestatus.Query|kubestatus.Target
---@param with_text? boolean
---@return kubestatus.Record[]?, string?, kubestatus.Failure?
function M.records(backend, call, resource, query, with_text)
    local sink = M.collector({ yields = "records", text = with_text })
    local completed, message, err = M.scan(backend, call, resource, query, sink)
    if not completed then return nil, message, err end
    return sink.items
end

---@param backend kubestatus.Backend
---@param call? kubestatus.Call
---@param names string[]
---@return kubestatus.Resource[]?, string?, kubestatus.Failure?
function M.resources(backend, call, names)
    local resources = {}
    for index, name in ipairs(names) do
        local resource, message, err = backend:resolve(call, name)
        if not resource then return nil, message, err end
        resources[index] = resource
    end
    return resources
end

---@param kind string
---@param namespace? string
---@param name string
---@return nil, string, kubestatus.Failure
function M.not_found(kind, namespace, name)
    local place = namespace and " in namespace " .. namespace or ""
    local message = describe.label({ kind = kind, name = name }) .. " was not found" .. place
    return failure.new("not_found", message, { absent = "object" })
end

---@param name string
---@return kubestatus.Warning
function M.no_namespace(name)
    return { reason = "NoNamespace", message = ("The namespace %s does not exist"):format(name) }
end

---The record that a target names, or all that it selects.
---@param backend kubestatus.Backend
---@param call? kubestatus.Call none for what is in memory
---@param resource kubestatus.Resource
---@param wanted kubestatus.Target
---@return kubestatus.Record[]?, string?, kubestatus.Failure?
function M.target(backend, call, resource, wanted)
    if not wanted.name then return M.records(backend, call, resource, wanted, true) end
    local namespace = resource.namespaced and (wanted.namespace or backend.namespace) or nil
    local record, message, err = backend:fetch(call, resource, namespace, wanted.name)
    if not record then return nil, message, err end
    if wanted.uid and wanted.uid ~= record.uid then
        return M.not_found(resource.kind, namespace, wanted.name .. " with uid " .. wanted.uid)
    end
    return { record }
end

---For a list that a verdict rests on. A fault may have lasted a moment, so it is tried once more.
---@param backend kubestatus.Backend
---@param call? kubestatus.Call
---@param resource kubestatus.Resource
---@param query kubestatus.Query
---@param sink kubestatus.Sink that can restart
---@return true?, string?, kubestatus.Failure?
function M.scan_for_verdict(backend, call, resource, query, sink)
    local completed, message, err = M.scan(backend, call, resource, query, sink)
    if not err or failure.is_tolerable(err) or not backend.is_remote then
        return completed, message, err
    end
    if err.retry_after or NOT_TRIED_AGAIN[err.code] then return nil, message, err end
    sink.restart()
    completed, message, err = M.scan(backend, call, resource, query, sink)
    -- `not_found` would be taken to be about the target.
    if err and err.http_status == 404 then
        err.code, err.absent = "api", nil
    end
    return completed, message, err
end

---The whole object as a plain table.
---@param record kubestatus.Record
---@return table?, string?, kubestatus.Failure?
function M.object(record)
    if not record.text then
        return failure.new("input", "protobuf gives summaries and verdicts, but no whole objects")
    end
    local object, message, err = json.decode(record.text)
    if not object then return nil, message, err end
    object.kind, object.apiVersion = record.kind, record.api_version
    return object
end

---What the user's health script says of a record, if one applies.
---@param scripts kubestatus.HealthScripts
---@param record kubestatus.Record
---@param now? integer
---@return kubestatus.Health?
local function health_of(scripts, record, now)
    if not record.model:facts().takes_scripts then return nil end
    local object, message = M.object(record)
    local health, err
    if object then
        health, message, err = (scripts._consult or scripts.check)(scripts, object, now)
    end
    -- A script that could not be run must not leave the verdict to the generic rules.
    if health or (err and err.code == "not_found") then return health end
    return { status = "Unknown", message = message }
end

---What a record is to be judged by, besides itself.
---@param backend {health: kubestatus.HealthScripts?, time: fun(self): integer?}
---@param record kubestatus.Record
---@param resource? kubestatus.Resource
---@param strict? boolean
---@param target? kubestatus.Target that named it
---@return kubestatus.Terms
function M.terms(backend, record, resource, strict, target)
    local health = backend.health and health_of(backend.health, record, backend:time()) or {}
    local live = target and target.images and M.object(record)
    local difference = target and live and images.find_difference(target.images, live)
    return {
        warning = difference and "NotApplied",
        warning_message = difference,
        status = health.status,
        message = health.message,
        strict = strict,
        lacks_status_subresource = resource and resource.has_status == false,
    }
end

return M
