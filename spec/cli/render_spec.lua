local cli = require("spec.support.cli")
local files = require("spec.support.files")
local json = require("spec.support.json")
local ks = require("kubestatus")
local outputs = require("spec.render.outputs")
local process = require("spec.support.process")
local project = require("spec.support.project")

local function saved(name)
    return project.path("spec/release/saved/" .. name .. ".json")
end

local function render(value, format)
    local result = cli.run({ "render", "-", "-o", format }, { stdin = json.encode(value) })
    assert.same({ 0, "" }, { result.code, result.stderr })
    return result.stdout
end

describe("kubestatus render", function()
    it("opens what the first release saved", function()
        for _, name in ipairs({ "report", "report_of_pods", "wait" }) do
            local result = cli.run({ "render", saved(name), "-o", "markdown" })
            local expected = ks.render(files.read(saved(name)), "markdown")
            assert.same({ 0, expected }, { result.code, result.stdout })
        end
        assert.matches("Fault: ", cli.run({ "render", saved("wait") }).stdout)
    end)

    it("reads a file however it was saved", function()
        local expected = cli.run({ "render", saved("report") }).stdout
        assert.matches("workloads", expected)
        for _, filter in ipairs({
            [[printf '\357\273\277'; cat]],
            [[sed 's/$/\r/' | iconv -f UTF-8 -t UTF-16]],
            "iconv -f UTF-8 -t UTF-16BE",
            "gzip",
        }) do
            local bytes = process.run(
                { "sh", "-c", filter },
                { stdin = files.read(saved("report")) }
            )
            assert.equal(expected, cli.run({ "render", files.temp_file(bytes.stdout) }).stdout)
        end
    end)

    it("needs no optional field of a target, and prints none as it came", function()
        local target = { kind = "Job", status = "Odd\27", cause = "OOM", missing = { "Pod\n" } }
        target.warnings = { { reason = "Late\r" } }
        local expected = "job Odd\\u001b: OOM\n  Fault: unknown\n  Warning: Late\\r: \n"
            .. "  Could not read: Pod\\n\n"
        assert.equal(expected, render({ code = "timeout", targets = { target } }, "table"))
    end)

    it("says what is wrong with its input", function()
        for problem, arguments in pairs({
            ["name one file"] = { "render" },
            ["absent.json: cannot read it: No such file"] = { "render", "absent.json" },
            ["docs: cannot read it: Is a directory"] = { "render", "docs" },
            ["it is empty"] = { "render", files.temp_file("") },
            ["cannot read the JSON"] = { "render", "README.md" },
            ["expected a report"] = { "render", "examples/sample/cluster.json" },
            ["-o name is for a wait"] = { "render", saved("report"), "-o", "name" },
            ["unknown option '--context'"] = { "render", saved("report"), "--context", "x" },
        }) do
            local result = cli.run(arguments)
            assert.same({ 2, "" }, { result.code, result.stdout })
            assert.matches(problem, result.stderr, 1, true)
        end
    end)

    it("is in the help and the completion #once", function()
        assert.matches("\n  render  ", cli.run({ "--help" }).stdout)
        assert.matches("render", cli.run({ "completion", "bash" }).stdout)
        assert.not_matches("kubeconfig", cli.run({ "render", "--help" }).stdout)
    end)
end)

describe("the result of a wait beside a deploy", function()
    local FOR_PEOPLE = { "table", "markdown", "html", "junit", "github" }

    local function done(name, release)
        local diagnosis = { kind = "Deployment", name = name, status = "Current", done = true }
        diagnosis.in_release = { name = release or "shop", revision = 2 }
        return diagnosis
    end

    it("names each release and its revision once", function()
        local result = { code = "ok", targets = { done("a"), done("b"), done("c", "db") } }
        for _, format in ipairs(FOR_PEOPLE) do
            local text = render(result, format)
            assert.equal(1, outputs.count(text, "Release shop, revision 2"), format)
            assert.equal(1, outputs.count(text, "Release db, revision 2"), format)
        end
    end)

    it("has the revision in the headline of a release", function()
        local release = { kind = "Release", name = "shop", status = "Failed", revision = 3 }
        release.cause, release.fault = "AppError", "workload"
        for _, format in ipairs(FOR_PEOPLE) do
            local text = render({ code = "failed", targets = { release } }, format)
            assert.matches("AppError (revision 3)", text, 1, true)
        end
    end)

    for title, targets in pairs({ ["every target done"] = { done("a") }, ["no target"] = false }) do
        it("shows a failed command as a failure, with " .. title, function()
            local result =
                { code = "failed", message = "helm went wrong", targets = targets or nil }
            for _, format in ipairs(FOR_PEOPLE) do
                assert.matches("Wait failed: helm went wrong", render(result, format))
            end
            assert.matches("^::error ", render(result, "github"))
            assert.equal("1", outputs.xpath(render(result, "junit"), "count(//failure)"))
            assert.matches("\nkubestatus_wait_success 0\n", render(result, "prometheus"))
        end)
    end

    it("names a failed command beside a target that is not done", function()
        local busy = { kind = "Job", name = "a", status = "InProgress", done = false }
        local result =
            { code = "failed", targets = { busy }, command = { name = "helm", exit_code = 7 } }
        for _, format in ipairs(FOR_PEOPLE) do
            assert.matches("Command helm exited with code 7", render(result, format))
        end
    end)

    it("keeps names as text", function()
        local name = '<b>"\27[31m\n::error::'
        local result = { code = "failed", targets = { done("a", name) }, context = name }
        result.cluster, result.command = name, { name = name, exit_code = 1 }
        for _, format in ipairs(FOR_PEOPLE) do
            local text = render(result, format)
            assert.not_matches("\27", text)
            assert.not_matches("\n::error::", text)
            if format ~= "table" and format ~= "github" then assert.not_matches('<b>"', text) end
        end
        assert.equal("4", outputs.xpath(render(result, "junit"), "count(//property)"))
    end)

    it("is refused if one of these fields is not sound", function()
        for fields, problem in pairs({
            ['"context":1'] = "result.context must be a string",
            ['"revision":"2"'] = "result.revision must be a whole number",
            ['"command":{"exit_code":1}'] = "result.command has no name",
            ['"culprit":{"kind":"Job"}'] = "result.culprit has no status",
            ['"targets":[{"kind":"Job","status":"x","in_release":{"name":"a"}}]'] = "no revision",
            ['"items":[],"server":[]'] = "report.server must be a string",
        }) do
            assert.matches(problem, select(2, ks.render('{"code":"ok",' .. fields .. "}")), 1, true)
        end
    end)
end)
