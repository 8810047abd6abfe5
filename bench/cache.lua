-- What a cache of the pods costs its host: resident memory, and the longest pause. It lists once,
-- and then five times more with a tenth of the pods changed, and makes a report after each list.
local api_faults = require("spec.support.api_faults")
local json = require("spec.support.json")
local nginx = require("spec.support.nginx")
local objects = require("spec.support.objects")
local process = require("spec.support.process")
local relay = require("spec.support.relay")

local RELISTS, CHANGED_SHARE, NOW = 5, 0.1, os.time()
local MOST_MEGABYTES, MOST_GROWTH, MOST_PAUSE_MS = 110, 1.3, 20
local AT_ONCE = { gracePeriodSeconds = 0 }

-- Runs in the host, and prints a result for each round. A pause is the CPU time between two turns
-- of a 1 ms timer, so the API server's use of the same cores does not count.
local HOST = [[
    local client, settings, spawn, sleep = ...
    local cache, longest = client:cache(nil, { max_age = "1h" }), 0
    spawn(function()
        assert(cache:run())
    end)
    spawn(function()
        while true do
            local last_turn = os.clock()
            sleep(0.001)
            longest = math.max(longest, os.clock() - last_turn)
        end
    end)
    local function resident()
        return io.open("/proc/self/status"):read("*a"):match("VmRSS:%s*(%d+)")
    end
    local function take_pause()
        sleep(0.01)
        local milliseconds = longest * 1000
        longest = 0
        return milliseconds
    end
    spawn(function()
        for round = 1, math.huge do
            repeat
                sleep(0.1)
            until cache:status("pod/marker-" .. round)
            local result = { list_pause = take_pause(), listed_kilobytes = resident() }
            local report = assert(cache:report(nil, { now = settings.now }))
            result.report_pause, result.by_status = take_pause(), report.by_status
            result.kilobytes = resident()
            -- These reads never yield, and are not what is measured.
            result.total = assert(cache:tally()).total
            result.changed = assert(cache:tally({ selector = "round=" .. round })).total
            result.sample = assert(cache:get("pod/" .. settings.sample))
            io.stdout:write(round, " ", require("kubestatus.json").encode(result), "\n")
            io.stdout:flush()
            take_pause()
        end
    end)
]]

local IN_NGINX = [[
    init_worker_by_lua_block {
        local function spawn(body) assert(ngx.timer.at(0, body)) end
        spawn(function() app.host(app.client, settings, spawn, ngx.sleep) end)
    }
]]

local function in_cqueues(source, settings)
    local cqueues = require("cqueues")
    local loop = cqueues.new()
    local function spawn(body)
        loop:wrap(body)
    end
    local client = assert(require("kubestatus").connect(settings.connect))
    assert(load(source))(client, settings, spawn, cqueues.sleep)
    assert(loop:loop())
end

local HOSTS = {
    {
        name = "nginx",
        start = function(settings)
            local init = "app.client = assert(ks.connect(settings.connect)) "
                .. ("app.host = function(...) %s end"):format(HOST)
            return nginx.start({ settings = settings, init = init, http = IN_NGINX }).child
        end,
    },
    {
        name = "cqueues",
        start = function(settings)
            return process.spawn_function(in_cqueues, HOST, settings)
        end,
    },
}

-- Behind a relay, so that it can be kept from the server until its watches have expired.
local function start(context, host, sample)
    local link = relay.start(context.plane.server)
    local kubeconfig = context.plane:write_kubeconfig({ cluster = { server = link.url } })
    local connect = { kubeconfig = kubeconfig, namespace = context.namespace }
    local child = host.start({ connect = connect, sample = sample, now = NOW })
    return { name = host.name, link = link, child = child, results = {} }
end

local function label(context, pods, value)
    for _, pod in ipairs(pods) do
        context.plane:patch(pod, { metadata = { labels = { round = value } } })
    end
end

local function await_round(run, round)
    local line = run.child:await(function()
        local output = "\n" .. run.child:stdout()
        return output:match("\n" .. round .. " (.-)\n") or run.child:stderr():find("%[error%]")
    end, 300, "the cache had listed")
    assert(type(line) == "string", run.child:stderr())
    local result = json.decode(line)
    result.bytes = run.link:bytes()
    run.results[round] = result
    local received = result.bytes - (run.results[round - 1] or { bytes = 0 }).bytes
    assert(received > 0.9 * run.results[1].bytes, "the cache did not list again")
    return result
end

local function check_content(context, result, changed)
    local same = require("luassert").same
    local connect = { kubeconfig = context.plane.kubeconfig, namespace = context.namespace }
    local client = assert(require("kubestatus").connect(connect))
    same({ context.count + 1, #changed }, { result.total, result.changed })
    same(assert(client:get("pod/" .. changed[1].metadata.name)), result.sample)
    same(assert(client:report(nil, { now = NOW })).by_status, result.by_status)
    client:close()
end

local function report(context, run)
    local first, last = run.results[1].kilobytes, run.results[RELISTS + 1].kilobytes
    local prefix = ("%s, a cache of %d pods: "):format(run.name, context.count)
    context.report(prefix .. "memory", ("%.1f MB"):format(run.results[1].listed_kilobytes / 1024))
    context.at_most(prefix .. "after a report", first / 1024, MOST_MEGABYTES, " MB")
    context.at_most(prefix .. "after five relists", last / first, MOST_GROWTH, "x")
    for _, work in ipairs({ "list", "report" }) do
        local longest = 0
        for _, result in ipairs(run.results) do
            longest = math.max(longest, result[work .. "_pause"])
        end
        context.at_most(prefix .. "longest pause, " .. work, longest, MOST_PAUSE_MS, " ms")
    end
end

return function(context)
    require("bench.cache_reads")(context)
    local plane, runs, marker = context.plane, {}, nil
    local limit = math.floor(context.count * CHANGED_SHARE)
    local changed = plane:list("Pod", context.namespace, { limit = limit })
    for round = 1, RELISTS + 1 do
        for _, run in ipairs(runs) do
            run.link:cut_after(0)
            run.link:drop()
        end
        label(context, changed, tostring(round))
        if marker then plane:delete(marker, AT_ONCE) end
        marker = plane:create(objects.pod(context.namespace, "marker-" .. round))
        if round > 1 then api_faults.expire_history(plane) end
        for index, host in ipairs(HOSTS) do
            runs[index] = runs[index] or start(context, host, changed[1].metadata.name)
            runs[index].link:cut_after(nil)
            check_content(context, await_round(runs[index], round), changed)
        end
    end
    for _, run in ipairs(runs) do
        run.child:stop()
        run.link:stop()
        report(context, run)
    end
    plane:delete(marker, AT_ONCE)
    label(context, changed, json.null)
end
