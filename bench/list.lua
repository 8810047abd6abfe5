-- Whole processes on a real API server, against kubectl, jq and curl.
local files = require("spec.support.files")
local ks = require("kubestatus")
local objects = require("spec.support.objects")
local process = require("spec.support.process")
local shell = require("spec.support.shell")

local PROTOBUF = "application/vnd.kubernetes.protobuf"

-- NAME, READY, STATUS and the number in RESTARTS, a line for each pod.
local function columns(path)
    local rows = {}
    for line in files.read(path):gmatch("[^\n]+") do
        rows[#rows + 1] = table.concat({ line:match("^(%S+) +(%S+) +(%S+) +(%S+)") }, " ")
    end
    return table.concat(rows, "\n"), #rows - 1
end

local function race_lists(context, kubestatus)
    local plane, namespace = context.plane, context.namespace
    local as_json = plane:kubectl_argv({ "get", "pods", "-n", namespace, "-o", "json" })
    local with_jq = shell.join(as_json) .. " | jq -r '.items[].status.phase'"
    local pods = ("/api/v1/namespaces/%s/pods"):format(namespace)
    local fetch = context.curl_argv(plane, pods, PROTOBUF)

    local ours = { name = "kubestatus pods", argv = kubestatus("pods") }
    local floor = {
        name = "curl, discarding the same body",
        argv = { fetch[1], "-o", "/dev/null", table.unpack(fetch, 2) },
    }
    local kubectl = {
        name = "kubectl get pods",
        argv = plane:kubectl_argv({ "get", "pods", "-n", namespace }),
        rounds = 5,
    }
    local jq =
        { name = "kubectl get pods -o json | jq", argv = { "sh", "-c", with_jq }, rounds = 3 }
    local report = { name = "kubestatus report", argv = kubestatus("report") }
    context.race({ ours, floor, report, kubectl, jq }, 15)

    local our_columns, count = columns(ours.output)
    assert(our_columns == columns(kubectl.output), "kubestatus and kubectl print different columns")
    assert(count == context.count and count == select(2, files.read(jq.output):gsub("\n", "")))
    assert(count == #assert(ks.scan(process.output(fetch))))
    context.report("READY, STATUS and RESTARTS as kubectl prints them", count .. " of " .. count)
    context.at_least("client CPU against kubectl get pods", kubectl.cpu / ours.cpu, 20)
    context.at_least("client CPU against kubectl and jq", jq.cpu / ours.cpu, 100)
    context.at_least("wall time against kubectl get pods", kubectl.wall / ours.wall, 3)
    context.at_most("client CPU against curl", ours.cpu / floor.cpu, 1.2, "x")
    context.at_most("peak memory", ours.megabytes, 40, " MB")

    local reported = tonumber(files.read(report.output):match("\n  (%d+) pods: "))
    assert(reported == count, ("the report counted %s pods of %d"):format(reported, count))
    context.at_least(
        "a report's client CPU against kubectl get pods",
        kubectl.cpu / report.cpu,
        18,
        9.5
    )
end

local function race_starts(context, kubestatus)
    local plane = context.plane
    plane:create(objects.job(context.namespace, "x"))
    local ours = { name = "kubestatus status job/x", argv = kubestatus("status", "job/x") }
    local kubectl = {
        name = "kubectl get job x",
        argv = plane:kubectl_argv({ "get", "job", "x", "-n", context.namespace }),
    }
    local job = ("/apis/batch/v1/namespaces/%s/jobs/x"):format(context.namespace)
    local floor = {
        name = "curl, fetching the same Job",
        argv = context.curl_argv(plane, job, "application/json"),
    }
    context.race({ ours, floor, kubectl }, 101)
    context.at_most("one status against curl, in wall time", ours.wall / floor.wall, 1.7, "x", 2)
end

return function(context)
    local function kubestatus(...)
        return {
            "bin/kubestatus",
            "--kubeconfig",
            context.plane.kubeconfig,
            "-n",
            context.namespace,
            ...,
        }
    end
    race_lists(context, kubestatus)
    race_starts(context, kubestatus)
end
