-- The main works on LuaJIT against Lua 5.4, as whole processes that must print the same.
local builds = require("spec.support.builds")
local cluster = require("bench.cluster")
local files = require("spec.support.files")

local ROUNDS, MOST_RATIO = 5, 1.5
local LIBRARY = [[
    package.path = "lua/?.lua;lua/?/init.lua;" .. package.path
    package.cpath = ("build/%s/?.so;%s"):format(jit and "luajit" or "lua5.4", package.cpath)
    local ks, path, now = require("kubestatus"), ...
]]

local SCAN = [[
    local text, count = assert(io.open(path)):read("*a"), 0
    for _ = 1, 5 do count = count + #assert(ks.scan(text)) end
    print(count)
]]

local WHOLE_OBJECTS = [[
    local dump = assert(ks.snapshot({ path = path, now = now, stream = true }))
    print(assert(dump:each("deployments", nil, function() end)))
]]

local function works(context, dump)
    local function command(code, ...)
        return context.on_dump(dump, { ... }, code)
    end
    local function script(name, body, path)
        return { name = name, argv = { files.temp_file(LIBRARY .. body), path, dump.now } }
    end
    local one = { "deploy/" .. dump.broken.name, "-n", dump.broken.namespace }
    return {
        { name = "start-up", argv = { "bin/kubestatus", "--help" } },
        script("ks.scan", SCAN, context.input),
        script("each, whole objects", WHOLE_OBJECTS, dump.path),
        command(0, "pods", "-A"),
        command(0, "pods", "-A", "-o", "json"),
        command(0, "report", "-A"),
        command(0, "report", "-A", "-o", "json"),
        command(0, "report", "-A", "-o", "html"),
        command(0, "explain", table.unpack(one)),
        command(0, "status", "pods", "--all", "-A"),
        command(0, "explain", "deploy", "--all", "-A"),
        command(3, "wait", "deploy", "--all", "-A"),
    }
end

return function(context)
    builds.make({ "LUA=luajit" })
    local dump = cluster.write({ pods = 10000, broken = 1 / 3 })
    for _, work in ipairs(works(context, dump)) do
        local runs = {}
        for index, lua in ipairs({ "lua5.4", "luajit" }) do
            local argv = { lua, table.unpack(work.argv) }
            runs[index] = { name = lua .. ": " .. work.name, argv = argv, code = work.code }
        end
        context.race(runs, ROUNDS)
        local output = files.read(runs[1].output)
        assert(output ~= "" and output == files.read(runs[2].output), work.name .. " differs")
        context.at_most("LuaJIT's CPU over Lua 5.4's", runs[2].cpu / runs[1].cpu, MOST_RATIO, "x")
    end
    dump.remove()
end
