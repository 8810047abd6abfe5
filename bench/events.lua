-- The cost of an event, and memory over many. A scripted server sends them, because a real one
-- would take many minutes to make 100,000.
local files = require("spec.support.files")
local ks = require("kubestatus")
local mock_server = require("spec.support.mock_server")

local ROUNDS = 3
local JOB = '{"kind":"Job","apiVersion":"batch/v1",'
    .. '"metadata":{"name":"j%d","namespace":"n","uid":"u%d","resourceVersion":"%d"},'
    .. '"status":{"active":%d,"conditions":[{"type":"Complete","status":"%s"}]}}'
local EMPTY = '{"kind":"List","metadata":{"resourceVersion":"1"},"items":[]}'

local function event(change, number, version, is_complete)
    local job = JOB:format(number, number, version, version, is_complete and "True" or "False")
    return ('{"type":"%s","object":%s}\n'):format(change, job)
end

local function client_for(events_path)
    local mock = mock_server.start({
        { match = "/jobs%?.*watch=1", file = events_path },
        { match = "watch=1", chunks = { "\n" }, hang = true },
        { match = "limit=", body = EMPTY },
    })
    return assert(ks.connect({ server = mock.url, namespace = "n" })), mock
end

---Returns a function that takes the CPU time of one such wait.
local function timed_wait(target_count, event_count)
    local events, targets = {}, {}
    for version = 1, event_count do
        events[version] = event("MODIFIED", version % target_count + 1, version)
    end
    for number = 1, target_count do
        targets[number] = "job/j" .. number
        events[#events + 1] = event("MODIFIED", number, #events + 1, true)
    end
    local path = files.temp_file(table.concat(events))
    return function()
        local client, mock = client_for(path)
        collectgarbage()
        local started = os.clock()
        assert(#assert(client:wait(targets)).targets == target_count)
        local spent = os.clock() - started
        mock:stop()
        return spent
    end
end

-- A target costs several events' worth to set up and to finish. The difference between two waits
-- for the same targets leaves that out. Each wait counts with the least time of its rounds.
local function microseconds_per_event(few, many)
    local base, more, least = 5000, 30000, {}
    local waits = {
        timed_wait(few, base),
        timed_wait(few, base + more),
        timed_wait(many, base),
        timed_wait(many, base + more),
    }
    for _ = 1, ROUNDS do
        for index, wait in ipairs(waits) do
            least[index] = math.min(least[index] or math.huge, wait())
        end
    end
    return (least[2] - least[1]) / more * 1e6, (least[4] - least[3]) / more * 1e6
end

local function cache_growth()
    local events, alive, total = {}, 100, 100000
    for number = 1, total / 2 + alive do
        events[#events + 1] = event("ADDED", number, #events + 1)
        events[#events + 1] = number > alive and event("DELETED", number - alive, #events + 1)
            or nil
    end
    local client, mock = client_for(files.temp_file(table.concat(events)))
    events = nil -- luacheck: ignore 311
    local cache, kilobytes = client:cache({}, { kinds = { "jobs" } }), {}
    collectgarbage()
    collectgarbage() -- what had a finaliser takes a second cycle
    local baseline = collectgarbage("count")
    cache:run({
        abort = function()
            if (cache:version() or 0) >= (#kilobytes + 1) * total / 10 then
                collectgarbage()
                kilobytes[#kilobytes + 1] = collectgarbage("count") - baseline
            end
            return #kilobytes == 10
        end,
    })
    mock:stop()
    -- A sample may include a batch of changes on its way in, which is not growth.
    return math.min(table.unpack(kilobytes, 1, 3)), math.min(table.unpack(kilobytes, 8, 10))
end

return function(context)
    local few, many = microseconds_per_event(500, 5000)
    context.report(
        "CPU for an event, 500 and 5,000 targets",
        ("%.1f and %.1f us"):format(few, many)
    )
    context.at_most("the second against the first", many / few, 1.5, "x")
    local early, late = cache_growth()
    context.report(
        "a cache's heap, early and late in 100,000 events",
        ("%.0f and %.0f KB"):format(early, late)
    )
    context.at_most("its growth", late - early, 100, " KB")
end
