local contract = require("spec.release.contract")
local expected = require("spec.release.expected")
local json = require("spec.support.json")
local ks = require("kubestatus")
local protobuf = require("spec.support.protobuf")

local ABSENT, NOW, TEXT = contract.ABSENT, contract.NOW, contract.TEXT
local fails, holds = contract.fails, contract.holds

describe("the released module", function()
    local dump = assert(ks.snapshot({ path = contract.path("inputs/cluster.yaml") }))
    local rare = assert(ks.snapshot({ path = contract.path("inputs/rare.yaml") }))
    local pods, deployments = assert(dump:list("pods")), assert(dump:list("deployments"))
    local function get(target)
        return (assert(dump:get(target)))
    end
    local pod_list = '{"kind":"PodList","apiVersion":"v1","metadata":{"resourceVersion":"7",'
        .. '"continue":"more","remainingItemCount":4},"items":'
        .. json.encode(pods)
        .. "}"

    it("status judges a table, JSON or YAML", function()
        holds(expected.failed_verdict, ks.status(get("job/migrate")))
        holds(expected.healthy_verdict, ks.status(json.encode(get("deploy/web"))))
        holds({ status = "Current" }, ks.status("kind: ConfigMap\nmetadata: {name: x}\n"))
        holds({ status = "Terminating" }, ks.status(assert(rare:get("configmap/old"))))
    end)

    it("status takes compat", function()
        for _, case in ipairs({
            { "job/hold", nil, "InProgress" },
            { "job/hold", "kstatus", "Current" },
            { "job/hold", "helm", "InProgress" },
            { "pod/migrate-a", nil, "Failed" },
            { "pod/migrate-a", "helm", "Current" },
        }) do
            holds({ status = case[3] }, ks.status(get(case[1]), { compat = case[2] }))
        end
    end)

    it("takes now in RFC 3339 or seconds", function()
        local big = get("pod/big")
        for now, reason in pairs({
            [NOW] = "PodNotScheduled",
            [contract.NOW_SECONDS] = "PodNotScheduled",
            [contract.NOW_SECONDS + 60] = "PodUnschedulable",
        }) do
            holds({ reason = reason }, ks.status(big, { now = now }))
            holds({ reason = reason }, ks.pod(big, { now = now }))
            holds({ reason = reason }, ks.explain(big, {}, { now = now }))
            holds({ reason = reason }, ks.scan(pod_list, { now = now })[6])
            holds({ reason = reason }, ks.scanner({ now = now }):feed(pod_list)[6])
        end
    end)

    it("explain takes related objects in each form of a list", function()
        for _, related in ipairs({ pods, { items = pods }, pod_list, json.encode(pods) }) do
            holds(expected.oom, ks.explain(get("job/migrate"), related))
        end
    end)

    it("pod gives a summary", function()
        holds(expected.oom_pod, ks.pod(get("pod/migrate-a")))
        holds(expected.restarted_pod, ks.pod(assert(rare:get("pod/db-0"))))
        holds({ labels = { app = "web" } }, ks.pod(get("pod/web-1-a"), { labels = true }))
    end)

    it("scan reads JSON and protobuf", function()
        holds(expected.pods, ks.scan(pod_list, { now = NOW }))
        holds(expected.pods, ks.scan(protobuf.pod_list(pods), { now = NOW }))
        holds({ labels = { app = "web" } }, ks.scan(pod_list, { labels = true })[4])
    end)

    it("scanner takes a list in pieces", function()
        local scanner = ks.scanner({ labels = true })
        holds({}, scanner:feed(pod_list:sub(1, 200)))
        holds({ name = "web-1-a", labels = { app = "web" } }, scanner:feed(pod_list:sub(201))[4])
        holds(
            { kind = "PodList", resource_version = "7", next_page = "more", remaining = 4 },
            scanner:finish()
        )

        scanner = ks.scanner()
        assert(scanner:feed(pod_list:sub(1, 200)))
        fails({ code = "input" }, scanner:finish())
    end)

    it("pod_failure describes each container", function()
        holds({
            cause = "OOM",
            message = TEXT,
            unstable = false,
            exit_codes = { main = 137, upload = 2 },
            containers = {
                {
                    name = "main",
                    namespace = "shop",
                    executor_id = "east",
                    exit_code = 137,
                    reason = "OOMKilled",
                    message = "out of memory",
                    cause = "OOM",
                },
                { name = "upload", exit_code = 2, cause = "AppError" },
            },
        }, ks.pod_failure(get("pod/migrate-a"), { cluster_id = "east", now = NOW }))
        local pulling = get("pod/api-2-a")
        holds({ cause = "ImagePull", unstable = true }, ks.pod_failure(pulling))
        holds({ cause = "AppError" }, ks.pod_failure(pulling, { compat = "armada" }))
    end)

    it("task_conditions takes container and compat", function()
        local job, own = get("job/migrate"), { get("pod/migrate-a") }
        holds(expected.failed_task("OOMKilled"), ks.task_conditions(job, own, { now = NOW }))
        holds(expected.failed_task("Error"), ks.task_conditions(job, own, { container = "upload" }))
        job = assert(rare:get("job/seed"))
        holds(expected.unstarted_task, ks.task_conditions(job, {}))
        holds(expected.unstarted_korifi_task, ks.task_conditions(job, {}, { compat = "korifi" }))
    end)

    it("rollup takes container_prefix and compat", function()
        holds(expected.rollup, ks.rollup(deployments))
        local options = { container_prefix = "main", compat = "spinnaker" }
        holds(expected.spinnaker_rollup, ks.rollup(deployments, options))
    end)

    it("rollup has its other statuses", function()
        holds({ status = "N/A", service_count = 0, services = {} }, ks.rollup({}))
        local web = json.decode(json.encode(get("deploy/web")))
        web.status.conditions = nil
        holds({ status = "Unavailable" }, ks.rollup({ web }))
        web.status.conditions = {
            { type = "Available", status = "False" },
            { type = "ReplicaFailure", status = "True" },
        }
        holds({ status = "Failure" }, ks.rollup({ web }))
    end)

    it("count_pods takes job, phase and compat", function()
        holds(1, ks.count_pods(pods))
        holds(2, ks.count_pods(pods, { phase = "Failed" }))
        holds(1, ks.count_pods(pods, { phase = "Failed", job = "migrate" }))
        local namesakes = assert(rare:list("pods"))
        holds(0, ks.count_pods(namesakes, { job = "seed" }))
        holds(1, ks.count_pods(namesakes, { job = "seed", compat = "aws-k8s-tester" }))
    end)

    it("manifests gives targets, and takes hooks", function()
        local text = contract.read("inputs/manifests.yaml")
        local web = {
            kind = "Deployment",
            api_version = "apps/v1",
            namespace = "shop",
            name = "web",
            uid = "deploy-web",
            generation = 1,
        }
        holds({ web }, ks.manifests(text))
        holds({ web, { name = "seed", namespace = ABSENT } }, ks.manifests(text, { hooks = true }))
    end)

    it("health takes paths and scripts, and its checker answers as Argo CD", function()
        local checker = assert(ks.health({
            paths = { contract.path("inputs/health") },
            scripts = { ["example.com/C*"] = "return { status = obj.spec.say }" },
        }))
        holds(
            { status = "Degraded", message = "the volume is full" },
            checker:check(get("database/orders"))
        )
        for said, status in pairs({
            Healthy = "Current",
            Degraded = "Failed",
            Suspended = "InProgress",
            Progressing = "InProgress",
            Missing = "InProgress",
            Unknown = "InProgress",
        }) do
            local text = json.encode({
                apiVersion = "example.com/v1",
                kind = "Cache",
                metadata = { name = "x" },
                spec = { say = said },
            })
            holds({ status = said }, checker:check(text))
            holds(
                { status = status },
                ks.snapshot({ text = text, health = checker }):status("cache/x")
            )
        end
        fails({ code = "not_found" }, checker:check(get("job/seed")))
        fails({ code = "config" }, ks.health({ paths = { contract.path("absent") } }))
    end)

    it("has its helpers", function()
        assert.matches("^%d+%.%d+%.%d+", ks._VERSION)
        assert.matches("^a%C+b$", ks.printable("a\27[2Jb"))
        local items = { 1 }
        assert.equal(items, ks.array(items))
        holds({}, ks.array())
        assert.is_not_nil(ks.null)
    end)

    for _, name in ipairs({
        "status",
        "explain",
        "pod",
        "scan",
        "pod_failure",
        "task_conditions",
        "rollup",
        "count_pods",
        "manifests",
        "render",
    }) do
        it(name .. " returns a failure for bad input, and raises for a wrong type", function()
            local second = (name == "explain" or name == "task_conditions") and {} or nil
            fails({ code = "input" }, ks[name]('{"kind":', second))
            assert.has_error(function()
                ks[name](true, second)
            end)
        end)
    end

    it("raises for an unknown option", function()
        local job = get("job/seed")
        assert.error_matches(function()
            ks.status(job, { no_such_option = true })
        end, "no_such_option")
    end)
end)
