local api_faults = require("spec.support.api_faults")
local cli = require("spec.support.cli")
local files = require("spec.support.files")
local http = require("spec.support.http")
local keeper = require("spec.support.keeper")
local live = require("spec.support.live")
local log_server = require("spec.support.log_server")
local mock_server = require("spec.support.mock_server")
local objects = require("spec.support.objects")
local process = require("spec.support.process")
local project = require("spec.support.project")
local relay = require("spec.support.relay")

local keep = keeper()

describe("support: processes", function()
    it("passes arguments, input, environment and folder unchanged", function()
        local awkward, folder = "it's $HOME `x` \\ \n*", files.temp_dir()
        local script =
            'printf "%s|" "$0" "$VALUE" "${HOME-unset}" "$LD_PRELOAD"; cat; pwd >&2; exit 3'
        local result = process.run({ "sh", "-c", script, awkward }, {
            env = { VALUE = awkward, HOME = false },
            stdin = "a\0b",
            cwd = folder,
        })
        local stdout = awkward .. "|" .. awkward .. "|unset||a\0b"
        assert.same({ code = 3, stdout = stdout, stderr = folder .. "\n" }, result)
    end)

    it("delivers SIGINT", function()
        local child = process.spawn({ "sh", "-c", "echo started; exec sleep 600" })
        child:await_output("started")
        child:signal("INT")
        assert.equal(130, child:wait().code)
    end)

    it("raises when time runs out", function()
        assert.error_matches(function()
            process.run({ "sleep", "600" }, { timeout = 0.05 })
        end, "still running")
        assert.error_matches(function()
            process.eventually(function()
                error("not there")
            end, 0.05)
        end, "waited 0.05 s.*not there")
    end)

    it("leaves nothing behind when its owner is killed", function()
        local owner = process.spawn_function(function()
            local own = require("spec.support.process")
            local child = own.spawn({ "sleep", "600" })
            io.stderr:write(child.pid .. " " .. child.folder .. "\n")
            own.sleep(600)
        end)
        local pid, folder = owner:await_output("^.*\n"):match("(%d+) (.*)/")
        assert.is_true(files.exists("/proc/" .. pid) and files.exists(folder))
        owner:stop()
        process.eventually(function()
            return not files.exists("/proc/" .. pid)
                and not files.exists(folder)
                and not files.exists(folder .. ".ending")
        end)
    end)

    it("runs a script on this interpreter and build, away from any cluster", function()
        local script = files.temp_file([[
            print(_VERSION, os.getenv("KUBESTATUS_BUILD"), os.getenv("KUBECONFIG"), ...)]])
        local expected = table.concat({ _VERSION, project.build, "nil", "x\n" }, "\t")
        assert.equal(expected, cli.run({ "x" }, { script = script }).stdout)
    end)
end)

describe("support: the runner's totals", function()
    it("count a spec once, as failed if it failed on any build", function()
        local totals = require("spec.runner.totals").new()
        totals:add("passed a\npassed a\npassed b\nskipped c\nskipped d\n")
        totals:add("passed a\nfailed b\npassed c\n")
        assert.equal("3 passed, 1 failed, 1 skipped", totals:summary())
    end)
end)

describe("support: the mock server", function()
    it("follows its script over TLS and records requests", function()
        local mock = keep(mock_server.start({
            { match = "^/stream", chunks = { "a", 0.01, { b = 1 } } },
            { status = 429, headers = { ["Retry-After"] = "1" } },
            { body = "\0\255" },
        }, { tls = true }))
        local connection = http.connection(mock.url, { ca_file = mock.ca_file })
        assert.equal("1", connection:request("PUT", "/x?q=a%3Db", nil, "in").headers["retry-after"])
        assert.equal("\0\255", connection:request("GET", "/").body)
        assert.equal("\0\255", connection:request("GET", "/").body)
        assert.equal('a{"b":1}\n', connection:request("GET", "/stream").body)
        connection:close()
        local requests = mock:requests()
        assert.same(
            { "/x", "a=b", "in" },
            { requests[1].path, requests[1].query.q, requests[1].body }
        )
        assert.equal(1, requests[4].connection)
    end)

    it("compresses, cuts and hangs", function()
        local mock = keep(mock_server.start({
            { body = "packed", gzip = true },
            { body = "whole", cut = 2 },
            { raw = "HTTP/1.1 200 OK\r\n", hang = true },
        }))
        assert.equal(
            "packed",
            process.output({ "gzip", "-d" }, { stdin = http.get(mock.url).body })
        )
        assert.error_matches(function()
            http.get(mock.url)
        end, "closed")
        assert.error_matches(function()
            http.get(mock.url, { timeout = 0.2 })
        end, "timeout")
    end)
end)

describe("support: the relay", function()
    it("silences old connections only, cuts, drops and counts", function()
        local body = ("x"):rep(3000000)
        local mock = keep(mock_server.start({ { file = files.temp_file(body) } }))
        local link = keep(relay.start(mock.url))
        local connection = http.connection(link.url)
        local function fetch()
            return connection:request("GET", "/").body
        end

        assert.is_true(fetch() == body)
        link:silence()
        connection.socket:settimeout(0.2)
        assert.error_matches(fetch, "timeout")
        link:cut_after(1000)
        assert.error_matches(fetch, "closed")
        link:cut_after(nil)
        assert.is_true(fetch() == body)
        assert.same({ 3, 1 }, { link:connections(), link:open_connections() })
        link:drop()
        assert.equal(0, link:open_connections())
        connection:close()
    end)
end)

live.describe("support: the shared control plane #once", function(cluster)
    it("retries a failed Job and completes it", function()
        local plane, kubelet = cluster.plane, cluster.kubelet
        local job = plane:create(objects.job(cluster.namespace, "migrate"))
        kubelet:preempted(kubelet:await_pod(job))
        local helper = plane:meanwhile(function(api, owner)
            local own = require("spec.support.kubelet").new(api)
            own:succeeded(own:await_pod(owner))
        end, job)
        local status = plane:await_condition(job, "Complete").status
        assert.same({ 1, 1, 0 }, { status.failed, status.succeeded, helper:wait().code })
    end)

    it("rolls out each kind of workload", function()
        local plane, kubelet, namespace = cluster.plane, cluster.kubelet, cluster.namespace
        local node = kubelet:create_node(namespace)
        local options = { pod_spec = { nodeSelector = { ["kubernetes.io/hostname"] = node } } }
        for _, kind in ipairs({ "deployment", "statefulset", "daemonset" }) do
            local workload = plane:create(objects[kind](namespace, kind, options))
            kubelet:ready(kubelet:await_pod(workload))
            plane:await(workload, function(current)
                return (current.status.readyReplicas or current.status.numberReady) == 1
            end)
        end
        local cronjob = plane:create(objects.cronjob(namespace, "nightly"))
        assert.same({}, kubelet:pods(cronjob))
    end)

    it("writes pod states that kubectl recognises", function()
        local plane, kubelet, namespace = cluster.plane, cluster.kubelet, cluster.namespace
        local function pod(name, options)
            return plane:create(objects.pod(namespace, name, options))
        end
        local with_init = { pod_spec = { initContainers = { { name = "setup", image = "x" } } } }
        kubelet:ready(pod("a", with_init))
        kubelet:not_ready(pod("b"))
        kubelet:oom_killed(pod("c"))
        kubelet:crash_looping(pod("d", with_init), { container = "setup" })
        kubelet:waiting(pod("e"), "ImagePullBackOff", "no such image")
        kubelet:unschedulable(pod("f"))
        kubelet:evicted(pod("g"))
        local leaving = kubelet:bind(pod("h"), "some-node")
        plane:delete(leaving)

        local rows = {}
        local listing = plane:kubectl({ "get", "pods", "-n", namespace }).stdout
        for ready, status, restarts in listing:gmatch("\n%S+ +(%S+) +(%S+) +(%d+)") do
            rows[#rows + 1] = table.concat({ ready, status, restarts }, " ")
        end
        assert.same({
            "1/1 Running 0",
            "0/1 Running 0",
            "0/1 OOMKilled 0",
            "0/1 Init:CrashLoopBackOff 3",
            "0/1 ImagePullBackOff 0",
            "0/1 Pending 0",
            "0/1 ContainerStatusUnknown 0",
            "0/1 Terminating 0",
        }, rows)
        kubelet:finish_deletion(leaving)
        assert.is_nil(plane:get(leaving))
    end)

    it("knows users by token, certificate and service account", function()
        local plane, namespace = cluster.plane, cluster.namespace
        local token, account = plane:service_account_token(namespace, "reader")
        local path = "/api/v1/namespaces/" .. namespace .. "/pods"
        for user, credentials in pairs({
            alice = "alice",
            rsa = plane.authority:client("rsa", { key = "rsa" }),
            ec = plane.authority:client("ec"),
            [account] = { token = token },
        }) do
            local api = plane:as(credentials)
            assert.equal(403, api:request("GET", path).status)
            plane:grant(user, namespace, { { verbs = { "list" }, resources = { "pods" } } })
            assert.equal(200, api:request("GET", path).status)
        end
        local bob = plane:write_kubeconfig({ user = "bob", namespace = namespace })
        local refusal = plane:kubectl({ "get", "pods" }, { kubeconfig = bob }).stderr
        assert.matches('User "bob" cannot list', refusal)
    end)

    it("stores custom resources and events", function()
        local plane, crd = cluster.plane, objects.crd("Sample", { group = "support.example.com" })
        plane:install_crd(crd)
        local sample = plane:create(objects.custom(crd, cluster.namespace, "one"))
        plane:patch_status(sample, { ready = 2 })
        plane:create(objects.event(sample, "Stuck", "no room"))
        assert.same({ ready = 2 }, plane:get("Sample", cluster.namespace, "one").status)
        local query = { fieldSelector = "involvedObject.uid=" .. sample.metadata.uid }
        assert.equal("Stuck", plane:list("Event", cluster.namespace, query)[1].reason)
    end)

    it("serves logs through the API server", function()
        local plane = cluster.plane
        local logs = keep(log_server.start(plane))
        local pod = plane:create(objects.pod(cluster.namespace, "talker"))
        local path = plane:path(pod) .. "/log"
        logs:set(pod, "one\ntwo\nthree\n")
        assert.equal("two\nthree\n", plane:request("GET", path .. "?tailLines=2").body)
        assert.equal(400, plane:request("GET", path .. "?previous=true").status)
        logs:set(pod, "before\n", { previous = true })
        assert.equal("before\n", plane:request("GET", path .. "?previous=true").body)
    end)
end)

live.describe("support: a private control plane #once", { controllers = false }, function(cluster)
    it("expires watches and continue tokens", function()
        local plane, namespace = cluster.plane, cluster.namespace
        plane:create(objects.pod(namespace, "a"))
        plane:create(objects.pod(namespace, "b"))
        local _, page = plane:list("Pod", namespace, { limit = 1 })
        api_faults.expire_history(plane)

        local path = "/api/v1/namespaces/" .. namespace .. "/pods?"
        assert.equal(410, plane:request("GET", path .. "limit=1&continue=" .. page.continue).status)
        local watch = path .. "watch=1&timeoutSeconds=60&resourceVersion=" .. page.resourceVersion
        assert.equal(410, plane:request("GET", watch).json.object.code)
    end)

    it("throttles one user", function()
        if not api_faults.can_throttle(cluster.plane) then pending(api_faults.THROTTLE_NEEDS) end
        local release = api_faults.throttle(cluster.plane, "carol") -- raises unless it gets a 429
        local carol = cluster.plane:as("carol")
        assert.equal(200, cluster.plane:as("bob"):request("GET", "/api").status)
        release()
        process.eventually(function()
            return carol:request("GET", "/api").status == 200
        end)
    end)
end)
