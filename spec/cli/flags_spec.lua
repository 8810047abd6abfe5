local cli = require("spec.support.cli")
local files = require("spec.support.files")

local function on_sample(...)
    return cli.run({
        "--from",
        "examples/sample/cluster.json",
        "--now",
        "2026-01-15T10:00:00Z",
        ...,
    })
end

describe("several --policy files", function()
    local function run(command, target, ...)
        local arguments = { command, target }
        for _, action in ipairs({ ... }) do
            local text = action and ("- {status: Failed, action: %s}"):format(action) or "[]"
            table.insert(arguments, "--policy=" .. files.temp_file(text, "policy.yaml"))
        end
        return on_sample((table.unpack or unpack)(arguments)).code
    end

    it("join in order for a wait", function()
        assert.equal(75, run("wait", "job/migrate", "retry", false))
        assert.equal(75, run("wait", "job/migrate", false, "retry", "accept"))
    end)

    it("join in order for a report", function()
        assert.equal(1, run("report", "-A", "fail", false))
        assert.equal(0, run("report", "-A", "accept", "fail"))
    end)
end)

describe("the help #once", function()
    it("covers completion", function()
        for _, arguments in ipairs({ { "completion", "--help" }, { "help", "completion" } }) do
            local result = cli.run(arguments)
            assert.equal(0, result.code)
            assert.matches("^Usage: kubestatus completion SHELL", result.stdout)
        end
    end)

    it("offers task one Job, and no ways to select more", function()
        local help = cli.run({ "task", "--help" }).stdout
        assert.matches("^Usage: kubestatus task JOB ", help)
        for _, absent in ipairs({ "TARGET", "--all ", "--hooks" }) do
            assert.not_matches(absent, help, 1, true)
        end
        local hook = "kind: Job\nmetadata: {name: migrate, annotations: {helm.sh/hook: test}}"
        assert.equal(0, on_sample("task", "-f", files.temp_file(hook, "hook.yaml")).code)
    end)
end)

describe("--min-count", function()
    it("is refused when every target is named", function()
        local result = on_sample("wait", "deploy/catalog", "--min-count", "5")
        assert.equal(2, result.code)
        assert.matches("--min-count counts what", result.stderr, 1, true)
    end)
end)
