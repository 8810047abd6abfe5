---A saved dump as a source. It keeps nothing: each call reads it once.
local Memory = require("kubestatus.source.memory")
local SavedLogs = require("kubestatus.source.dump.saved_logs")
local Source = require("kubestatus.source")
local captured = require("kubestatus.source.dump.captured")
local clock = require("kubestatus.util.clock")
local core = require("kubestatus.core")
local input = require("kubestatus.source.dump.input")
local keeping = require("kubestatus.source.dump.kept")
local kinds = require("kubestatus.source.kinds")
local one_kind = require("kubestatus.source.dump.one_kind")
local tables = require("kubestatus.util.tables")

---@class kubestatus.Dump: kubestatus.Memory
---@field time kubestatus.Time of its latest reading
---@field package given_time? integer
---@field package path? string if it can be read again
---@field parts kubestatus.DumpParts
local Dump = setmetatable({ resources = kinds.BUILT_IN, scope = Source.scope }, Memory)
Dump.__index = Dump

---@param options table the checked `kubestatus.SnapshotOptions`
---@return kubestatus.Dump
function Dump.new(options)
    local self =
        { given_time = options.now, namespace = options.namespace, health = options.health }
    self.parts = options.path and input.parts(options.path, options.on_passed_over)
        or { { name = "the dump", text = options.text } }
    self.path = not self.parts[1].is_pipe and options.path or nil
    return setmetatable(self, Dump)
end

---A file may have been saved again since the last reading.
---@package
---@return kubestatus.Time
function Dump:date()
    self.time = self.given_time and { now = self.given_time }
        or core.dump_time(self.parts, math.floor(clock.unix()))
    return self.time
end

---Reads records, and notes the newest time in them if the dump's time is not certain.
---@package
---@param time kubestatus.Time
---@param sink kubestatus.Sink
---@param options kubestatus.DumpReading
function Dump:read_records(time, sink, options)
    local times = time.seen_until and { newest = time.seen_until, relied_on = 0 }
    input.read(self.parts, sink, tables.merged(options, { now = time.now, times = times }))
    if times and time.from ~= "capture" then time.seen_until = times.newest end
end

---@param kept kubestatus.Kept
---@param reading kubestatus.Reading
---@return kubestatus.Memory
function Dump:load(kept, reading)
    local settings = { namespace = self.namespace, health = self.health, is_dump = true }
    local memory, empty_kinds, pod_count = Memory.new(settings), {}, 0
    memory.time, memory.saved_logs = self:date(), SavedLogs.new(self.path, reading.logs)
    local function take(first_of_kinds, count)
        if reading.on_progress and count > pod_count then
            pod_count = count
            reading.on_progress({ kind = "Pod", count = count })
        end
        for _, first in ipairs(first_of_kinds) do
            memory:hold(kinds.guess(first))
        end
        return true
    end
    local sink = tables.merged(kept, { yields = "records", take = take, store = memory.store })
    local options = { empty_kinds = empty_kinds, sections = memory.saved_logs.sections }
    function options.on_captured(item)
        captured.restore(memory, item)
    end
    self:read_records(memory.time, sink, options)
    -- Last, since an object says more of its kind than an empty list does.
    for _, resource in ipairs(empty_kinds) do
        if memory:lacks(resource) then memory.store:replace(memory:hold(resource), {}) end
    end
    if not reading.only_pods then memory.store:join() end
    return memory
end

function Dump:run(body, reading)
    reading = reading or {}
    if reading.only_pods then return Memory.run(self, body) end
    local memory = self:load(keeping.for_call(self, reading), reading)
    if keeping.was_misled(self, reading, memory.resources) then
        memory.store:close()
        memory = self:load({ text = true }, reading)
    end
    memory.is_disposable = true
    return memory:run(body)
end

local function go_on()
    return true
end

---Pods are first judged as if the dump reached to `now`. Only if one then counts as recovered at a
---time that no pod has shown is the dump searched for its newest time, and read again.
---@package
---@param sink kubestatus.Sink
---@param reading kubestatus.DumpReading
function Dump:stream(sink, reading)
    local time, given, trial = self:date(), 0, sink
    local times = time.seen_until and { newest = time.seen_until, relied_on = 0 }
    if times and not sink.restart then
        -- What it has been given cannot be taken back, so it gets nothing that is in doubt.
        trial = tables.merged(sink)
        function trial.take(pods)
            if times.relied_on > times.newest then return false end
            given = given + #pods
            return sink.take(pods)
        end
    end
    local options = tables.merged(reading, { now = time.now, times = times })
    function options.on_captured(item)
        return captured.date(time, item)
    end
    input.read(self.parts, trial, options)
    if not times or times.relied_on <= times.newest then
        time.seen_until = nil
        return
    end
    self:read_records(time, { yields = "records", take = go_on }, {})
    if sink.restart and times.relied_on <= time.seen_until then return end
    if sink.restart then sink.restart() end
    local function take_rest(pods)
        return sink.take(tables.map(pods, function(pod)
            given = given - 1
            return given < 0 and pod
        end))
    end
    trial = given > 0 and tables.merged(sink, { take = take_rest }) or sink
    input.read(self.parts, trial, { now = time, scope = reading.scope })
end

---Pods stream. If a name came twice they are read again, for a store to choose among the copies.
---If the reading cannot start again, one file just streams, and a folder goes to a store at once,
---unless that would have to hold their JSON.
function Dump:list(call, resource, scope, sink)
    core.check_selector(resource, scope)
    local names = sink.restart and not self.parts[1].is_pipe and {} or nil
    if names or not self.parts[2] or sink.text and not one_kind.has_copies(self, "pods") then
        self:stream(sink, { scope = scope, names = names })
        if not (names and core.has_repeat(table.concat(names))) then return end
        sink.restart()
    end
    local text = { Pod = (scope.field_selector or sink.text) and true }
    local memory = self:load({ text = text, only_kinds = { Pod = true } }, { only_pods = true })
    call:own(memory.store)
    memory:list(call, resource, scope, sink)
end

---A visitor of any kind streams too, unless a folder has copies.
function Dump:read(kind, query, sink)
    local is_visitor = sink.yields == "records" and not sink.restart
    if not is_visitor or self.parts[2] and one_kind.has_copies(self, kind) then
        return Source.read(self, kind, query, sink)
    end
    one_kind.stream(self, kind, query, sink)
    return sink
end

return Dump
