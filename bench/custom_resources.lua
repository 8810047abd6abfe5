-- Writes a dump of custom resources, of which every third is not ready.
--   local dump = custom_resources.write("known", 20000)
-- The shapes are `known`, of four kinds that have a row of facts; `usual`, of a kind that only
-- conventions can judge; and `owners`, which is that with a pod under each object.
-- The dump has its `path`, `now` for --now, `kinds` for a command, and how many are `broken`.
local files = require("spec.support.files")

local M = {}

local TIME, NOW = "2026-01-10T08:00:00Z", "2026-01-10T09:00:00Z"

local WIDGETS = { { "example.org/v1", "Widget" } }
local KINDS = {
    known = {
        { "cert-manager.io/v1", "Certificate" },
        { "kustomize.toolkit.fluxcd.io/v1", "Kustomization" },
        { "external-secrets.io/v1", "ExternalSecret" },
        { "kafka.strimzi.io/v1beta2", "KafkaTopic" },
    },
    usual = WIDGETS,
    owners = WIDGETS,
}

local RESOURCE = [[{"apiVersion":"$version","kind":"$kind","metadata":{"creationTimestamp":"$time",
"generation":1,"labels":{"app":"$name"},"name":"$name","namespace":"$namespace",
"resourceVersion":"$number","uid":"$uid"},"spec":{"secretName":"$name","size":3,
"dnsNames":["a.example.org","b.example.org"]},"status":{"conditions":[{"lastTransitionTime":"$time",
"message":"$message","observedGeneration":1,"reason":"$reason","status":"$ready","type":"Ready"},
{"lastTransitionTime":"$time","reason":"ReconcileSuccess","status":"True","type":"Synced"}],
"observedGeneration":1,"phase":"$phase","revision":3}}]]

local POD = [[{"apiVersion":"v1","kind":"Pod","metadata":{"creationTimestamp":"$time",
"name":"$name-0","namespace":"$namespace","ownerReferences":[{"apiVersion":"$version",
"controller":true,"kind":"$kind","name":"$name","uid":"$uid"}],"uid":"$uid-0"},
"spec":{"containers":[{"image":"images.example.org/app:1","name":"app"}]},
"status":{"conditions":[{"status":"$ready","type":"Ready"}],
"containerStatuses":[{"name":"app",$container}],"phase":"Running"}}]]

local HEALTHY = {
    ready = "True",
    reason = "Available",
    message = "All is well",
    phase = "Running",
    container = ('"ready":true,"state":{"running":{"startedAt":"%s"}}'):format(TIME),
}
local BROKEN = {
    ready = "False",
    reason = "ReconcileError",
    message = "cannot reach the backend: connection refused",
    phase = "Pending",
    container = '"restartCount":4,"state":{"waiting":{"reason":"CrashLoopBackOff"}}',
}

M.SCRIPT = [[
for _, condition in ipairs(obj.status and obj.status.conditions or {}) do
    if condition.type == "Ready" then
        local status = condition.status == "True" and "Healthy" or "Degraded"
        return { status = status, message = condition.message }
    end
end
return { status = "Progressing", message = "It has no Ready condition" }
]]

function M.write(shape, count)
    local kinds, items, names = KINDS[shape], {}, {}
    local template = (shape == "owners" and RESOURCE .. "," .. POD or RESOURCE):gsub("\n", "")
    for number = 1, count do
        local kind = kinds[number % #kinds + 1]
        local own = { version = kind[1], kind = kind[2], number = number, time = TIME }
        own.name, own.namespace = "part-" .. number, ("team-%d"):format(math.floor(number / 100))
        own.uid = ("%08x-0000-4000-8000-%012x"):format(number * 2654435761 % 2 ^ 32, number)
        setmetatable(own, { __index = number % 3 == 0 and BROKEN or HEALTHY })
        items[number] = template:gsub("%$(%a+)", own)
    end
    for index, kind in ipairs(kinds) do
        names[index] = kind[2]
    end
    local text = '{"apiVersion":"v1","items":[' .. table.concat(items, ",") .. '],"kind":"List"}'
    local dump = { path = files.temp_file(text), now = NOW, kinds = table.concat(names, ",") }
    dump.broken = math.floor(count / 3)
    return dump
end

return M
