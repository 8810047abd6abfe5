-- A cache of many pods, on a simulated server and clock.
local json = require("spec.support.json")
local ks = require("kubestatus")
local objects = require("spec.support.objects")
local simulation = require("spec.support.simulation")
local states = require("spec.wait.states")

describe("a cache", function()
    local world
    before_each(function()
        world = simulation.new()
    end)

    local function pod(name, phase, options)
        local identity = { metadata = { uid = "uid-" .. name } }
        local built = objects.pod("n", name, objects.merge(identity, options))
        built.status = { phase = phase }
        return built
    end

    local function put_pods(count, phase, options)
        for index = 1, count do
            world:put(pod("p" .. index, phase, options))
        end
    end

    local function force_relist()
        world:compact()
        world:break_watches("reset")
    end

    ---Calls read(cache, client) beside a running cache, once that has listed.
    local function with_cache(kinds, read, query)
        return world:run(function(client)
            local cache = client:cache(query, { kinds = kinds })
            world:meanwhile(world.time, function()
                assert(cache:run())
            end)
            while not cache:version() do
                coroutine.yield(0.01)
            end
            return read(cache, client)
        end)
    end

    it("shows all of a relist or none of it, though the host has turns meanwhile", function()
        local job = objects.job("n", "x", { metadata = { uid = "uid-x" } })
        local owned = { metadata = objects.owned_by(job) }
        world:put(job)
        put_pods(3000, "Pending", owned)
        with_cache({ "pods", "jobs" }, function(cache)
            local version, seen, turns = cache:version(), {}, 0
            put_pods(2999, "Failed", owned)
            world:delete(pod("p3000"))
            world.page_size, world.list_delays.pods = 500, 0.002
            force_relist()
            repeat
                coroutine.yield(0.001)
                local has_relisted = world:count("list pods") > 1
                local tally = has_relisted and cache:tally() or { total = 3000, by_phase = {} }
                local state = { tally.total, tally.by_phase.Failed or 0, cache:version() - version }
                state[4] = cache:explain("job/x").pod and "blamed" or "none"
                seen[table.concat(state, " ")] = true
                turns = turns + (has_relisted and 1 or 0)
            until tally.total == 2999 and tally.by_phase.Failed == 2999
            assert.same({ ["3000 0 0 none"] = true, ["2999 2999 3000 blamed"] = true }, seen)
            assert.is_true(turns > 3)
        end)
    end)

    it("takes from a relist only what has changed", function()
        put_pods(2, "Running")
        with_cache({ "pods" }, function(cache)
            local version = cache:version()
            world:put(pod("p2", "Failed"))
            force_relist()
            coroutine.yield(5)
            assert.equal(2, world:count("list pods"))
            assert.equal(version + 1, cache:version())
        end)
    end)

    it("holds an object that has no uid once, however often it is listed", function()
        local anonymous = { kind = "Pod", metadata = { namespace = "n", name = "a" } }
        world.objects.a, world.refusal = anonymous, 403
        with_cache({ "pods" }, function(cache)
            coroutine.yield(10)
            assert.is_true(world:count("list pods") > 5)
            assert.equal(1, cache:tally().total)
            assert.equal("a", cache:explain("pod/a").name)
        end)
    end)

    it("lists whole objects in the server's order, as they come and go", function()
        local namespaces, expected = { "a", "a-b", "ab" }, {}
        with_cache({ "pods" }, function(cache)
            for step = 1, 1500 do
                local number = step * 7919 % 401
                local namespace, name = namespaces[number % 3 + 1], "p" .. number
                local note = ("%d é"):format(step):rep(step % 100 == 0 and 20000 or 1)
                local metadata = { namespace = namespace, annotations = { note = note } }
                local object, key =
                    pod(name, "Running", { metadata = metadata }), namespace .. "/" .. name
                local leaves = expected[key]
                    and (step % 3 == 0 or namespace == "a-b" and step > 1000)
                world[leaves and "delete" or "put"](world, object)
                expected[key] = not leaves and object or nil
            end
            coroutine.yield(5)
            local sorted = require("kubestatus.util.tables").sorted_values(expected)
            assert.same(sorted, cache:list("pods", { all_namespaces = true }))
            for number = 0, 400 do
                local namespace, name = namespaces[number % 3 + 1], "p" .. number
                local object = expected[namespace .. "/" .. name]
                assert.same(object, (cache:get("pod/" .. name)))
                assert.same(object, (cache:get("pod/" .. name, { namespace = namespace })))
                assert.is_nil((cache:get("pod/" .. name, { namespace = "aa" })))
            end
            for _, namespace in ipairs({ "ab", "a-b" }) do
                local metadata = { namespace = namespace, uid = namespace }
                world:put(pod("twin", "Running", { metadata = metadata }))
            end
            coroutine.yield(5)
            assert.matches("each of the namespaces a%-b, ab;", select(2, cache:get("pod/twin")))
        end, { all_namespaces = true })
    end)

    it("selects as the server does, while labels change and pods come and go", function()
        local SELECTORS = {
            "app=a1",
            "app==a2,tier=t1",
            "app in (a0, a3,a3),tier!=t0",
            "app notin (a1),tier",
            "!tier",
            "tier=",
            "app=a1,app=a2",
            "app=absent",
            "rank>2",
        }
        local function names_in(pods)
            local names = {}
            for index, one in ipairs(pods) do
                names[index] = one.namespace .. "/" .. one.name
            end
            table.sort(names)
            return names
        end
        with_cache({ "pods" }, function(cache, client)
            for step = 1, 600 do
                local number = step * 7919 % 61
                local labels = { app = "a" .. step % 4, rank = tostring(step % 5) }
                labels.tier = ({ "t0", "t1", "" })[step % 7]
                local metadata = { namespace = "n" .. number % 3, labels = labels }
                local object = pod("p" .. number, "Running", { metadata = metadata })
                world[step % 5 == 0 and "delete" or "put"](world, object)
                if step == 300 then force_relist() end
                for _, selector in ipairs(step % 50 == 0 and SELECTORS or {}) do
                    coroutine.yield(1)
                    for _, query in ipairs({ { namespace = "n1" }, { all_namespaces = true } }) do
                        local all = assert(client:list("pods", query))
                        local dump = ks.snapshot({ text = json.encode({ items = all }) })
                        query.selector = selector
                        assert.same(names_in(dump:pods(query)), names_in(cache:pods(query)))
                    end
                end
            end
        end, { all_namespaces = true })
    end)

    describe("makes a report", function()
        it("of one instant, though it changes meanwhile", function()
            put_pods(300, "Pending")
            -- Its progress is reported before any pod is read.
            world:put(objects.job("n", "x", { metadata = { uid = "uid-x" } }))
            with_cache({ "pods", "jobs" }, function(cache)
                local options = { now = simulation.EPOCH }
                local before = cache:report(nil, options)
                local has_changed = false
                function options.on_progress()
                    if has_changed then return end
                    has_changed = true
                    put_pods(400, "Failed")
                    coroutine.yield(5)
                end
                assert.same(before, cache:report(nil, options))
                assert.same({ Failed = 400 }, cache:report().pods.by_phase)
            end)
        end)

        it("with turns for the host, unless it cannot yield", function()
            put_pods(3000, "Pending")
            local cache = with_cache({ "pods" }, function(cache)
                local function has_given_turn(make_report)
                    local other = world:meanwhile(world.time, function() end)
                    make_report()
                    return other.results ~= nil
                end
                local function make_report()
                    -- Each reading of the simulated clock takes a microsecond, and work takes none.
                    local function on_progress()
                        world.time = world.time + 0.01
                    end
                    assert.equal(3000, cache:report(nil, { on_progress = on_progress }).total)
                end
                assert.is_true(has_given_turn(make_report))
                assert.is_false(has_given_turn(function()
                    assert(("x"):gsub(".", make_report))
                end))
                return cache
            end)
            cache._source.max_age = math.huge
            assert.equal(3000, cache:report().total)
        end)

        it("after its client is closed", function()
            put_pods(1, "Pending")
            with_cache(nil, function(cache, client)
                cache:stop()
                coroutine.yield(1)
                client:close()
                assert.equal(1, cache:report().total)
            end)
        end)

        it("on a cluster-scoped owner, from the one namespace that it holds", function()
            world.discovery = states.discovery(true)
            local served = world.discovery.items[1].versions[1].resources
            served[2] = { resource = "gadgets", responseKind = { kind = "Gadget" } }
            served[1].scope, served[2].scope = "Cluster", "Namespaced"
            local widget = states.widget("w", "rolling")
            local gadget = states.widget("g", "rolling", objects.owned_by(widget))
            widget.metadata.namespace, gadget.kind = nil, "Gadget"
            world:put(widget)
            world:put(gadget)
            world:put(states.pod("a", "ErrImagePull", gadget))
            with_cache({ "widgets", "gadgets", "pods" }, function(cache)
                local report = assert(cache:report(nil, { kinds = { "widgets" } }))
                assert.equal("ImagePull", report.items[1].cause)
                for _, query in ipairs({ { namespace = "other" }, { all_namespaces = true } }) do
                    assert.equal("input", select(3, cache:report(query)).code)
                end
            end)
        end)

        it("that looks for a pod's node and claim only where it holds them", function()
            local claim = { name = "data", persistentVolumeClaim = { claimName = "data" } }
            local unschedulable = pod("a", "Pending", { spec = { volumes = { claim } } })
            unschedulable.status.conditions =
                { { type = "PodScheduled", status = "False", reason = "Unschedulable" } }
            world:put(unschedulable)
            world:put(pod("b", "Running", { spec = { nodeName = "gone" } }))
            for _, kinds in ipairs({ { "pods" }, { "pods", "nodes", "persistentvolumeclaims" } }) do
                with_cache(kinds, function(cache)
                    local report = assert(cache:report())
                    assert.equal(2, report.total)
                    for _, item in ipairs(report.items) do
                        local alone = cache:explain("pod/" .. item.name)
                        assert.same({ alone.cause, alone.root }, { item.cause, item.root })
                    end
                    cache:stop()
                    coroutine.yield(1)
                end)
            end
        end)
    end)
end)
