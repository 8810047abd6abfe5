-- Workloads that wait for another object, which is therefore their `root`.
local expectation = require("spec.node.expectation")
local flaws = require("spec.node.flaws")
local moments = require("spec.node.moments")
local workloads = require("spec.node.workloads")

local shell, deployment, FOREVER = workloads.shell, workloads.deployment, workloads.FOREVER
local all, event, waiting = moments.all, moments.event, moments.waiting
local stuck, named = expectation.stuck, expectation.named

local URL_FROM_SECRET =
    { name = "URL", valueFrom = { secretKeyRef = { name = "app", key = "url" } } }
local CLAIM_OF_NO_CLASS = {
    metadata = { name = "data" },
    spec = {
        storageClassName = "absent",
        accessModes = { "ReadWriteOnce" },
        resources = { requests = { storage = "1Mi" } },
    },
}

local S = {}

S["no-secret"] = {
    workload = deployment(flaws.NO_SECRET),
    moment = waiting("CreateContainerConfigError"),
    expect = stuck("ConfigError", {
        detail = '"database" not found',
        root = named("Secret", "no-secret", "database"),
    }),
}
S["no-config-map"] = {
    workload = deployment(flaws.NO_CONFIG_MAP),
    moment = event("FailedMount"),
    expect = stuck("VolumeMount", {
        detail = '"settings" not found',
        root = named("ConfigMap", "no-config-map", "settings"),
    }),
}
S["no-secret-key"] = {
    workload = deployment({ shell(FOREVER, { env = { URL_FROM_SECRET } }) }),
    beside = { workloads.object("v1", "Secret", { stringData = { uri = "db" } }) },
    moment = waiting("CreateContainerConfigError"),
    expect = stuck("ConfigError", {
        hint = "Add the key url",
        root = named("Secret", "no-secret-key", "app"),
    }),
    fail_on = "ConfigError",
}
S["no-claim"] = {
    workload = deployment(
        workloads.with_volume(FOREVER, { persistentVolumeClaim = { claimName = "data" } })
    ),
    moment = event("FailedScheduling"),
    expect = stuck("Unschedulable", {
        fault = "configuration",
        hint = "Create PersistentVolumeClaim data",
        root = named("PersistentVolumeClaim", "no-claim", "data"),
    }),
    fail_on = "Unschedulable",
}
S["no-storage-class"] = {
    workload = workloads.statefulset(
        { shell(FOREVER) },
        { volumeClaimTemplates = { CLAIM_OF_NO_CLASS } }
    ),
    moment = all(event("FailedScheduling"), event("ProvisioningFailed")),
    expect = stuck("Unschedulable", {
        fault = "configuration",
        detail = '"absent" not found',
        root = named("PersistentVolumeClaim", "no-storage-class", "data-app-0"),
    }),
}

return S
