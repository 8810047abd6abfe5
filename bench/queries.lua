-- status, explain and wait on a dump: of one object, of all, and of custom resources, through the
-- command and through Lua. It needs no server. Each is bounded in floors at 20,000 pods, and by its
-- growth from a tenth of that.
local cluster = require("bench.cluster")
local custom_resources = require("bench.custom_resources")
local files = require("spec.support.files")
local helm = require("spec.support.helm")
local json = require("spec.support.json")
local lists = require("spec.support.lists")
local objects = require("spec.support.objects")

local SIZES, ROUNDS = { 2000, 20000 }, 3
local FLOORS_FOR_ONE, MEGABYTES_FOR_ONE, FLOORS_FOR_ALL, FLOORS_FOR_CUSTOM = 4, 60, 10, 12
local FAILED, TIMED_OUT = 1, 3
local STUCK = " InProgress: Available: 0/5"

-- A run has the right answer if its output has `pattern` so many times.
local function command(context, dump, line, code, pattern, times)
    local run = context.on_dump(dump, lists.words(line), code)
    run.name = line:gsub(" /%S+", " PATH"):gsub("/%S+", "/X"):gsub(" %S+,%S+", " KINDS")
    run.pattern, run.times = pattern, times
    return run
end

-- The same for a call on a snapshot, which prints the status of each of its `answers`.
local function in_lua(dump, name, options, call, pattern, times)
    local program = ([[
        package.path, package.cpath = %q, %q
        local ks = require("kubestatus")
        local snapshot = assert(ks.snapshot({ path = %q, now = %q, %s }))
        local value, _, failure = snapshot:%s
        value = value or failure
        for _, answer in ipairs(value.targets or value.items or value[1] and value or { value }) do
            io.write(answer.status, "\n")
        end
        os.exit(true)]]):format(package.path, package.cpath, dump.path, dump.now, options, call)
    local argv = { "lua5.4", "-e", program }
    return { name = "Lua: " .. name, argv = argv, pattern = pattern, times = times }
end

local function bounded(runs, floors, megabytes, more)
    for _, run in ipairs(more) do
        run.floors, run.most_megabytes, runs[#runs + 1] = floors, megabytes, run
    end
end

local function of_one(context, dump)
    local name, namespace = dump.broken.name, dump.broken.namespace
    local function on(verb, more, ...)
        return command(context, dump, ("%s deployment/%s %s"):format(verb, name, more), ...)
    end
    local function through_lua(method)
        local call = ("%s(%q, { namespace = %q })"):format(method, "deploy/" .. name, namespace)
        return in_lua(dump, method .. " of one", "stream = true", call, "InProgress", 1)
    end
    local metadata = { name = name, namespace = namespace }
    local manifest = { apiVersion = "apps/v1", kind = "Deployment", metadata = metadata }
    local path, within = files.temp_file(json.encode(manifest)), "-n " .. namespace
    return {
        on("status", within, 0, "InProgress", 1),
        on("explain", within, 0, STUCK, 1),
        on("wait", within, TIMED_OUT, STUCK, 1),
        command(context, dump, "wait -f " .. path, TIMED_OUT, STUCK, 1),
        through_lua("status"),
        through_lua("wait"),
    }
end

local function of_all(context, dump)
    local counts, total = dump.counts, 0
    for _, kind in ipairs({ "nodes", "pods", "deployments", "replicasets", "jobs", "events" }) do
        total = total + counts[kind]
    end
    local function on(...)
        return command(context, dump, ...)
    end
    local pods, status = '({ kind = "pods", selector = "" })', '\n +"basis": '
    local lua_wait = in_lua(dump, "wait for all pods", "", "wait" .. pods, "\n", counts.pods)
    lua_wait.floors_limit = 12.5
    return {
        on("status", 0, "\n", total + 1),
        on("status pods -o json", 0, status, counts.pods),
        on("explain deployments -o json", 0, status, counts.deployments),
        on("explain pods", 0, "objects are Current", 1),
        on("wait deployments --all", TIMED_OUT, "objects are Current", 1),
        on("wait pods --all", FAILED, "objects are Current", 1),
        on("wait pods --all -o json", FAILED, '\n      "done": ', counts.pods),
        on("wait-pods -l tier --phase Running --count 1", 0, " pods are Running", 1),
        on("rollup", 0, "\n", counts.deployments + 2),
        in_lua(dump, "explain of all pods", "", "explain" .. pods, "\n", counts.pods),
        lua_wait,
    }
end

-- A folder with the dump, a release of its broken Deployment, and one whose name no other has.
local function with_more(dump)
    local metadata = { name = dump.broken.name }
    local part = { apiVersion = "apps/v1", kind = "Deployment", metadata = metadata }
    local record = helm.record(dump.broken.namespace, 1, { status = "deployed" }, { part })
    local lone = objects.deployment(dump.broken.namespace, "lone", { metadata = { uid = "lone" } })
    record.metadata.uid = "record"
    local folder = files.temp_dir({ ["more.json"] = json.encode({ items = { record, lone } }) })
    assert(os.execute(("ln '%s' '%s/cluster.json'"):format(dump.path, folder)))
    return { path = folder, now = dump.now }
end

local function of_custom(context, shape, size)
    local dump = custom_resources.write(shape == "scripted" and "usual" or shape, size)
    local scripts = { ["example.org/Widget/health.lua"] = custom_resources.SCRIPT }
    local more = shape == "scripted" and " --scripts " .. files.temp_dir(scripts) or ""
    local ready = size - dump.broken
    local function on(line, ...)
        return command(context, dump, line:format(dump.kinds) .. more, ...)
    end
    local runs = {
        on("report --kinds %s", 0, (" %d failed, %d healthy"):format(dump.broken, ready), 1),
        on("wait %s --all", TIMED_OUT, " Failed: ", dump.broken),
    }
    if shape == "usual" then
        local call = 'wait({ kind = "widgets", selector = "" })'
        runs[3] = in_lua(dump, "wait", "", call, "Current", ready)
    end
    for _, run in ipairs(runs) do
        run.name = shape .. ": " .. run.name
        run.floors_limit = shape == "scripted" and 21 or nil
    end
    return runs
end

local function race(context, size)
    local dump, runs = cluster.write({ pods = size, broken = 1 / 3 }), {}
    local healthy, folder = cluster.write({ pods = size }), with_more(dump)
    local function add(floors, ...)
        bounded(runs, size == SIZES[2] and floors or nil, ...)
    end
    add(FLOORS_FOR_ONE, MEGABYTES_FOR_ONE, of_one(context, dump))
    local in_any_namespace = command(context, folder, "explain deployment/lone", 0, "InProgress", 1)
    in_any_namespace.megabytes_limit = 140
    add(FLOORS_FOR_ONE, MEGABYTES_FOR_ONE, {
        command(context, folder, "status deployment/lone", 0, "InProgress", 1),
        in_any_namespace,
    })
    add(FLOORS_FOR_ALL, nil, of_all(context, dump))
    local line = "wait --release shop -n " .. dump.broken.namespace
    add(FLOORS_FOR_ALL, nil, {
        command(context, folder, line, TIMED_OUT, STUCK, 1),
        command(context, healthy, "wait pods -l tier", 0, size .. " objects are Current", 1),
    })
    for _, shape in ipairs({ "known", "usual", "owners", "scripted" }) do
        add(FLOORS_FOR_CUSTOM, nil, of_custom(context, shape, size))
    end
    context.report(("%d pods, or custom resources"):format(size), "")
    context.race_floor(dump, runs, ROUNDS)
    for _, run in ipairs(runs) do
        local _, times = files.read(run.output):gsub(run.pattern, "")
        assert(times == run.times, ("%s: %d times %q"):format(run.name, times, run.pattern))
    end
    dump.remove()
    healthy.remove()
    os.remove(folder.path .. "/cluster.json")
    return runs
end

return function(context)
    local small = race(context, SIZES[1])
    for index, run in ipairs(race(context, SIZES[2])) do
        if run.most_megabytes then
            context.at_most(
                run.name .. ": memory",
                run.megabytes,
                run.most_megabytes,
                " MB",
                run.megabytes_limit
            )
        end
        context.tenfold(run.name, small[index], run)
    end
end
