---The backend of a snapshot and of a cache: records in memory. Its reads never yield.
local Family = require("kubestatus.family")
local failure = require("kubestatus.failure")
local kinds = require("kubestatus.kinds")
local local_scan = require("kubestatus.backend.local_scan")
local read = require("kubestatus.backend.read")
local tables = require("kubestatus.tables")

---The records of one kind.
---@class kubestatus.Shelf
---@field by_name table<string, table<string, kubestatus.Record>> then by namespace, "" for none
---@field ordered? kubestatus.Record[] nil after a change, until it is needed again

---@class kubestatus.Memory: kubestatus.Backend
---@field resources kubestatus.Resource[] the built-in kinds, then the others as they came
---@field shelves table<string, kubestatus.Shelf> by resource key
---@field description string for messages
local Memory = { description = "the dump" }
Memory.__index = Memory

---@param settings {namespace: string?, now: integer?, health: kubestatus.HealthScripts?}
---@return kubestatus.Memory
function Memory.new(settings)
    local fields =
        { family = Family.new(), resources = tables.extend({}, kinds.BUILT_IN), shelves = {} }
    return setmetatable(tables.merged(settings, fields), Memory)
end

---@param resource kubestatus.Resource
---@return kubestatus.Shelf
function Memory:shelf_for(resource)
    if not self.shelves[resource.key] then
        self.shelves[resource.key] = { by_name = {}, ordered = {} }
        if kinds.of[resource.kind] ~= resource then table.insert(self.resources, resource) end
    end
    return self.shelves[resource.key]
end

---@param shelf kubestatus.Shelf
---@param name string?
---@param namespace string?
---@param record kubestatus.Record?
local function file_under(shelf, name, namespace, record)
    local namesakes = shelf.by_name[name or ""] or {}
    namesakes[namespace or ""] = record
    shelf.by_name[name or ""] = next(namesakes) and namesakes or nil
end

---Adds a dump's record. Lists keep the dump's order, and every record in it.
---@param record kubestatus.Record
function Memory:append(record)
    local shelf = self.shelves[kinds.key_of(record)] or self:shelf_for(kinds.guess(record))
    shelf.ordered[#shelf.ordered + 1] = record
    file_under(shelf, record.name, record.namespace, record)
    self.family:add(record)
end

---Applies a change in the cluster.
---@param change kubestatus.Change
function Memory:apply(change)
    local record, shelf = change.record, self:shelf_for(change.resource)
    shelf.ordered = nil
    if change.type == "DELETED" then
        file_under(shelf, record.name, record.namespace, nil)
        self.family:remove(record)
    else
        file_under(shelf, record.name, record.namespace, record)
        self.family:add(record)
    end
end

---@param shelf kubestatus.Shelf
---@return kubestatus.Record[]
local function in_order(shelf)
    if shelf.ordered then return shelf.ordered end
    local by_key = {}
    for name, namesakes in pairs(shelf.by_name) do
        for namespace, record in pairs(namesakes) do
            by_key[namespace .. "/" .. name] = record
        end
    end
    shelf.ordered = tables.sorted_values(by_key)
    return shelf.ordered
end

function Memory.run(_, body)
    return body()
end

function Memory:lacks(resource)
    return not self.shelves[resource.key]
end

function Memory:kinds()
    return self.resources
end

---An object is the same in every version of its API, so only the group has to match.
function Memory:resolve(_, kind, api_version)
    local name = api_version and kind .. "." .. kinds.split(api_version) or kind
    local resource = kinds.find(self.resources, name)
    if resource then return resource end
    return kinds.unknown(self.resources, kind, api_version, self.description)
end

function Memory:scan(_, resource, query, sink)
    local take, message, why = local_scan(resource, query, sink, self.now)
    local shelf = self.shelves[resource.key]
    if take and shelf then
        message, why = select(2, take(in_order(shelf)))
    end
    if why then return nil, message, why end
    return true
end

function Memory:fetch(_, resource, namespace, name)
    local shelf = self.shelves[resource.key]
    local namesakes = shelf and shelf.by_name[name] or {}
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
