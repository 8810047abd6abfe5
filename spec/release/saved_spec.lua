local cjson = require("cjson")
local contract = require("spec.release.contract")
local json = require("spec.support.json")
local ks = require("kubestatus")
local lists = require("spec.support.lists")
local process = require("spec.support.process")

local holds = contract.holds
local FORMATS = { "table", "json", "markdown", "junit", "prometheus", "html" }

-- For each file: what people must still be shown, the JUnit totals and cases, and the metrics.
local SAVED = {
    ["report.json"] = {
        shown = {
            "migrate-a",
            "137",
            "out of memory",
            "256Mi",
            "nightly-1",
            "AppError",
            "big",
            "no node fits",
            "api-2-a",
            "no such tag",
            "hold",
            "seed",
            "web",
            "StatefulSet",
        },
        suite = "report 7 2 0 2",
        cases = {
            ["shop job/migrate"] = "failure OOM",
            ["shop cronjob/nightly"] = "failure AppError",
            ["lab pod/big"] = "skipped",
            ["shop deployment/api"] = "skipped",
            ["shop job/hold"] = "",
            ["shop job/seed"] = "",
            ["shop deployment/web"] = "",
        },
        metrics = [[
            pods{status="Current"} 2
            pods_by_phase{phase="Running"} 1
            pods_by_cause{cause="OOM"} 1
            report_timestamp_seconds 1768471200
            workloads{namespace="lab",kind="Pod",status="InProgress"} 1
            workloads{namespace="shop",kind="CronJob",status="Failed"} 1
            workloads_by_cause{namespace="shop",cause="ImagePull",fault="configuration"} 1
            workloads_by_action{namespace="shop",action="retry"} 1
            workload_done{namespace="shop",kind="Deployment",name="api"} 0
            workload_done{namespace="shop",kind="Job",name="hold"} 1
            workload_cause{namespace="shop",kind="Job",name="migrate",cause="OOM"} 1
            kind_missing{kind="DaemonSet"} 1
        ]],
    },
    ["report_of_pods.json"] = {
        shown = {
            "nightly-2-x",
            "OOM",
            "no memory limit",
            "ImagePull",
            "registry.example/app:1",
            "web",
            "seed",
            "DaemonSet",
        },
        suite = "report 4 1 0 2",
        cases = {
            ["prod cronjob/nightly"] = "failure OOM",
            ["prod pod/web-a"] = "skipped",
            ["prod pod/web-b"] = "skipped",
            ["prod job/seed"] = "",
        },
        metrics = [[
            workloads{namespace="prod",kind="Pod",status="InProgress"} 2
            workloads_by_action{namespace="prod",action="wait"} 2
        ]],
    },
    ["wait.json"] = {
        shown = {
            "migrate-dmxct",
            "OOM",
            "137",
            "no memory limit",
            "allocating 4 GiB",
            "absent",
            "seed",
        },
        suite = "wait 3 2 0 0",
        cases = {
            ["shop job/migrate"] = "failure OOM",
            ["shop job/seed"] = "",
            ["shop job/absent"] = "failure NotFound",
        },
        metrics = [[
            wait_success 0
            wait_result{code="failed"} 1
            wait_duration_seconds 0.037082392999991498
            workloads{namespace="shop",kind="Job",status="NotFound"} 1
            workload_done{namespace="shop",kind="Job",name="seed"} 1
        ]],
    },
}

local function xpath(xml, expression)
    local text = process.output({ "xmllint", "--xpath", expression, "-" }, { stdin = xml })
    return (text:gsub("%s+$", ""))
end

---The series in Prometheus text. Neither the order of labels nor a number's spelling matters.
local function series_of(text, prefix)
    local series = {}
    for line in text:gmatch("[^\n]+") do
        local name, rest, value = line:match("^%s*([%w_]+)(.*) (%S+)$")
        if name then
            local labels = {}
            for label in rest:gmatch('[%w_]+="[^"]*"') do
                labels[#labels + 1] = label
            end
            table.sort(labels)
            series[prefix .. name .. "{" .. table.concat(labels, ",") .. "}"] = tonumber(value)
                + 0.0
        end
    end
    return series
end

for _, name in ipairs(lists.sorted_keys(SAVED)) do
    local saved, text = SAVED[name], contract.read("saved/" .. name)

    describe("the saved " .. name, function()
        it("keeps every field as JSON", function()
            holds(json.decode(text), json.decode(assert(ks.render(text, "json"))))
        end)

        for _, format in ipairs({ "table", "markdown", "html" }) do
            it("shows each item and its reasons as " .. format, function()
                contract.mentions(assert(ks.render(text, format)), saved.shown)
            end)
        end

        it("has the same JUnit cases", function()
            local xml = assert(ks.render(text, "junit"))
            local suite =
                "concat(S/@name, ' ', S/@tests, ' ', S/@failures, ' ', S/@errors, ' ', S/@skipped)"
            assert.equal(saved.suite, xpath(xml, (suite:gsub("S", "/testsuites/testsuite"))))
            for case, outcome in pairs(saved.cases) do
                local found = ("//testcase[concat(@classname, ' ', @name) = '%s']"):format(case)
                local verdict = found .. "/*[self::failure or self::skipped]"
                local expression = ("concat(count(%s), name(%s), ' ', %s/@type)"):format(
                    found,
                    verdict,
                    verdict
                )
                assert.equal("1" .. outcome, xpath(xml, expression), case)
            end
        end)

        it("has the same metrics", function()
            local metrics = assert(ks.render(text, "prometheus"))
            holds(series_of(saved.metrics, "kubestatus_"), series_of(metrics, ""))
            for metric in saved.metrics:gmatch("%s([%a_]+)[{ ]") do
                contract.mentions(metrics, { "# TYPE kubestatus_" .. metric .. " gauge\n" })
            end
        end)

        it("renders the same once decoded, with floats and nulls", function()
            local decoded = cjson.decode(text)
            decoded.refused = cjson.null
            for _, format in ipairs(FORMATS) do
                assert.equal(assert(ks.render(text, format)), ks.render(decoded, format))
            end
        end)
    end)
end

describe("the released render", function()
    local text = contract.read("saved/report.json")

    it("makes a table by default, and takes width and color", function()
        local plain = assert(ks.render(text))
        assert.equal(plain, ks.render(text, "table", { color = false }))
        assert.not_matches("\27", plain)
        assert.matches("\27%[", ks.render(text, "table", { color = true }))
        assert.not_equal(plain, assert(ks.render(text, "table", { width = 60 })))
    end)

    it("shows a wait that succeeded, and the kinds that a cluster refused", function()
        local metrics = assert(ks.render({ code = "ok", elapsed = 2, targets = {} }, "prometheus"))
        holds(series_of("wait_success 1", "kubestatus_"), series_of(metrics, ""))
        local report = json.decode(text)
        report.refused = { "DaemonSet" }
        holds({ refused = { "DaemonSet" } }, json.decode(assert(ks.render(report, "json"))))
    end)
end)
