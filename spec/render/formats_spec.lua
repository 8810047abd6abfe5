local json = require("spec.support.json")
local ks = require("kubestatus")
local objects = require("spec.support.objects")
local outputs = require("spec.render.outputs")
local project = require("spec.support.project")
local world = require("spec.report.world")

local FORMATS, render, count = outputs.FORMATS, outputs.render, outputs.count
local xpath, metrics = outputs.xpath, outputs.metrics

local dump = ks.snapshot({ path = project.path("examples/sample/cluster.json"), now = world.NOW })
local sample = assert(dump:report())

describe("a report", function()
    it("as a table has a row, a reason and a hint for trouble, and a summary", function()
        local text = render(sample)
        assert.matches("^NAMESPACE +WORKLOAD +STATUS +CAUSE +PODS +FOR\n", text)
        assert.matches("\nshop +deployment/payments +! InProgress +CrashLoop +3 +13m\n", text)
        assert.matches("\n    → Raise the memory limit of container migrate %(now 256Mi%)", text)
        assert.matches("\n✗ 10 workloads: 2 failed, 3 stuck, 5 healthy\n", text)
    end)

    it("as a table has colour only on request, and is the same without it", function()
        local coloured = render(sample, "table", { color = true })
        assert.matches("\27%[31m✗ Failed\27%[0m", coloured)
        assert.equal(render(sample, "table"), (coloured:gsub("\27%[%d+m", "")))
    end)

    it("as a table fits any width, with two cells for a wide character", function()
        local wide = world.report({ world.pod_saying(("長"):rep(60), ("文字 "):rep(90)) })
        for width = 1, 110 do
            local text = render(sample, "table", { width = width })
                .. render(wide, "table", { width = width })
            for line in text:gmatch("[^\n]+") do
                local cells = line:gsub("[\229-\233][\128-\191]+", ".."):gsub("[\128-\191]", "")
                assert.is_true(#cells <= width, line)
            end
        end
    end)

    it("as a table keeps both ends of a long message, at any length", function()
        for _, repeats in ipairs({ 40, 400, 4000 }) do
            local message = "sandbox: " .. ("rpc error: "):rep(repeats) .. "refused"
            local report = world.report({ world.pod_saying("p", message) })
            for _, width in ipairs({ 40, 80 }) do
                local text = render(report, "table", { width = width })
                assert.matches("sandbox:.*refused\n", text)
                assert.is_true(count(text, "rpc") < repeats)
            end
        end
    end)

    it("begins no line as a workflow command does, in any format or width", function()
        local text = "::a ::b\n::c\n \194\160::d\n:\226\128\139:e " .. ("x::y:::"):rep(6)
        local report = world.report({ world.pod_saying("p", text), world.pod_saying("q", text) })
        report.incidents = nil
        report.items[2].namespace, report.items[2].logs = "::n", text
        local function assert_no_command(output)
            local visible = output:gsub("\194\160", " "):gsub("\226\128\139", "")
            assert.not_matches("\n%s*::", "\n" .. visible)
        end
        for _, format in ipairs({ "table", "markdown", "junit", "html", "prometheus", "json" }) do
            assert_no_command(render(report, format))
        end
        for width = 1, 80 do
            assert_no_command(render(report, "table", { width = width }))
        end
        assert.matches("\n\\u003a:n ", render(report, "table"), 1, true)
        assert.matches("\n::c\n", xpath(render(report, "junit"), "string(/)"), 1, true)
    end)

    it("shows pods that share a cause once, with a count", function()
        local pods = { world.pod("odd", "pulling"), world.pod("fine", "ready") }
        for index = 1, 40 do
            pods[index + 2] = world.pod("batch-" .. index, "oom", world.job("batch"))
        end
        local report = world.report(pods)
        for _, format in ipairs({ "table", "markdown", "html" }) do
            local text = render(report, format)
            assert.matches("40 pods", text)
            assert.matches("job/batch %(40%)", text)
            assert.matches("pod/odd", text)
            assert.equal(1, count(text, "Container main has no memory limit"))
        end
        local text = metrics(report)
        assert.matches('kind="Pod",status="Failed"} 40\n', text)
        assert.not_matches("batch", text)
    end)

    it("as JSON has sorted keys, integers and empty arrays", function()
        local text = render(sample, "json")
        assert.same(sample, json.decode(text))
        assert.equal(require("kubestatus.json").encode(sample, "") .. "\n", text)
        assert.matches('"conditions": %[%]', text)
        assert.matches('"now": 1768471200,', text)
        local empty = render(dump:report({ namespace = "none" }), "json")
        assert.matches('"items": %[%]', empty)
        assert.matches('"by_cause": {}', empty)
    end)

    it("as JUnit has a case for each workload, and follows a policy", function()
        local totals = 'concat(//testsuite/@tests, " ", //testsuite/@failures, " ", '
            .. '//testsuite/@skipped, " ", count(//testcase), " ", count(//failure))'
        local xml = render(sample, "junit")
        assert.equal("10 5 0 10 5", xpath(xml, totals))
        assert.equal("OOM", xpath(xml, 'string(//testcase[@name="job/migrate"]/failure/@type)'))
        local policy =
            { { cause = "OOM", action = "accept" }, { name = "checkout", action = "fail" } }
        xml = render(dump:report({}, { policy = policy }), "junit")
        assert.equal("10 1 3 10 1", xpath(xml, totals))
    end)

    it("as JUnit has only what Jenkins' schema allows", function()
        local strangers = "count(/testsuites/@*[not(contains(' name time tests failures errors ', "
            .. "concat(' ', name(), ' ')))] | //testcase/*[not(self::failure or self::skipped "
            .. "or self::system-out)])"
        local widget = world.widget("w", { phase = "Running" })
        local result = { code = "timeout", elapsed = 1234.5, targets = sample.items }
        for _, value in ipairs({
            sample,
            result,
            world.report({ widget }, nil, { kinds = { "all" } }),
        }) do
            assert.equal("0", xpath(render(value, "junit"), strangers))
        end
    end)

    it("keeps two kinds of one name apart", function()
        local widgets = {}
        for index, group in ipairs({ "a.example.com", "b.example.com" }) do
            local ready = { type = "Ready", status = index == 1 and "True" or "False" }
            widgets[index] = world.widget("w", { conditions = { ready } })
            widgets[index].apiVersion, widgets[index].metadata.uid = group .. "/v1", group
        end
        local report = world.report(widgets, nil, { kinds = { "all" } })
        local series = '_done{namespace="prod",kind="Widget",group="%s.example.com",name="w"} %d\n'
        assert.matches(series:format("a", 1), metrics(report), 1, true)
        assert.matches(series:format("b", 0), metrics(report), 1, true)
        local names = 'concat(//testcase[1]/@name, ", ", //testcase[2]/@name)'
        local cases = xpath(render(report, "junit"), names)
        assert.equal("widget/w (b.example.com), widget/w (a.example.com)", cases)
        local source = ks.snapshot({ text = world.text(widgets) })
        assert.equal("b.example.com", assert(source:get(report.items[1])).metadata.uid)
    end)

    it("as metrics names an object of a custom kind that is called Pod", function()
        local pod = { kind = "Pod", group = "example.com", name = "x", status = "Failed" }
        local text = metrics({ code = "failed", targets = { pod } })
        assert.matches('_done{kind="Pod",group="example.com",name="x"} 0\n', text, 1, true)
    end)

    it("as metrics gives 0 or 1 for a target that was named twice", function()
        local done = { kind = "Job", name = "x", status = "Current", done = true }
        local text = metrics({ code = "ok", targets = { done, done } })
        assert.matches('_done{kind="Job",name="x"} 1\n', text, 1, true)
    end)

    it("as metrics has gauges that name no pod", function()
        local text = metrics(sample)
        assert.matches('\nkubestatus_pods_by_cause{cause="CrashLoop"} 3\n', text)
        assert.matches('_done{namespace="shop",kind="Job",name="migrate"} 0\n', text)
        for _, pod in ipairs(dump:pods()) do
            assert.is_nil(text:find(pod.name, 1, true))
        end
    end)

    it("as HTML needs no other file, and has a bar for each cause", function()
        local page = render(sample, "html")
        for _, reference in ipairs({ " src=", " href=", "url%(", "@import" }) do
            assert.not_matches(reference, page)
        end
        assert.same({ 5, 10 }, { count(page, 'class="bar"'), count(page, "<details") })
        assert.matches("manifest unknown", page)
    end)

    it("as Markdown stays short enough for a comment", function()
        local jobs = {}
        for index = 1, 1000 do
            jobs[index] = world.job("job-" .. index, "Failed")
        end
        local text = render(world.report(jobs), "markdown")
        assert.matches("And 800 more rows", text)
        assert.is_true(#text < 65536)
    end)

    it("says when it is empty, and what it could not read", function()
        local report = world.report({ world.pod("a", "ready") }, { namespace = "none" })
        for _, format in ipairs({ "table", "markdown", "html" }) do
            assert.matches("No workloads found.*Not read: Deployment", render(report, format))
            assert.not_matches("✓", render(report, format))
        end
        assert.matches("Deployment", xpath(render(report, "junit"), "string(//system-err)"))
        assert.matches('kubestatus_kind_missing{kind="Event"} 1', metrics(report))
    end)
end)

describe("text from a cluster", function()
    local MESSAGE = "<script>x</script>]]> a|b\\|c \"q\" 'r' %s `c` *e* [l](u) @me #1\n# h\r"
        .. "\0\27[2J\194\155\255\239\191\191\226\128\174 end"
    local diagnosis = { kind = "Job", status = "Failed", since = 0 }
    local fields = "namespace name message cause fault detail hint pod container logs"
    for field in fields:gmatch("%S+") do
        diagnosis[field] = MESSAGE
    end
    diagnosis.evidence = { { kind = MESSAGE, name = MESSAGE, reason = MESSAGE, message = MESSAGE } }
    local pod = objects.merge(diagnosis, { kind = "Pod", owner_kind = "Job", owner_name = MESSAGE })
    local root = { kind = MESSAGE, namespace = MESSAGE, name = MESSAGE }
    local warnings = { { reason = MESSAGE, message = MESSAGE } }
    local rooted =
        objects.merge(diagnosis, { root = root, basis = MESSAGE, failed_indexes = MESSAGE })
    local doubted = { kind = "Job", status = "Current", warnings = warnings }
    local awaited = { kind = "Job", status = "InProgress", waiting_on = MESSAGE }
    local incident = { cause = MESSAGE, fault = MESSAGE, detail = MESSAGE, hint = MESSAGE }
    local incidents = {
        objects.merge(
            incident,
            { root = root, items = { { kind = "Job", namespace = MESSAGE, name = MESSAGE } } }
        ),
        objects.merge(
            incident,
            { items = { { kind = "Pod", namespace = MESSAGE, name = MESSAGE } } }
        ),
    }
    local tally = { total = 1, by_phase = { [MESSAGE] = 1 } }
    local values = {
        report = { items = { diagnosis, pod, pod }, missing = { MESSAGE }, pods = tally, now = 1 },
        wait = { code = MESSAGE, targets = { diagnosis, rooted, doubted, awaited } },
        ["report of incidents"] = {
            items = { rooted, pod, pod, doubted, awaited },
            incidents = incidents,
        },
        ["termination message"] = world.report({ world.pod_saying("p", MESSAGE) }),
    }

    for name, value in pairs(values) do
        it("stays text in every format of a " .. name, function()
            for _, format in ipairs(FORMATS) do
                local text = render(value, format)
                for _, bytes in ipairs({ "[%z\1-\9\11-\31\255]", "\194\155", "\226\128\174" }) do
                    assert.is_nil(text:find(bytes), format)
                end
                -- Only where markup keeps them apart from the rest do logs keep their lines.
                if format ~= "junit" and format ~= "html" then assert.not_matches("\n# h", text) end
            end
            local failure = xpath(render(value, "junit"), "string(//failure)")
            assert.matches("<script>x</script>]]> a|b", failure, 1, true)
            local page = render(value, "html")
            assert.matches("&lt;script&gt;x&lt;/script&gt;]]&gt;", page, 1, true)
            assert.equal(1, count(page, "<script"))
            local saved = json.decode(render(value, "json"))
            assert.is_number((saved.items or saved.targets)[1].detail:find("\r\0\27[2J", 1, true))
            metrics(value)
        end)

        it("is not Markdown in a " .. name, function()
            local text, bars = render(value, "markdown"):gsub("\n    [^\n]*", ""), nil
            for line in text:gsub("\\.", ""):gmatch("[^\n]+") do
                assert.not_matches("[<>`%[%]]", line)
                assert.not_matches("[@#]%w", (line:gsub("&#8203;", " ")))
                if line:find("^|") then
                    bars = bars or count(line, "|")
                    assert.equal(bars, count(line, "|"))
                else
                    bars = nil
                end
            end
            assert.matches("\n|%-%-%-|", text)
        end)
    end
end)

describe("a wait's result", function()
    local function target(status, done, fields)
        local diagnosis = { kind = "Job", name = "x", status = status, done = done, message = "m" }
        return objects.merge(diagnosis, fields)
    end

    local function verdicts(result)
        assert.same(result, json.decode(render(result, "json")))
        return {
            table = render(result, "table"):find("✓ Wait") ~= nil,
            markdown = render(result, "markdown"):find("^## ✓") ~= nil,
            html = render(result, "html"):find('<header class="ok">') ~= nil,
            github = not render(result, "github"):find("::error"),
            junit = xpath(render(result, "junit"), "count(//failure) + /*/@failures") == "0",
            prometheus = metrics(result):find("\nkubestatus_wait_success 1\n") ~= nil,
        }
    end

    for name, case in pairs({
        ["a target that is done"] = { "ok", target("Current", true) },
        ["a target that is gone, as wanted"] = { "ok", target("NotFound", true) },
        ["an accepted failure"] = { "ok", target("Failed", true, { cause = "OOM" }) },
        ["a pod that is only ready"] = { "timeout", target("Current", false, { kind = "Pod" }) },
        ["a target that never came"] = { "not_found", target("NotFound", false) },
        ["an abort with all done"] = { "aborted", target("Current", true) },
        ["an error with no targets"] = { "transport" },
    }) do
        it("is green only for the code ok: " .. name, function()
            local result = { code = case[1], elapsed = 1.5, targets = { case[2] } }
            for format, is_green in pairs(verdicts(result)) do
                assert.equal(case[1] == "ok", is_green, format)
            end
        end)
    end

    it("takes a target for done only by its `done`", function()
        local selection = { kind = "Pod", selector = "app=x", status = "NotFound", done = false }
        local targets =
            { target("Current", nil), target("Failed", true, { name = "y" }), selection }
        local result = { code = "timeout", elapsed = 300, targets = targets }
        assert.matches("Wait timed out after 5m: 1 failed, 1 unfinished, 1 done", render(result))
        local failed = 'concat(//testcase[failure][1]/@name, ";", //testcase[failure][2]/@name)'
        assert.equal("job/x;pod -l app=x", xpath(render(result, "junit"), failed))
        assert.matches('name="x"} 0\n.*name="y"} 1\n', metrics(result))
    end)
end)
