---One watch request, from a version until the server ends it.
local Exchange = require("kubestatus.source.cluster.exchange")
local clock = require("kubestatus.util.clock")
local core = require("kubestatus.core")
local errors = require("kubestatus.source.cluster.errors")
local failure = require("kubestatus.util.failure")
local list = require("kubestatus.source.cluster.list")
local url = require("kubestatus.source.cluster.url")

---@class kubestatus.WatchRequest
---@field resource kubestatus.Resource
---@field query kubestatus.Query with the `resource_version` to start from
---@field seconds integer after which the server is to end it
---@field form kubestatus.Form
---@field fresh? boolean
---@field may_open_late? boolean as late as its end, when a proxy has to pass the answer on
---@field on_open fun()
---@field on_event fun(record: kubestatus.Record)
---@field on_piece fun(is_cut: boolean) after its events; whether it ends within another

-- A quiet watch and a dead connection look the same, so both steps have a local deadline.
local OPENING_SECONDS, CLOSING_SECONDS = 10, 2

---@param exchange kubestatus.Exchange
---@param reader kubestatus.Reader
---@param watch kubestatus.WatchRequest
local function read_events(exchange, reader, watch)
    local action = exchange.request.action
    for piece in exchange.read, exchange do
        for _, record in ipairs(failure.within("cannot " .. action, reader.read, reader, piece)) do
            if record.status then
                error(errors.from_status(action, record.status.code or 500, record.status))
            end
            watch.on_event(list.typed({ record }, watch.resource)[1])
        end
        watch.on_piece(failure.try(reader.finish, reader) == nil)
    end
end

---@param call kubestatus.Call
---@param watch kubestatus.WatchRequest
---@return true
local function stream(call, watch)
    local resource, query, needs_text = watch.resource, watch.query, watch.form == "text"
    local request = url.request("watch", resource, query.namespace)
    local whole_seconds = watch.seconds + CLOSING_SECONDS
    call.deadline = clock.now()
        + math.max(OPENING_SECONDS, watch.may_open_late and whole_seconds or 0)
    local exchange = Exchange.open(call, {
        action = request.action,
        path = request.path,
        accept = list.accept(
            resource,
            needs_text,
            watch.form == "metadata" and "PartialObjectMetadata" or nil
        ),
        timeout = math.huge,
        once = true,
        fresh = watch.fresh,
        query = {
            watch = 1,
            resourceVersion = query.resource_version,
            labelSelector = query.selector,
            fieldSelector = query.field_selector,
            allowWatchBookmarks = true,
            timeoutSeconds = watch.seconds,
        },
    })
    call.deadline = clock.now() + whole_seconds
    watch.on_open()
    local reader = call:own(core.reader({ yields = "records", watch = true, text = needs_text }))
    read_events(exchange, reader, watch)
    return true
end

---@param call kubestatus.Call
---@param watch kubestatus.WatchRequest
---@return true?, string?, kubestatus.Failure?
return function(call, watch)
    local ended, message, err = failure.public(call.scoped)(call, stream, call, watch)
    call.deadline = math.huge
    return ended, message, err
end
