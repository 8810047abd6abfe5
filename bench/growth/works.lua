-- Usage: lua5.4 bench/growth/works.lua WORK PATH SIZE
-- What programs do through the Lua API, on the dump of a shape. Each checks its own answer.
package.path = "lua/?.lua;lua/?/init.lua;" .. package.path
package.cpath = "build/lua5.4/?.so;" .. package.cpath
local ks = require("kubestatus")

local NOW = "2026-01-10T09:00:00Z"
local COMPLETE = { conditions = { { type = "Complete", status = "True" } } }
local name, path, size = arg[1], arg[2], tonumber(arg[3])
local works = {}

local function text()
    return assert(io.open(path, "rb")):read("a")
end

local function snapshot(streams)
    return assert(ks.snapshot({ path = path, now = NOW, stream = streams }))
end

local function fake(script)
    return assert(ks.fake({ path = path, now = NOW, script = script }))
end

local function numbered(make)
    local list = {}
    for number = 1, size do
        list[number] = make(number)
    end
    return list
end

local function job(number, status)
    local metadata = { namespace = "n", name = "j" .. number }
    return { apiVersion = "batch/v1", kind = "Job", metadata = metadata, status = status }
end

local function read_each_namespace(source)
    for number = 1, size do
        local query = { namespace = "n" .. number }
        assert(#source:pods(query) == 1 and source:tally(query).total == 1)
        assert(#source:list("services", query) == 1 and source:rollup(query).service_count == 1)
    end
end

function works.reads_by_namespace()
    read_each_namespace(snapshot())
end

function works.cache_reads_by_namespace()
    local kinds = { "pods", "services", "deployments" }
    local cache = fake():cache({ all_namespaces = true }, { kinds = kinds })
    assert(cache:sync())
    read_each_namespace(cache)
end

function works.reports_by_namespace()
    local source = snapshot()
    for number = 1, size do
        assert(source:report({ namespace = "n" .. number }).pods.total == 1)
    end
end

function works.reads_by_label()
    local source = snapshot()
    for number = 1, size do
        local selector = "app.kubernetes.io/name=a" .. number
        assert(#source:explain({ kind = "deploy", selector = selector }) == 1)
    end
end

function works.reads_by_node()
    local source = snapshot()
    for number = 1, size do
        assert(#source:pods({ field_selector = "spec.nodeName=n" .. number }) == 1)
    end
end

function works.reads_by_name()
    local source = snapshot()
    for number = 1, size do
        local service = "svc/a" .. number
        assert(source:get(service) and source:status(service) and source:explain(service))
        assert(number % 5 == 0 or #source:endpoints(service) == 1)
    end
end

function works.endpoints()
    assert(#snapshot():endpoints("svc/big") == size)
end

function works.task_conditions()
    local source = snapshot()
    for number = 1, size do
        local conditions = assert(source:task_conditions("job/j" .. number))
        assert(conditions[#conditions].type == "Succeeded")
    end
end

function works.each_with_fields()
    local source, query = snapshot(true), { fields = { node = "{.spec.nodeName}" } }
    local function visit(pod)
        assert(pod.fields.node)
    end
    assert(source:each("pods", query, visit) == size and source:each_pod(query, visit) == size)
end

function works.without_a_source()
    local source = snapshot()
    local pods, big = source:list("pods"), source:get("job/big")
    for _, pod in ipairs(pods) do
        assert(ks.status(pod) and ks.pod(pod) and ks.pod_failure(pod))
    end
    assert(ks.explain(big, text()).cause == "AppError" and ks.task_conditions(big, pods))
    assert(ks.count_pods(pods, { job = "big" }) == size / 2)
end

function works.manifests()
    assert(#ks.manifests(text()) == 2 * size)
end

function works.render()
    local report = snapshot():report()
    for format in ("table json markdown junit prometheus html github"):gmatch("%S+") do
        assert(ks.render(report, format):find("CrashLoop"))
    end
end

function works.policy_rules()
    local policy = ks.policy(numbered(function(number)
        return { name = "a" .. number, cause = "CrashLoop", action = "accept" }
    end))
    local diagnosis = snapshot():explain("deploy/a" .. size)
    assert(policy:decide(diagnosis) == "accept")
end

function works.kubeconfig()
    local file = assert(io.open(path, "wb"))
    for _, section in ipairs({ "cluster", "user", "context" }) do
        file:write(section, "s:\n")
        for number = 1, size do
            local entry = "- {name: c%d, %s: {server: 'https://127.0.0.1:%d', cluster: c%d}}\n"
            file:write(entry:format(number, section, number, number))
        end
    end
    file:close()
    assert(ks.connect({ kubeconfig = path, context = "c" .. size }).server:find(size))
end

function works.fake_steps()
    local client = assert(ks.fake({
        script = numbered(function(number)
            return { after = number / 100, apply = job(number, COMPLETE) }
        end),
    }))
    assert(#client:wait(numbered(job)).targets == size)
end

function works.fake_writes()
    local client = assert(ks.fake({ namespace = "n" }))
    local applied = assert(client:apply(numbered(job)))
    for _, target in ipairs(applied) do
        assert(client:patch_status(target, COMPLETE))
    end
    assert(client:wait(applied) and client:delete({ kind = "jobs", all = true }))
    assert(#client.writes == 3 * size)
end

function works.wait_for_pods_of_jobs()
    local script = numbered(function(number)
        return { after = number / 100, delete = "job/j" .. number }
    end)
    local options = { finished = true, stable_for = size / 100 + 1 }
    assert(#assert(fake(script):wait({ kind = "pods", selector = "" }, options)).targets == size)
end

function works.wait_for_selectors()
    local targets = numbered(function(number)
        return { kind = "pods", selector = "app=j" .. number }
    end)
    assert(#assert(fake():wait(targets)).targets == size)
end

function works.wait_for_deletion()
    local targets = numbered(function(number)
        return "job/j" .. number
    end)
    local script = numbered(function(number)
        return { after = number / 100, delete = targets[number] }
    end)
    assert(fake(script):wait(targets, { deleted = true }))
end

function works.wait_for_release()
    local _, _, result = fake():wait({ release = "shop" }, { timeout = 30 })
    assert(result.code == "timeout" and #result.targets == 2 * size)
end

function works.watch()
    local seen = 0
    assert(fake():watch("pods", nil, function()
        seen = seen + 1
        return seen < size
    end))
end

function works.alerts()
    local alerts = 0
    local cache = fake():cache({ all_namespaces = true }, {
        on_change = function()
            alerts = alerts + 1
        end,
    })
    assert(cache:run({ timeout = 5 }) and alerts >= size / 5)
end

works[name]()
