local ks = require("kubestatus")
local objects = require("spec.support.objects")
local outputs = require("spec.render.outputs")
local project = require("spec.support.project")
local world = require("spec.report.world")

local render, count, xpath, metrics = outputs.render, outputs.count, outputs.xpath, outputs.metrics

local dump = ks.snapshot({ path = project.path("examples/sample/outage.json"), now = world.NOW })
local IN_WORDS = { "table", "markdown", "html", "junit" }

local function healthy(kind, name, fields)
    return objects.merge(
        { kind = kind, namespace = "prod", name = name, status = "Current" },
        fields
    )
end

describe("a warning", function()
    local warned = healthy("Deployment", "web", { done = true })
    warned.warnings = { { reason = "JustStarted", message = "up for 3s" } }
    local plain = healthy("Job", "seed", { done = true })

    for name, value in pairs({
        report = { items = { plain, warned } },
        wait = { code = "ok", targets = { plain, warned } },
    }) do
        it("shows in every format of a " .. name .. ", which stays green", function()
            for _, format in ipairs(outputs.FOR_PEOPLE) do
                local text = render(value, format)
                assert.matches("2 %a+ %(1 with a warning%)", text)
                assert.matches("JustStarted: up for 3s", text)
                assert.matches("deployment/web.*job/seed", text)
            end
            assert.matches('<header class="ok">.*class="tile ok warned"', render(value, "html"))
            local xml = render(value, "junit")
            assert.equal("0", xpath(xml, "count(//failure | //skipped)"))
            assert.equal(
                "Warning: JustStarted: up for 3s",
                xpath(xml, "string(//testcase/system-out)")
            )
            local text = metrics(value)
            assert.matches('_by_warning{namespace="prod",reason="JustStarted"} 1\n', text)
            assert.matches('_warning{[^\n]*name="web",reason="JustStarted"} 1\n', text)
            assert.not_matches("up for", text)
        end)
    end

    it("is not lost among pods that share a row, and counts once for each", function()
        local warning = { reason = "Restarting", message = "4 times" }
        local report = { items = { healthy("Pod", "calm-1"), healthy("Pod", "calm-2") } }
        for index = 1, 3 do
            table.insert(
                report.items,
                healthy("Pod", "shaky-" .. index, { warnings = { warning, warning } })
            )
        end
        assert.matches(
            "3 pods +✓ Current +Restarting\n.*4 times.*2 pods.*%(3 with a warning%)",
            render(report)
        )
        assert.matches('reason="Restarting"} 3\n', metrics(report))
        assert.not_matches("shaky", metrics(report))
    end)

    it("is said once, with or without strict", function()
        for _, is_strict in ipairs({ false, true }) do
            local report = dump:report({}, { strict = is_strict })
            for _, format in ipairs(IN_WORDS) do
                assert.equal(1, count(render(report, format), "starts no Jobs"), format)
            end
            assert.matches('reason="Suspended"} 1\n', metrics(report))
        end
    end)

    it("does not repeat the failure of a CronJob's last Job", function()
        local cron = world.object(objects.cronjob, "nightly")
        local job = world.job("nightly-1", "Failed", cron)
        local report = world.report({ cron, job, world.pod("nightly-1-a", "oom", job) })
        for _, format in ipairs(IN_WORDS) do
            assert.not_matches("LastRunFailed", render(report, format))
        end
        assert.matches('reason="LastRunFailed"} 1\n', metrics(report))
    end)
end)

describe("an explanation", function()
    it("says what is awaited, and which indexes failed", function()
        local job = world.job("slow")
        local report = world.report({ job, world.pod("slow-1", "creating", job) })
        report.items[2] = healthy("Job", "shards", { status = "Failed", failed_indexes = "1,3-5" })
        for _, format in ipairs(IN_WORDS) do
            assert.matches("waiting on container main of pod slow%-1", render(report, format))
            assert.matches("failed indexes: 1,3%-5", render(report, format))
        end
    end)

    it("gives its basis only when that is not a rule", function()
        local report = { items = { healthy("Job", "seed", { basis = "rule" }) } }
        for _, format in ipairs({ "table", "markdown", "junit", "prometheus" }) do
            assert.not_matches("basis", render(report, format):lower())
        end
        report.items[2] = healthy("Widget", "w", { basis = "conventions" })
        assert.matches("BASIS\n.*widget/w +✓ Current +conventions\n", render(report))
        assert.matches("| conventions |", render(report, "markdown"))
        assert.matches("Current · by conventions", render(report, "html"))
        assert.equal(
            "Basis: conventions",
            xpath(render(report, "junit"), 'string(//testcase[@name="widget/w"]/system-out)')
        )
        assert.matches(
            '_by_basis{namespace="prod",kind="Widget",basis="conventions"} 1\n',
            metrics(report)
        )
    end)
end)

describe("a report of only what is troubled", function()
    it("has the headline of the whole report", function()
        local report = dump:report({}, { troubled = true })
        for _, format in ipairs(outputs.FOR_PEOPLE) do
            local text = render(report, format)
            assert.matches("7 workloads: 5 stuck, 2 healthy (1 with a warning)", text, 1, true)
            assert.matches("Not listed: 1 healthy workload", text)
            assert.not_matches("storefront", text)
        end
    end)

    it("is green, and not empty, when all are healthy", function()
        local jobs = { world.job("a", "Complete"), world.job("b", "Complete") }
        local report = world.report(jobs, {}, { troubled = true })
        assert.matches("^✓ 2 workloads: 2 healthy\n", render(report))
        assert.matches("^## ✓ 2 workloads: 2 healthy\n", render(report, "markdown"))
        assert.matches('<li class="ok"><b>2</b>', render(report, "html"))
        local totals = 'concat(/*/@tests, " ", count(//testcase), " ", //system-out)'
        assert.equal("1 1 2 healthy workloads", xpath(render(report, "junit"), totals))
        assert.matches('\nkubestatus_workloads{status="Current"} 2\n', metrics(report))
    end)
end)
