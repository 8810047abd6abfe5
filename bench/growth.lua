-- Whether anything grows faster than its input. Each row runs on a shape at a usual size and at
-- ten times that, in a process of its own.
local files = require("spec.support.files")
local json = require("kubestatus.util.json")
local lists = require("spec.support.lists")
local objects = require("bench.growth.objects")
local shapes = require("bench.growth.shapes")

local ROUNDS, FAILED, TIMED_OUT = 3, 1, 3

-- A row is a work of growth/works.lua, or else a command's words and what its output `says`: once,
-- or with `share` that many times for each unit of the size. DUMP is the shape's file.
local SWEEP = {
    {
        "one_namespace",
        200,
        { "report -o json", says = '"cause": "CrashLoop"', share = 0.2 },
        { "report --logs 5 --capture CAPTURE", says = "CrashLoop" },
        { "explain svc --all -o json", says = '"NoEndpoints"', share = 0.2 },
        { "wait svc,deploy --all -o junit", says = "<testcase", share = 2, code = TIMED_OUT },
        { "status -f DUMP", says = "deployment/", share = 1 },
        { "rollup -o json", says = '"ready_replicas"', share = 1 },
        { work = "reads_by_name" },
        { work = "reads_by_label" },
        { work = "render" },
        { work = "policy_rules" },
    },
    {
        "namespaces",
        200,
        { "report -o json", says = '"cause": "CrashLoop"', share = 0.2 },
        { "pods -o wide", says = "CrashLoopBackOff", share = 0.2 },
        { work = "reads_by_namespace" },
        { work = "reports_by_namespace" },
    },
    { "namespaces", 50, { work = "cache_reads_by_namespace" }, { work = "alerts" } },
    { "crossed_selectors", 500, { "explain svc --all -o json", says = '"Current"', share = 1 } },
    { "shared_selector", 500, { "explain svc --all -o json", says = '"Current"', share = 1 } },
    { "service_for_each_pod", 500, { "explain svc --all -o json", says = '"Current"', share = 1 } },
    { "misspelt_selectors", 200, { "explain svc --all", says = "nearest labels", share = 1 } },
    {
        "deployment",
        1000,
        { "explain deploy/big svc/big", says = "CrashLoop" },
        { "wait deploy/big --min-ready 90%", says = "CrashLoop", code = TIMED_OUT },
        { "wait pods --all", says = "CrashLoop", code = TIMED_OUT },
        { work = "endpoints" },
    },
    { "stateful_set", 1000, { "wait sts/big", says = "CrashLoop", code = TIMED_OUT } },
    {
        "daemon_set",
        1000,
        { "wait ds/big", says = "CrashLoop", code = TIMED_OUT },
        { "pods -o custom-columns=NODE:.spec.nodeName", says = "\nn", share = 1 },
        { work = "reads_by_node" },
        { work = "each_with_fields" },
    },
    {
        "indexed_job",
        500,
        { "wait job/big", says = "AppError", code = FAILED },
        { "task job/big --container main", says = "Failed" },
        { "wait-pods --job big --count 5 -o json", says = '"phase": "Succeeded"', share = 0.5 },
        { work = "without_a_source" },
    },
    { "revisions", 500, { "explain deploy/big", says = "CrashLoop" } },
    { "cron_job", 500, { "report", says = "AppError" } },
    { "events", 1000, { "wait job/big", says = "CrashLoop", code = TIMED_OUT } },
    { "ingresses", 500, { "explain ing,hpa --all -o json", says = '"NoMetrics"', share = 1 } },
    { "claims", 500, { "explain pvc --all", says = "nearest free volume", share = 1 } },
    { "unschedulable", 500, { "explain pods --all", says = "any node has is 4", share = 1 } },
    {
        "job_pods",
        200,
        { work = "manifests" },
        { work = "task_conditions" },
        { work = "watch" },
        { work = "wait_for_pods_of_jobs" },
        { work = "wait_for_selectors" },
        { work = "wait_for_deletion" },
    },
    { "labels", 1000, { "explain svc/big sts/big", says = "CrashLoop" } },
    { "containers", 1000, { "wait pod/big", says = "CrashLoop", code = TIMED_OUT } },
    {
        "operator",
        300,
        { "wait widget/big", says = "CrashLoop", code = TIMED_OUT },
        { "health widgets --all --scripts SCRIPTS", says = "Healthy%s+widget w", share = 1 },
    },
    { "custom_kinds", 200, { "wait -f DUMP -o name", says = "/w\n", share = 1 } },
    {
        "release",
        100,
        { "explain --release shop -n n -o json", says = '"cause": "CrashLoop"', share = 0.2 },
        { work = "wait_for_release" },
    },
    { "failed_release", 200, { "explain --release shop -n n", says = "CrashLoop" } },
    { "release_history", 500, { "wait --release shop -n n", says = "job/big", code = FAILED } },
    { "nothing", 200, { work = "kubeconfig" }, { work = "fake_steps" }, { work = "fake_writes" } },
}

local HEALTH = "return { status = 'Healthy', message = 'widget ' .. obj.metadata.name }"

local function dump_of(shape, size)
    local items = json.array()
    shapes[shape](function(object)
        items[#items + 1] = object
        return object
    end, size)
    local path = files.temp_file(json.encode({ apiVersion = "v1", kind = "List", items = items }))
    return { path = path, now = objects.NOW, size = size }
end

local function entry_for(context, row, dump, paths)
    if row.work then
        local argv = { "lua5.4", "bench/growth/works.lua", row.work, dump.path, dump.size }
        return { name = row.work, argv = argv }
    end
    local words = lists.words(row[1])
    for index, word in ipairs(words) do
        words[index] = word == "DUMP" and dump.path or paths[word] or word
    end
    return context.on_dump(dump, words, row.code)
end

local function check(row, entry, size)
    local _, count = files.read(entry.output):gsub(row.says, "")
    local is_right = row.share and count == row.share * size or not row.share and count > 0
    assert(is_right, ("%s says %s %d times"):format(entry.name, row.says, count))
end

local function race_row(context, label, row, dumps, paths)
    local entries = {}
    for index, dump in ipairs(dumps) do
        entries[index] = entry_for(context, row, dump, paths)
    end
    context.measure(entries, ROUNDS)
    for index, entry in ipairs(row.says and entries or {}) do
        check(row, entry, dumps[index].size)
    end
    local small, large = entries[1], entries[2]
    local cpu, memory = large.cpu / small.cpu, large.megabytes / small.megabytes
    local figures = "%.0f ms, %.1fx; %.0f MB, %.1fx"
    context.report(
        label .. ": " .. (row.work or row[1]),
        figures:format(large.cpu * 1000, cpu, large.megabytes, memory),
        "at most 12x and 10x",
        cpu <= 12 and memory <= 10
    )
end

return function(context)
    local scripts = files.temp_dir({ ["example.com/Widget/health.lua"] = HEALTH })
    local paths = { SCRIPTS = scripts, CAPTURE = files.temp_file("") }
    for _, group in ipairs(SWEEP) do
        local shape, size = group[1], group[2]
        local dumps = { dump_of(shape, size), dump_of(shape, 10 * size) }
        for index = 3, #group do
            race_row(context, ("%s, %d"):format(shape, 10 * size), group[index], dumps, paths)
        end
        for _, dump in ipairs(dumps) do
            os.remove(dump.path)
        end
    end
end
