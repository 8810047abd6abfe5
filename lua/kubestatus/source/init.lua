---What a source is. It knows no rules: it names kinds, and gives their objects to a sink.
local core = require("kubestatus.core")
local clock = require("kubestatus.util.clock")
local describe = require("kubestatus.util.describe")
local failure = require("kubestatus.util.failure")
local json = require("kubestatus.util.json")
local tables = require("kubestatus.util.tables")

---@class kubestatus.Query
---@field namespace? string once settled, nil means every namespace
---@field all_namespaces? boolean
---@field name? string
---@field selector? string
---@field field_selector? string
---@field resource_version? string
---@field labels? boolean whether summaries carry their labels
---@field fields? kubestatus.FieldPaths what to read of each object

---Where a list goes, a batch at a time.
---@class kubestatus.Sink: kubestatus.PodForm
---@field yields "summaries"|"tally"|"records"
---@field text? boolean|table<string, true> whether it needs objects' JSON, or that of which kinds
---@field tally? kubestatus.Tally counted into, in place of `take`
---@field take? fun(items: any[], pod_count: integer?): boolean? returns true to go on
---@field store? kubestatus.Store for a dump's reader, as are the next two
---@field only_kinds? table<string, true>
---@field only_namespace? string
---@field restart? fun() forgets all so far; without it, a list goes on and repeats nothing
---@field items? any[] what a collector has gathered
---@field count? integer how many items a visitor has had

---What a call is about to read, for a source that can make use of that.
---@class kubestatus.Reading
---@field targets? (kubestatus.Target|kubestatus.Query)[] one with no kind stands for all kinds
---@field text? any it needs their whole objects
---@field relatives? table<string, true> the only kinds that it reads besides those of its targets
---@field capture? string it saves what it has read
---@field only_pods? boolean it lists them once, as summaries or a tally
---@field on_progress? fun(progress: kubestatus.ReportProgress) for the pods of a dump
---@field logs? integer how many last lines of containers' logs it may ask for
---@field is_list? boolean it reads one list, and nothing else
---@field is_long? boolean it calls back or reads most of the source, so it is not to be repeated

---@alias kubestatus.CallBody fun(call: kubestatus.Call, source: any): any

---@class kubestatus.AnySource
---@field namespace? string the default; nil for every namespace
---@field clock {now: fun(): number} the monotonic one, by which waits and watches go
---@field health? kubestatus.HealthScripts
---@field origin? kubestatus.Origin a cluster's
---@field time? kubestatus.Time a dump's
---@field fields? kubestatus.FieldPaths the default for its lists
---@field is_partial? boolean selectors chose what it has
---@field is_dump? boolean so lists keep its order, and what it lacks may just not have been saved
---@field captured? kubestatus.Captured what it has from a capture, besides objects
---@field run fun(self, body: kubestatus.CallBody, reading: kubestatus.Reading?): any
---@field unix fun(self): number the time to judge at
---@field kinds fun(self, call: kubestatus.Call): kubestatus.Resource[]
---@field resolve fun(self, call: kubestatus.Call, kind: string, api_version: string?):
---    kubestatus.Resource
---@field lacks fun(self, resource: kubestatus.Resource): boolean whether it cannot have the kind
---@field list fun(self, call: kubestatus.Call, resource: kubestatus.Resource,
---    scope: kubestatus.Query, sink: kubestatus.Sink)
---@field open_store fun(self, call: kubestatus.Call, has_history: boolean?): kubestatus.Store
---@field fetch? fun(self, call: kubestatus.Call, scope: kubestatus.Scope, on_count: function):
---    kubestatus.Record[] for a store that does not have everything
---@field subscribe fun(self, call: kubestatus.Call, options: table): kubestatus.Subscription
---@field logs fun(self, call: kubestatus.Call, namespace: string, pod: string, options: table):
---    string? nil if a dump has none
local Source = { clock = clock }

local NO_TEXT = "protobuf and captures give summaries and verdicts, but no whole objects"

-- The kubelet has sent the status 200 before it looks for a log, so its error comes as the log.
-- kubectl saves its own errors in a dump likewise.
local NOT_LOGS = {
    "^[Uu]nable to retrieve container logs for ",
    '^failed to try resolving symlinks in path "',
    '^failed to [%w ]- log file "[^"]*pods[/\\]',
    "^Request log error: ",
    "^Create log request error: ",
}

---@return integer
function Source:now()
    return math.floor(self:unix())
end

---Settles the namespace: the query's, else the source's, and none for a cluster-scoped kind.
---@param resource kubestatus.Resource
---@param query kubestatus.Query|kubestatus.Target
---@return kubestatus.Query
function Source:scope(resource, query)
    local is_narrow = resource.namespaced and (query.name or not query.all_namespaces)
    return {
        namespace = is_narrow and (query.namespace or self.namespace) or nil,
        name = query.name,
        selector = query.selector ~= "" and query.selector or nil,
        field_selector = query.field_selector ~= "" and query.field_selector or nil,
        resource_version = query.resource_version,
    }
end

---Lists a kind, in a call of its own.
---@param kind string
---@param query kubestatus.Query
---@param sink kubestatus.Sink
---@return kubestatus.Sink copy which has what was gathered
function Source:read(kind, query, sink)
    local reading = { targets = { tables.merged(query, { kind = kind }) }, relatives = {} }
    reading.text, reading.only_pods, reading.is_list = sink.text, sink.yields ~= "records", true
    self:run(function(call, source)
        local resource = source:resolve(call, kind)
        source:list(call, resource, source:scope(resource, query), sink)
    end, reading)
    -- LuaJIT may keep the sink for good, through a closure that a trace has called.
    local result = tables.merged(sink)
    sink.items = nil
    return result
end

---Makes a sink gather its items in `items`.
---@param sink kubestatus.Sink
---@param on_batch? fun(batch: any[]): any[]? sees each batch first, and may give one in its place
---@return kubestatus.Sink
function Source.collector(sink, on_batch)
    function sink.restart()
        sink.items = {}
    end
    function sink.take(batch)
        tables.extend(sink.items, on_batch and on_batch(batch) or batch)
        return true
    end
    sink.restart()
    return sink
end

---Makes a sink give each item to `visit`, until that returns false.
---@param sink kubestatus.Sink
---@param visit fun(item: any): boolean?
---@return kubestatus.Sink
function Source.visitor(sink, visit)
    sink.count = 0
    function sink.take(batch)
        for _, item in ipairs(batch) do
            sink.count = sink.count + 1
            if visit(item) == false then return false end
        end
        return true
    end
    return sink
end

---A sink that counts pods in `tally`.
---@return kubestatus.Sink
function Source.counter()
    local sink = { yields = "tally" }
    function sink.restart()
        sink.tally = { total = 0, by_status = {}, by_phase = {}, by_cause = {} }
    end
    sink.restart()
    return sink
end

---The whole object as a plain table or, with fields, its name and those.
---@param record kubestatus.Record
---@param fields? kubestatus.FieldPaths compiled
---@return table
function Source.object(record, fields)
    if fields then return core.project(record, fields) end
    local text = record.text or failure.raise("input", NO_TEXT)
    local object = json.decode(text)
    object.kind, object.apiVersion = record.kind, record.api_version
    return object
end

---@param kind string
---@param namespace? string
---@param name string
---@return kubestatus.Failure
function Source.not_found(kind, namespace, name)
    local place = namespace and " in namespace " .. namespace or ""
    local message = describe.label({ kind = kind, name = name }) .. " was not found" .. place
    return failure.of("not_found", message, { absent = "object" })
end

---@param text string all that came for a log
---@param pod string
---@return kubestatus.Failure? lost if it is only a line that says why there is none
function Source.lost_log(text, pod)
    local line = text:match("^[^\n]*")
    for _, pattern in ipairs(#text <= #line + 1 and NOT_LOGS or {}) do
        if line:find(pattern) then
            local message = ("the node gave no log of pod %s: %s"):format(
                pod,
                describe.excerpt(line)
            )
            return failure.of("api", message, { absent = "log" })
        end
    end
end

return Source
