-- Following logs, from Lua and by the command, against curl's reading of the same streams.
local files = require("spec.support.files")
local kubeconfig = require("spec.support.kubeconfig")
local log_source = require("bench.log_source")
local process = require("spec.support.process")

local ROUNDS, MOST_OVER_CURL = 3, 5

-- Each is also run with ten times as much of what `grows`.
local SHAPES = {
    { name = "short lines", pods = 1, lines = 100000, width = 60, grows = "lines" },
    { name = "long lines", pods = 1, lines = 3000, width = 2000, grows = "lines" },
    { name = "many pods", pods = 100, lines = 400, width = 100, grows = "pods", limit = 7 },
}

local FOLLOW = [[
    package.path, package.cpath = "lua/?.lua;lua/?/init.lua", "build/lua5.4/?.so;" .. package.cpath
    local ks = require("kubestatus")
    local client = assert(ks.connect({ kubeconfig = arg[1], namespace = arg[2] }))
    local count = 0
    local function follow() count = count + 1 end
    assert(client:logs("job/work", { follow = follow }))
    print(count)
]]

local function count_lines(path, pattern)
    local count = 0
    for line in io.lines(path) do
        if line:find(pattern) then count = count + 1 end
    end
    return count
end

local function readers(server, shape)
    local cluster = { server = server.url, ["certificate-authority"] = server.ca_file }
    local config, script = kubeconfig.write({ cluster = cluster }), files.temp_file(FOLLOW)
    local logs = server.url .. "/api/v1/namespaces/%s/pods/p[1-" .. shape.pods .. "]/log"
    local function curl(namespace, ...)
        local url = logs:format(namespace)
        return { "curl", "-sSf", "--noproxy", "*", "--cacert", server.ca_file, url, ... }
    end
    -- Each of ours comes after the curl that it is held to.
    return {
        {
            name = "curl, discarding them",
            argv = function(namespace)
                return curl(namespace, "-o", "/dev/null", "-w", "%{size_download}\n")
            end,
            count = function(output)
                local size = shape.lines * (#"2000-01-01T00:00:00.000000000Z \n" + shape.width)
                return count_lines(output, "^" .. size .. "$") * shape.lines
            end,
        },
        {
            name = "client:logs",
            argv = function(namespace)
                return { "lua5.4", script, config, namespace }
            end,
            count = function(output)
                return tonumber(files.read(output))
            end,
        },
        {
            name = "curl, to a file",
            argv = curl,
            count = function(output)
                return count_lines(output, "^%d")
            end,
        },
        {
            name = "wait --follow, to a file",
            argv = function(namespace)
                local words = { "wait", "pods", "--all", "--finished", "--follow", "-n", namespace }
                return { "bin/kubestatus", "--kubeconfig", config, table.unpack(words) }
            end,
            count = function(output)
                return count_lines(output, "^%[p%d+/main%] %d")
            end,
        },
    }
end

---Gives each reader its least `cpu` and `megabytes`.
local function race(shape)
    local server, output = log_source.start(shape), files.temp_file("")
    local all = readers(server, shape)
    for round = 1, ROUNDS do
        for index, reader in ipairs(all) do
            local argv = reader.argv(("n%d-%d"):format(round, index))
            local measured = { "build/bench/measure", output, table.unpack(argv) }
            local cpu, kilobytes = process.output(measured, { timeout = 300 }):match(" (%S+) (%S+)")
            assert(reader.count(output) == shape.pods * shape.lines, reader.name .. " lost lines")
            reader.cpu = math.min(reader.cpu or math.huge, tonumber(cpu))
            reader.megabytes = math.min(reader.megabytes or math.huge, kilobytes / 1024)
        end
    end
    server.child:stop()
    return all
end

return function(context)
    for _, shape in ipairs(SHAPES) do
        local usual = race(shape)
        shape[shape.grows] = shape[shape.grows] * 10
        local large = race(shape)
        local size = ("%d x %d lines of %d bytes"):format(shape.pods, shape.lines, shape.width)
        context.report(shape.name .. ", a tenth and all of", size)
        for index, reader in ipairs(large) do
            local figures = "CPU %.3f and %.3f s, %.0f MB"
            context.report(
                reader.name,
                figures:format(usual[index].cpu, reader.cpu, reader.megabytes)
            )
            if index % 2 == 0 then
                context.at_most(
                    "  over curl",
                    reader.cpu / large[index - 1].cpu,
                    MOST_OVER_CURL,
                    "x",
                    shape.limit
                )
                context.tenfold("  growth", usual[index], reader)
            end
        end
    end
end
