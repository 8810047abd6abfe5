---The backend of a snapshot that keeps nothing, and reads its files again for each list.
local Memory = require("kubestatus.backend.memory")
local dump = require("kubestatus.dump")
local kinds = require("kubestatus.kinds")
local local_scan = require("kubestatus.backend.local_scan")
local read = require("kubestatus.backend.read")

---@class kubestatus.Stream: kubestatus.Backend
---@field now? integer
---@field parts kubestatus.DumpPart[]
---@field census? kubestatus.Memory one record of each kind, once a pass has seen them all
local Stream = {}
Stream.__index = Stream

---@param parts kubestatus.DumpPart[]
---@param settings {namespace: string?, now: integer?, health: kubestatus.HealthScripts?}
---@return kubestatus.Stream
function Stream.new(parts, settings)
    return setmetatable({
        parts = parts,
        namespace = settings.namespace,
        now = settings.now,
        health = settings.health,
    }, Stream)
end

Stream.run, Stream.time = Memory.run, Memory.time

---One pass, which gives `take` the records of one kind and notes what kinds there are.
---@param key? string
---@param with_text? boolean
---@param take fun(records: kubestatus.Record[]): boolean?, string?, kubestatus.Failure?
---@return true?, string?, kubestatus.Failure?
function Stream:pass(key, with_text, take)
    local census, was_stopped = Memory.new({}), false
    local completed, message, why = dump.read(self.parts, {
        yields = "records",
        text = with_text,
        take = function(records)
            local wanted = {}
            for _, record in ipairs(records) do
                local own_key = kinds.key_of(record)
                if not census.collections[own_key] then census:append(record) end
                if own_key == key then wanted[#wanted + 1] = record end
            end
            local goes_on, problem, cause = take(wanted)
            was_stopped = not goes_on
            return goes_on, problem, cause
        end,
    })
    if completed and not was_stopped then self.census = census end
    return completed, message, why
end

---It knows once a pass has been made.
function Stream:lacks(resource)
    return self.census ~= nil and self.census:lacks(resource)
end

function Stream:kinds()
    if not self.census then
        local completed, message, why = self:pass(nil, false, function()
            return true
        end)
        if not completed then return nil, message, why end
    end
    return self.census:kinds()
end

function Stream:resolve(call, kind, api_version)
    local built_in = kinds.find(kinds.BUILT_IN, kind, api_version)
    if built_in then return built_in end
    local known, message, why = self:kinds()
    if not known then return nil, message, why end
    return self.census:resolve(call, kind, api_version)
end

function Stream:scan(_, resource, query, sink)
    if self:lacks(resource) then return true end
    local is_filtered = query.namespace or query.selector or query.field_selector
    if sink.yields ~= "records" and not is_filtered then
        return dump.read(self.parts, sink, self.now)
    end
    local take, message, why = local_scan(resource, query, sink, self.now)
    if not take then return nil, message, why end
    return self:pass(resource.key, sink.text or query.field_selector ~= nil, take)
end

function Stream:fetch(call, resource, namespace, name)
    local namesakes = Memory.new({})
    local sink = read.collector({ yields = "records", text = true }, function(record)
        if record.name == name then namesakes:append(record) end
    end)
    local completed, message, why = self:scan(call, resource, {}, sink)
    if not completed then return nil, message, why end
    return namesakes:fetch(call, resource, namespace, name)
end

return Stream
