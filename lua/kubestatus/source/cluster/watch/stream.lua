---One watch request, from a version until the server ends it.
local Exchange = require("kubestatus.source.cluster.exchange")
local clock = require("kubestatus.util.clock")
local core = require("kubestatus.core")
local errors = require("kubestatus.source.cluster.errors")
local failure = require("kubestatus.util.failure")
local list = require("kubestatus.source.cluster.list")
local tables = require("kubestatus.util.tables")

-- A quiet watch and a dead connection look the same, so both steps have a local deadline.
local OPENING_SECONDS, CLOSING_SECONDS = 10, 2

---@param call kubestatus.Call whose deadline this sets
---@param reflector kubestatus.Reflector which is told of the answer, each event and each piece
return function(call, reflector)
    local need, seconds = reflector.need, reflector.watch_seconds
    local resource, whole_seconds = need.resource, seconds + CLOSING_SECONDS
    -- Behind a proxy that buffers, it may open as late as its end. Only a list could stand in.
    local opening = math.max(OPENING_SECONDS, reflector:has_listed() and 0 or whole_seconds)
    call.deadline = clock.now() + opening
    local request = core.request("watch", resource, need.namespace)
    request.accept = list.accept(resource, need.text, "PartialObjectMetadata")
    request.timeout, request.once, request.fresh = math.huge, true, reflector.fresh
    request.query = tables.merged(list.selectors(need), {
        watch = 1,
        resourceVersion = reflector.version,
        allowWatchBookmarks = true,
        timeoutSeconds = seconds,
    })
    local exchange = Exchange.open(call, request)
    call.deadline = clock.now() + whole_seconds
    reflector:note_open()
    local options = { yields = "records", watch = true, text = need.text }
    options.kind, options.api_version = resource.kind, resource.api_version
    local reader = call:own(core.reader(options))
    for piece in exchange.read, exchange do
        local events = failure.within("cannot " .. request.action, reader.read, reader, piece)
        for _, event in ipairs(events) do
            local status = event.status
            if status then error(errors.from_status(request.action, status.code or 500, status)) end
            reflector:take_event(event.change, event.record)
        end
        reflector:take_bytes(not failure.try(reader.finish, reader))
    end
end
