-- How soon a wait returns after the last write, beside a bare watch and kubectl wait.
local ks = require("kubestatus")
local kubelet = require("spec.support.kubelet")
local objects = require("spec.support.objects")
local process = require("spec.support.process")

local ROUNDS, SETTLE, IDLE = 9, 1, 10

-- Each watcher prints the time at which it knew.
local WAIT = [[
package.path = "lua/?.lua;lua/?/init.lua;" .. package.path
package.cpath = "build/lua5.4/?.so;" .. package.cpath
local client = assert(require("kubestatus").connect({ kubeconfig = %q, namespace = %q }))
assert(client:wait({ kind = "pods", selector = "" }))
print(require("kubestatus.core").unix_time())
]]
local BARE = [[
local now = require("socket").gettime
for _ = 1, %d do assert(io.read("l")) end
print(now())
]]

local function bare_watch(context, namespace, count)
    local _, list = context.plane:list("Pod", namespace)
    local path = ("/api/v1/namespaces/%s/pods?watch=1&resourceVersion=%s"):format(
        namespace,
        list.resourceVersion
    )
    local curl = context.curl_argv(context.plane, path, "application/json")
    return process.spawn({
        "sh",
        "-c",
        '"$@" | lua5.4 -e "$0"',
        BARE:format(count),
        table.unpack(curl),
    })
end

local function our_wait(context, namespace)
    return process.spawn({ "lua5.4", "-e", WAIT:format(context.plane.kubeconfig, namespace) })
end

local function kubectl_wait(context, namespace)
    local argv = context.plane:kubectl_argv({
        "wait",
        "--for=condition=Ready",
        "pods",
        "--all",
        "-n",
        namespace,
        "--timeout=5m",
    })
    return process.spawn({ "sh", "-c", '"$@" >/dev/null && date +%s.%N', "sh", table.unpack(argv) })
end

---Milliseconds from the bare watch's seeing the last write until the contender's knowing.
local function lag(context, count, start_contender)
    local plane, pods = context.plane, {}
    local namespace, agent = plane:namespace(), kubelet.new(plane)
    for index = 1, count do
        pods[index] = plane:create(objects.pod(namespace, "p" .. index))
    end
    local watchers = { bare_watch(context, namespace, count), start_contender(context, namespace) }
    process.sleep(SETTLE)
    for _, pod in ipairs(pods) do
        agent:ready(pod)
    end
    process.sleep(0.1)
    local times = {}
    for index, watcher in ipairs(watchers) do
        times[index] = tonumber(watcher:await_output("^[%d.]+\n", 300):match("%S+"))
        watcher:stop()
    end
    return (times[2] - times[1]) * 1000
end

local function idle_share(context)
    local plane = context.plane
    local namespace = plane:namespace()
    plane:create(objects.job(namespace, "idle"))
    local client, started =
        assert(ks.connect({ kubeconfig = plane.kubeconfig, namespace = namespace })), nil
    collectgarbage()
    local _, _, failure = client:wait("job/idle", {
        timeout = IDLE,
        on_change = function()
            started = os.clock()
        end,
    })
    assert(failure.code == "timeout")
    return (os.clock() - started) / IDLE * 100
end

return function(context)
    for _, count in ipairs({ 1, 200 }) do
        local samples = {}
        for round = 1, ROUNDS do
            samples[round] = lag(context, count, our_wait)
        end
        context.at_most(
            ("client:wait after a bare watch, %d pod(s)"):format(count),
            context.median(samples),
            5,
            " ms"
        )
        context.report(
            ("kubectl wait after a bare watch, %d pod(s)"):format(count),
            ("%.1f ms"):format(lag(context, count, kubectl_wait))
        )
    end
    context.at_most("CPU of an idle wait, its last read included", idle_share(context), 1, "%")
end
