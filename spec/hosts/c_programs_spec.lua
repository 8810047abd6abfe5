local builds = require("spec.support.builds")
local files = require("spec.support.files")
local live = require("spec.support.live")
local objects = require("spec.support.objects")
local plugin = require("spec.support.plugin")
local process = require("spec.support.process")
local project = require("spec.support.project")

local function archive()
    builds.make({ "static", "LUA=lua5.4" })
    return project.path("build/lua5.4/libkubestatus.a")
end

describe("the C module #once", function()
    it("has no variable outside a Lua state but for libcurl's start and a signal", function()
        local variables = {}
        for line in process.output({ "objdump", "--syms", archive() }):gmatch("[^\n]+") do
            local section, name = line:match(" O (%S+)%s+%x+%s+.-([%a_][%w_]*)[.%d]*$")
            local is_constant = not section
                or section:find("^%.rodata")
                or section:find("%.ro%f[%A]")
            if not is_constant then variables[#variables + 1] = name end
        end
        table.sort(variables)
        assert.same({ "once", "signals" }, variables)
    end)

    it("takes none of a program's names but luaopen_kubestatus_core and ks_*", function()
        local listing = process.output({ "nm", "--defined-only", "--extern-only", archive() })
        local others = {}
        for name in listing:gmatch("%x+ %a (%S+)") do
            if not name:lower():find("^ks_") then others[#others + 1] = name end
        end
        assert.same({ "luaopen_kubestatus_core" }, others)
    end)
end)

live.describe("a C program #once", function(cluster)
    it("waits with the module linked statically, as in the example", function()
        local packages = "lua5.4 libcurl yaml-0.1 zlib"
        local gate = builds.compile("examples/embed/gate.c", { archive(), "-pthread" }, packages)
        local env = {
            KUBECONFIG = cluster.plane:write_kubeconfig({ namespace = cluster.namespace }),
            LUA_PATH = builds.environment("lua5.4").LUA_PATH,
            LUA_CPATH = false,
        }
        local function run(target, timeout)
            return process.run({ gate, target, timeout }, { env = env })
        end
        for name, ending in pairs({ good = "succeeded", bad = "oom_killed" }) do
            local job = objects.job(cluster.namespace, name, { spec = { backoffLimit = 0 } })
            cluster.kubelet[ending](
                cluster.kubelet,
                cluster.kubelet:await_pod(cluster.plane:create(job))
            )
        end

        local good, bad, misused = run("job/good", "1m"), run("job/bad", "1m"), run("job/x", "soon")
        assert.same({ 0, 1, 1 }, { good.code, bad.code, misused.code })
        assert.matches("OOM", bad.stderr)
        assert.matches("timeout must be", misused.stderr)
    end)

    it("runs a Lua state on each of several threads, and none sees another's work", function()
        local program = builds.compile("spec/hosts/threads.c", { "-pthread" }, "lua5.4")
        local script = files.temp_file([[
            local ks = require("kubestatus")
            local names, namespace = {}, ...
            for _ = 1, 10 do
                local client <close> = assert(ks.connect({ namespace = namespace }))
                local pod = assert(client:pods())[1]
                local object = assert(client:get(pod))
                local diagnosis = assert(client:wait(pod)).targets[1]
                local parsed = assert(ks.manifests("kind: Pod\nmetadata:\n name: " .. pod.name))
                names[pod.name .. ks.pod(object).name .. diagnosis.name .. parsed[1].name] = true
            end
            local name = next(names)
            return not next(names, name) and name
        ]])
        local argv = { program, script }
        for _, name in ipairs({ "a", "b", "c", "d" }) do
            argv[#argv + 1] = cluster.plane:namespace()
            cluster.kubelet:ready(cluster.plane:create(objects.pod(argv[#argv], name)))
        end
        local env = builds.environment("lua5.4")
        env.KUBECONFIG = plugin.inline_kubeconfig(cluster.plane, "")
        assert.equal("aaaa\nbbbb\ncccc\ndddd\n", process.output(argv, { env = env }))
    end)
end)
