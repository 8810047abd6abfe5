-- What the parts of the benchmark share: the loaded control plane, the input, and measuring.
local control_plane = require("spec.support.control_plane")
local files = require("spec.support.files")
local json = require("spec.support.json")
local process = require("spec.support.process")

local M = { namespace = "bench", missed = 0, short = 0 }

local PODS, LOADERS = 10000, 4
local INPUT = os.getenv("INPUT") ~= "" and os.getenv("INPUT") or nil

function M.note(text)
    io.stderr:write("(", text, ")\n")
end

---`met` is nil for a figure that has no target. One that `is_tolerated` is short, and not missed.
function M.report(label, value, target, met, is_tolerated)
    local word = met and "ok" or is_tolerated and "short" or "MISS"
    local verdict = target and ("%-5s %s"):format(word, target) or ""
    print((("  %-58s %-26s %s"):format(label, value, verdict):gsub(" +$", "")))
    if word == "short" then M.short = M.short + 1 end
    if target and word == "MISS" then M.missed = M.missed + 1 end
end

local function bound(words, target, unit, limit)
    local text = ("%s %g%s"):format(words, target, unit)
    return limit and ("%s; fails beyond %g%s"):format(text, limit, unit) or text
end

-- `limit` is only for a target that docs/performance.md shows to be out of reach. It keeps the
-- figure from getting worse.

function M.at_least(label, ratio, least, limit)
    local target = bound("at least", least, "x", limit)
    M.report(label, ("%.1fx"):format(ratio), target, ratio >= least, limit and ratio >= limit)
end

function M.at_most(label, value, most, unit, limit)
    local figure = (unit == "x" and "%.2f%s" or "%.1f%s"):format(value, unit)
    local target = bound("at most", most, unit, limit)
    M.report(label, figure, target, value <= most, limit and value <= limit)
end

function M.median(values)
    table.sort(values)
    return values[math.floor((#values + 1) / 2)]
end

---Runs the commands in turn, round after round, so that a slow spell of the machine hits them all.
---Each gets its median `wall`, `cpu` and `megabytes`, and `output`, the path of its last stdout.
---One that is to exit with other than 0 gives its `code`.
function M.measure(commands, rounds)
    local samples = {}
    for round = 1, rounds do
        for index, command in ipairs(commands) do
            samples[index] = samples[index] or { wall = {}, cpu = {}, megabytes = {} }
            command.output = command.output or files.temp_file("")
            if round <= (command.rounds or rounds) then
                local argv = { "build/bench/measure", command.output, table.unpack(command.argv) }
                local result = process.run(argv, { timeout = 600 })
                assert(result.code == (command.code or 0), command.name .. ": " .. result.stderr)
                local wall, cpu, kilobytes = result.stdout:match("(%S+) (%S+) (%S+)")
                local own = samples[index]
                own.wall[round], own.cpu[round], own.megabytes[round] =
                    tonumber(wall), tonumber(cpu), kilobytes / 1024
            end
        end
    end
    for index, command in ipairs(commands) do
        for measure, values in pairs(samples[index]) do
            command[measure] = M.median(values)
        end
        command.least_cpu = samples[index].cpu[1]
    end
end

---Measures the commands, and reports each.
function M.race(commands, rounds)
    M.measure(commands, rounds)
    for _, command in ipairs(commands) do
        M.report(
            command.name,
            ("%.3f s, CPU %.3f s, %.0f MB"):format(command.wall, command.cpu, command.megabytes)
        )
    end
end

---A race's entry that runs the command on a dump, which has a `path` and a `now`.
function M.on_dump(dump, words, code)
    local argv = { "bin/kubestatus", "--from", dump.path, "--now", dump.now, table.unpack(words) }
    return { name = table.concat(words, " "), argv = argv, code = code }
end

---Races commands against the floor, which is `pods --count` on the same dump of bench.cluster, and
---reports each in floors: against its bound, if it has `floors`. Other work only ever adds to a
---time, so it compares the least of each.
function M.race_floor(dump, commands, rounds)
    local floor = M.on_dump(dump, { "pods", "--count", "-o", "json" })
    M.race({ floor, table.unpack(commands) }, rounds)
    assert(json.decode(files.read(floor.output)).total == dump.counts.pods)
    for _, command in ipairs(commands) do
        local label, floors = command.name .. ", in floors", command.least_cpu / floor.least_cpu
        if command.floors then
            M.at_most(label, floors, command.floors, "x", command.floors_limit)
        else
            M.report(label, ("%.2fx"):format(floors))
        end
    end
    return floor
end

---Bounds the growth from one raced command to the same on ten times the input.
function M.tenfold(label, small, large)
    M.at_most(label .. ": CPU at ten times the input", large.cpu / small.cpu, 12, "x")
    M.at_most(label .. ": memory at ten times", large.megabytes / small.megabytes, 10, "x")
end

local function load_share(api, namespace, input, count, first, stride)
    local items = input ~= ""
        and require("spec.support.json").decode(require("spec.support.files").read(input)).items
    local pods = ("/api/v1/namespaces/%s/pods"):format(namespace)
    for number = first, items and #items or count, stride do
        local pod = items and items[number] or require("bench.pods").pod(number)
        local old = pod.metadata
        pod.metadata = {
            name = old.name,
            generateName = old.generateName,
            labels = old.labels,
            annotations = old.annotations,
            ownerReferences = old.ownerReferences,
        }
        api:call("POST", pods .. "?fieldManager=controller", pod)
        api:call("PUT", ("%s/%s/status?fieldManager=kubelet"):format(pods, old.name), pod)
    end
end

local lazy = {}

---With no controllers, since the pods name owners and nodes that do not exist.
function lazy.plane()
    M.note("loading the pods into a real API server, which takes a few minutes")
    local plane, loaders = control_plane.start({ controllers = false }), {}
    plane:create({ kind = "Namespace", metadata = { name = M.namespace } })
    for first = 1, LOADERS do
        loaders[first] = plane:meanwhile(load_share, M.namespace, INPUT or "", PODS, first, LOADERS)
    end
    for _, loader in ipairs(loaders) do
        local result = loader:wait(3600)
        assert(result.code == 0, result.stderr)
    end
    return plane
end

function M.curl_argv(plane, path, accept)
    local headers = { "-H", "Authorization: Bearer " .. plane.token, "-H", "Accept: " .. accept }
    return {
        "curl",
        "-sSfN",
        "--http1.1",
        "--noproxy",
        "*",
        "-A",
        "bench",
        "--cacert",
        plane.ca_file,
        plane.server .. path,
        table.unpack(headers),
    }
end

---The path of the pod list as JSON.
function lazy.input()
    if INPUT then return INPUT end
    local path = files.temp_file("")
    local argv = M.curl_argv(M.plane, "/api/v1/namespaces/bench/pods", "application/json")
    process.output({ argv[1], "-o", path, table.unpack(argv, 2) }, { timeout = 300 })
    return path
end

function lazy.count()
    return #json.decode(files.read(M.input)).items
end

---The path of a list with ten times as many pods, each with a name and a uid of its own.
function lazy.tenfold_input()
    local path, text = files.temp_file(""), files.read(M.input)
    local file = assert(io.open(path, "wb"))
    for copy = 0, 9 do
        local uids = text:gsub('("uid": ?")%x', "%1" .. copy .. "0")
        file:write((uids:gsub('("metadata": ?{%s*"name": ?")', "%1c" .. copy)))
    end
    file:close()
    return path
end

return setmetatable(M, {
    __index = function(_, name)
        M[name] = lazy[name] and lazy[name]()
        return rawget(M, name)
    end,
})
