---kubestatus: is a Kubernetes workload done, and if not, why not?
local classify = require("kubestatus.classify")
local json = require("kubestatus.json")
local public = require("kubestatus.util.failure").public
local render = require("kubestatus.render")
local scan = require("kubestatus.scan")

-- These are required where they are used, so that the command starts fast. The library loads them
-- now, because a server's worker may have dropped the right to read them by then.
require("kubestatus.config.exec_plugin")
require("kubestatus.source.cluster.discovery")
require("kubestatus.source.cluster.watch.subscription")
require("kubestatus.source.cluster.write")
for _, format in ipairs(render.FORMATS) do
    require("kubestatus.render." .. format)
end

return {
    _VERSION = require("kubestatus.version"),

    status = public(classify.status),
    pod = public(classify.pod),
    scan = public(scan.scan),
    scanner = public(scan.scanner),
    explain = public(classify.explain),
    pod_failure = public(classify.pod_failure),
    task_conditions = public(classify.task_conditions),
    rollup = public(classify.rollup),
    count_pods = public(classify.count_pods),
    manifests = public(require("kubestatus.target.manifests").targets),

    connect = public(require("kubestatus.client").connect),
    snapshot = public(require("kubestatus.snapshot").open),
    fake = public(require("kubestatus.client.fake")),
    health = public(require("kubestatus.health").new),
    render = public(render.render),
    policy = require("kubestatus.policy"),

    array = json.array,
    null = json.null,
    printable = require("kubestatus.core").printable,
}
