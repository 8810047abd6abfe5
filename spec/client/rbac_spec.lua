-- Holds docs/rbac.md to a real server: with just these rights nothing is refused, and each is used.
local Exchange = require("kubestatus.source.cluster.exchange")
local clients = require("spec.support.clients")
local errors = require("kubestatus.source.cluster.errors")
local keeper = require("spec.support.keeper")
local live = require("spec.support.live")
local log_server = require("spec.support.log_server")
local objects = require("spec.support.objects")
local process = require("spec.support.process")

local GROUPS = { cronjobs = "batch", jobs = "batch", ingresses = "networking.k8s.io" }
for name in ("deployments replicasets statefulsets daemonsets"):gmatch("%S+") do
    GROUPS[name] = "apps"
end

---From "list,watch pods events; get jobs", the RBAC rules, and the set of "VERB RESOURCE".
local function parse(rights, name)
    local rules, set = {}, {}
    for verbs, resources in rights:gmatch("([%a,]+) ([^;]+)") do
        for verb in verbs:gmatch("%a+") do
            for resource in resources:gmatch("%S+") do
                local rule = { verbs = { verb }, resources = { resource } }
                rule.apiGroups, rule.resourceNames = { GROUPS[resource] or "" }, name and { name }
                rules[#rules + 1], set[verb .. " " .. resource] = rule, true
            end
        end
    end
    return rules, set
end

---The "VERB RESOURCE" that the server authorizes for a request.
local function right_for(request)
    local path = request.path:gsub("^/api/v1/nodes", "/namespaces/any/nodes")
    local resource, name, part = path:match("/namespaces/[^/]+/([^/]+)/?([^/]*)(.*)$")
    local of_collection = (request.query or {}).watch and "watch" or "list"
    local verb = request.method == "PATCH" and "patch" or name ~= "" and "get" or of_collection
    return verb .. " " .. resource .. part
end

live.describe("the least rights #once", function(cluster)
    local keep = keeper()
    local namespace, logs
    local accounts = 0

    lazy_setup(function()
        local plane, kubelet = cluster.plane, cluster.kubelet
        namespace, logs = plane:namespace(), log_server.start(plane)
        local failed =
            plane:create(objects.job(namespace, "failed", { spec = { backoffLimit = 0 } }))
        local pod = kubelet:await_pod(failed)
        logs:set(pod, "out of memory\n")
        kubelet:oom_killed(pod)
        plane:await_condition(failed, "Failed")
        for _, kind in ipairs({ "job", "deployment" }) do
            kubelet:await_pod(plane:create(objects[kind](namespace, "slow")))
        end
        plane:create(objects.pod(namespace, "alone"))
        plane:create(objects.cronjob(namespace, "nightly"))
    end)

    lazy_teardown(function()
        logs:stop()
    end)

    local function client_with(rules)
        accounts = accounts + 1
        local token, user = cluster.plane:service_account_token(namespace, "user-" .. accounts)
        for _, rule in ipairs(rules) do
            if rule.resources[1] == "nodes" then cluster.plane:grant(user, nil, { rule }) end
        end
        if rules[1] then cluster.plane:grant(user, namespace, rules) end
        return keep(clients.of_cluster(cluster, { token = token, namespace = namespace }))
    end

    ---`use` gets a client, and options that end a wait once the server has accepted every right.
    local function needs(feature, rights, use, only_name)
        it(("for %s are: %s"):format(feature, rights), function()
            local rules, unused = parse(rights, only_name)
            local client, accepted = client_with(rules), Exchange.accepted
            local refusals = spy.on(errors, "http")
            function Exchange.accepted(exchange)
                local outcome, message, failure = accepted(exchange)
                if outcome then unused[right_for(exchange.request)] = nil end
                return outcome, message, failure
            end
            keep({
                stop = function()
                    Exchange.accepted = accepted
                    refusals:revert()
                end,
            })
            local function is_done()
                return next(unused) == nil or #refusals.calls > 0
            end
            local _, message, failure = use(client, { abort = is_done, timeout = process.PATIENCE })
            assert.is_true(not failure or failure.code == "aborted", message)
            assert.spy(refusals).was_not_called()
            assert.same({}, unused)
        end)
    end

    local function reading(method, argument, rights, options)
        local title = method .. (type(argument) == "string" and " " .. argument or "")
        needs(title, rights, function(client)
            return client[method](client, argument, options)
        end)
    end

    local function waiting(method, argument, rights)
        local title = method .. " " .. (type(argument) == "string" and argument or next(argument))
        needs(title, rights, function(client, options)
            if method == "wait" then return client:wait(argument, options) end
            return client:wait_pods(objects.merge(argument, options))
        end)
    end

    reading("pods", {}, "list pods")
    reading("tally", {}, "list pods")
    reading("list", "jobs", "list jobs")
    reading("status", "deploy/slow", "get deployments")
    reading("rollup", {}, "list deployments")
    reading("task_conditions", "job/failed", "get jobs; list pods")
    reading("explain", "pod/alone", "get pods; list events")
    reading("explain", "deploy/slow", "get deployments; list replicasets pods events")
    reading("explain", "job/failed", "get jobs pods/log; list pods events", { logs = 5 })
    reading("logs", "alone", "get pods/log")
    reading("patch_status", "pod/alone", "patch pods/status", { message = "seen" })
    local WORKLOADS = "deployments statefulsets daemonsets replicasets cronjobs jobs pods events"
    local REPORTED = "services ingresses persistentvolumeclaims " .. WORKLOADS
    reading("report", {}, "list secrets " .. REPORTED)

    waiting("wait", "job/slow", "list,watch jobs pods events")
    waiting("wait", "deploy/slow", "list,watch deployments replicasets pods events")
    waiting("wait_pods", { selector = "app=slow" }, "list,watch pods events")
    waiting("wait_pods", { job = "slow" }, "list,watch pods jobs events")
    waiting("wait_pods", { cronjob = "nightly" }, "list,watch pods jobs cronjobs events")

    needs("a wait for one name", "list,watch jobs", function(client, options)
        return client:wait("job/slow", objects.merge(options, { deleted = true }))
    end, "slow")
    needs("a wait that polls", "list jobs pods events", function(client, options)
        return client:wait("job/slow", objects.merge(options, { interval = 1 }))
    end)
    needs("watch", "list,watch jobs", function(client, options)
        return client:watch("jobs", nil, function() end, options)
    end)
    needs("a cache", "list,watch nodes " .. REPORTED, function(client, options)
        return client:cache():run(options)
    end)

    it("for a verdict are get alone, which costs only the cause", function()
        local client = client_with((parse("get jobs", "failed")))
        local _, result = clients.assert_failure("failed", "job/failed", client:wait("job/failed"))
        assert.equal("Unknown", result.targets[1].cause)
        assert.same({ "Pod", "Event" }, assert(client:explain("job/failed")).missing)
    end)

    it("for discovery are none", function()
        clients.assert_failure("forbidden", "cannot list leases", client_with({}):list("lease"))
    end)
end)
