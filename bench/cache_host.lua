-- The half of bench/cache.lua that runs in a host. It prints one line of JSON: its resident memory,
-- and for each work the longest pause and how many pods it gave. A pause is the CPU time between
-- two turns of a 1 ms timer, so other processes' use of the same cores does not count.
local json = require("kubestatus.json")

local EVERY_POD = { kind = "pods", selector = "round" }
local CHANGED = { selector = "round notin (1)" }
local FIELDS = { fields = { ip = ".status.podIP", images = ".spec.containers[*].image" } }

local AFTER_REPORT = "a relist that collects a report"

local function ignore() end

-- A name, how many pods it must give, and the method with its arguments.
local function reads(settings)
    local all, changed = settings.count, settings.changed
    local pod, by_label = "pod/" .. settings.sample, { selector = "round=" .. settings.relists + 2 }
    local by_json = { kind = "pods", field_selector = "spec.schedulerName!=none" }
    return {
        { "pods by a label, building the index", changed, "pods", by_label },
        { "explain by name, building the graph", 1, "explain", pod },
        { "pods", all, "pods" },
        { "pods with fields", all, "pods", FIELDS },
        {
            "pods by a field of their JSON",
            all,
            "pods",
            { field_selector = by_json.field_selector },
        },
        { "each_pod", all, "each_pod", {}, ignore },
        { "tally", all, "tally" },
        { "tally by a selector", changed, "tally", CHANGED },
        { "list by a selector", changed, "list", "pods", CHANGED },
        { "list with fields", all, "list", "pods", FIELDS },
        { "each", all, "each", "pods", {}, ignore },
        { "get by name", 1, "get", pod },
        { "get by a selector", changed, "get", { kind = "pods", selector = CHANGED.selector } },
        { "status by a selector", all, "status", EVERY_POD },
        { "status by a field of their JSON", all, "status", by_json },
        { "explain by a selector", all, "explain", EVERY_POD },
        { "report by a selector", changed, "report", CHANGED },
        { "endpoints", settings.endpoints, "endpoints", "svc/web" },
    }
end

local function count_of(result)
    return type(result) == "number" and result or result.total or result[1] and #result or 1
end

local function resident_megabytes()
    local file = assert(io.open("/proc/self/status"))
    local kilobytes = file:read("*a"):match("VmRSS:%s*(%d+)")
    file:close()
    return kilobytes / 1024
end

-- glibc puts off joining small free chunks until a large one is asked for.
local function collect()
    collectgarbage()
    return ("x"):rep(10000)
end

local Host = {}
Host.__index = Host

function Host:keep_ticking()
    while true do
        local last_turn = os.clock()
        self.sleep(0.001)
        self.longest = math.max(self.longest, os.clock() - last_turn)
    end
end

-- Once memory has been measured, a work meets no garbage but its own.
function Host:measure(name, expected, work, ...)
    if self.starts_clean then collect() end
    self.sleep(0.01)
    self.longest = 0
    local count = count_of(assert(work(...)))
    self.sleep(0.01)
    assert(count == expected, ("%s gave %d pods, and not %d"):format(name, count, expected))
    table.insert(self.pauses, { name = name, milliseconds = self.longest * 1000 })
end

function Host:start(options)
    options.max_age = "1h"
    local cache = self.client:cache(nil, options)
    self.spawn(function()
        assert(cache:run())
    end)
    return cache
end

function Host:await(condition)
    repeat
        self.sleep(0.02)
    until condition()
    return true
end

-- The server ends the watch as expired, and its next list has that many pods changed.
function Host:relist(cache, changed)
    local version = assert(cache:version())
    assert(self.client:request({ path = "/expire?changed=" .. changed }))
    self:await(function()
        return assert(cache:version()) == version + changed
    end)
    return assert(cache:tally({ selector = "round notin (1)" }))
end

function Host:report(cache)
    self:measure("report", self.settings.count, function()
        local report = assert(cache:report(nil, { now = self.settings.now }))
        self.by_status = report.by_status
        return report
    end)
    table.insert(self.megabytes, resident_megabytes())
end

function Host:measure_callbacks()
    local count, calls, cache = self.settings.count, 0, nil
    local function on_change()
        calls = calls + 1
    end
    self:measure("a list, with on_change", count, function()
        cache = self:start({ on_change = on_change, shared = self.dictionary })
        return self:await(function()
            return calls >= count
        end) and calls
    end)
    self:measure("a relist of all, with on_change", count, self.relist, self, cache, count)
    if not self.dictionary then return end
    local reader = self.client:cache(nil, { max_age = "1h", shared = self.dictionary })
    self:measure("tally, loading a shared journal", count, reader.tally, reader)
end

function Host:run()
    local settings, cache = self.settings, nil
    self:measure("a list", settings.count, function()
        cache = self:start({})
        return self:await(function()
            return cache:version()
        end) and cache:tally()
    end)
    table.insert(self.megabytes, resident_megabytes())
    self:report(cache)
    for _ = 1, settings.relists do
        self:measure(AFTER_REPORT, settings.changed, self.relist, self, cache, settings.changed)
        self:report(cache)
    end
    self.starts_clean = true
    self:measure("a relist", settings.changed, self.relist, self, cache, settings.changed)
    for _, read in ipairs(reads(settings)) do
        self:measure(read[1], read[2], cache[read[3]], cache, (table.unpack or unpack)(read, 4))
    end
    cache:stop()
    self.sleep(0.2)
    self:measure_callbacks()
    return { pauses = self.pauses, megabytes = self.megabytes, by_status = self.by_status }
end

---`host` has client, settings, spawn, sleep and, in nginx, a shared dictionary.
return function(host)
    host.longest, host.pauses, host.megabytes = 0, {}, {}
    setmetatable(host, Host)
    host.spawn(function()
        host:keep_ticking()
    end)
    host.spawn(function()
        local has_ended, result = pcall(host.run, host)
        io.stdout:write(json.encode(has_ended and result or { problem = tostring(result) }), "\n")
        io.stdout:flush()
    end)
end
