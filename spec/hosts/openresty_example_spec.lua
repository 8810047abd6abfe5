local live = require("spec.support.live")
local nginx = require("spec.support.nginx")
local objects = require("spec.support.objects")
local process = require("spec.support.process")
local relay = require("spec.support.relay")

live.describe("the OpenResty example #once", function(cluster)
    local server, link

    local function await_health(status)
        return server.child:await(function()
            local response = server:get("/healthz")
            return response.status == status and response.json.healthy ~= nil and response.json
        end, nil, "/healthz gave " .. status)
    end

    local function start()
        return nginx.example("openresty", {
            KUBECONFIG = cluster.plane:write_kubeconfig({ cluster = { server = link.url } }),
            NAMESPACE = cluster.namespace,
        })
    end

    before_each(function()
        link = relay.start(cluster.plane.server)
        server = start()
    end)

    after_each(function()
        server:stop()
        link:stop()
    end)

    it("follows the namespace's health, and explains a problem", function()
        assert.same({ healthy = true, problems = {} }, await_health(200))
        local deployment = cluster.plane:create(objects.deployment(cluster.namespace, "web"))
        local pod = cluster.kubelet:crash_looping(cluster.kubelet:await_pod(deployment))
        assert.same({ ["deployment/web"] = "CrashLoop" }, await_health(503).problems)

        local diagnosis = server:get("/explain/deployment/web").json
        assert.same({ "CrashLoop", pod.metadata.name }, { diagnosis.cause, diagnosis.pod })
        assert.equal(404, server:get("/explain/deployment/absent").status)

        cluster.kubelet:ready(pod)
        await_health(200)
        assert.is_nil(server:complaint())
    end)

    it("raises an alert once, exports it with the gauges, and resolves it", function()
        local function await_alerts(count)
            return server.child:await(function()
                local alerts = server:get("/alerts").json.alerts
                return alerts and #alerts == count and alerts
            end, nil, count .. " alerts")
        end
        local function scrape()
            local response = server:get("/metrics")
            assert.matches("^text/plain", response.headers["content-type"])
            local check = process.run({ "promtool", "check", "metrics" }, { stdin = response.body })
            assert.same({ 0, "" }, { check.code, check.stdout .. check.stderr })
            return response.body
        end
        await_alerts(0)
        assert.matches("\nkubestatus_alerts 0\n", scrape())

        local deployment = cluster.plane:create(objects.deployment(cluster.namespace, "web"))
        local pod = cluster.kubelet:await_pod(deployment)
        cluster.kubelet:crash_looping(pod, { message = "no database\nat all" })
        local alert = await_alerts(1)[1]
        assert.same({ "deployment/web", "CrashLoop" }, { alert.workload, alert.cause })
        local metrics = scrape()
        assert.matches(
            '\nkubestatus_workload_cause{[^}]*name="web",cause="CrashLoop"} 1\n',
            metrics
        )
        assert.matches("\nkubestatus_alerts 1\n", metrics)

        cluster.kubelet:crash_looping(pod, { restarts = 4 })
        cluster.plane:delete(deployment)
        await_alerts(0)
        metrics = scrape()
        assert.not_matches('name="web"', metrics)
        assert.matches('\nkubestatus_alerts_raised_total{cause="CrashLoop"} 1\n', metrics)
        local events = {}
        for event in server:log():gmatch('alert (%a+): [^\n]*"deployment/web"') do
            events[#events + 1] = event
        end
        assert.same({ "firing", "resolved" }, events)
        assert.is_nil(server:complaint())
    end)

    it("answers /healthz without the API server", function()
        await_health(200)
        link:stop()
        assert.equal(502, server:get("/explain/pod/web").status)
        assert.equal(200, server:get("/healthz").status)
    end)

    it("starts though the server is down, and serves once it is up", function()
        server:stop()
        link:cut_after(0)
        server = start()
        assert.equal("stale", server:get("/healthz").json.code)
        server.child:await(function()
            return server:complaint()
        end, nil, "the failure was logged")
        link:cut_after(nil)
        await_health(200)
    end)

    it("holds /wait open until the target is done, has failed or is out of time", function()
        local function job(name)
            local spec = { backoffLimit = 0 }
            return cluster.plane:create(objects.job(cluster.namespace, name, { spec = spec }))
        end
        local good, bad = job("good"), job("bad")
        local for_good = server:send("/wait?target=job/good&timeout=300")
        local for_bad = server:send("/wait?target=job/bad&timeout=300")
        assert.equal(504, server:get("/wait?target=job/good&timeout=1").status)
        cluster.kubelet:succeeded(cluster.kubelet:await_pod(good))
        cluster.kubelet:oom_killed(cluster.kubelet:await_pod(bad))

        assert.equal("Current", nginx.receive(for_good).json.diagnosis.status)
        local failed = nginx.receive(for_bad)
        assert.same({ 409, "OOM" }, { failed.status, failed.json.diagnosis.cause })
    end)

    it("refuses what is not a workload's name or a short timeout", function()
        for _, path in ipairs({
            "/explain/secret/token",
            "/explain/pod/",
            "/explain/pod/a/log",
            "/explain/pod/a%3Fwatch=1",
            "/explain/pod/%3Cb%3E",
            "/explain/pod/" .. ("a"):rep(254),
            "/wait",
            "/wait?target",
            "/wait?target=pod/..",
            "/wait?target=pod/a&target=pod/b",
            "/wait?target=kind:%20Pod%0Ametadata:%20%7Bname:%20a,namespace:%20other%7D",
            "/wait?target=pod/a&timeout=301",
            "/wait?target=pod/a&timeout=-1",
            "/wait?target=pod/a&timeout=nan",
            "/wait?target=pod/a&timeout",
        }) do
            local response = server:get(path)
            assert.same({ 400, "input" }, { response.status, response.json.code }, path)
        end
        assert.is_nil(server:complaint())
    end)

    it("serves throughout a reload, and does not raise an alert again", function()
        local deployment = cluster.plane:create(objects.deployment(cluster.namespace, "web"))
        local pod = cluster.kubelet:crash_looping(cluster.kubelet:await_pod(deployment))
        server.child:await(function()
            return server:get("/alerts").json.alerts[1]
        end, nil, "the alert")
        server:reload(function()
            assert.equal(1, #server:get("/alerts").json.alerts)
            assert.equal(200, server:get("/metrics").status)
        end)
        cluster.kubelet:ready(pod)
        await_health(200)
        server.child:await(function()
            return server:log():find("alert resolved")
        end, nil, "the alert's end")
        assert.equal(1, select(2, server:log():gsub("alert firing", "")))
        assert.is_nil(server:complaint())
    end)
end)
