---The backend of a cache's report, which is long work. It holds the records of one instant, so the
---host can have its turns while the cache goes on changing.
local Call = require("kubestatus.source.cluster.call")
local CacheMemory = require("kubestatus.cache.memory")
local core = require("kubestatus.core")
local read = require("kubestatus.backend.read")
local runtimes = require("kubestatus.source.cluster.runtime")
local tables = require("kubestatus.util.tables")

---@class kubestatus.CacheSnapshot: kubestatus.CacheMemory
local Snapshot = setmetatable({}, { __index = CacheMemory })
Snapshot.__index = Snapshot

---@param memory kubestatus.CacheMemory
---@param query kubestatus.Query the report's
---@return kubestatus.CacheSnapshot
function Snapshot.of(memory, query)
    local self = tables.merged(memory, { query = query })
    self.graph, self.collections = nil, {}
    for key, collection in pairs(memory.collections) do
        local batches = tables.extend({}, collection.batches)
        self.collections[key] = tables.merged(collection, { batches = batches })
    end
    return setmetatable(self, Snapshot)
end

Snapshot.of = core.atomic(Snapshot.of)

---There is never an answer to wait for, and the client may have been closed.
---@param call kubestatus.Call
---@return true
local function await(call)
    call:give_turn()
    return true
end

function Snapshot:run(body)
    local connection = self.api.connection
    local call = Call.new(connection, runtimes.for_turns(connection.runtime))
    call.await = await
    return CacheMemory.run(self, function()
        return body(call)
    end)
end

---A report does without the kinds that its source lacks, and names them.
function Snapshot:scan(call, resource, query, sink)
    if self:lacks(resource) then return true end
    return CacheMemory.scan(self, call, resource, query, sink)
end

---Only the report's own query can be refused. Relatives are sought among what the cache holds,
---though a cluster-scoped owner asks for those of every namespace.
function Snapshot:refusal(resource)
    return CacheMemory.refusal(self, resource, read.scope(self, resource, self.query).namespace)
end

return Snapshot
