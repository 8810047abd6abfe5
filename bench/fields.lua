-- Four fields of each pod: in memory, from a dump and from a real API server.
local cjson = require("cjson")
local files = require("spec.support.files")
local ks = require("kubestatus")

local RUNS, PASSES = 5, 3

local FIELDS = {
    ip = ".status.podIP",
    images = ".spec.containers[*].image",
    cpu = ".spec.containers[*].resources.requests.cpu",
    annotations = ".metadata.annotations",
}
local COLUMNS = "custom-columns=NAME:.metadata.name,IP:%s,IMAGES:%s,CPU:%s"

local STREAM = [[
    package.path, package.cpath = "lua/?.lua;lua/?/init.lua", "build/lua5.4/?.so;" .. package.cpath
    local dump = assert(require("kubestatus").snapshot({ path = arg[1], stream = true }))
    local query = { fields = arg[3] and require("cjson").decode(arg[3]) }
    local function visit() end
    if arg[2] == "each" then print(assert(dump:each("pods", query, visit))) end
    if arg[2] == "each_pod" then print(assert(dump:each_pod(query, visit))) end
]]

-- As in scan.lua, the last pass counts: the first runs in the heap that another contender has left.
local function timed(work, ...)
    local started
    for _ = 1, PASSES do
        collectgarbage()
        started = os.clock()
        assert(work(...))
    end
    return os.clock() - started
end

local function race_scans(context)
    local text, options = files.read(context.input), { fields = FIELDS }
    local seconds, ratios = { decode = {}, plain = {}, fields = {} }, {}
    for run = 1, RUNS do
        seconds.decode[run] = timed(cjson.decode, text)
        seconds.plain[run] = timed(ks.scan, text)
        seconds.fields[run] = timed(ks.scan, text, options)
        ratios[run] = seconds.decode[run] / seconds.fields[run]
    end
    local items = cjson.decode(text).items
    for index, summary in ipairs(assert(ks.scan(text, options))) do
        local pod, fields = items[index], summary.fields
        assert(fields.ip == pod.status.podIP and #fields.images == #pod.spec.containers)
    end
    for _, row in ipairs({
        { "lua-cjson, decoding only", seconds.decode },
        { "ks.scan", seconds.plain },
        { "ks.scan with four fields", seconds.fields },
    }) do
        context.report(row[1], ("%.1f ms"):format(context.median(row[2]) * 1000))
    end
    context.at_least("with four fields against lua-cjson", context.median(ratios), 15, 13)
end

local function race_dumps(context)
    local script, paths = files.temp_file(STREAM), cjson.encode(FIELDS)
    local function stream(name, ...)
        return { name = name, argv = { "lua5.4", script, context.input, ... } }
    end
    local runs = {
        stream("each_pod with four fields", "each_pod", paths),
        stream("each with four fields", "each", paths),
        stream("each, whole objects", "each"),
    }
    context.race(runs, 3)
    for _, run in ipairs(runs) do
        assert(tonumber(files.read(run.output)) == context.count, run.name)
        context.at_most("peak memory of " .. run.name, run.megabytes, 30, " MB")
    end
end

local function race_lists(context)
    local plane, columns = context.plane, COLUMNS:format(FIELDS.ip, FIELDS.images, FIELDS.cpu)
    local arguments = { "pods", "-n", context.namespace, "-o", columns }
    local ours = {
        name = "kubestatus pods -o custom-columns",
        argv = { "bin/kubestatus", "--kubeconfig", plane.kubeconfig, table.unpack(arguments) },
    }
    local kubectl = {
        name = "kubectl get pods -o custom-columns",
        argv = plane:kubectl_argv({ "get", table.unpack(arguments) }),
        rounds = 3,
    }
    context.race({ ours, kubectl }, 5)
    assert(files.read(ours.output) == files.read(kubectl.output), "they print different text")
    context.at_least("client CPU against kubectl", kubectl.cpu / ours.cpu, 10)
end

return function(context)
    race_scans(context)
    race_dumps(context)
    race_lists(context)
end
