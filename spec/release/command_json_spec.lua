local contract = require("spec.release.contract")
local expected = require("spec.release.expected")
local json = require("spec.support.json")
local objects = require("spec.support.objects")

local ABSENT, exits, holds, named = contract.ABSENT, contract.exits, contract.holds, contract.named
local merge = objects.merge
local DUMP = " --from inputs/cluster.yaml --now " .. contract.NOW
local RARE = " --from inputs/rare.yaml"
local DEGRADED = { status = "Degraded", message = "the volume is full" }

local function ends(code, ...)
    return { code = code, elapsed = contract.NUMBER, targets = { ... } }
end

-- The arguments, the exit code and the JSON. Unless they have --from, they get DUMP.
local ANSWERS = {
    { "pods", 0, expected.pods },
    { "pods -n lab", 0, named("big") },
    { "pods --namespace lab", 0, named("big") },
    { "-n=lab pods", 0, named("big") },
    { "pods -nlab", 0, named("big") },
    { "pods -n lab -A", 0, expected.pods },
    { "pods -n lab --all-namespaces", 0, expected.pods },
    { "pods -n lab --all-namespaces=true", 0, expected.pods },
    { "pods -n lab --all-namespaces=false", 0, named("big") },
    { "pods -l app=web", 0, named("web-1-a") },
    { "pods --selector=app=web", 0, named("web-1-a") },
    { "pods --field-selector spec.nodeName=node-2", 0, named("nightly-1-a web-1-a") },
    { "pods --failed", 0, named("migrate-a nightly-1-a") },
    { "pods --troubled", 0, named("migrate-a nightly-1-a api-2-a big") },
    { "pods --count", 0, expected.tally },
    { "pods --count --failed", 0, { total = 2, by_cause = { OOM = 1 } } },
    { "pods -l app=db" .. RARE, 0, { expected.restarted_pod } },
    { "pods -n lab --from inputs/cluster.yaml --now 1768471260", 0, { { status = "Failed" } } },

    { "status job/migrate deploy/web", 0, { expected.failed_verdict, expected.healthy_verdict } },
    { "status job migrate seed", 0, named("migrate seed") },
    { "status deploy,rs -l app=web", 0, named("web web-1") },
    { "status -n lab -A deployments", 0, named("web api") },
    { "status deployments -l app=none", 0, {} },
    { "status" .. RARE, 0, named("main db db-0 old seed-10-a seed") },
    { "status job/hold --compat kstatus", 0, { { status = "Current" } } },
    {
        "status job/hold pod/migrate-a --compat helm",
        0,
        { { status = "InProgress" }, { status = "Current" } },
    },
    { "status database/orders --scripts inputs/health", 0, { { status = "Failed" } } },
    { "status job/absent job/seed", 4, named("seed") },

    {
        "explain job/migrate deploy/api cj/nightly",
        0,
        { expected.oom, expected.image_pull, expected.cronjob },
    },
    { "explain stack/main" .. RARE, 0, { expected.rare_diagnosis } },
    { "explain job/absent job/seed", 4, named("seed") },

    {
        "wait deploy/web",
        0,
        ends("ok", merge(expected.healthy_verdict, { done = true, action = ABSENT })),
    },
    {
        "wait job/migrate",
        1,
        ends("failed", merge(expected.oom, { done = false, action = "fail" })),
    },
    { "wait deploy/api --timeout 1h --interval 5s", 3, ends("timeout", expected.image_pull) },
    { "wait job/absent --must-exist", 4, ends("not_found", { status = "NotFound", done = false }) },
    { "wait job/absent --deleted", 0, ends("ok", { status = "NotFound", done = true }) },
    { "wait pod/web-1-a", 0, { code = "ok" } },
    { "wait pod/web-1-a --finished", 3, { code = "timeout" } },
    { "wait deploy -l app=none", 4, ends("not_found", { selector = "app=none" }) },
    { "wait deploy -l app=none --min-count 0", 0, ends("ok") },
    { "wait deploy,rs -l app=web --min-count 2", 0, { targets = named("web web-1") } },
    { "wait deploy/api --fail-fast", 1, ends("failed", { action = "fail" }) },
    { "wait deploy/api --fail-fast --timeout 30", 3, { code = "timeout" } },
    { "wait deploy/api --fail-on OOM,ImagePull:2m --fail-on Evicted", 1, { code = "failed" } },
    { "wait deploy/api --fail-on ImagePull:10m", 3, { code = "timeout" } },
    { "wait job hold migrate --accept Suspended,Evicted --accept OOM", 0, { code = "ok" } },
    { "wait job/hold --accept Suspended --fail-on Suspended", 1, { code = "failed" } },
    {
        "wait job/migrate --policy policies/gate.yaml --accept OOM",
        0,
        ends("ok", { action = "accept", done = true }),
    },
    {
        "wait job/nightly-1 --policy policies/gate.yaml --policy policies/code.lua",
        75,
        ends("retry", { action = "retry" }),
    },
    { "wait job/nightly-1 --policy policies/gate.yaml --attempt 2", 1, { code = "failed" } },
    { "wait database/orders --scripts inputs/health", 3, { code = "timeout" } },
    { "wait job/a/b/c", 2, ends("input") },

    { "wait-pods --job migrate --phase Failed --count 1", 0, { expected.oom_pod } },
    { "wait-pods --cronjob nightly --phase Failed --count 1", 0, named("nightly-1-a") },
    { "wait-pods -l app --phase Running --count 1", 0, named("web-1-a") },
    { "wait-pods -l app --phase Pending --count 2", 0, named("api-2-a big") },
    { "wait-pods -l app --phase Unknown --count 0", 0, {} },
    {
        "wait-pods --field-selector spec.nodeName=node-1 --phase Succeeded --count 1",
        0,
        named("seed-a"),
    },
    {
        "wait-pods --job seed --count 2 --timeout 1m --interval 1",
        3,
        { code = "timeout", count = 1, pods = named("seed-a") },
    },
    { "wait-pods --job migrate --count 1", 1, { code = "failed", count = 0, pods = {} } },
    { "wait-pods -n lab -A -l app --phase Running --count 1", 0, named("web-1-a") },
    { "wait-pods --job absent --count 1", 4, { code = "not_found" } },
    { "wait-pods --job seed --count 1" .. RARE, 3, { count = 0 } },
    { "wait-pods --job seed --count 1 --compat aws-k8s-tester" .. RARE, 0, named("seed-10-a") },

    { "task job/migrate", 0, expected.failed_task("OOMKilled") },
    { "task job migrate --container upload", 0, expected.failed_task("Error") },
    { "task job/seed" .. RARE, 0, expected.unstarted_task },
    { "task job/seed --compat korifi" .. RARE, 0, expected.unstarted_korifi_task },

    { "rollup -n lab -A", 0, expected.rollup },
    { "rollup -l app=none", 0, { status = "N/A", services = {} } },
    { "rollup --container-prefix main --compat spinnaker", 0, expected.spinnaker_rollup },

    { "report -n lab -A", 0, { total = 7 } },
    { "report -n shop -l tier=batch --field-selector metadata.name=seed", 0, { total = 1 } },
    { "report --policy policies/gate.yaml --policy policies/every_key.json", 1, { total = 7 } },
    { "report --policy policies/gate.yaml", 1, expected.report },
    {
        "report --policy policies/gate.yaml --kinds cronjobs,deploy",
        75,
        { items = named("nightly api web") },
    },
    { "report --scripts inputs/health", 0, { total = 8 } },

    {
        "health database/orders --scripts inputs/health --scripts inputs/health",
        0,
        { merge(DEGRADED, { kind = "Database", namespace = "shop", name = "orders" }) },
    },
    { "health database/orders job/seed --scripts inputs/health", 4, named("orders") },
}

describe("the released command, with -o json, #once", function()
    for _, case in ipairs(ANSWERS) do
        it(("exits %d for %s"):format(case[2], case[1]), function()
            local line = case[1] .. (case[1]:find("--from", 1, true) and "" or DUMP)
            holds(case[3], json.decode(exits(case[2], line .. " -o json")))
        end)
    end
end)
