---A saved dump as a source. It keeps nothing: each call reads it once.
local Memory = require("kubestatus.source.memory")
local Source = require("kubestatus.source")
local core = require("kubestatus.core")
local failure = require("kubestatus.util.failure")
local kinds = require("kubestatus.source.kinds")
local read = require("kubestatus.source.dump.read")
local tables = require("kubestatus.util.tables")

---@class kubestatus.Dump: kubestatus.Memory
---@field package parts kubestatus.DumpParts
local Dump = setmetatable({ resources = kinds.BUILT_IN }, { __index = Memory })
Dump.__index = Dump

---@param parts kubestatus.DumpParts
---@param settings {namespace: string?, time: integer?, health: kubestatus.HealthScripts?}
---@return kubestatus.Dump
function Dump.new(parts, settings)
    return setmetatable(tables.merged(settings, { parts = parts }), Dump)
end

---JSON takes several times the memory of a model, so it is kept only where it will be read.
---@package
---@param targets {kind: string?, api_version: string?}[]
---@return true|table<string, true> kinds built-in ones, and "custom"
function Dump:kinds_with_text(targets)
    local with_text = { custom = self.health and true }
    for _, resource in ipairs(self.health and kinds.BUILT_IN or {}) do
        with_text[resource.kind] = resource.takes_scripts or nil
    end
    for _, target in ipairs(targets) do
        local name = target.kind and target.api_version and kinds.key_of(target) or target.kind
        local resource = name and kinds.find(kinds.BUILT_IN, name)
        -- It may be a category, or several kinds.
        if not (resource or target.api_version) then return true end
        with_text[resource and resource.kind or "custom"] = true
    end
    return with_text
end

---@param text boolean|table<string, true> the kinds that keep their JSON
---@param reading kubestatus.Reading
---@return kubestatus.Memory
function Dump:load(text, reading)
    local memory =
        Memory.new({ namespace = self.namespace, time = self.time, health = self.health }, true)
    local empty_kinds, pod_count = {}, 0
    local function if_pod(record)
        return record.kind == "Pod" and record
    end
    local function take(records)
        local pods =
            tables.map((reading.only_pods or reading.on_progress) and records or {}, if_pod)
        if reading.on_progress and pods[1] then
            pod_count = pod_count + #pods
            reading.on_progress({ kind = "Pod", count = pod_count })
        end
        for _, first in ipairs(memory.store:load(reading.only_pods and pods or records)) do
            memory:hold(kinds.guess(first))
        end
        return true
    end
    read(
        self.parts,
        { yields = "records", text = text, take = take },
        { empty_kinds = empty_kinds }
    )
    -- Last, since an object says more of its kind than an empty list does.
    for _, resource in ipairs(empty_kinds) do
        if memory:lacks(resource) then memory.store:replace(memory:hold(resource), {}) end
    end
    return memory
end

---Pods stream from a file. In a folder, any other file may have a newer copy.
function Dump:run(body, reading)
    reading = reading or {}
    if reading.only_pods and not self.parts[2] then return self:call(body) end
    local memory = self:load(self:kinds_with_text(reading.text or {}), reading)
    local result, err = failure.try(memory.run, memory, body)
    memory.store:close()
    return err and error(err) or result
end

Dump.scope = Source.scope

function Dump:list(_, resource, scope, sink)
    core.check_selector(resource, scope)
    read(self.parts, sink, { now = self.time, scope = scope })
end

return Dump
