-- Whether a wait's work grows faster than its pods: from a dump, and for each event of a watch.
local files = require("spec.support.files")
local json = require("spec.support.json")
local ks = require("kubestatus")
local lists = require("spec.support.lists")
local mock_server = require("spec.support.mock_server")
local objects = require("spec.support.objects")

local ROUNDS, EVENTS, TIMED_OUT = 3, 500, 3
-- Between events, so that each is judged by itself and not in a batch.
local PAUSE = 0.002
local NO_NODE = "0/3 nodes are available: 3 Insufficient cpu."
local UNSCHEDULABLE =
    { type = "PodScheduled", status = "False", reason = "Unschedulable", message = NO_NODE }

local function created(object, status)
    local metadata = object.metadata
    metadata.uid, metadata.resourceVersion = "uid-" .. metadata.name, "1"
    metadata.creationTimestamp, object.status = objects.ago(60), status
    return object
end

local PENDING = { phase = "Pending", conditions = { UNSCHEDULABLE } }
local RUNNING = {
    phase = "Running",
    conditions = { { type = "Ready", status = "True" } },
    containerStatuses = {
        { name = "main", ready = true, state = { running = { startedAt = objects.ago(60) } } },
    },
}

local BUILDERS =
    { job = objects.job, statefulset = objects.statefulset, daemonset = objects.daemonset }

---A workload that is not done, its pods, and an event for each. A third are of an old revision.
local function workload_of(kind, size, pod_status)
    local spec = { parallelism = size, completions = size, replicas = size }
    spec.selector = { matchLabels = { app = "big" } }
    local status = { active = size, desiredNumberScheduled = size, updateRevision = "2" }
    status.startTime, status.observedGeneration = objects.ago(60), 2
    local workload = created(BUILDERS[kind]("n", "big", { spec = spec }), status)
    workload.metadata.generation = 2
    workload.metadata.annotations = { ["deprecated.daemonset.template.generation"] = "2" }
    local pods, events = {}, {}
    for index = 1, size do
        local revision, labels = index % 3 == 0 and "1" or "2", { app = "big" }
        labels["controller-revision-hash"], labels["pod-template-generation"] = revision, revision
        labels["statefulset.kubernetes.io/pod-name"] = "p" .. index
        local metadata = objects.merge(objects.owned_by(workload), { labels = labels })
        local pod = objects.pod("n", "p" .. index, { metadata = metadata })
        pods[index] = created(pod, pod_status)
        local name = { metadata = { name = "e" .. index } }
        events[index] = created(objects.event(pod, "FailedScheduling", NO_NODE, name))
    end
    return workload, pods, events
end

---One for each pod.
local function services_of(pods)
    local services = {}
    for index, pod in ipairs(pods) do
        local spec = { selector = { app = "big" }, clusterIP = "10.0.0.1" }
        spec.selector["statefulset.kubernetes.io/pod-name"] = pod.metadata.name
        local metadata = { namespace = "n", name = "s" .. index }
        services[index] = created({ metadata = metadata, spec = spec })
    end
    return services
end

local function list_of(kind, items)
    local list = '{"kind":"%sList","metadata":{"resourceVersion":"1"},"items":%s}'
    return files.temp_file(list:format(kind, json.encode(items)))
end

local function dump_of(size)
    local job, pods, events = workload_of("job", size, PENDING)
    return list_of("", lists.joined({ job }, pods, events))
end

-- Starting the command is much of the time for 100 pods, so a third size shows the slope.
local function race_dumps(context)
    local sizes, dumps = { 100, 1000, 10000 }, {}
    for _, target in ipairs({ "job/big", "pods --all" }) do
        local commands = {}
        for index, size in ipairs(sizes) do
            dumps[index] = dumps[index] or dump_of(size)
            local words = ("wait %s -n n -o json --from"):format(target)
            commands[index] = {
                name = ("wait %s --from, %d pending pods"):format(target, size),
                argv = lists.joined({ "bin/kubestatus" }, lists.words(words), { dumps[index] }),
                code = TIMED_OUT,
            }
        end
        context.race(commands, ROUNDS)
        for index = 2, #sizes do
            assert(files.read(commands[index].output):find("FailedScheduling"))
            local label = ("CPU for %d pods against %d"):format(sizes[index], sizes[index - 1])
            context.at_most(label, commands[index].cpu / commands[index - 1].cpu, 15, "x")
        end
    end
end

local function change(object, version)
    object.metadata.resourceVersion = tostring(version)
    return ('{"type":"MODIFIED","object":%s}\n'):format(json.encode(object))
end

-- A scripted server, as in events.lua. The first and the last pod event change the cause, which
-- starts and stops the clock.
local function events_in(case, size)
    local workload, pods, events = workload_of(case.kind, size, case.pods)
    local targets = { case.kind .. "/big", case.services and { kind = "svc", selector = "" } }
    local responses = {
        { match = case.kind .. "s%?.*limit=", file = list_of(workload.kind, { workload }) },
        { match = "/services%?.*limit=", file = list_of("Service", services_of(pods)) },
        { match = "/pods%?.*limit=", file = list_of("Pod", pods) },
        { match = "/events%?.*limit=", file = list_of("Event", events) },
    }
    for _, plural in ipairs({ case.kind .. "s", "events", "services" }) do
        table.insert(responses, { match = plural .. "%?.*watch=1", chunks = { "\n" }, hang = true })
    end
    local chunks = { 0.5 }
    local function mark(version, message)
        local failing = objects.merge(UNSCHEDULABLE, { message = message })
        local pod = objects.merge(pods[1], { metadata = { creationTimestamp = objects.ago(30) } })
        pod.status = { phase = "Pending", conditions = { failing } }
        table.insert(chunks, change(pod, version))
    end
    mark(2, "first")
    for index = 1, EVENTS do
        table.insert(chunks, PAUSE)
        table.insert(chunks, change(pods[index % (size - 1) + 2], index + 2))
    end
    mark(EVENTS + 3, "last")
    table.insert(responses, { match = "/pods%?.*watch=1", chunks = chunks, hang = true })
    return function()
        local mock, times = mock_server.start(responses), {}
        local _, message = assert(ks.connect({ server = mock.url })):wait(targets, {
            namespace = "n",
            timeout = 60,
            on_change = function(diagnosis)
                if diagnosis.detail == "first" then collectgarbage() end
                times[diagnosis.detail or ""] = os.clock()
            end,
            abort = function()
                return times.last
            end,
        })
        mock:stop()
        return (assert(times.last, message) - times.first) / EVENTS
    end
end

local function race_events(context, case)
    local runs = { events_in(case, 200), events_in(case, 2000) }
    local samples = { {}, {} }
    for round = 1, ROUNDS do
        samples[1][round], samples[2][round] = runs[1](), runs[2]()
    end
    local few, many = context.median(samples[1]), context.median(samples[2])
    context.report(
        "CPU for a pod event, 200 and 2,000 " .. case.name,
        ("%.0f and %.0f us"):format(few * 1e6, many * 1e6)
    )
    context.at_most("the second against the first", many / few, 1.5, "x")
end

return function(context)
    race_dumps(context)
    for _, case in ipairs({
        { name = "running in a Job", kind = "job", pods = RUNNING },
        { name = "pending in a Job", kind = "job", pods = PENDING },
        { name = "pending in a StatefulSet", kind = "statefulset", pods = PENDING },
        { name = "pending in a DaemonSet", kind = "daemonset", pods = PENDING },
        { name = "Services", kind = "statefulset", pods = RUNNING, services = true },
    }) do
        race_events(context, case)
    end
end
