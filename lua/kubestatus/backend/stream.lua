---The backend of a snapshot that keeps nothing, and reads its files again for each list.
local Memory = require("kubestatus.backend.memory")
local Spool = require("kubestatus.source.dump.spool")
local dump = require("kubestatus.source.dump")
local kinds = require("kubestatus.source.kinds")
local local_scan = require("kubestatus.backend.local_scan")
local read = require("kubestatus.backend.read")
local tables = require("kubestatus.util.tables")

-- They are too many to hold in memory.
local EVENT = kinds.of.Event

---The objects of one kind, from a pass that was made for another.
---@class kubestatus.ReadAhead
---@field [integer] kubestatus.Record
---@field rest? kubestatus.DumpPart in the spool

---What the passes of one call share.
---@class kubestatus.StreamCall
---@field spool kubestatus.Spool
---@field read_ahead table<string, kubestatus.ReadAhead> by key, until they are asked for

---@class kubestatus.Stream: kubestatus.Backend
---@field now? integer
---@field parts kubestatus.DumpParts
---@field census? kubestatus.Memory one record of each kind, once a pass has seen them all
---@field calls table<any, kubestatus.StreamCall> by coroutine
local Stream = { is_streamed = true }
Stream.__index = Stream

---@param parts kubestatus.DumpParts
---@param settings {namespace: string?, now: integer?, health: kubestatus.HealthScripts?}
---@return kubestatus.Stream
function Stream.new(parts, settings)
    return setmetatable({
        parts = parts,
        calls = setmetatable({}, { __mode = "k" }),
        namespace = settings.namespace,
        now = settings.now,
        health = settings.health,
    }, Stream)
end

Stream.time = Memory.time

local function running()
    return coroutine.running() or "main"
end

function Stream:run(body)
    local thread = running()
    local outer, own = self.calls[thread], { spool = Spool.new(), read_ahead = {} }
    local function finish(...)
        own.spool:close()
        self.calls[thread] = outer
        return ...
    end
    self.calls[thread] = own
    return finish(body())
end

---Notes the kinds that one pass meets.
---@param options kubestatus.DumpReading of that pass
---@return fun(record: kubestatus.Record): string note which returns its kind's key
---@return fun(): kubestatus.Memory finish
function Stream:start_census(options)
    local census = Memory.new({})
    options.spool, options.empty_kinds = self.calls[running()].spool, {}
    local function note(record)
        local key = kinds.key_of(record)
        if not census.collections[key] then census:append(record) end
        return key
    end
    local function finish()
        for _, resource in ipairs(options.empty_kinds) do
            census:collection_for(resource)
        end
        return census
    end
    return note, finish
end

---A folder needs a pass of its own first, since any file may have the newest copy of an object.
---@return true?, string?, kubestatus.Failure?
function Stream:index()
    if not dump.needs_index(self.parts) then return true end
    local options = {}
    local note, finish = self:start_census(options)
    local completed, message, err = dump.index(self.parts, options, function(records)
        for _, record in ipairs(records) do
            note(record)
        end
    end)
    self.census = completed and finish()
    return completed, message, err
end

---One pass, which gives a sink the records of one kind and notes what kinds there are.
---@param resource? kubestatus.Resource
---@param namespace? string
---@param sink kubestatus.Sink
---@return true?, string?, kubestatus.Failure?
function Stream:pass(resource, namespace, sink)
    local key, was_stopped = resource and resource.key, false
    local options, kept = { key = key, namespace = namespace, kinds = {} }, {}
    -- In an indexed folder it reads only the files that have the kind.
    local sees_all = not self.parts.copies
    for _, other in ipairs(sees_all and sink.read_ahead or {}) do
        options.kinds[other.kind], kept[other.key] = true, other.key ~= key and {} or nil
    end
    if resource then options.kinds[resource.kind] = true end
    local events = kept[EVENT.key]
    options.deferred = events and { name = "the dump's events", kind = EVENT.kind }
    local note, finish = self:start_census(options)
    local function take(records)
        local wanted = {}
        for _, record in ipairs(records) do
            local own_key = note(record)
            local list = own_key == key and wanted or kept[own_key]
            if list then list[#list + 1] = record end
        end
        local goes_on, problem, cause = sink.take(wanted)
        was_stopped = not goes_on
        return goes_on, problem, cause
    end
    local own_sink = { yields = "records", text = sink.text, survey = sink.survey, take = take }
    local completed, message, err = dump.read(self.parts, own_sink, options)
    if completed and sees_all and not was_stopped then
        self.census = finish()
        if events and options.spool:finish(options.deferred) then
            events.rest = options.spool:replay(options.deferred) and options.deferred
        else
            kept[EVENT.key] = nil
        end
        tables.update(self.calls[running()].read_ahead, kept)
    end
    return completed, message, err
end

---It knows once a pass has been made.
function Stream:lacks(resource)
    return self.census ~= nil and self.census:lacks(resource)
end

function Stream:kinds()
    local completed, message, err = self:index()
    if completed and not self.census then
        completed, message, err = self:pass(nil, nil, read.collector({ yields = "records" }))
    end
    if not completed then return nil, message, err end
    return self.census:kinds()
end

function Stream:resolve(call, kind, api_version)
    local built_in = kinds.find(kinds.BUILT_IN, kind, api_version)
    if built_in then return built_in end
    local known, message, err = self:kinds()
    if not known then return nil, message, err end
    return self.census:resolve(call, kind, api_version)
end

function Stream:scan(_, resource, query, sink)
    local take
    local indexed, message, err = self:index()
    if not indexed then return nil, message, err end
    if self:lacks(resource) then return true end
    local copies, call = self.parts.copies, self.calls[running()]
    local is_filtered = query.namespace or query.selector or query.field_selector
    if sink.yields ~= "records" and not is_filtered and not (copies and copies:has_any()) then
        local spool = copies and call.spool
        return dump.read(self.parts, sink, { now = self.now, key = resource.key, spool = spool })
    end
    take, message, err = local_scan(resource, query, sink, self.now)
    if not take then return nil, message, err end
    local records = { yields = "records", survey = sink.survey, take = take }
    records.text, records.read_ahead = sink.text or query.field_selector ~= nil, sink.read_ahead
    local ahead = not records.text and call.read_ahead[resource.key]
    call.read_ahead[resource.key] = nil
    if not ahead then return self:pass(resource, query.namespace, records) end
    message, err = select(2, take(ahead))
    if err or not ahead.rest then return not err or nil, message, err end
    return dump.read({ ahead.rest }, records, { spool = call.spool, namespace = query.namespace })
end

function Stream:fetch(call, resource, namespace, name)
    local namesakes = Memory.new({})
    local sink = read.collector({ yields = "records", text = true }, function(record)
        if record.name == name then namesakes:append(record) end
    end)
    local completed, message, err = self:scan(call, resource, {}, sink)
    if not completed then return nil, message, err end
    return namesakes:fetch(call, resource, namespace, name)
end

return Stream
