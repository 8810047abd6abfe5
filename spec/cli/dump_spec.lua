local cli = require("spec.support.cli")
local files = require("spec.support.files")
local json = require("spec.support.json")
local ks = require("kubestatus")
local lists = require("spec.support.lists")
local objects = require("spec.support.objects")
local project = require("spec.support.project")

local SAMPLE, NOW = project.path("examples/sample/cluster.json"), "2026-01-15T10:00:00Z"

local function run(line, path, options)
    local arguments = lists.joined({ "--from", path or SAMPLE, "--now", NOW }, lists.words(line))
    return cli.run(arguments, options)
end

describe("the commands, on a dump,", function()
    local dump = assert(ks.snapshot({ path = SAMPLE, now = NOW }))

    for line, expected in pairs({
        ["pods"] = dump:pods(),
        ["pods -l app=payments"] = dump:pods({ selector = "app=payments" }),
        ["pods -n elsewhere"] = {},
        ["pods --count"] = dump:tally(),
        ["status deploy/checkout"] = { dump:status("deploy/checkout") },
        ["status job/migrate --compat kstatus"] = {
            dump:status("job/migrate", { compat = "kstatus" }),
        },
        ["explain deployments"] = dump:explain({ kind = "deployments", selector = "" }),
        ["task job/migrate"] = dump:task_conditions("job/migrate"),
        ["rollup -l app=nothing"] = dump:rollup({ selector = "app=nothing" }),
    }) do
        it("print as JSON what the Lua call returns: " .. line, function()
            local result = run(line .. " -o json")
            assert.equal(0, result.code, result.stderr)
            assert.same(expected, json.decode(result.stdout))
            assert.not_matches("{}", result.stdout:gsub('"by_%a+": {}', ""), 1, true)
        end)
    end

    it("fail a wait for a pod that is both failed and being deleted", function()
        local pod = objects.pod("shop", "p", { metadata = { deletionTimestamp = NOW } })
        pod.status = { phase = "Failed" }
        local path = files.temp_file(json.encode(pod))
        assert.same({ 1, 1 }, { run("wait pod/p", path).code, run("wait pods --all", path).code })
    end)

    it("show kubectl's columns and the cause", function()
        local result = run("pods -n shop -l app=payments")
        assert.matches("^NAME +READY +STATUS +RESTARTS +AGE +CAUSE\n", result.stdout)
        assert.matches(
            "\npayments%S+ +0/1 +CrashLoopBackOff +7 %(%w+ ago%) +%w+ +CrashLoop\n",
            result.stdout
        )
        assert.matches("^NAMESPACE +NAME ", run("pods").stdout)
    end)

    it("choose failed or troubled pods, and count those too", function()
        local failed = json.decode(run("pods --failed --count -o json").stdout)
        assert.same({ Failed = dump:tally().by_status.Failed }, failed.by_status)
        assert.same(
            dump:tally().by_cause,
            json.decode(run("pods --troubled --count -o json").stdout).by_cause
        )
    end)

    it("judge every object when status has no target", function()
        assert.equal(
            #json.decode(files.read(SAMPLE)).items,
            #json.decode(run("status -o json").stdout)
        )
    end)

    it("print what was found, and exit 4 for what was not", function()
        local result = run("status job/migrate job/nope")
        assert.equal(4, result.code)
        assert.matches("job/migrate +Failed +JobFailed", result.stdout)
    end)

    it("explain with the cause first, then the chain and the hint", function()
        local pattern = "^job/migrate Failed: OOM in container migrate [^\n]*137%)\n"
            .. "  Check: [^\n]*limits.memory = 256Mi\n"
            .. "  Job migrate.*Pod migrate.*Container migrate.*\n  Hint: [^\n]*256Mi[^\n]*\n$"
        assert.matches(pattern, run("explain job/migrate").stdout)
    end)

    for line, code in pairs({
        ["wait deploy/storefront sts/postgres"] = 0,
        ["wait deploy/storefront job/migrate"] = 1,
        ["wait deploy/checkout"] = 3,
        ["wait deploy/checkout --fail-fast"] = 1,
        ["wait deploy/checkout --fail-on OOM,ImagePull:10m"] = 3,
        ["wait deploy/checkout --accept ImagePull"] = 0,
        ["wait job/nope"] = 4,
        ["wait job/nope --deleted"] = 0,
        ["wait-pods -l app=storefront --phase Running --count 3"] = 0,
        ["wait-pods -l app=storefront --phase Running --count 4"] = 3,
    }) do
        it(("exit %d for: %s"):format(code, line), function()
            local result = run(line)
            assert.equal(code, result.code, result.stderr)
        end)
    end

    it("read standard input, and print nothing of a list that is cut off", function()
        local text = files.read(SAMPLE)
        assert.equal(run("pods").stdout, run("pods", "-", { stdin = text }).stdout)
        for _, line in ipairs({ "pods", "pods -o json", "pods --count", "status", "rollup" }) do
            local result = run(line, "-", { stdin = text:sub(1, -100) })
            assert.same({ 2, "" }, { result.code, result.stdout })
            assert.matches(
                "^kubestatus: [^\n]* at byte %d+: the input is cut off\n$",
                result.stderr
            )
        end
    end)

    it("keep a cluster's text as text", function()
        local hostile = "a\27[2J\r\n\0\155\194\155\255\226\128\174z"
        local job = objects.job("n", "j", { metadata = { uid = "j" } })
        job.status = {
            conditions = {
                { type = "Failed", status = "True", reason = hostile, message = hostile },
            },
        }
        local pod = objects.pod(
            "n",
            hostile,
            { metadata = objects.owned_by(job), container = { name = hostile, image = hostile } }
        )
        local ending = { exitCode = 1, reason = hostile, message = hostile }
        pod.status = {
            phase = "Failed",
            containerStatuses = { { name = hostile, state = { terminated = ending } } },
        }
        local web = objects.deployment("n", hostile, { container = { image = hostile } })
        local path = files.temp_file(json.encode({ job, pod, web }))
        for _, line in ipairs({
            "pods",
            "status",
            "explain job/j",
            "wait job/j",
            "task job/j",
            "rollup",
            "wait-pods --job j --count 1",
        }) do
            for _, format in ipairs({ " -o table", " -o json" }) do
                local result = run(line .. format, path)
                local printed = result.stdout .. result.stderr
                assert.matches("a\\u001b[2J", printed, 1, true)
                assert.not_matches("[%z\1-\9\11-\31\155\255\174]", printed)
            end
        end
    end)
end)
