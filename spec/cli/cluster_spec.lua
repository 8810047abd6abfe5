local certificates = require("spec.support.certificates")
local cli = require("spec.support.cli")
local files = require("spec.support.files")
local json = require("spec.support.json")
local keeper = require("spec.support.keeper")
local lists = require("spec.support.lists")
local live = require("spec.support.live")
local log_server = require("spec.support.log_server")
local objects = require("spec.support.objects")
local process = require("spec.support.process")
local project = require("spec.support.project")

local keep = keeper()

live.describe("the commands, on a cluster,", function(cluster)
    local function start(line, options)
        local arguments = lists.joined({ "-n", cluster.namespace }, lists.words(line))
        return cli.spawn(
            arguments,
            objects.merge({ kubeconfig = cluster.plane.kubeconfig }, options)
        )
    end

    local function running_job()
        local job = cluster.plane:create(
            objects.job(cluster.namespace, "x", { spec = { backoffLimit = 0 } })
        )
        return job, cluster.kubelet:await_pod(job)
    end

    it(
        "exit 1 for an OOM-killed Job, naming the pod, the container, the code and the logs",
        function()
            local logs = keep(log_server.start(cluster.plane))
            local _, pod = running_job()
            logs:set(pod, "one\ntwo\nallocating\n", { container = "main" })
            local child = start("wait job/x --logs 2")
            child:await_output("Job in progress")
            cluster.kubelet:oom_killed(pod)
            assert.equal(1, child:wait().code)
            local culprit = ("OOM in container main of pod %s (exit code 137)"):format(
                pod.metadata.name
            )
            assert.matches("kubestatus: job/x failed: " .. culprit, child:stderr(), 1, true)
            assert.matches("Logs:\n  │ two\n  │ allocating\n", child:stdout(), 1, true)
            assert.not_matches("\27", child:stderr() .. child:stdout())

            local explaining = start("explain job x --logs 2")
            assert.equal(0, explaining:wait().code)
            assert.matches(culprit, explaining:stdout(), 1, true)
            assert.matches("│ allocating", explaining:stdout(), 1, true)
        end
    )

    it("forget the kubeconfig's tls-server-name under --server, as kubectl does", function()
        local plane = cluster.plane
        local elsewhere = { server = "https://127.0.0.1:1", ["tls-server-name"] = "other.test" }
        local options = { kubeconfig = plane:write_kubeconfig({ cluster = elsewhere }) }
        for flags, works in pairs({ [""] = true, [" --tls-server-name other.test"] = false }) do
            local line = "pods --server " .. plane.server .. flags
            assert.equal(works, plane:kubectl(lists.words("get " .. line), options).code == 0)
            assert.equal(works, start(line, options):wait().code == 0)
        end
    end)

    it("name a cause as soon as it appears, and exit 0 with the result when it clears", function()
        local web = objects.deployment(cluster.namespace, "web")
        local pod = cluster.kubelet:await_pod(cluster.plane:create(web))
        local child = start("wait -f - -o json", { stdin = json.encode(web) })
        cluster.kubelet:waiting(pod, "ErrImagePull", "no route")
        child:await_output("deployment/web InProgress: ImagePull [^\n]*no route\n")
        cluster.kubelet:ready(pod)
        assert.equal(0, child:wait().code)
        local result = json.decode(child:stdout())
        assert.same({ "ok", "Current" }, { result.code, result.targets[1].status })
    end)

    it("exit 75 for retry, 3 for a timeout and 4 for gone, with the result each time", function()
        local job, pod = running_job()
        local function ending(child)
            return { child:wait().code, json.decode(child:stdout()).code }
        end
        assert.same({ 3, "timeout" }, ending(start("wait job/x --timeout 0 -o json")))
        cluster.kubelet:preempted(pod)
        local policy = files.temp_file(
            "- {fault: infrastructure, status: Failed, action: retry, max_attempts: 2}"
        )
        assert.same({ 75, "retry" }, ending(start("wait job/x -o json --policy " .. policy)))
        assert.same(
            { 1, "failed" },
            ending(start("wait job/x -o json --attempt 2 --policy " .. policy))
        )
        cluster.plane:delete(job)

        job = running_job()
        local child = start("wait job/x -o json")
        child:await_output("Job in progress")
        cluster.plane:delete(job)
        assert.same({ 4, "gone" }, ending(child))
    end)

    it("wait for a count of pods", function()
        local _, pod = running_job()
        local child = start("wait-pods --job x --count 1 -o json")
        child:await_output("0 of 1 pods are Succeeded")
        cluster.kubelet:succeeded(pod)
        assert.equal(0, child:wait().code)
        assert.equal(pod.metadata.name, json.decode(child:stdout())[1].name)
    end)

    it("exit 130 on Ctrl-C, with no traceback", function()
        local child = start("wait job/x")
        child:await_output("NotFound")
        child:signal("INT")
        assert.equal(130, child:wait().code)
        assert.matches("\nkubestatus: interrupted\n$", child:stderr())
    end)

    for problem, settings in pairs({
        ["Connection refused"] = function()
            return { cluster = { server = "https://127.0.0.1:" .. process.free_port() } }
        end,
        ["credentials were refused"] = function()
            return { user = { token = "not-a-token" } }
        end,
        ["certificate authority"] = function()
            local stranger = certificates.authority().cert_file
            return {
                cluster = {
                    ["certificate-authority"] = stranger,
                    ["certificate-authority-data"] = false,
                },
            }
        end,
    }) do
        it("exit 5 with one line and no result for: " .. problem, function()
            local kubeconfig = cluster.plane:write_kubeconfig(settings())
            for _, line in ipairs({ "pods", "wait job/x" }) do
                local child = start(line, { kubeconfig = kubeconfig })
                assert.same({ 5, "" }, { child:wait().code, child:stdout() })
                -- A wait says so when the server is slow to refuse.
                local complaint = child:stderr():gsub("^[^\n]*The server has not answered\n", "")
                assert.matches("^kubestatus: [^\n]*" .. problem .. "[^\n]*\n$", complaint)
                assert.not_matches("not-a-token", child:stderr(), 1, true)
            end
        end)
    end

    it("redraw one line for each target on a terminal #once", function()
        local socket = files.temp_dir() .. "/tmux"
        local function tmux(...)
            return process.run({ "tmux", "-S", socket, "-f", "/dev/null", ... }).stdout
        end
        local function await_screen(pattern, ...)
            local capture = { "capture-pane", "-p", ... }
            return process.eventually(function()
                local screen = tmux((table.unpack or unpack)(capture))
                assert(screen:find(pattern), "the screen shows:\n" .. screen)
                return screen
            end, nil, pattern)
        end
        local _, pod = running_job()
        local command =
            "env NO_COLOR= KUBESTATUS_BUILD=build/lua5.4 %s wait job/x job/y -n %s --kubeconfig %s"
        command = command:format(project.program, cluster.namespace, cluster.plane.kubeconfig)
        tmux(
            "new-session",
            "-d",
            "-x",
            "60",
            "-y",
            "20",
            "trap : INT; " .. command .. '; echo "exit $?"; sleep 600'
        )
        finally(function()
            tmux("kill-server")
        end)
        await_screen("job/x +InProgress +Job in progress[^\n]*\njob/y +NotFound")
        cluster.kubelet:waiting(pod, "ErrImagePull", ("long "):rep(40))
        local screen = await_screen("job/x +InProgress +ImagePull[^\n]*…[^\n]*long *\njob/y")
        assert.equal(1, select(2, screen:gsub("job/x", "")))
        await_screen("\27%[33m", "-e")
        tmux("send-keys", "C-c")
        screen = await_screen("exit %d+")
        assert.matches(
            "^job/x InProgress: ImagePull.*\nkubestatus: interrupted\nexit 130\n",
            screen
        )
        assert.not_matches("…", screen)
    end)
end)
