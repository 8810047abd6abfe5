local background = require("spec.support.background")
local ks = require("kubestatus")
local live = require("spec.support.live")
local mock_server = require("spec.support.mock_server")
local objects = require("spec.support.objects")
local world = require("spec.report.world")

live.describe("a report on a cluster #smoke", function(cluster)
    local function connect(user, health)
        local kubeconfig = cluster.plane:write_kubeconfig({ user = user })
        return assert(
            ks.connect({ kubeconfig = kubeconfig, namespace = cluster.namespace, health = health })
        )
    end

    local function failed_job()
        local options = { metadata = { labels = { team = "data" } }, spec = { backoffLimit = 0 } }
        local job = cluster.plane:create(objects.job(cluster.namespace, "migrate", options))
        cluster.kubelet:oom_killed(cluster.kubelet:await_pod(job))
        cluster.plane:await_condition(job, "Failed")
        cluster.plane:await_event(job, "BackoffLimitExceeded")
    end

    it("is the same from a client, a cache and a dump", function()
        failed_job()
        local pod = cluster.plane:create(objects.pod(cluster.namespace, "lone"))
        cluster.kubelet:waiting(pod, "ContainerCreating")
        cluster.plane:create(objects.event(pod, "FailedMount", "no such secret"))
        local options = { now = os.time() }
        local report = connect():report({}, options)
        assert.same(
            { "Job/migrate Failed OOM", "Pod/lone InProgress VolumeMount" },
            world.lines(report)
        )
        assert.is_nil(report.missing)
        assert.same(
            { "Job/migrate Failed OOM" },
            world.lines(connect():report({ selector = "team=data" }))
        )

        local get = { "get", "pods,jobs,events", "-n", cluster.namespace, "-o", "yaml" }
        local dump = assert(ks.snapshot({ text = cluster.plane:kubectl(get).stdout }))
        assert.same(report.items, dump:report({}, options).items)

        -- The cache's client has no kubeconfig.
        report.context, report.cluster = nil, nil
        local cache, running = background.cache(cluster)
        assert.same(report, cache:report({}, options))
        cache:stop()
        running:finish()
    end)

    it("says which kinds it may not list, and fails if that is all of them", function()
        failed_job()
        local function allow(resource)
            local rule = { resources = { resource }, verbs = { "list" } }
            cluster.plane:grant("alice", cluster.namespace, { rule })
        end
        allow("events")
        assert.equal("forbidden", select(3, connect("alice"):report()).code)
        allow("jobs")
        local report = connect("alice"):report()
        assert.same({ "Job/migrate Failed Unknown" }, world.lines(report))
        assert.same(
            { "Deployment", "StatefulSet", "DaemonSet", "CronJob", "ReplicaSet", "Pod" },
            report.missing
        )
    end)

    it("finds the kinds that have a health script", function()
        local crd = objects.crd("Gizmo", { group = "reports.example.com" })
        cluster.plane:install_crd(crd)
        cluster.plane:create(objects.custom(crd, cluster.namespace, "g"))
        local script = 'return { status = "Degraded", message = obj.metadata.name .. " is ill" }'
        local health =
            require("kubestatus.health").new({ scripts = { ["reports.example.com/*"] = script } })
        local report = connect("admin", health):report()
        assert.same({ "Gizmo/g Failed ReconcileFailed" }, world.lines(report))
        assert.equal("g is ill", report.items[1].message)
    end)
end)

describe("a report on a faulty server", function()
    local mock

    local function page(items, token)
        local kind = items[1] and items[1].kind .. "List" or "List"
        local text = world.text(items[1] and items or require("spec.support.json").empty_array)
        local head = ('{"metadata":{"continue":"%s"},'):format(token or "")
        return head .. text:sub(2):gsub('"kind":"List"', '"kind":"' .. kind .. '"')
    end

    ---Kinds that the responses do not match are empty.
    local function report(responses)
        for _, path in ipairs({ "^/apis/", "/events", "/services", "/secrets", "claims" }) do
            table.insert(responses, { match = path, body = page({}) })
        end
        mock = mock_server.start(responses)
        return assert(ks.connect({ server = mock.url })):report({ all_namespaces = true })
    end

    after_each(function()
        mock:stop()
    end)

    it("lists each kind once", function()
        local pods = { world.pod("a", "oom"), world.pod("b", "pulling") }
        assert.equal(2, report({ { match = "/pods", body = page(pods) } }).total)
        local listed = {}
        for index, request in ipairs(mock:requests()) do
            listed[index] = request.path:match("%a+$")
        end
        table.sort(listed)
        assert.equal(
            "cronjobs daemonsets deployments events ingresses jobs persistentvolumeclaims pods "
                .. "replicasets secrets services statefulsets",
            table.concat(listed, " ")
        )
    end)

    it("does without Secrets that a proxy withholds, but not without Services that fail", function()
        local pods = { match = "/pods", body = page({ world.pod("a", "ready") }) }
        assert.equal(1, report({ pods, { match = "/secrets", status = 403, body = "No" } }).total)
        mock:stop()
        local fault = { match = "/services", status = 500, body = "No" }
        assert.is_nil((report({ pods, fault, fault })))
    end)

    it("fails when a list is cut off", function()
        local body = page({ world.pod("a", "ready"), world.pod("b", "oom") })
        local result, message = report({ { match = "/pods", body = body:sub(1, -200) } })
        assert.is_nil(result)
        assert.matches("cannot list pods", message)
    end)

    it("fails when a list holds another kind", function()
        local result, message = report({ { match = "/pods", body = page({ world.job("j") }) } })
        assert.is_nil(result)
        assert.matches("expected a list of kind Pod, got a Job", message)
    end)

    it("counts nothing twice when a list has to start again", function()
        local first = { world.pod("a", "ready"), world.pod("b", "oom") }
        local result = report({
            { match = "continue=", status = 410, body = { kind = "Status", code = 410 } },
            { match = "/pods%?limit=500$", body = page(first, "next") },
            { match = "/pods$", body = page(first) },
        })
        assert.same({ "Pod/b Failed OOM", "Pod/a Current" }, world.lines(result))
        assert.equal(2, result.pods.total)
    end)

    it("gives its host turns after the last list, too", function()
        local pods, turns, clock = {}, 0, require("kubestatus.util.clock")
        for index = 1, 500 do
            pods[index] = world.pod("p" .. index, "oom")
        end
        mock = mock_server.start({
            { match = "/pods", body = page(pods) },
            { match = "/events", body = page({}) },
        })
        local real_now, lead = clock.now, 0
        finally(function()
            clock.now = real_now
        end)
        function clock.now()
            return real_now() + lead
        end
        local function take_turn()
            turns = turns + (lead > 0 and 1 or 0)
        end
        -- Each decision seems to take a second.
        local function slowly()
            lead = lead + 1
        end
        local client = assert(ks.connect({ server = mock.url, runtime = take_turn }))
        local policy = { { when = slowly, action = "fail" } }
        assert(client:report({}, { kinds = { "pods" }, policy = policy }))
        assert.is_true(turns >= 5)
    end)
end)
