-- A cache's long reads and lists give the host turns, in which anything may happen. The server and
-- the clock are simulated, and the host stands in for cqueues.
local clock = require("kubestatus.util.clock")
local dictionaries = require("spec.support.dictionary")
local objects = require("spec.support.objects")
local simulation = require("spec.support.simulation")

local PODS, NOW = 700, simulation.EPOCH
local WEB = { kind = "pods", selector = "app=web" }

local function visited(cache, method, ...)
    local items = {}
    local arguments = { ... }
    arguments[#arguments + 1] = function(item)
        items[#items + 1] = item
    end
    assert(cache[method](cache, (table.unpack or unpack)(arguments)))
    return items
end

local READS = {
    pods = function(cache)
        return cache:pods({ selector = "app=web", fields = { phase = ".status.phase" } })
    end,
    each_pod = function(cache)
        return visited(cache, "each_pod", {})
    end,
    tally = function(cache)
        return cache:tally({ field_selector = "spec.schedulerName!=other" })
    end,
    list = function(cache)
        return cache:list("pods")
    end,
    each = function(cache)
        return visited(cache, "each", "pods", { selector = "app" })
    end,
    get = function(cache)
        return cache:get(WEB)
    end,
    status = function(cache)
        return cache:status(WEB, { now = NOW })
    end,
    explain = function(cache)
        return cache:explain(WEB, { now = NOW })
    end,
    report = function(cache)
        return cache:report(nil, { now = NOW })
    end,
}

describe("a cache that gives its host turns", function()
    local world, real_cqueues, is_in_controller, is_slow
    before_each(function()
        world, real_cqueues = simulation.new(), package.loaded.cqueues
        is_in_controller, is_slow = true, false
        package.loaded.cqueues = {
            running = function()
                return is_in_controller, true
            end,
            sleep = coroutine.yield,
            poll = function(_, seconds)
                coroutine.yield(seconds)
            end,
            cancel = function() end,
        }
    end)
    after_each(function()
        package.loaded.cqueues = real_cqueues
        rawset(_G, "ngx", nil)
    end)

    local function pod(number, phase)
        local name = ("p%04d"):format(number)
        local metadata = { uid = name, labels = { app = "web" } }
        return objects.merge(objects.pod("n", name, { metadata = metadata }), {
            status = { phase = phase },
        })
    end

    local function put_pods(first, phase)
        for number = first, first + PODS - 1 do
            world:put(pod(number, phase))
        end
    end

    local function start(client, options)
        local cache = client:cache(nil, objects.merge({ kinds = { "pods" } }, options))
        return cache,
            world:meanwhile(world.time, function()
                return cache:run()
            end)
    end

    -- Calls body(client) with the host detected. While `is_slow`, each slice of work takes long.
    local function simulate(body)
        put_pods(1, "Pending")
        world:run(function(client)
            local now = clock.now
            function clock.now()
                world.time = world.time + (is_slow and 0.0021 or 0)
                return now()
            end
            client._source.connection.runtime = nil
            body(client)
        end)
    end

    local function at_once(read, cache)
        is_in_controller = false
        local answer = assert(read(cache))
        is_in_controller = true
        return answer
    end

    -- Gives the read's answer and its number of turns. `meanwhile` runs during one of them.
    local function in_turns(read, cache, turn, meanwhile)
        local thread, turns = coroutine.create(read), 0
        while true do
            is_slow = true
            local _, answer, message = assert(coroutine.resume(thread, cache))
            is_slow = false
            if coroutine.status(thread) == "dead" then return assert(answer, message), turns end
            turns = turns + 1
            if turns == turn then meanwhile() end
        end
    end

    -- Each round's list lacks some pods, has new ones, and changes the rest.
    local function relist(round)
        world:break_watches("reset")
        for number = round * 10 - 9, round * 10 do
            world:delete(pod(number))
        end
        put_pods(round * 10 + 1, round % 2 == 0 and "Pending" or "Failed")
        world:compact()
    end

    local function change_both_ends(round)
        local phase = round % 2 == 0 and "Succeeded" or "Unknown"
        world:put(pod(round * 10 + 1, phase))
        world:put(pod(round * 10 + PODS, phase))
    end

    for name, read in pairs(READS) do
        it("answers " .. name .. " from one state, whenever that changes", function()
            simulate(function(client)
                local cache = start(client)
                assert(cache:sync())
                local first, turns = in_turns(read, cache)
                assert.same(at_once(read, cache), first)
                assert.is_true(turns >= 4, turns)
                for round, share in ipairs({ 0.01, 0.4, 0.8 }) do
                    for _, change in ipairs({ relist, change_both_ends }) do
                        local before, after, answer = at_once(read, cache), nil, nil
                        local function meanwhile()
                            change(round)
                            coroutine.yield(3)
                            after = at_once(read, cache)
                        end
                        -- A slice also ends by the real clock, so the number of turns varies.
                        for turn = math.ceil(turns * share), 1, -1 do
                            answer = in_turns(read, cache, turn, meanwhile)
                            if after then break end
                        end
                        assert.are_not.same(before, assert(after))
                        assert.is_true(
                            pcall(assert.same, before, answer) or pcall(assert.same, after, answer)
                        )
                    end
                end
            end)
        end)
    end

    it("shows all of a list or none, at each turn of its commit", function()
        simulate(function(client)
            local cache, watcher = start(client, { on_change = function() end })
            assert(cache:sync())
            coroutine.yield(1)
            local store = cache._source.store
            for round = 1, 6 do
                local version = store:version()
                relist(round)
                is_slow = true
                repeat
                    coroutine.yield(0)
                until store:version() > version + round % 3 * 200
                is_slow, watcher.due = false, world.time + 1
                assert.is_true(store:version() < version + PODS, "the commit is over")
                local tally = (round > 3 and at_once or in_turns)(READS.tally, cache)
                assert.same({ [round % 2 == 0 and "Pending" or "Failed"] = PODS }, tally.by_phase)
                coroutine.yield(3)
            end
        end)
    end)

    it("goes stale though a sync that was taken over in a commit wakes after all", function()
        simulate(function(client)
            local cache = client:cache(nil, { kinds = { "pods" }, max_age = 30 })
            local late = world:meanwhile(world.time, function()
                return cache:sync()
            end)
            is_slow = true
            repeat
                coroutine.yield(0)
            until cache._source.store:version() > 0
            is_slow, late.due, world.list_refusals.pods = false, world.time + 4, 500
            coroutine.yield(3)
            world:meanwhile(world.time, function()
                return cache:run()
            end)
            coroutine.yield(100)
            local tally, _, failure = cache:tally()
            assert.same({ nil, "stale" }, { tally, (failure or {}).code })
        end)
    end)

    it("never calls back from two runs, however long a turn between diagnoses lasts", function()
        simulate(function(client)
            local threads, count = {}, 0
            local function on_change()
                local thread = coroutine.running()
                count, threads[thread] = count + (threads[thread] and 0 or 1), true
                coroutine.yield(0.01)
            end
            local cache = client:cache(nil, { kinds = { "pods" }, on_change = on_change })
            local late = world:meanwhile(world.time, function()
                return cache:run()
            end)
            is_slow = true
            repeat
                coroutine.yield(0)
            until cache._source.contact.last
            is_slow, late.due = false, world.time + 4
            coroutine.yield(3)
            world:meanwhile(world.time, function()
                return pcall(cache.run, cache)
            end)
            coroutine.yield(20)
            assert.equal(1, count)
        end)
    end)

    it("is not disturbed by a read that the host drops at any turn", function()
        simulate(function(client)
            for turn = 1, 12 do
                local cache = start(client)
                assert(cache:sync())
                assert.is_false(pcall(in_turns, READS.explain, cache, turn, error))
                relist(turn)
                coroutine.yield(3)
                collectgarbage()
                local fresh = client:cache(nil, { kinds = { "pods" } })
                assert(fresh:sync())
                assert.same(at_once(READS.explain, fresh), at_once(READS.explain, cache))
                cache:stop()
            end
        end)
    end)

    it("selects alike before, while and after it builds its index", function()
        simulate(function(client)
            local cache, apps = start(client), {}
            assert(cache:sync())
            local function put(number, app)
                local changed = pod(number, "Running")
                changed.metadata.labels.app, apps[changed.metadata.name] = app, app
                world[app and "put" or "delete"](world, changed)
            end
            for step = 1, 2500 do
                put(PODS + 1 + step * 7919 % 2503, "a" .. step % 5)
            end
            for round = 1, 5 do
                for step = 1, 1500 do
                    local number = PODS + 1 + (step * 104729 + round) % 2503
                    local leaves = step % 4 == 0 and apps[pod(number).metadata.name]
                    put(number, not leaves and "a" .. (step + round) % 5 or nil)
                end
                coroutine.yield(3)
                local expected, names = {}, {}
                for name, app in pairs(apps) do
                    expected[#expected + 1] = (app == "a1" or app == "a3") and name or nil
                end
                table.sort(expected)
                for index, found in ipairs(assert(cache:pods({ selector = "app in (a1,a3)" }))) do
                    names[index] = found.name
                end
                assert.same(expected, names)
            end
        end)
    end)

    it("writes a shared journal in turns, and shows none of it before the last", function()
        rawset(_G, "ngx", dictionaries.ngx())
        simulate(function(client)
            local options = { kinds = { "pods" }, shared = dictionaries.new(world) }
            world:put(objects.merge(pod(2, "Pending"), { spec = { note = ("x"):rep(400000) } }))
            local writer, reader = client:cache(nil, options), client:cache(nil, options)
            local syncing = world:meanwhile(world.time, function()
                return writer:sync()
            end)
            local partial = 0
            is_slow = true
            while not syncing.results do
                coroutine.yield(0)
                local tally = reader:tally()
                assert.equal(PODS, tally and tally.total or PODS)
                if not tally and options.shared:bytes() > 100000 then partial = partial + 1 end
            end
            is_slow = false
            assert.is_true(partial >= 2, partial)
            assert.same(at_once(READS.list, writer), at_once(READS.list, reader))
        end)
    end)

    it("leaves no pieces behind when the host drops it as it writes a journal", function()
        rawset(_G, "ngx", dictionaries.ngx())
        simulate(function(client)
            local options = { kinds = { "pods" }, shared = dictionaries.new(world) }
            world:put(objects.merge(pod(2, "Pending"), { spec = { note = ("x"):rep(400000) } }))
            local cache = client:cache(nil, options)
            local dropped = world:meanwhile(world.time, function()
                return cache:run()
            end)
            is_slow = true
            repeat
                coroutine.yield(0)
            until options.shared:bytes() > 300000
            is_slow, dropped.is_dropped = false, true
            assert.is_nil(client:cache(nil, options):tally())
            coroutine.yield(3)
            assert(cache:run({ timeout = 3 }))
            local undisturbed = { kinds = { "pods" }, shared = dictionaries.new(world) }
            assert(client:cache(nil, undisturbed):sync())
            assert.near(undisturbed.shared:bytes(), options.shared:bytes(), 1000)
            assert.equal(PODS, assert(client:cache(nil, options):tally()).total)
        end)
    end)

    it("loads a shared journal in turns, and then has all of it", function()
        rawset(_G, "ngx", dictionaries.ngx())
        simulate(function(client)
            local options = { kinds = { "pods" }, shared = dictionaries.new(world) }
            local watcher = client:cache(nil, options)
            assert(watcher:sync())
            local reader = client:cache(nil, options)
            local _, turns = in_turns(reader.version, reader)
            assert.is_true(turns >= 4, turns)
            assert.same(at_once(READS.list, watcher), at_once(READS.list, reader))
        end)
    end)

    it("reads at once where Lua cannot yield", function()
        simulate(function(client)
            local cache = start(client)
            assert(cache:sync())
            for _, read in pairs(READS) do
                local answer, turns = in_turns(function()
                    local found
                    string.gsub("x", "x", function()
                        found = assert(read(cache))
                    end)
                    return found
                end, cache)
                assert.same({ at_once(read, cache), 0 }, { answer, turns })
            end
        end)
    end)

    it("yields only in a report if its runtime cannot tell whose coroutine it is in", function()
        simulate(function(client)
            client._source.connection.runtime = package.loaded.cqueues.poll
            local cache = start(client)
            assert(cache:sync())
            for name, read in pairs(READS) do
                assert.equal(name == "report", select(2, in_turns(read, cache)) > 0, name)
            end
        end)
    end)
end)
