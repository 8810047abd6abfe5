local cli = require("spec.support.cli")
local files = require("spec.support.files")
local health = require("spec.support.health")
local json = require("spec.support.json")

local SCRIPTS = "examples/health"
local DATABASES = SCRIPTS .. "/example.com/Database/testdata"
local ECHO = "return { status = obj.say, message = obj.text }"

local function assert_refused(expected, arguments)
    local result = cli.run(arguments)
    assert.same({ 2, "" }, { result.code, result.stdout })
    assert.matches(expected, result.stderr, 1, true)
end

describe("kubestatus health", function()
    local function run(...)
        return cli.run({ "health", "--from", DATABASES, "--scripts", SCRIPTS, ... })
    end

    it("prints a table, and exits 0 whatever the health", function()
        local result = run("database", "orders", "search")
        assert.same({ 0, "" }, { result.code, result.stderr })
        assert.equal(
            "NAME              STATUS     MESSAGE\n"
                .. "database/orders   Healthy    3 of 3 instances are ready\n"
                .. "database/search   Degraded   The volume is full\n",
            result.stdout
        )
    end)

    it("prints an array for one target, many or none", function()
        assert.same({
            {
                kind = "Database",
                namespace = "shop",
                name = "archive",
                status = "Suspended",
                message = "Hibernating",
            },
        }, json.decode(run("database/archive", "-o", "json").stdout))
        assert.equal(5, #json.decode(run("databases", "-o", "json").stdout))
        assert.equal("[]\n", run("databases", "-l", "app=none", "-o", "json").stdout)
    end)

    it("exits 4 for a kind with no script, and still shows the rest", function()
        local dump = files.read(DATABASES .. "/running.yaml")
            .. "---\n"
            .. json.encode(health.widget())
        local result = cli.run(
            { "health", "widget/w", "database/orders", "--from", "-", "--scripts", SCRIPTS },
            { stdin = dump }
        )
        assert.equal(4, result.code)
        assert.matches("database/orders +Healthy", result.stdout)
        assert.matches("no health script for example.com/Widget", result.stderr, 1, true)
    end)

    it("keeps a script's message as text, and prints nothing for the script", function()
        local scripts = files.temp_dir({ [health.NAME .. "/health.lua"] = "print('x') " .. ECHO })
        local dump = json.encode(health.widget({ say = "Degraded", text = "a\27[2J\nb" }))
        local result = cli.run(
            { "health", "widget/w", "--from", "-", "--scripts", scripts },
            { stdin = dump }
        )
        assert.matches("^NAME[^\n]*\nwidget/w +Degraded +a[^%c]*b\n$", result.stdout)
    end)

    it("changes the verdict of other commands", function()
        local arguments = { "status", "database/search", "--from", DATABASES, "--scripts", SCRIPTS }
        assert.matches("Failed +Degraded +The volume is full", cli.run(arguments).stdout)
    end)

    it("refuses bad usage", function()
        assert_refused("give --scripts DIR", { "health", "database/orders", "--from", DATABASES })
        assert_refused("name a target", { "health", "--scripts", SCRIPTS })
        assert_refused("absent: No such file", { "health", "x/y", "--scripts", "absent" })
        assert_refused("--test goes alone", { "health", "x/y", "--test", SCRIPTS })
    end)
end)

describe("kubestatus health --test", function()
    local function folder_with(tests)
        local deleted = { deletionTimestamp = "2024-01-01T00:00:00Z" }
        return files.temp_dir({
            ["example.com/Widget/health.lua"] = ECHO,
            ["example.com/Other/health_test.yaml"] = tests,
            ["example.com/Other/ok.yaml"] = json.encode(
                health.widget({ say = "Healthy", text = "fine", metadata = deleted })
            ),
            ["example.com/Other/time.yaml"] = "apiVersion: example.com/v1\nkind: Widget\n"
                .. "say: Missing\ntext: 2024-01-01T00:00:00Z\n---\nkind: Ignored\n",
            ["example.com/Other/pod.yaml"] = "kind: Pod",
        })
    end

    it("passes the examples", function()
        local result = cli.run({ "health", "--test", SCRIPTS })
        assert.same({ 0, "" }, { result.code, result.stderr })
        assert.equal(8, select(2, result.stdout:gsub("PASS  examples/health/", "")))
    end)

    it("picks the script by the input, asks it even of a deleted one, and ignores case", function()
        local result = cli.run({
            "health",
            "--test",
            folder_with([[
Tests:
- { inputpath: ok.yaml, HealthStatus: { Status: Healthy, MESSAGE: fine } }
- { inputPath: time.yaml, healthStatus: { status: Missing, message: 2024-01-01T00:00:00Z } }
]]),
        })
        assert.equal(0, result.code, result.stdout .. result.stderr)
        assert.matches("^PASS[^\n]*ok.yaml\nPASS[^\n]*time.yaml\n$", result.stdout)
    end)

    it("exits 1 and says what differs", function()
        local folder = folder_with([[
tests:
- { inputPath: ok.yaml, healthStatus: { status: Healthy, message: fine } }
- { inputPath: ok.yaml, healthStatus: { status: Healthy } }
- { inputPath: ok.yaml, healthStatus: { status: Degraded, message: fine } }
- { inputPath: absent.yaml, healthStatus: { status: Healthy } }
- { inputPath: pod.yaml, healthStatus: {} }
]])
        local result = cli.run({ "health", "--test", folder })
        assert.same({ 1, "kubestatus: 4 of 5 tests failed\n" }, { result.code, result.stderr })
        assert.matches('expected  Degraded "fine"\n +got +Healthy "fine"\n', result.stdout)
        assert.matches("got +cannot read [^\n]*absent.yaml", result.stdout)
        assert.matches("got +there is no health script for Pod", result.stdout)

        result = cli.run({ "health", "--test", folder, "-o", "json" })
        assert.equal(1, result.code)
        assert.same({
            input = folder .. "/example.com/Other/ok.yaml",
            passed = false,
            expected = { status = "Healthy", message = "" },
            actual = { status = "Healthy", message = "fine" },
        }, json.decode(result.stdout)[2])
    end)

    it("never passes for want of tests", function()
        assert_refused(
            "holds no GROUP/KIND/health_test.yaml",
            { "health", "--test", folder_with() }
        )
        for tests, expected in pairs({
            [""] = "health_test.yaml: expected a YAML mapping",
            ["tests: []"] = "must list at least one test",
            ["tests: ["] = "health_test.yaml: cannot read the YAML at line",
            ["tests: [{ inputPath: ok.yaml }]"] = "test 1 needs an inputPath",
        }) do
            assert_refused(expected, { "health", "--test", folder_with(tests) })
        end
    end)
end)
