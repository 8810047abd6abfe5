local contract = require("spec.release.contract")
local expected = require("spec.release.expected")
local files = require("spec.support.files")
local ks = require("kubestatus")
local objects = require("spec.support.objects")

local NOW, fails, holds, named = contract.NOW, contract.fails, contract.holds, contract.named
local PATH, CLUSTER = contract.path("inputs/cluster.yaml"), contract.read("inputs/cluster.yaml")

describe("a released snapshot", function()
    local function open(options)
        return (assert(ks.snapshot(objects.merge({ path = PATH, now = NOW }, options))))
    end
    local dump, rare = open(), open({ path = contract.path("inputs/rare.yaml") })

    it("opens a file, a folder or text, and streams", function()
        holds(expected.pods, dump:pods())
        holds(expected.pods, open({ path = files.temp_dir({ ["a.yaml"] = CLUSTER }) }):pods())
        holds(expected.pods, ks.snapshot({ text = CLUSTER, now = NOW }):pods())
        holds(expected.pods, open({ stream = true }):pods())
    end)

    it("takes namespace and health", function()
        holds(named("big"), open({ namespace = "lab" }):pods())
        local health = assert(ks.health({ paths = { contract.path("inputs/health") } }))
        holds({ message = "health is Degraded" }, dump:status("database/orders"))
        holds(
            { status = "Failed", final = false, message = "the volume is full" },
            open({ health = health }):status("database/orders")
        )
    end)

    it("gets and lists whole objects, by each spelling of a kind", function()
        local web = { apiVersion = "apps/v1", metadata = { name = "web" }, spec = { replicas = 1 } }
        for _, kind in ipairs({
            "deploy",
            "Deployment",
            "deployments",
            "deployments.apps",
            "deployments.v1.apps",
        }) do
            holds(web, dump:get(kind .. "/web"))
            holds({ web }, dump:list(kind, { selector = "app=web" }))
        end
    end)

    it("takes each key of a query", function()
        local lab = open({ namespace = "lab" })
        for _, case in ipairs({
            { { namespace = "shop" }, "migrate-a seed-a nightly-1-a web-1-a api-2-a" },
            { { all_namespaces = true, selector = "app in (web,big)" }, "web-1-a big" },
            {
                { namespace = "shop", field_selector = "status.phase=Failed" },
                "migrate-a nightly-1-a",
            },
            { { resource_version = "0" }, "big" },
        }) do
            holds(named(case[2]), lab:pods(case[1]))
        end
        holds({ { labels = { app = "big" } } }, lab:pods({ labels = true }))
    end)

    it("takes each form of a target", function()
        local job = assert(dump:get("job/migrate"))
        for _, target in ipairs({
            "job/migrate",
            { kind = "job", name = "migrate" },
            {
                kind = "Job",
                name = "migrate",
                namespace = "shop",
                api_version = "batch/v1",
                uid = "job-migrate",
            },
            job,
            "apiVersion: batch/v1\nkind: Job\nmetadata: {name: migrate}\n",
            assert(ks.status(job)),
            assert(dump:explain(job)),
        }) do
            holds(expected.failed_verdict, dump:status(target))
        end
        holds({ name = "migrate-a" }, dump:status(dump:pods()[1]))
        fails(
            { code = "not_found" },
            dump:status({ kind = "job", name = "migrate", uid = "other" })
        )
    end)

    it("takes a selector as a target", function()
        local lab = open({ namespace = "lab" })
        for names, target in pairs({
            ["big"] = { selector = "" },
            ["web-1-a"] = { selector = "app=web", namespace = "shop" },
            ["api-2-a big"] = {
                selector = "",
                all_namespaces = true,
                field_selector = "status.phase=Pending",
            },
        }) do
            holds(named(names), lab:status(objects.merge({ kind = "pods" }, target)))
        end
    end)

    for _, method in ipairs({ "get", "status", "explain", "task_conditions" }) do
        it(method .. " takes namespace", function()
            assert.is_table(dump[method](dump, "job/seed", { namespace = "shop" }))
            fails({ code = "not_found" }, dump[method](dump, "job/seed", { namespace = "lab" }))
        end)
    end

    it("visits pods until told to stop, and tallies them", function()
        local seen = {}
        holds(
            6,
            dump:each_pod(nil, function(pod)
                seen[#seen + 1] = pod
            end)
        )
        holds(expected.pods, seen)
        holds(
            1,
            dump:each_pod({ namespace = "shop" }, function()
                return false
            end)
        )
        holds(expected.tally, dump:tally())
        holds({ total = 1 }, dump:tally({ namespace = "lab" }))
    end)

    it("status takes compat and now", function()
        holds({ status = "Current" }, dump:status("job/hold", { compat = "kstatus" }))
        holds({ status = "InProgress" }, dump:status("pod/big"))
        holds({ status = "Failed" }, dump:status("pod/big", { now = contract.NOW_SECONDS + 60 }))
    end)

    it("explains, and takes now", function()
        holds(expected.oom, dump:explain("job/migrate"))
        holds(expected.image_pull, dump:explain("deploy/api"))
        holds(expected.healthy_verdict, dump:explain("deploy/web"))
        holds(expected.cronjob, dump:explain("cronjob/nightly"))
        holds(expected.rare_diagnosis, rare:explain("stack/main"))
        holds({ status = "Failed" }, dump:explain("pod/big", { now = contract.NOW_SECONDS + 60 }))
    end)

    it("task_conditions takes now, container and compat", function()
        holds(expected.failed_task("OOMKilled"), dump:task_conditions("job/migrate", { now = NOW }))
        holds(
            expected.failed_task("Error"),
            dump:task_conditions("job/migrate", { container = "upload" })
        )
        holds(
            expected.unstarted_korifi_task,
            rare:task_conditions("job/seed", { compat = "korifi" })
        )
    end)

    it("rollup takes a query, container_prefix and compat", function()
        holds(expected.rollup, dump:rollup())
        holds({ status = "OK", service_count = 1 }, dump:rollup({ selector = "app=web" }))
        holds(
            expected.spinnaker_rollup,
            dump:rollup(nil, { container_prefix = "main", compat = "spinnaker" })
        )
    end)

    it("reports, under a policy or a list of rules", function()
        local policy = assert(ks.policy.load(contract.path("policies/gate.yaml")))
        holds(expected.report, dump:report(nil, { policy = policy }))
        holds(expected.report, dump:report({}, { policy = policy.rules }))
        holds({ action = contract.ABSENT }, dump:report().items[1])
    end)

    it("report takes a query, kinds, now and on_progress", function()
        local progress = {}
        local report = dump:report({ selector = "app=api" }, {
            kinds = { "pods" },
            now = 1768471260,
            on_progress = function(step)
                progress[#progress + 1] = step
            end,
        })
        holds({
            now = 1768471260,
            items = { { name = "api-2-a", owner_kind = "ReplicaSet", owner_name = "api-2" } },
        }, report)
        holds(contract.including({ { kind = "Pod", count = contract.INTEGER } }), progress)
    end)

    it("fails with input or not_found", function()
        fails({ code = "input" }, ks.snapshot({ path = contract.path("absent.json") }))
        fails({ code = "input" }, ks.snapshot({ text = '{"kind":"List","items":[' }))
        fails({ code = "input" }, dump:pods({ selector = "a in (" }))
        fails({ code = "not_found", absent = "object" }, dump:get("job/absent"))
        fails({ code = "not_found", absent = "kind" }, dump:get("widget/absent"))
    end)
end)
