-- A report in each format, rendered from its JSON, captured, and made through Lua: in floors, and
-- at ten times the input.
local cluster = require("bench.cluster")
local files = require("spec.support.files")

local THROUGH_LUA = [[
    package.path, package.cpath = "lua/?.lua;lua/?/init.lua", "build/lua5.4/?.so;" .. package.cpath
    local ks = require("kubestatus")
    io.write(ks.render(assert(assert(ks.snapshot({ path = arg[1], now = arg[2] })):report())))
]]

local function race(context, pods)
    local dump, capture = cluster.write({ pods = pods, broken = 1 / 3 }), files.temp_file("")
    local saved, commands = context.on_dump(dump, { "report", "-o", "json" }), {}
    local headline = ("%d workloads: "):format(dump.counts.workloads)
    local function add(command, expected)
        command.expected = expected or headline
        commands[#commands + 1] = command
        return command
    end
    saved.output = files.temp_file("")
    add(saved, ('"total": %d'):format(dump.counts.workloads))
    local unfinished = 'namespace="%s",kind="Deployment",name="%s"} 0\n'
    local expected = {
        junit = ('tests="%d"'):format(dump.counts.workloads),
        prometheus = unfinished:format(dump.broken.namespace, dump.broken.name),
    }
    for _, format in ipairs({ "markdown", "junit", "prometheus", "html", "github" }) do
        add(context.on_dump(dump, { "report", "-o", format }), expected[format])
    end
    add({ name = "render", argv = { "bin/kubestatus", "render", saved.output } })
    add(context.on_dump(dump, { "report", "--capture", capture })).name = "report --capture"
    local script = files.temp_file(THROUGH_LUA)
    local argv = { "lua5.4", script, dump.path, dump.now }
    add({ name = "snapshot:report and ks.render", argv = argv })
    context.report(("%d pods, a third of the workloads broken"):format(pods), "")
    context.race_floor(dump, commands, 3)
    for _, command in ipairs(commands) do
        assert(files.read(command.output):find(command.expected, 1, true), command.name)
    end
    os.remove(capture)
    dump.remove()
    return commands
end

return function(context)
    local small, large = race(context, 2000), race(context, 20000)
    for index, command in ipairs(large) do
        context.tenfold(command.name, small[index], command)
    end
end
