local builds = require("spec.support.builds")
local files = require("spec.support.files")
local json = require("spec.support.json")
local live = require("spec.support.live")
local mock_server = require("spec.support.mock_server")
local nginx = require("spec.support.nginx")
local objects = require("spec.support.objects")
local plugin = require("spec.hosts.plugin")
local process = require("spec.support.process")
local relay = require("spec.support.relay")

local CONNECT = "app.client = assert(ks.connect(settings.connect))\n"

local LOCATIONS = [[
    location = /pods { content_by_lua_block { answer(app.client:pods()) } }
    location = /kept { content_by_lua_block { answer(app.kept) } }
    location = /wait { content_by_lua_block {
        answer(app.client:wait("pod/" .. ngx.var.arg_name, {
            timeout = "10m",
            on_change = function()
                ngx.sleep(0.001)
                app.kept = (app.kept or 0) + 1
            end,
        }))
    } }
]]

local function count(text, pattern)
    return select(2, text:gsub(pattern, ""))
end

live.describe("in nginx #once", function(cluster)
    local server, link, pod

    local function start(options)
        local connect = {
            server = link.url,
            token = cluster.plane.token,
            ca = files.read(cluster.plane.ca_file),
            namespace = cluster.namespace,
        }
        options.settings = { connect = options.connect or connect }
        options.init = CONNECT .. (options.init or "")
        options.server = LOCATIONS .. (options.server or "")
        server = nginx.start(options)
    end

    local function await_kept(least)
        return server.child:await(function()
            local kept = server:get("/kept").json.result
            return kept and (not least or kept >= least) and kept
        end)
    end

    before_each(function()
        link = relay.start(cluster.plane.server)
        pod = cluster.plane:create(objects.pod(cluster.namespace, "web"))
    end)

    after_each(function()
        server:stop()
        link:stop()
    end)

    describe("phases", function()
        it("serves other requests while many wait on one client", function()
            start({})
            local waiting = {}
            for index = 1, 20 do
                waiting[index] = server:send("/wait?name=web")
            end
            await_kept(20)
            assert.equal("web", server:get("/pods").json.result[1].name)
            cluster.kubelet:ready(pod)
            for _, connection in ipairs(waiting) do
                assert.equal("ok", nginx.receive(connection).json.result.code)
            end
            assert.is_nil(server:complaint())
        end)

        it("lets idle waits sleep until one of them has news for them", function()
            start({
                -- Without its timeout, a sleeper that nobody rings for would never wake.
                init = [[
                    local semaphore = require("ngx.semaphore")
                    local wait = semaphore.wait
                    app.asleep = 0
                    function semaphore.wait(self)
                        app.asleep = app.asleep + 1
                        wait(self, 600)
                        app.asleep = app.asleep - 1
                    end
                ]],
                server = "location = /asleep { content_by_lua_block { answer(app.asleep) } }",
            })
            local function await_asleep(wanted)
                server.child:await(function()
                    return server:get("/asleep").json.result == wanted
                end)
            end
            local pods, waiting = {}, {}
            for index = 1, 5 do
                pods[index] = cluster.plane:create(objects.pod(cluster.namespace, "p" .. index))
                waiting[index] = server:send("/wait?name=p" .. index)
                await_kept(index)
                await_asleep(index - 1)
            end
            -- A sleeper, then the lookout, then one that must have been woken by a successor.
            for done, index in ipairs({ 3, 1, 5 }) do
                cluster.kubelet:ready(pods[index])
                assert.equal("ok", nginx.receive(waiting[index]).json.result.code)
                await_asleep(4 - done)
            end
            server:reload()
            assert.equal("aborted", nginx.receive(waiting[2]).json.code)
            assert.equal("aborted", nginx.receive(waiting[4]).json.code)
        end)

        it("yields in rewrite, access, a light thread and a handler's own coroutine", function()
            start({
                init = [[
                    function app.note(place)
                        local others_ran = false
                        ngx.timer.at(0, function() others_ran = true end)
                        local pods = assert(app.client:pods())
                        ngx.ctx[place] = others_ran and pods[1].name
                    end
                ]],
                server = [[location = /phases {
                    rewrite_by_lua_block { app.note("rewrite") }
                    access_by_lua_block { app.note("access") }
                    content_by_lua_block {
                        ngx.thread.wait(ngx.thread.spawn(app.note, "thread"))
                        coroutine.wrap(app.note)("coroutine")
                        answer(ngx.ctx)
                    }
                }]],
            })
            assert.same(
                { rewrite = "web", access = "web", thread = "web", coroutine = "web" },
                server:get("/phases").json.result
            )
        end)

        it("waits in a timer", function()
            start({
                http = [[init_worker_by_lua_block { ngx.timer.at(0, function()
                    app.kept = assert(app.client:wait("pod/web")).code
                end) }]],
            })
            assert.is_nil(server:get("/kept").json.result)
            cluster.kubelet:ready(pod)
            assert.equal("ok", await_kept())
        end)

        it("blocks in init and init_worker", function()
            cluster.kubelet:ready(pod)
            start({
                init = [[app.kept = { assert(app.client:wait("pod/web")).code }]],
                http = "init_worker_by_lua_block { app.kept[2] = app.client:pods()[1].name }",
            })
            assert.same({ "ok", "web" }, await_kept())
        end)

        it("points to ngx.timer.at where it can neither yield nor block", function()
            start({
                init = [[
                    app.kept = {}
                    function app.try()
                        local _, message, failure = app.client:pods()
                        app.kept[ngx.get_phase()] = failure.code .. ": " .. message
                    end
                ]],
                server = [[location = /try {
                    set_by_lua_block $unused { app.try() }
                    content_by_lua_block { answer(true) }
                    header_filter_by_lua_block { app.try() }
                    body_filter_by_lua_block { app.try() }
                    log_by_lua_block { app.try() }
                }]],
            })
            server:get("/try")
            local kept = await_kept()
            for _, phase in ipairs({ "set", "header_filter", "body_filter", "log" }) do
                assert.matches("^config: .* " .. phase .. " phase.*ngx%.timer%.at", kept[phase])
            end
            assert.equal(0, link:connections())
        end)

        it("raises where Lua cannot yield, and the client goes on working", function()
            start({
                server = [[location = /sort { content_by_lua_block {
                    table.sort({ 1, 2 }, function() app.client:pods() end)
                } }]],
            })
            local worker = server:worker_pid()
            assert.equal(500, server:get("/sort").status)
            assert.matches("yield across", server:log())
            assert.equal("web", server:get("/pods").json.result[1].name)
            assert.equal(worker, server:worker_pid())
        end)

        it("gives the worker turns while it works through a long list", function()
            local items = {}
            for index = 1, 20000 do
                items[index] = objects.pod("default", "pod-" .. index)
            end
            local list = json.encode({ kind = "PodList", apiVersion = "v1", items = items })
            local mock = mock_server.start({ { file = files.temp_file(list) } })
            start({
                connect = { server = mock.url },
                server = [[location = /turns { content_by_lua_block {
                    local turns, first = 0, nil
                    local ticker = ngx.thread.spawn(function()
                        while true do ngx.sleep(0.001) turns = turns + 1 end
                    end)
                    local total = app.client:each_pod(nil, function()
                        first = first or turns
                    end)
                    ngx.thread.kill(ticker)
                    answer({ total = total, turns = turns - first })
                } }]],
            })
            local result = server:get("/turns").json.result
            mock:stop()
            assert.equal(20000, result.total)
            assert.is_true(result.turns > 0)
            assert.is_nil(server:complaint())
        end)
    end)

    describe("forks", function()
        it("closes what init opened, but not under a call that is still going", function()
            start({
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
            assert.is_true(link:connections() > 0)
            process.eventually(function()
                return link:open_connections() == 0
            end)
        end)

        it("never sends on a connection that the master left open", function()
            start({
                init = [[
                    settings.connect.runtime = "blocking"
                    app.client = ks.connect(settings.connect)
                    assert(app.client:pods())
                ]],
            })
            assert.equal(1, link:open_connections())
            for _ = 1, 2 do
                assert.equal("web", server:get("/pods").json.result[1].name)
                assert.equal(2, link:connections())
            end
            -- A goodbye from the worker would have ended the master's.
            assert.equal(2, link:open_connections())
        end)
    end)

    describe("endings", function()
        it("releases waits at a reload, and works after it", function()
            start({})
            local waiting = server:send("/wait?name=web")
            await_kept(1)
            server:reload()
            local outcome = nginx.receive(waiting).json
            assert.equal("aborted", outcome.code)
            assert.matches("shutting down", outcome.message)
            assert.equal("web", server:get("/pods").json.result[1].name)
            assert.is_nil(server:complaint())
        end)

        it("ends a wait although the request that looked out for it was dropped", function()
            start({ http = "lua_check_client_abort on;" })
            local first = server:send("/wait?name=absent")
            await_kept(1)
            process.sleep(0.5) -- for each to fall idle, in this order
            local second = server:send("/wait?name=web")
            await_kept(2)
            process.sleep(0.5)
            first:close()
            cluster.kubelet:ready(pod)
            assert.equal("ok", nginx.receive(second).json.result.code)
        end)

        it("lets the collector close what a dropped request had open", function()
            start({
                http = "lua_check_client_abort on;",
                server = [[location = /collect { content_by_lua_block {
                    answer(collectgarbage())
                } }]],
            })
            local waiting = server:send("/wait?name=absent")
            await_kept(1)
            assert.is_true(link:open_connections() > 0)
            waiting:close()
            process.eventually(function()
                server:get("/collect")
                return link:open_connections() == 0
            end)
        end)
    end)

    describe("the C library", function()
        local spy

        lazy_setup(function()
            spy = builds.compile("spec/hosts/libc_spy.c", { "-shared", "-fPIC", "-ldl" })
        end)

        local UNRESOLVED = { server = "https://slow.invalid", request_timeout = 0.2 }

        it("abandons a name lookup without waiting for it", function()
            start({ connect = UNRESOLVED, env = { LD_PRELOAD = spy } })
            assert.equal("timeout", server:get("/pods").json.code)
            server.child:await_output("spy: looking up slow.invalid")
            assert.not_matches("spy: gave up", server:log())
        end)

        it("keeps the master alive when a lookup outlives the module", function()
            local release = files.temp_dir() .. "/release"
            start({
                connect = UNRESOLVED,
                init = "app.client:pods()",
                main = "env SPY_RELEASE;",
                env = { LD_PRELOAD = spy, SPY_RELEASE = release },
            })
            server.child:await_output("spy: looking up")
            server:reconfigure(function(text)
                return (text:gsub("init_by_lua_block %b{}", ""))
            end)
            server:reload()
            files.write(release, "")
            server.child:await_output("spy: gave up")
            server:reload()
            assert.is_nil(server:complaint())
        end)

        it("leaves the handler of SIGPIPE alone", function()
            start({ env = { LD_PRELOAD = spy } })
            local by_nginx = count(server:log(), "SIGPIPE was set")
            assert.is_true(by_nginx > 0)
            assert.equal("web", server:get("/pods").json.result[1].name)
            assert.equal(by_nginx, count(server:log(), "SIGPIPE was set"))
        end)
    end)

    describe("credentials", function()
        local function with_plugin(script)
            local path = plugin.kubeconfig(cluster.plane, script)
            return { kubeconfig = path, namespace = cluster.namespace }
        end

        it("runs a plugin with none of nginx's descriptors or ignored signals", function()
            start({
                connect = with_plugin([[
                    echo "descriptors:" $(ls /proc/self/fd) >&2
                    grep SigIgn /proc/self/status >&2
                ]]),
            })
            assert.equal("web", server:get("/pods").json.result[1].name)
            assert.matches("descriptors: 0 1 2 3\n", server:log()) -- the last is ls's own
            assert.matches("SigIgn:%s+%x*0000000\n", server:log())
        end)

        it("serves while a plugin runs, and takes its output once nginx has reaped it", function()
            -- What it leaves running holds the pipe open.
            local script = 'sleep 600 & echo "plugin $$ stops" >&2; kill -STOP $$'
            start({ connect = with_plugin(script) })
            local asking = server:send("/pods")
            local pid = server.child:await_output("plugin (%d+) stops")
            process.eventually(function()
                return files.read("/proc/" .. pid .. "/status"):find("State:%s+T")
            end)
            assert.equal(200, server:get("/ping").status)
            process.output({ "sh", "-c", 'kill -s CONT "$0"', pid })
            assert.equal("web", nginx.receive(asking).json.result[1].name)
            assert.matches("process " .. pid .. " exited with code 0", server:log())
        end)

        it("names the env directive when a plugin lacks a variable, and works with it", function()
            local options = { env = { REGION = "north" } }
            options.connect = with_plugin('test "$REGION" = north || exit 1')
            start(objects.merge(options))
            assert.matches("credential plugin sh .*env directive", server:get("/pods").json.message)
            server:stop()
            start(objects.merge(options, { main = "env REGION;" }))
            assert.equal("web", server:get("/pods").json.result[1].name)
        end)

        it("sees KUBECONFIG in init, and names the env directive in a worker", function()
            start({
                env = { KUBECONFIG = cluster.plane.kubeconfig },
                init = "app.kept = assert(ks.connect()).server",
                server = "location = /connect { content_by_lua_block { answer(ks.connect()) } }",
            })
            assert.equal(cluster.plane.server, await_kept())
            local outcome = server:get("/connect").json
            assert.equal("config", outcome.code)
            assert.matches("env directive", outcome.message)
        end)
    end)
end)
