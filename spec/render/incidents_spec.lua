local cli = require("spec.support.cli")
local files = require("spec.support.files")
local ks = require("kubestatus")
local objects = require("spec.support.objects")
local outputs = require("spec.render.outputs")
local project = require("spec.support.project")
local world = require("spec.report.world")

local render, count, xpath, metrics = outputs.render, outputs.count, outputs.xpath, outputs.metrics

local dump = ks.snapshot({ path = project.path("examples/sample/outage.json"), now = world.NOW })
local outage = assert(dump:report())

local function named(item)
    return { kind = item.kind, namespace = item.namespace, name = item.name }
end

---A report whose first incident is a lost node under `size` Deployments.
local function lost_node(size, changes)
    local incident = { cause = "NodeLost", root = { kind = "Node", name = "n1" }, items = {} }
    local items = {}
    for index = 1, size do
        local item = {
            kind = "Deployment",
            namespace = index % 2 == 0 and "a" or "b",
            name = "d" .. index,
            status = "InProgress",
            cause = "NodeLost",
            since = 900,
        }
        items[index] = objects.merge(item, changes and changes[index])
        incident.items[index] = named(item)
    end
    return { now = 1000, items = items, incidents = { incident } }
end

describe("the outage sample", function()
    it("has a lost node, a missing Secret and a warning", function()
        assert.same({
            "Deployment/cart InProgress NodeLost",
            "Deployment/invoices InProgress ConfigError",
            "Deployment/mailer InProgress ConfigError",
            "StatefulSet/postgres InProgress NodeLost",
            "Deployment/search InProgress NodeLost",
            "CronJob/backup Current",
            "Deployment/storefront Current",
        }, world.lines(outage))
        assert.same({ kind = "Node", name = "node-2" }, outage.incidents[1].root)
        assert.same(
            { kind = "Secret", namespace = "shop", name = "smtp" },
            outage.incidents[2].root
        )
        assert.equal("Suspended", outage.items[6].warnings[1].reason)
    end)

    it("gives the output that the manual shows", function()
        local manual, arguments = files.read(project.path("docs/guide.md")), {}
        local line, shown = manual:match("```console\n%$ kubestatus (report [^\n]*)\n(.-)```")
        for word in line:gmatch("%S+") do
            arguments[#arguments + 1] = word
        end
        assert.equal(shown, cli.run(arguments, { cwd = project.path(".") }).stdout)
    end)
end)

describe("incidents", function()
    for _, format in ipairs(outputs.FOR_PEOPLE) do
        it("lead, largest first, and are explained once as " .. format, function()
            local text = render(outage, format)
            assert.matches(
                "NodeLost at node/node%-2.-3 workloads.-4m.-infrastructure fault.-Kubelet",
                text
            )
            assert.matches("/cart.*ConfigError at secret/smtp in shop.*/mailer.*/backup", text)
            assert.same({ 1, 1 }, { count(text, "Bring node"), count(text, "Create Secret") })
        end)
    end

    it("give each of the remedies that a root needs", function()
        local report =
            lost_node(3, { { hint = "Add a." }, { hint = "Add b." }, { hint = "Add a." } })
        report.incidents[1].hint = "Add a."
        local text = render(report, "table")
        assert.same({ 1, 1 }, { count(text, "Add a"), count(text, "Add b") })
    end)

    it("list the most urgent rows, and count the rest by namespace", function()
        local report = lost_node(36, {
            [20] = { affected_pods = 5, since = 400 },
            [30] = { available = false },
            [36] = { action = "fail" },
        })
        for _, format in ipairs({ "table", "markdown" }) do
            local text = render(report, format)
            assert.matches("✗ NodeLost at node/n1: 36 workloads, for 10m", text)
            assert.matches("/d36 .*/d30 .*/d20 .*/d1 ", text)
            assert.equal(10, count(text, "deployment/"))
            assert.matches("and 26 more; by namespace: b (14), a (12)", text, 1, true)
        end
        local page = render(report, "html")
        assert.equal(36, count(page, '<details class="tile'))
        assert.matches('<details class="incident bad">', page)
        assert.equal("36", xpath(render(report, "junit"), "count(//testcase/failure)"))
    end)

    it("fit a table of any width", function()
        for width = 1, 100 do
            for line in render(outage, "table", { width = width }):gmatch("[^\n]+") do
                assert.is_true(#line:gsub("[\128-\191]", "") <= width, line)
            end
        end
    end)

    it("with no root name an example, and part the pods that have one cause", function()
        local pods = { world.pod_saying("other", "bad row") }
        for index = 1, 3 do
            pods[index + 1] = world.pod_saying("p" .. index, "disk full")
        end
        local text = render(world.report(pods))
        assert.matches("^✗ AppError: 3 workloads.-As in pod/p1: [^\n]*disk full\n", text)
        assert.matches("\n +prod +3 pods .*\nprod +pod/other .*bad row", text)
    end)

    it("as Markdown stay short enough for a comment, and lose no count", function()
        local pods = {}
        for index = 1, 600 do
            pods[index] = world.pod_saying("p" .. index, ("x"):rep(400) .. index % 300)
        end
        local text = render(world.report(pods), "markdown")
        assert.equal(10, count(text, "\n### ✗ AppError"))
        assert.matches("| 580 pods |", text)
        assert.is_true(#text < 65536)
    end)

    it("have gauges, and their root in JUnit", function()
        local text = metrics(outage)
        assert.matches('\nkubestatus_incidents{cause="NodeLost",fault="infrastructure"} 1\n', text)
        assert.matches(
            'incident_workloads{cause="NodeLost",root_kind="Node",root_name="node%-2"} 3\n',
            text
        )
        local root = 'string(//testcase[@name="deployment/mailer"]/system-out)'
        assert.equal("Root: secret/smtp in shop", xpath(render(outage, "junit"), root))
    end)

    it("that do not fit their report hide nothing and count nothing twice", function()
        local report = lost_node(3)
        local first = report.incidents[1]
        first.items[3] = { kind = "Job", name = "absent" }
        report.incidents[2] = { cause = "Empty", items = {} }
        report.incidents[3] = { cause = "Again", items = { first.items[1], { kind = "Job" } } }
        for _, format in ipairs(outputs.FOR_PEOPLE) do
            local text = render(report, format)
            assert.matches("node/n1.-2 workloads.*deployment/d3", text)
            assert.same(
                { 1, 0, 0 },
                { count(text, "/d1"), count(text, "Empty"), count(text, "Again") }
            )
        end
        report.items = {}
        for _, format in ipairs(outputs.FORMATS) do
            assert.equal(format == "json", render(report, format):find("NodeLost") ~= nil)
        end
    end)
end)
