-- Writes each target's first inputs, and a dictionary of the words that the groups and rules know.
--   LUA_PATH='lua/?.lua;;' lua5.4 spec/fuzz/seeds.lua FOLDER SOURCE...
local json = require("spec.support.json")
local lists = require("spec.support.lists")
local objects = require("spec.support.objects")
local protobuf = require("spec.support.protobuf")
local samples = require("spec.support.samples")
local served = require("spec.support.served")
local spelling = require("spec.support.spelling")

local folder = arg[1]
local random = spelling.random(1)
local written = 0

local function write(name, bytes)
    local file = assert(io.open(folder .. "/" .. name, "wb"))
    assert(file:write(bytes))
    assert(file:close())
end

local function seed(target, bytes)
    written = written + 1
    write(target .. "/" .. written, bytes)
end

local SAMPLES =
    { "explain", "kubelet", "cluster", "defaults", "kstatus", "korifi", "spinnaker", "armada" }
for _, name in ipairs(SAMPLES) do
    for index, case in ipairs(samples.cases(name, 30)) do
        local family = samples.family(case)
        local list = { apiVersion = "v1", kind = "List", items = family }
        seed("json_list", spelling.json(index % 2 == 0 and list or family))
        seed("json_list", spelling.json(family[1] or list, random))
        seed("yaml", spelling.yaml(list))
        seed("watch", spelling.json({ type = "ADDED", object = family[1] }) .. "\n")
    end
end

for name in
    ([[memory-lowered probe-port-changed secret-added selector-added request-raised
    tag-of-stateful-set-changed service-matches-nothing service-wrong-port-name]]):gmatch("%S+")
do
    local recording = assert(io.open("spec/node/recordings/" .. name .. ".json", "rb"))
    local items, families = json.decode(recording:read("*a")).items, { {}, {} }
    recording:close()
    -- A whole recording is longer than an input may be.
    for _, object in ipairs(items) do
        local is_served = object.kind == "Pod" and object.status.phase == "Running"
        local is_of_pod = object.kind == "Pod" and not is_served
            or object.type == "Warning"
            or object.kind == "Node"
        if object.kind:find("Set$") or object.kind:find("^[CDS]") then
            object.status = { readyReplicas = object.status and object.status.readyReplicas }
            table.insert(families[1], object)
        elseif is_of_pod then
            table.insert(families[2], object)
        end
    end
    seed("json_list", spelling.json(families[1]))
    seed("json_list", spelling.json(families[2]))
end

local statuses = {
    { phase = "Failed", error = { message = "no" }, readyReplicas = 1, ready = false },
    {
        parents = {
            { controllerName = "c", conditions = { { type = "Accepted", status = true } } },
        },
    },
    { conditions = { { type = "Error", status = "True" }, { type = "Error", status = "False" } } },
    {
        lastOperation = { state = "Error" },
        observedGeneration = "1",
        health = { status = "green" },
    },
    "Running",
}
local KINDS = {
    { "example.com/v1", "BackupRun" },
    { "gateway.networking.k8s.io/v1", "HTTPRoute" },
    { "argoproj.io/v1alpha1", "Application" },
}
for _, status in ipairs(statuses) do
    for _, kind in ipairs(KINDS) do
        local metadata = { name = "x", uid = "u", generation = 2 }
        local object =
            { apiVersion = kind[1], kind = kind[2], metadata = metadata, status = status }
        seed("json_list", spelling.json({ object }))
    end
end

local expired = { kind = "Status", code = 410, reason = "Expired", message = "too old" }
local pods = samples.pods(60)
for index, pod in ipairs(pods) do
    seed("protobuf_list", protobuf.pod_list({ pod, pods[index + 1] }, { continue = "next" }))
    seed("watch", protobuf.event("MODIFIED", pod) .. protobuf.event("ERROR", expired))
end
seed("protobuf_list", protobuf.pod(pods[1]) .. protobuf.pod(pods[2]))
seed("watch", spelling.json({ type = "ERROR", object = expired }):rep(2))
seed("json_list", '{"metadata":{"continue":"x"},"items":[{},null],"kind":"PodList"}')
seed("yaml", "a: &a {kind: Pod}\nb: &b [*a, ~, 1e3, yes]\n<<: [*a, {c: *b}]\n---\n---\n- <<: {}\n")
seed("yaml", "# note\n? &k k\n: !!str 1\nt: |+\n  text\nf: >\n  'x'\n*k : \"\\u00e9\"\n...\n")

local crd = objects.crd("Widget")
local secret =
    { apiVersion = "v1", kind = "Secret", metadata = { name = "s", managedFields = { 1 } } }
secret.data, secret.stringData = { a = "YQ==" }, { b = "b" }
local discovery = served.discovery({ pods[1], objects.custom(crd, "n", "w") })
for _, document in ipairs({
    { objects.custom(crd, "n", "w"), crd, secret },
    { apiVersion = "v1", kind = "SecretList", items = { { metadata = secret.metadata } } },
    {
        groups = {
            {
                preferredVersion = { groupVersion = "a/v1" },
                versions = { { groupVersion = "a/v2" } },
            },
        },
    },
    { resources = { { name = "pods", kind = "Pod" }, { name = "pods/status", kind = "Pod" } } },
    secret,
    discovery.apis,
    expired,
}) do
    seed("answers", spelling.json(document))
end
seed("answers", "2026-01-15T09:00:00.5Z a\r\n2026-01-15T09:00:00.5Z b\nno stamp\n<p>\n- .a\n")

local LOG = "==== START logs for a ====\none\r\ntwo\n==== END logs for a ====\n"
local PROMPTS = "(venv) user@box:~$ kubectl get\na: 1\nPS C:\\> k\n  b: 2\nPulled: x\nsh-5.1# "
-- `{}` and a line break, in gzip.
local GZIP = "\31\139\8\0\0\0\0\0\0\3\171\174\229\2\0\6\176\161\221\3\0\0\0"
for _, text in ipairs({ "{}\n" .. LOG .. LOG .. "[]", "a: 1\n" .. LOG, PROMPTS, "NAME   READY" }) do
    seed("dump", text)
    seed("dump", "\255\254" .. text:gsub(".", "%0\0") .. "\61\216\0\222")
end
seed("dump", "$ k\n" .. ("x"):rep(4096) .. "\n$ ")
seed("dump", GZIP .. GZIP)
seed("dump", "b/cluster-resources/pvcs/shop.json.gz")
seed("dump", "shop/pods/web/main/main/logs/previous.log")

local LABELS = {
    "",
    "app=app-1,!canary",
    "app in (app-0, app-2),tier notin (db)",
    "example.com/tier!=web, app",
    "rank>1,rank<9223372036854775807",
    "app==",
}
local FIELDS = {
    Pod = "status.phase!=Failed,spec.hostNetwork=false,spec.host!=a\\,b\\=c,status.podIPs=",
    Event = "involvedObject.kind==Pod,involvedObject.uid!=u,type=Warning",
    Job = "status.successful=0,metadata.namespace!=n",
    ReplicaSet = "status.replicas!=0,metadata.name!=x",
    Node = "spec.unschedulable=false",
}
for index, case in ipairs(samples.cases("cluster")) do
    for position, object in ipairs(samples.family(case)) do
        local labels = LABELS[(index + position) % #LABELS + 1]
        object.metadata.labels = { app = "app-" .. index % 3, rank = tostring(position) }
        local fields = FIELDS[object.kind] or ""
        seed("selector", ("%s\n%s\n%s"):format(labels, fields, spelling.json(object)))
    end
end
for index, labels in ipairs(LABELS) do
    seed("selector", ("%s\n%s\n%s"):format(labels, FIELDS.Pod, protobuf.pod_list({ pods[index] })))
end

for index, line in ipairs({
    "{.status.phase}=Running",
    "..restartCount=1.5e0",
    "A:.spec.containers[*].name,B:$.metadata.labels['a\\.b'],C:status.*",
    "A:.status.conditions[?(@.type!='Ready')].status,B:..[-1:]",
    "A:..[?(@.restartCount>=0.5)].state..*,B:.status.containerStatuses[?(@.ready==@.started)]",
}) do
    seed("jsonpath", line .. "\n" .. spelling.json(pods[index * 7], random))
end

seed("text", "\20 ::error a@b #1 www.x :+1: <a href='x'> ##[group] 100%\r\n\239\191\190")
seed("text", "\9日本語 😀 ✓ \226\128\139:: a longer line, that has to be wrapped \255")

local MANIFEST = [[
---
kind: Job
metadata: {name: web, annotations: {helm.sh/resource-policy: keep}}
spec: {ttlSecondsAfterFinished: 1, containers: [{name: a, image: b}], data: {k: v}}
---
{kind: PodList, items: [{metadata: {generateName: web-}}]}
]]
for _, description in ipairs({
    "Rollback to 1",
    'Upgrade "a" failed: jobs.batch "web" is invalid: [spec.containers[0].name: Too long',
    'Rollback "a" failed: a/web batch/v1, Kind=Job: .spec.containers[a="b"].image: expected map',
    "pre-upgrade hooks failed: resource Job/a/web not ready. context deadline exceeded",
}) do
    local hook =
        { manifest = MANIFEST, events = { "pre-upgrade" }, last_run = { phase = "Failed" } }
    local info = { status = "failed", description = description }
    seed("helm", json.encode({ info = info, manifest = MANIFEST, hooks = { hook } }))
end
for line in io.lines("spec/release/saved/rollback.json") do
    if line:find("stand_in", 1, true) then seed("helm", (line:gsub(",$", ""))) end
end

for _, rule in ipairs({
    "cause\nCrashLoopBackOff\nafter\n1h2.5m\naction\nfail\nreason\nNoEndpoints",
    "kind\ndeploy.v1.apps\nname\nweb\nnamespace\nshop\ncontainer\napp",
    "kind\nWidget.example.com\nfault\nworkload\nstatus\nFailed",
    "message\n^Back-off (%a+) %b() %f[%w][^%]a-z]%1",
}) do
    seed("rule", rule)
end

local words = { ["<<: "] = true, ["---\\x0a"] = true, ["\\\\ud83d\\\\ude00"] = true }
for index = 2, #arg do
    for line in io.lines(arg[index]) do
        for word in line:gmatch('"(%a[%w. ]*)"') do
            if #word <= 40 then words[word] = true end
        end
    end
end
write("words", '"' .. table.concat(lists.sorted_keys(words), '"\n"') .. '"\n')

-- As in csrc/cache/journal.h.
local function frame(type, flag, inflated_size, ...)
    local texts = { ... }
    local header = ("=BBBBI4"):pack(type, flag, 0, #texts, inflated_size)
    return header .. ("=s4"):rep(#texts):pack(...)
end
for index = 1, 3 do
    local text = spelling.json(pods[index])
    local stored = "\1" .. ("<I2I2"):pack(#text, 0xffff - #text) .. text -- deflate's plainest form
    seed(
        "journal",
        table.concat({
            frame(6, 0, 0),
            frame(2, 0, 0, text),
            frame(3, 0, #text, "Pod", "v1", stored),
            frame(7, 0, 0),
            frame(4, 1, 0, "Pod", "v1", text),
            frame(5, 1, 0, "Pod", "v1", "n", "a", "uid", "Failed", "OOM"),
            frame(0, 0, 0, "[]"),
            frame(1, 2, 0, "Pod", "v1"),
            frame(3, 2, 0, "Pod", "v1", text),
        })
    )
end
