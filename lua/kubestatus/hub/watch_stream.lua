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
---@return true?, string?, kubestatus.Failure?
local function read_events(exchange, reader, watch)
    local action = exchange.request.action
    while true do
        local piece, message, err = exchange:read()
        if err then return nil, message, err end
        if not piece then return true end
        local records
        records, message, err =
            failure.within_returned("cannot " .. action, failure.public(reader.read)(reader, piece))
        if not records then return nil, message, err end
        for _, record in ipairs(records) do
            if record.status then
                return errors.from_status(action, record.status.code or 500, record.status)
            end
            watch.on_event(list.typed({ record }, watch.resource)[1])
        end
        watch.on_piece(failure.public(reader.finish)(reader) == nil)
    end
end

---@param call kubestatus.Call
---@param watch kubestatus.WatchRequest
---@return true?, string?, kubestatus.Failure?
return function(call, watch)
    local resource, query, needs_text = watch.resource, watch.query, watch.form == "text"
    local path, message, err = url.path(resource, query.namespace)
    if not path then return nil, message, err end
    local whole_seconds = watch.seconds + CLOSING_SECONDS
    call.deadline = clock.now()
        + math.max(OPENING_SECONDS, watch.may_open_late and whole_seconds or 0)
    local exchange, ended
    exchange, message, err = Exchange.open(call, {
        action = errors.action("watch", resource, query.namespace),
        path = path,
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
    if exchange then
        call.deadline = clock.now() + whole_seconds
        watch.on_open()
        local reader =
            call:own(core.reader({ yields = "records", watch = true, text = needs_text }))
        ended, message, err = read_events(exchange, reader, watch)
        call:release(reader)
        exchange:close()
    end
    call.deadline = math.huge
    return ended, message, err
end
