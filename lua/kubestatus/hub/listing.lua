---One reading of all that is in a feed's scope.
local Retries = require("kubestatus.hub.retries")
local clock = require("kubestatus.util.clock")
local failure = require("kubestatus.util.failure")
local kinds = require("kubestatus.source.kinds")
local list = require("kubestatus.source.cluster.list")
local read = require("kubestatus.backend.read")

---@class kubestatus.Listed
---@field records kubestatus.Record[]
---@field version? string from which a watch can go on

---@class kubestatus.Feed
---@field gets_until? number it may not be listed, so its one object is fetched by name

local M = {}

---@param feed kubestatus.Feed
---@param call kubestatus.Call
---@return kubestatus.Listed?, string?, kubestatus.Failure?
function M.read(feed, call)
    local scope, fresh = feed.scope, feed.fresh
    local _, message, err
    feed.fresh = nil
    if clock.now() >= (feed.gets_until or 0) then
        local sink = { yields = "records", text = feed.form == "text" }
        read.collector(sink, function(record)
            return feed.mirror:intern(record)
        end)
        sink.metadata_only = feed.form == "metadata"
        _, message, err = failure.public(list.scan)(call, scope.resource, scope, sink, fresh)
        if not err then return { records = sink.items, version = sink.resource_version } end
        if err.http_status or sink.items[1] then feed.hub.has_answered = true end
        local may_get = scope.name and err.code == "forbidden"
        feed.gets_until = may_get and clock.now() + Retries.FORBIDDEN_RETRY_DELAY or nil
    end
    if feed.gets_until then
        local record
        record, message, err =
            feed.hub.api:fetch(call, scope.resource, scope.namespace, scope.name, fresh)
        if record or err and err.absent == "object" then return { records = { record } } end
        feed.gets_until = nil
    end
    if err and err.absent == "kind" then
        local is_built_in = kinds.by_key[scope.resource.key] == scope.resource
        local found, problem, absence = feed.hub.api:rediscover(call, scope.resource)
        if failure.is_absent_kind(absence) then
            -- The objects of a definition are deleted with it.
            if not is_built_in then return { records = {} } end
            return nil, problem, absence
        end
        if not is_built_in then scope.resource = found or scope.resource end
    end
    read.blame_selector(scope, err)
    return nil, message, err
end

return M
