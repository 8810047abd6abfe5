-- Reports of dumps, against counting the same dumps' pods: pods alone, and whole clusters.
local cluster = require("bench.cluster")
local files = require("spec.support.files")
local json = require("spec.support.json")

local NOW = "2026-01-10T09:00:00Z"

local function command(words, path, about)
    local argv = { "bin/kubestatus", "--from", path, "--now", NOW, table.unpack(words) }
    return { name = table.concat(words, " ") .. ", " .. about, argv = argv }
end

-- Returns the race's entry for the report in JSON, and that report.
local function race(context, path, pods, about, rounds)
    local count = command({ "pods", "--count", "-o", "json" }, path, about)
    local as_table = command({ "report" }, path, about)
    local as_json = command({ "report", "-o", "json" }, path, about)
    context.race({ count, as_table, as_json }, rounds)
    local report = json.decode(files.read(as_json.output))
    assert(json.decode(files.read(count.output)).total == pods and report.pods.total == pods)
    assert(files.read(as_table.output):find(("%d pods: "):format(pods), 1, true))
    context.at_most("CPU of report over pods --count", as_table.cpu / count.cpu, 3, "x")
    context.at_most("the same, as JSON", as_json.cpu / count.cpu, 3, "x")
    context.at_most("peak memory of pods --count", count.megabytes, 20, " MB")
    return as_json, report
end

local function compare_sizes(context, small, large)
    context.at_most("CPU of report, ten times the input", large.cpu / small.cpu, 12, "x")
    context.at_most("its peak memory", large.megabytes / small.megabytes, 10, "x")
end

local function race_pods(context)
    local few, many = context.count, context.count * 10
    local small = race(context, context.input, few, few .. " pods", 15)
    local large = race(context, context.tenfold_input, many, many .. " pods", 5)
    compare_sizes(context, small, large)
    context.at_most("the same, in all", large.megabytes, 150, " MB")
    os.remove(context.tenfold_input)
end

local function race_clusters(context)
    local runs = {}
    for index, pods in ipairs({ 2000, 20000 }) do
        local dump = cluster.write({ pods = pods, broken = 1 / 3 })
        runs[index] = context.on_dump(dump, { "report", "-o", "json" })
        runs[index].floors = 5
        context.race_floor(dump, { runs[index] }, 5)
        assert(json.decode(files.read(runs[index].output)).total == dump.counts.workloads)
        dump.remove()
    end
    context.tenfold("report", runs[1], runs[2])
end

return function(context)
    race_pods(context)
    race_clusters(context)
end
