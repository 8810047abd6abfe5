local builds = require("spec.support.builds")
local files = require("spec.support.files")
local lists = require("spec.support.lists")
local live = require("spec.support.live")
local objects = require("spec.support.objects")
local process = require("spec.support.process")
local project = require("spec.support.project")

local VERSION = require("kubestatus.version")
local ROCKSPEC = "rockspec/kubestatus-scm-1.rockspec"
local PRINT_VERSION = 'io.write(require("kubestatus")._VERSION)'

local function lines_of(argv, folder)
    local lines = {}
    for line in process.output(argv, { cwd = folder }):gmatch("[^\n]+") do
        lines[#lines + 1] = line
    end
    table.sort(lines)
    return lines
end

local function files_in(folder)
    return lines_of({ "find", ".", "-type", "f" }, folder)
end

live.describe("an installation #once", function(cluster)
    ---Runs from an empty folder, with nothing that leads back to the checkout.
    local function run_outside(argv, env)
        local clean = { LUA_PATH = false, LUA_CPATH = false, KUBESTATUS_BUILD = false }
        clean.KUBECONFIG = cluster.plane:write_kubeconfig({ namespace = cluster.namespace })
        return process.run(argv, { cwd = files.temp_dir(), env = objects.merge(clean, env) })
    end

    ---`rock_command` runs with the tree on Lua's paths. Make's command must find its own way.
    local function assert_works(tree, interpreter, lua_version, rock_command)
        local modules = ("%s/share/lua/%s"):format(tree, lua_version)
        assert.same(files_in(project.path("lua")), files_in(modules))

        local env = {
            LUA_PATH = ("%s/?.lua;%s/?/init.lua;;"):format(modules, modules),
            LUA_CPATH = ("%s/lib/lua/%s/?.so;;"):format(tree, lua_version),
        }
        local loaded = run_outside({ interpreter, "-e", PRINT_VERSION }, env)
        assert.same({ code = 0, stdout = VERSION, stderr = "" }, loaded)

        local function kubestatus(...)
            if rock_command then return run_outside({ rock_command, ... }, env) end
            return run_outside({ tree .. "/bin/kubestatus", ... })
        end
        assert.equal(VERSION, kubestatus("--version").stdout:match("(%S+)\n$"))
        local job = objects.job(cluster.namespace, "migrate", { spec = { backoffLimit = 0 } })
        cluster.kubelet:oom_killed(cluster.kubelet:await_pod(cluster.plane:create(job)))
        local failed = kubestatus("wait", "job/migrate", "--timeout", "1m")
        assert.matches("OOM", failed.stdout .. failed.stderr)
        assert.equal(1, failed.code)
    end

    describe("by make", function()
        for lua, lua_version in pairs({ ["lua5.4"] = "5.4", ["lua5.3"] = "5.3", luajit = "5.1" }) do
            it("works for " .. lua, function()
                local prefix = files.temp_dir() .. "/a prefix"
                builds.make({ "install", "PREFIX=" .. prefix, "LUA=" .. lua })
                local first_line = files.read(prefix .. "/bin/kubestatus"):match("[^\n]*")
                assert.equal("#!" .. process.which(lua), first_line)
                assert_works(prefix, lua, lua_version)
            end)
        end

        it("stays under DESTDIR, works once moved from there, and uninstalls", function()
            local stage, prefix = files.temp_dir(), files.temp_dir() .. "/opt"
            local places = { "DESTDIR=" .. stage, "PREFIX=" .. prefix }
            builds.make({ "install", places[1], places[2] })
            assert.is_false(files.exists(prefix))
            process.output({ "cp", "-R", stage .. prefix, prefix })
            assert_works(prefix, "lua5.4", "5.4")
            builds.make({ "uninstall", places[1], places[2] })
            assert.same({}, files_in(stage))
        end)
    end)

    describe("by LuaRocks", function()
        local rockspec, from_git

        local function luarocks(lua_version, arguments, folder)
            local argv = lists.joined({ "luarocks", "--lua-version", lua_version }, arguments)
            -- No server is asked for anything, and the build is a quick one.
            local config = 'rocks_servers = {}\nvariables = { CFLAGS = "-O0" }\n'
            local env = objects.merge(builds.OUTER_MAKE, {
                LUAROCKS_CONFIG = files.temp_file(config, "config.lua"),
                HOME = files.temp_dir(),
                MAKEFLAGS = "-j2",
            })
            return process.output(
                argv,
                { cwd = folder or files.temp_dir(), env = env, timeout = 600 }
            )
        end

        local function install(lua_version, rock)
            local tree = files.temp_dir()
            luarocks(lua_version, { "install", "--tree", tree, "--deps-mode", "none", rock })
            return tree
        end

        local function pack(arguments)
            local folder = files.temp_dir()
            luarocks("5.4", arguments, folder)
            return folder .. "/" .. files_in(folder)[1]
        end

        -- A repository of the files as they are now, committed or not.
        lazy_setup(function()
            local repository = files.temp_dir() .. "/kubestatus"
            local script = [[
                set -e
                mkdir "$0"
                cp -R Makefile LICENSE bin csrc docs lua mk rockspec "$0"
                cd "$0"
                git init --quiet
                git add .
                git -c user.name=spec -c user.email=spec@example.com commit --quiet --message spec
            ]]
            local env = { GIT_CONFIG_GLOBAL = "/dev/null" }
            process.output({ "sh", "-c", script, repository }, { cwd = project.root, env = env })
            local text, count = files.read(project.path(ROCKSPEC)):gsub('url = "[^"]*"', function()
                return ("url = %q"):format("git+file://" .. repository)
            end)
            assert.equal(1, count)
            rockspec = files.temp_file(text, ROCKSPEC:match("[^/]*$"))
            from_git = install("5.4", rockspec)
        end)

        it("works from a git URL", function()
            luarocks("5.4", { "lint", project.path(ROCKSPEC) })
            assert_works(from_git, "lua5.4", "5.4", from_git .. "/bin/kubestatus")
        end)

        it("works from a packed binary rock", function()
            local rock = pack({ "pack", "--tree", from_git, "kubestatus" })
            local tree = install("5.4", rock)
            assert_works(tree, "lua5.4", "5.4", tree .. "/bin/kubestatus")
        end)

        it("works on LuaJIT from a source rock, built with the headers of Lua 5.1", function()
            local tree = install("5.1", pack({ "pack", rockspec }))
            local script = tree .. "/lib/luarocks/rocks-5.1/kubestatus/scm-1/bin/kubestatus"
            local command = files.temp_executable(('#!/bin/sh\nexec luajit %s "$@"'):format(script))
            assert_works(tree, "luajit", "5.1", command)
        end)
    end)
end)
