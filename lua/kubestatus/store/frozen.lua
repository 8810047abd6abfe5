---A store over a dump. It gives each object once, and then nothing ever changes.
local Mirror = require("kubestatus.store.mirror")
local read = require("kubestatus.backend.read")
local tables = require("kubestatus.tables")

---@class kubestatus.FrozenStore: kubestatus.Store
---@field package shelves table<string, kubestatus.Feed> by resource key
local Frozen = {}
Frozen.__index = Frozen

---@param feed kubestatus.Feed
---@return boolean
local function is_synced(feed)
    return feed.is_synced == true
end

---@param backend kubestatus.Backend
---@return kubestatus.FrozenStore
function Frozen.new(backend)
    return setmetatable({ api = backend, changes = {}, shelves = {} }, Frozen)
end

function Frozen:look_up(kind, api_version)
    local resource, message = self.api:resolve(nil, kind, api_version)
    if not resource then return { problem = message, is_absent = true, is_unrecorded = true } end
    if not self.api:lacks(resource) then return { resource = resource } end
    message = "the dump holds no " .. resource.plural
    return { resource = resource, problem = message, is_unrecorded = true }
end

function Frozen:is_settled()
    return #self.changes == 0
end

function Frozen:feed_for(resource)
    return self.shelves[resource.key]
end

function Frozen:follow(resource, need)
    local feed = self.shelves[resource.key]
        or {
            confirm = is_synced,
            is_missing = need.is_optional and self.api:lacks(resource),
            mirror = Mirror.new(resource, function(change)
                table.insert(self.changes, change)
            end),
        }
    self.shelves[resource.key], feed.is_synced = feed, not feed.is_missing
    feed.has_given_up = feed.is_missing
    local records, message, why
    if need.name then
        records, message, why = self.api:fetch(nil, resource, need.namespace, need.name)
        records = { records }
    else
        local query = tables.merged(need, { all_namespaces = not need.namespace })
        records, message, why = read.records(self.api, nil, resource, query)
    end
    if why and why.code ~= "not_found" then
        self.message, self.failure = message, why
    end
    for _, record in ipairs(records or {}) do
        if not feed.mirror.records[record.uid] then feed.mirror:put(record) end
    end
    return feed
end

return Frozen
