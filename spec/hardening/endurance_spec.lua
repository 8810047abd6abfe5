local json = require("spec.support.json")
local live = require("spec.support.live")
local metered = require("spec.hardening.metered")
local objects = require("spec.support.objects")

local function endure(_, usage, kubeconfig, namespace)
    local ks, core = require("kubestatus"), require("kubestatus.core")
    local main = coroutine.running()
    local is_watching = false
    local client = assert(ks.connect({
        kubeconfig = kubeconfig,
        namespace = namespace,
        runtime = function(_, seconds)
            if is_watching and coroutine.running() ~= main then return coroutine.yield() end
            core.sleep(math.min(seconds, 0.0002))
        end,
    }))

    local function watch(on_event)
        return client:watch("pods", {}, on_event)
    end
    local function forget(on_event)
        local thread = coroutine.create(watch)
        assert(coroutine.resume(thread, on_event))
        assert(coroutine.status(thread) == "suspended")
        is_watching = false
    end
    local ways_to_abandon = {
        function()
            assert(watch(function()
                return false
            end))
        end,
        function()
            assert(not pcall(watch, error))
        end,
        function()
            forget(coroutine.yield)
        end,
        function()
            forget(function()
                is_watching = true
            end)
        end,
    }

    -- 100 requests, not counting the list that opens each watch.
    local function round(number)
        for _ = 1, 33 do
            assert(client:status("pod/web"))
            assert(#assert(client:pods()) == 1)
            assert(select(3, client:get("pod/absent")).code == "not_found")
        end
        ways_to_abandon[number % #ways_to_abandon + 1]()
    end

    local readings = {}
    for number = 1, 108 do
        round(number)
        if number == 8 or number == 108 then
            usage()
            assert(client:status("pod/web")) -- a client may put off cleaning up until its next call
            readings[#readings + 1] = usage()
        end
    end
    print(require("spec.support.json").encode(readings))
end

live.describe("ten thousand requests, among them abandoned watches, #once", function(cluster)
    it("leave descriptors and memory flat", function()
        cluster.plane:create(objects.pod(cluster.namespace, "web"))
        local readings =
            json.decode(metered.run(endure, cluster.plane.kubeconfig, cluster.namespace))
        local before, after, shown = readings[1], readings[2], json.encode(readings)
        -- The allowances are below one descriptor or block for each abandoned watch of any one way.
        assert.is_true(after.descriptors <= before.descriptors + 2, shown)
        assert.is_true(after.blocks <= before.blocks + 20, shown)
        assert.is_true(after.bytes <= before.bytes + 64 * 1024, shown)
        assert.is_true(after.lua_kib <= before.lua_kib + 32, shown)
    end)
end)
