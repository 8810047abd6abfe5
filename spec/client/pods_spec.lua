local Exchange = require("kubestatus.source.cluster.exchange")
local api_faults = require("spec.support.api_faults")
local clients = require("spec.support.clients")
local core = require("kubestatus.core")
local keeper = require("spec.support.keeper")
local ks = require("kubestatus")
local live = require("spec.support.live")
local objects = require("spec.support.objects")
local process = require("spec.support.process")
local proxy = require("spec.support.proxy")
local relay = require("spec.support.relay")

local PROTOBUF = "application/vnd.kubernetes.protobuf"

local function each_name(client, query, also)
    local names = {}
    local count, message = client:each_pod(query, function(pod)
        names[#names + 1] = pod.name
        if also then return also(#names) end
    end)
    assert.equal(#names, count, message)
    return names
end

local function tally_of(summaries)
    local tally = { total = #summaries, by_status = {}, by_phase = {}, by_cause = {} }
    for _, pod in ipairs(summaries) do
        for _, field in ipairs({ "status", "phase", pod.cause and "cause" }) do
            local counts = tally["by_" .. field]
            counts[pod[field]] = (counts[pod[field]] or 0) + 1
        end
    end
    return tally
end

live.describe("pods in every state", function(cluster)
    local keep = keeper()

    local LAYOUTS = {
        plain = {},
        pair = { containers = { { name = "main", image = "x" }, { name = "other", image = "x" } } },
        init = { initContainers = { { name = "first", image = "x" } } },
        sidecar = {
            initContainers = { { name = "first", image = "x", restartPolicy = "Always" } },
        },
    }
    local STATES = {
        function() end,
        "ready",
        "not_ready",
        "succeeded",
        "failed",
        "oom_killed",
        "crash_looping",
        "preempted",
        function(kubelet, pod, options)
            kubelet:waiting(pod, "ImagePullBackOff", 'no "such" <image> \226\156\151\n', options)
        end,
        function(kubelet, pod)
            kubelet:evicted(pod)
        end,
        function(kubelet, pod)
            kubelet:unschedulable(pod)
        end,
        function(kubelet, pod, options)
            kubelet:failed(pod, objects.merge(options, { exit_code = -1, reason = "" }))
        end,
        function(kubelet, pod, options)
            kubelet:ready(kubelet:bind(pod, "node-1"), options)
            kubelet.api:delete(pod)
        end,
    }

    local function create_all()
        local count = 0
        for name, layout in pairs(LAYOUTS) do
            for _, container in ipairs({ "main", layout.initContainers and "first" }) do
                for index, state in ipairs(STATES) do
                    local title = ("%s-%s-%d"):format(name, container, index)
                    local pod = objects.pod(cluster.namespace, title, { spec = layout })
                    local enter = cluster.kubelet[state] or state
                    local options = { container = container, restarts = index % 3 }
                    enter(cluster.kubelet, cluster.plane:create(pod), options)
                    count = count + 1
                end
            end
        end
        return count
    end

    it("agree with kubectl's columns, and across protobuf, JSON and tables", function()
        local count, client = create_all(), keep(clients.of_cluster(cluster))
        local summaries = assert(client:pods({ labels = true }))
        assert.equal(count, #summaries)

        local rows, expected = {}, {}
        for index, pod in ipairs(summaries) do
            local ready = pod.ready_count .. "/" .. pod.container_count
            rows[index] = { pod.name, ready, pod.display, pod.restarts }
        end
        local printed = cluster.plane:kubectl({ "get", "pods", "-n", cluster.namespace }).stdout
        for name, ready, status, restarts in printed:gmatch("\n(%S+) +(%S+) +(%S+) +(%d+)") do
            expected[#expected + 1] = { name, ready, status, tonumber(restarts) }
        end
        assert.same(expected, rows)

        local path = "/api/v1/namespaces/" .. cluster.namespace .. "/pods"
        local options = { labels = true, now = os.time() }
        local protobuf = cluster.plane:request("GET", path, nil, { Accept = PROTOBUF }).body
        assert.equal("k8s\0", protobuf:sub(1, 4))
        local from_protobuf, from_tables = assert(ks.scan(protobuf, options)), {}
        for index, pod in ipairs(assert(client:list("pods"))) do
            from_tables[index] = assert(ks.pod(pod, options))
        end
        assert.same(from_protobuf, ks.scan(cluster.plane:request("GET", path).body, options))
        assert.same(from_protobuf, from_tables)

        -- An unschedulable pod fails by age alone, which may happen between any two lists.
        local counted, tally
        repeat
            counted, tally = tally_of(assert(client:pods())), client:tally()
        until counted.by_status.Failed == tally_of(assert(client:pods())).by_status.Failed
        assert.same(counted, tally)
    end)
end)

live.describe("a list of more than a page", { controllers = false }, function(cluster)
    local keep = keeper()
    local COUNT, NAMESPACE, names = 520, "default", {}

    lazy_setup(function()
        for index = 1, COUNT do
            names[index] = ("pod-%03d"):format(index)
            local pod = objects.pod(NAMESPACE, names[index], {
                metadata = { labels = { last = tostring(index == COUNT) } },
                container = { args = { ("x"):rep(5000) } },
            })
            cluster.plane:create(pod)
        end
    end)

    local function connect(options)
        return keep(clients.of_cluster(cluster, objects.merge({ namespace = NAMESPACE }, options)))
    end

    it("comes whole and in order from every method", function()
        local client = connect()
        assert.same(names, clients.names(assert(client:pods())))
        assert.same(names, clients.names(assert(client:list("po", { all_namespaces = true }))))
        assert.same(names, each_name(client))
        assert.same({ Pending = COUNT }, assert(client:tally()).by_phase)
    end)

    it("keeps its selectors and version on every page", function()
        local client = connect()
        local query = { selector = "last notin (true)", field_selector = "metadata.name!=pod-510" }
        assert.equal(COUNT - 2, assert(client:tally(query)).total)
        for _, version in ipairs({ "", "0", "1" }) do
            assert.same(names, each_name(client, { resource_version = version }))
        end
    end)

    it("arrives compressed from beyond loopback", function()
        local link = keep(relay.start(cluster.plane.server))
        link:cut_after(500000) -- a fifth of the list's size
        local client = connect({ proxy = keep(proxy.start(link.url)).url })
        assert.same(names, each_name(client))
        assert.same(names, clients.names(assert(client:list("pods"))))
        clients.assert_failure("transport", "cut off", connect({ server = link.url }):pods())
    end)

    it("stops when the callback returns false, and may be read from within it", function()
        local client = connect()
        local seen = each_name(client, nil, function(count)
            assert.equal("Pod", assert(client:get("pod/" .. names[count])).kind)
            return count < 3
        end)
        assert.same({ names[1], names[2], names[3] }, seen)
    end)

    it("leaks nothing when the callback raises", function()
        local link = keep(relay.start(cluster.plane.server))
        local client, raised = connect({ server = link.url }), {}
        local function descriptors()
            return #assert(core.list_folder("/proc/self/fd"))
        end
        assert(client:get("pod/" .. names[1]))
        collectgarbage("stop") -- the collector would hide a leak
        keep({
            stop = function()
                collectgarbage("restart")
            end,
        })
        local before = descriptors()
        for _, query in ipairs({ {}, { resource_version = "0" } }) do
            for _ = 1, 4 do
                local _, caught = pcall(client.each_pod, client, query, function()
                    error(raised)
                end)
                assert.equal(raised, caught)
            end
        end
        assert.is_true(descriptors() <= before + 1)
        assert.equal(COUNT, assert(client:tally()).total)
        client:close()
        process.eventually(function()
            return link:open_connections() == 0
        end)
        assert.is_true(descriptors() < before)
    end)

    it("starts again when its token expires, but each_pod goes on #once", function()
        local plane, client, start = cluster.plane, connect(), Exchange.start
        local is_expired = false
        local has_read_ahead = {}
        -- Holds each list between its first page and its second, which it may not read ahead.
        function Exchange.start(call, request)
            if request.query.continue and not is_expired then
                if not has_read_ahead[call] then
                    has_read_ahead[call] = true
                    return nil
                end
                coroutine.yield()
            end
            return start(call, request)
        end
        keep({
            stop = function()
                Exchange.start = start
            end,
        })
        local pods, tally = coroutine.wrap(client.pods), coroutine.wrap(client.tally)
        local streamed = coroutine.wrap(each_name)
        for _, begin in ipairs({ pods, tally, streamed }) do
            assert.is_nil(begin(client))
        end

        local early = plane:create(objects.pod(NAMESPACE, "a-newcomer"))
        local late = plane:create(objects.pod(NAMESPACE, "z-newcomer"))
        api_faults.expire_history(plane)
        is_expired = true
        local relisted = clients.names(assert(pods()))
        local total, seen = assert(tally()).total, streamed()
        plane:delete(early)
        plane:delete(late)

        assert.equal(COUNT + 2, total)
        assert.equal("a-newcomer", table.remove(relisted, 1))
        assert.same(relisted, seen)
        assert.equal("z-newcomer", table.remove(seen))
        assert.same(names, seen)
    end)
end)
