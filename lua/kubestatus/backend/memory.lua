---The backend of a snapshot and of a cache: records in memory.
local core = require("kubestatus.core")
local failure = require("kubestatus.util.failure")
local kinds = require("kubestatus.source.kinds")
local local_scan = require("kubestatus.backend.local_scan")
local read = require("kubestatus.backend.read")
local tables = require("kubestatus.util.tables")

---The records of one kind.
---@class kubestatus.Collection
---@field resource kubestatus.Resource
---@field batches kubestatus.Record[][] in the order of a list
---@field by_name table<string, table<string, kubestatus.Record>> in a dump; then by namespace

---@class kubestatus.Memory: kubestatus.Backend
---@field resources kubestatus.Resource[] the built-in kinds, then the others as they came
---@field collections table<string, kubestatus.Collection> by resource key
---@field now? integer a fixed time to judge at
---@field description string for messages
local Memory = { description = "the dump" }
Memory.__index = Memory

local extend_atomically = core.atomic(tables.extend)

---@param settings {namespace: string?, now: integer?, health: kubestatus.HealthScripts?}
---@return kubestatus.Memory
function Memory.new(settings)
    local fields =
        { graph = core.graph(), resources = tables.extend({}, kinds.BUILT_IN), collections = {} }
    return setmetatable(tables.merged(settings, fields), Memory)
end

---@param resource kubestatus.Resource
---@return kubestatus.Collection
function Memory:collection_for(resource)
    if not self.collections[resource.key] then
        self.collections[resource.key] = { resource = resource, batches = {}, by_name = {} }
        self.graph:note_read(resource.kind, resource.api_version)
        if kinds.of[resource.kind] ~= resource then table.insert(self.resources, resource) end
    end
    return self.collections[resource.key]
end

---Adds a dump's record. Lists keep the dump's order, and every record in it.
---@param record kubestatus.Record
function Memory:append(record)
    local collection = self.collections[kinds.key_of(record)]
        or self:collection_for(kinds.guess(record))
    collection.batches[1] = collection.batches[1] or {}
    table.insert(collection.batches[1], record)
    local namesakes = collection.by_name[record.name or ""] or {}
    collection.by_name[record.name or ""], namesakes[record.namespace or ""] = namesakes, record
    self.graph:put(record.model)
end

---@param collection kubestatus.Collection
---@param name string
---@return table<string, kubestatus.Record> by namespace, "" for none
function Memory.find(_, collection, _, name)
    return collection.by_name[name] or {}
end

function Memory.run(_, body)
    return body()
end

function Memory:time()
    return self.now
end

function Memory:lacks(resource)
    return not self.collections[resource.key]
end

function Memory:kinds()
    return self.resources
end

---An object is the same in every version of its API, so only the group has to match.
function Memory:resolve(_, kind, api_version)
    local name = api_version and kind .. "." .. kinds.split(api_version) or kind
    local resource = kinds.find(self.resources, name)
    if resource then return resource end
    return failure.public(kinds.raise_unknown)(self.resources, kind, api_version, self.description)
end

function Memory:scan(call, resource, query, sink)
    local take, message, err = local_scan(resource, query, sink, self:time())
    if not take then return nil, message, err end
    local collection = self.collections[resource.key]
    -- The list is copied, since a callback may yield and a cache then change.
    for _, batch in ipairs(collection and extend_atomically({}, collection.batches) or {}) do
        local goes_on
        goes_on, message, err = take(batch)
        if err then return nil, message, err end
        if not goes_on then break end
        if call then call:give_turn() end
    end
    return true
end

function Memory:fetch(_, resource, namespace, name)
    local collection = self.collections[resource.key]
    local namesakes = collection and self:find(collection, namespace, name) or {}
    local namespaces = tables.sorted_keys(namesakes)
    if not namespace and #namespaces > 1 then
        local message = "there is a %s named %s in each of the namespaces %s; say which"
        return failure.new(
            "input",
            message:format(resource.kind, name, table.concat(namespaces, ", "))
        )
    end
    local record = namesakes[namespace or namespaces[1]]
    if record then return record end
    return read.not_found(resource.kind, namespace, name)
end

return Memory
