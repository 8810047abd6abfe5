-- Reports of dumps, against counting the same dumps' pods: pods alone, whole clusters, and folders.
local cluster = require("bench.cluster")
local files = require("spec.support.files")
local json = require("spec.support.json")

local NOW = "2026-01-10T09:00:00Z"
local AS_TABLE, AS_JSON = { "report" }, { "report", "-o", "json" }

local function bounded(context, dump, words, floors, limit)
    local command = context.on_dump(dump, words)
    command.floors, command.floors_limit = floors, limit
    return command
end

-- Returns the race's entry for the report in JSON, and that report.
local function race(context, dump, floors, rounds, limit)
    local as_table = bounded(context, dump, AS_TABLE, floors, limit)
    local as_json = bounded(context, dump, AS_JSON, floors, limit)
    local floor = context.race_floor(dump, { as_table, as_json }, rounds)
    local report = json.decode(files.read(as_json.output))
    assert(report.pods.total == dump.counts.pods)
    assert(files.read(as_table.output):find(("%d pods: "):format(dump.counts.pods), 1, true))
    context.at_most("peak memory of pods --count", floor.megabytes, 20, " MB")
    return as_json, report
end

local function race_pods(context)
    local runs = {}
    for index, path in ipairs({ context.input, context.tenfold_input }) do
        local pods = context.count * (index == 1 and 1 or 10)
        context.report(("%d pods alone"):format(pods), "")
        local dump = { path = path, now = NOW, counts = { pods = pods } }
        runs[index] = race(context, dump, 3, index == 1 and 15 or 5, 5.5)
    end
    context.tenfold("report", runs[1], runs[2])
    -- Half as much again as 0.2 takes.
    context.at_most("its memory in all", runs[2].megabytes, 228, " MB", 290)
    os.remove(context.tenfold_input)
end

local function count_troubled(report)
    return report.total - (report.by_status.Current or 0)
end

local function race_cluster(context, about, options, floors, limit)
    local runs, reports = {}, {}
    for index, pods in ipairs({ 2000, 20000 }) do
        options.pods = pods
        local dump = cluster.write(options)
        local counts = dump.counts
        context.report(
            ("%d pods, %s"):format(pods, about),
            ("%d workloads, %d nodes, %d events"):format(
                counts.workloads,
                counts.nodes,
                counts.events
            )
        )
        runs[index], reports[index] = race(context, dump, floors, 9, limit)
        local troubled = options.nodes_lost and counts.deployments or counts.broken
        assert(
            reports[index].total == counts.workloads and count_troubled(reports[index]) == troubled
        )
        dump.remove()
    end
    for cause, count in pairs(reports[1].by_cause) do
        assert(reports[2].by_cause[cause] == 10 * count, cause)
    end
    context.tenfold("report", runs[1], runs[2])
    context.at_most("its memory in all", runs[2].megabytes, 150, " MB")
end

local function race_folder(context)
    local dump = cluster.write({ pods = 5000, broken = 1 / 3, folder = true })
    local cat = { name = "cat", argv = { "sh", "-c", 'cd "$0" && cat * >/dev/null', dump.path } }
    local ours = context.on_dump(dump, AS_JSON)
    context.report("5000 pods, in a folder with a file for each object", "")
    context.race({ cat, ours }, 5)
    assert(count_troubled(json.decode(files.read(ours.output))) == dump.counts.broken)
    context.at_most("CPU of report over cat's", ours.cpu / cat.cpu, 3, "x")
    dump.remove()
end

return function(context)
    race_cluster(context, "a third of the workloads broken", { broken = 1 / 3 }, 5, 6.5)
    race_cluster(context, "all nodes lost", { nodes_lost = true }, 8)
    race_folder(context)
    race_pods(context)
end
