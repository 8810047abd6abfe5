---Has a store follow what can explain an object.
local kinds = require("kubestatus.kinds")
local related = require("kubestatus.backend.related")

local M = {}

---@param store kubestatus.Store
---@param record kubestatus.Record
---@return kubestatus.Resource[] followed
function M.follow(store, record)
    local owned, has_events, labels = related.needs(record)
    -- What a cluster-scoped object owns may be anywhere, and watching everywhere takes rights
    -- that the other targets' feeds would then depend on.
    if not record.namespace then return {} end
    local followed = {}
    for index, resource in ipairs(owned) do
        store:follow(
            resource,
            { namespace = record.namespace, selector = labels, is_optional = true }
        )
        followed[index] = resource
    end
    if has_events then
        -- The events of pods that do not exist yet cannot be asked for by uid.
        local its_own = #owned == 0 and "involvedObject.uid=" .. record.uid or nil
        store:follow(
            kinds.of.Event,
            { namespace = record.namespace, field_selector = its_own, is_optional = true }
        )
        followed[#followed + 1] = kinds.of.Event
    end
    return followed
end

---@param store kubestatus.Store
---@param record kubestatus.Record
---@param followed kubestatus.Resource[]
---@return string[]? kinds that could not be read
function M.missing(store, record, followed)
    local missing = {}
    for _, resource in ipairs(followed) do
        local feed = store:feed_for(resource, record.namespace)
        if feed and feed.is_missing then missing[#missing + 1] = resource.kind end
    end
    return #missing > 0 and missing or nil
end

---@param store kubestatus.Store
---@param record kubestatus.Record
---@param followed kubestatus.Resource[]
---@return string? why a kind that may be read is out of touch
function M.problem(store, record, followed)
    for _, resource in ipairs(followed) do
        local feed = store:feed_for(resource, record.namespace)
        if feed and feed.problem and not feed.has_given_up then return feed.problem end
    end
    return nil
end

return M
