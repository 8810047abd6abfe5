local builds = require("spec.support.builds")
local files = require("spec.support.files")
local live = require("spec.support.live")
local nginx = require("spec.support.nginx")
local nginx_host = require("spec.hosts.nginx_host")
local objects = require("spec.support.objects")
local plugin = require("spec.support.plugin")
local process = require("spec.support.process")

local function count(text, pattern)
    return select(2, text:gsub(pattern, ""))
end

live.describe("among nginx's processes #once", function(cluster)
    local host = nginx_host(cluster)

    describe("forks", function()
        it("closes what init opened, but not under a call that is still going", function()
            host.start({
                init = [[
                    assert(app.client:watch("pods", nil, function(_, seen)
                        if seen.name == "next" then return false end
                        assert(app.client:request({
                            method = "POST",
                            path = "/api/v1/namespaces/" .. seen.namespace .. "/pods",
                            body = {
                                metadata = { name = "next" },
                                spec = { containers = { { name = "main", image = "app" } } },
                            },
                        }))
                    end))
                ]],
            })
            assert.is_true(host.link:connections() > 0)
            process.eventually(function()
                return host.link:open_connections() == 0
            end)
        end)

        it("never sends on a connection that the master left open", function()
            host.start({
                init = [[
                    settings.connect.runtime = "blocking"
                    app.client = ks.connect(settings.connect)
                    assert(app.client:pods())
                ]],
            })
            assert.equal(1, host.link:open_connections())
            for _ = 1, 2 do
                assert.equal("web", host.server:get("/pods").json.result[1].name)
                assert.equal(2, host.link:connections())
            end
            -- A goodbye from the worker would have ended the master's.
            assert.equal(2, host.link:open_connections())
        end)
    end)

    describe("endings", function()
        it("releases waits at a reload, and works after it", function()
            host.start({})
            local waiting = host.server:send("/wait?name=web")
            host.await_kept(1)
            host.server:reload()
            local outcome = nginx.receive(waiting).json
            assert.equal("aborted", outcome.code)
            assert.matches("shutting down", outcome.message)
            assert.equal("web", host.server:get("/pods").json.result[1].name)
            assert.is_nil(host.server:complaint())
        end)

        it("ends a wait although the request that looked out for it was dropped", function()
            host.start({
                http = "lua_check_client_abort on;",
                -- A wait takes a semaphore when it first falls idle.
                init = [[
                    local semaphore = require("ngx.semaphore")
                    local new = semaphore.new
                    function semaphore.new()
                        app.idle = (app.idle or 0) + 1
                        return new()
                    end
                ]],
                server = "location = /idle { content_by_lua_block { answer(app.idle) } }",
            })
            local first = host.server:send("/wait?name=absent")
            host.await_result("/idle", 1)
            local second = host.server:send("/wait?name=web")
            host.await_result("/idle", 2)
            first:close()
            cluster.kubelet:ready(host.pod)
            assert.equal("ok", nginx.receive(second).json.result.code)
        end)

        it("lets the collector close what a dropped request had open", function()
            host.start({
                http = "lua_check_client_abort on;",
                server = [[location = /collect { content_by_lua_block {
                    answer(collectgarbage())
                } }]],
            })
            local waiting = host.server:send("/wait?name=absent")
            host.await_kept(1)
            assert.is_true(host.link:open_connections() > 0)
            waiting:close()
            process.eventually(function()
                host.server:get("/collect")
                return host.link:open_connections() == 0
            end)
        end)
    end)

    describe("the C library", function()
        local spy

        lazy_setup(function()
            spy = builds.library("spec/hosts/libc_spy.c")
        end)

        local UNRESOLVED = { server = "https://slow.invalid", request_timeout = 0.2 }

        it("abandons a name lookup without waiting for it", function()
            host.start({ connect = UNRESOLVED, env = { LD_PRELOAD = spy } })
            assert.equal("timeout", host.server:get("/pods").json.code)
            host.server.child:await_output("spy: looking up slow.invalid")
            assert.not_matches("spy: gave up", host.server:log())
        end)

        it("keeps the master alive when a lookup outlives the module", function()
            local release = files.temp_dir() .. "/release"
            host.start({
                connect = UNRESOLVED,
                init = "app.client:pods()",
                main = "env SPY_RELEASE;",
                env = { LD_PRELOAD = spy, SPY_RELEASE = release },
            })
            host.server.child:await_output("spy: looking up")
            host.server:reconfigure(function(text)
                return (text:gsub("init_by_lua_block %b{}", ""))
            end)
            host.server:reload()
            files.write(release, "")
            host.server.child:await_output("spy: gave up")
            host.server:reload()
            assert.is_nil(host.server:complaint())
        end)

        it("leaves the handler of SIGPIPE alone", function()
            host.start({ env = { LD_PRELOAD = spy } })
            local by_nginx = count(host.server:log(), "SIGPIPE was set")
            assert.is_true(by_nginx > 0)
            assert.equal("web", host.server:get("/pods").json.result[1].name)
            assert.equal(by_nginx, count(host.server:log(), "SIGPIPE was set"))
        end)
    end)

    describe("credentials", function()
        local function with_plugin(script)
            local path = plugin.inline_kubeconfig(cluster.plane, script)
            return { kubeconfig = path, namespace = cluster.namespace }
        end

        it("runs a plugin with none of nginx's descriptors or ignored signals", function()
            host.start({
                connect = with_plugin([[
                    echo "descriptors:" $(ls /proc/self/fd) >&2
                    grep SigIgn /proc/self/status >&2
                ]]),
            })
            assert.equal("web", host.server:get("/pods").json.result[1].name)
            assert.matches("descriptors: 0 1 2 3\n", host.server:log()) -- the last is ls's own
            assert.matches("SigIgn:%s+%x*0000000\n", host.server:log())
        end)

        it("serves while a plugin runs, and takes its output once nginx has reaped it", function()
            -- What it leaves running holds the pipe open.
            local script = 'sleep 600 & echo "plugin $$ stops" >&2; kill -STOP $$'
            host.start({ connect = with_plugin(script) })
            local asking = host.server:send("/pods")
            local pid = host.server.child:await_output("plugin (%d+) stops")
            process.eventually(function()
                return files.read("/proc/" .. pid .. "/status"):find("State:%s+T")
            end)
            assert.equal(200, host.server:get("/ping").status)
            process.output({ "sh", "-c", 'kill -s CONT "$0"', pid })
            assert.equal("web", nginx.receive(asking).json.result[1].name)
            assert.matches("process " .. pid .. " exited with code 0", host.server:log())
        end)

        it("names the env directive when a plugin lacks a variable, and works with it", function()
            local options = { env = { REGION = "north" } }
            options.connect = with_plugin('test "$REGION" = north || exit 1')
            host.start(objects.merge(options))
            assert.matches(
                "credential plugin sh .*env directive",
                host.server:get("/pods").json.message
            )
            host.server:stop()
            host.start(objects.merge(options, { main = "env REGION;" }))
            assert.equal("web", host.server:get("/pods").json.result[1].name)
        end)

        it("sees KUBECONFIG in init, and names the env directive in a worker", function()
            host.start({
                env = { KUBECONFIG = cluster.plane.kubeconfig },
                init = "app.kept = assert(ks.connect()).server",
                server = "location = /connect { content_by_lua_block { answer(ks.connect()) } }",
            })
            assert.equal(cluster.plane.server, host.await_kept())
            local outcome = host.server:get("/connect").json
            assert.equal("config", outcome.code)
            assert.matches("env directive", outcome.message)
        end)
    end)
end)
