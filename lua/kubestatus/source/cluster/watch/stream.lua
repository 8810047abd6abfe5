---One watch request, from a version until the server ends it.
local Exchange = require("kubestatus.source.cluster.exchange")
local clock = require("kubestatus.util.clock")
local core = require("kubestatus.core")
local errors = require("kubestatus.source.cluster.errors")
local failure = require("kubestatus.util.failure")
local list = require("kubestatus.source.cluster.list")
local tables = require("kubestatus.util.tables")
local url = require("kubestatus.source.cluster.url")

-- A quiet watch and a dead connection look the same, so both steps have a local deadline.
local OPENING_SECONDS, CLOSING_SECONDS = 10, 2

---@param call kubestatus.Call whose deadline this sets
---@param reflector kubestatus.Reflector which is told of the answer, each event and each piece
return function(call, reflector)
    local scope, seconds = reflector.scope, reflector.watch_seconds
    local resource, whole_seconds = scope.resource, seconds + CLOSING_SECONDS
    -- Behind a proxy that buffers, it may open as late as its end. Only a list could stand in.
    call.deadline = clock.now()
        + math.max(OPENING_SECONDS, reflector:has_listed() and 0 or whole_seconds)
    local request = tables.merged(url.request("watch", resource, scope.namespace), {
        accept = list.accept(resource, scope.text, "PartialObjectMetadata"),
        timeout = math.huge,
        once = true,
        fresh = reflector.fresh,
        query = tables.merged(list.selectors(scope), {
            watch = 1,
            resourceVersion = reflector.version,
            allowWatchBookmarks = true,
            timeoutSeconds = seconds,
        }),
    })
    local exchange = Exchange.open(call, request)
    call.deadline = clock.now() + whole_seconds
    reflector:note_open()
    local options = { yields = "records", watch = true, text = scope.text }
    options.kind, options.api_version = resource.kind, resource.api_version
    local reader = call:own(core.reader(options))
    for piece in exchange.read, exchange do
        for _, event in
            ipairs(failure.within("cannot " .. request.action, reader.read, reader, piece))
        do
            if event.status then
                error(errors.from_status(request.action, event.status.code or 500, event.status))
            end
            reflector:take_event(event.change, event.record)
        end
        reflector:take_bytes(not failure.try(reader.finish, reader))
    end
end
