local cli = require("spec.support.cli")
local files = require("spec.support.files")
local json = require("spec.support.json")
local ks = require("kubestatus")
local process = require("spec.support.process")
local project = require("spec.support.project")

local SAMPLE = project.path("examples/sample/cluster.json")

describe("the command line", function()
    for command in ("pods status explain wait wait-pods task rollup report health"):gmatch("%S+") do
        it("has help with examples for " .. command .. " #once", function()
            local result = cli.run({ command, "--help" })
            assert.equal(0, result.code)
            assert.matches("^Usage: kubestatus " .. command:gsub("%-", "%%-"), result.stdout)
            assert.matches("\nExamples:\n.*kubestatus ", result.stdout)
            assert.matches("\n   -n, --namespace NAME  ", result.stdout, 1, true)
            assert.not_matches("\n +%-%a %u+,", result.stdout)
            assert.matches("\n  " .. command .. " ", cli.run({ "--help" }).stdout, 1, true)
        end)
    end

    it("prints the module's version", function()
        local printed = cli.run({ "--version" }).stdout
        -- The static executable goes on to name its libraries.
        printed = project.executable and printed:match(".-\n") or printed
        assert.equal("kubestatus " .. ks._VERSION .. "\n", printed)
    end)

    it("takes kubectl's spellings, before or after the command", function()
        for _, arguments in ipairs({
            { "status", "job/migrate", "-n", "shop", "-o", "json" },
            { "-nshop", "-o=json", "status", "job", "migrate" },
            { "--namespace=shop", "status", "--output", "json", "jobs.batch/migrate" },
            {
                "-n",
                "shop",
                "status",
                "-ojson",
                "Job.v1.batch",
                "migrate",
                "--all-namespaces=false",
            },
            { "status", "jobs", "-l=app=migrate", "-A", "-ojson" },
        }) do
            table.insert(arguments, "--from=" .. SAMPLE)
            local result = cli.run(arguments)
            assert.equal(0, result.code, result.stderr)
            local verdicts = json.decode(result.stdout)
            assert.same(
                { 1, "migrate", "Failed" },
                { #verdicts, verdicts[1].name, verdicts[1].status }
            )
        end
    end)

    for line, outcome in pairs({
        ["wiat job/x"] = { 2, "did you mean wait?" },
        ["pods --faild"] = { 2, "did you mean '--failed'?" },
        ["pods -o yaml"] = { 2, "must be one of" },
        ["pods"] = { 2, "no cluster is configured" },
        ["pods --from /no/such/file"] = { 2, "/no/such/file" },
        ["pods --now 5"] = { 2, "--now goes with --from" },
        ["status"] = { 2, "name a target" },
        ["status job/a b"] = { 2, "" },
        ["status deploymnet/web --from SAMPLE"] = { 4, "did you mean deployment?" },
        ["status job/nope --from SAMPLE"] = { 4, "job/nope was not found" },
        ["wait jobs"] = { 2, "add -l SELECTOR or --all" },
        ["wait job/x -l a=b"] = { 2, "go with a kind alone" },
        ["wait job/x --timeout soon"] = { 2, "--timeout must be seconds or a duration" },
        ["wait job/x --deleted --finished"] = { 2, "--finished" },
        ["wait job/x --fail-on ImagePul:1m"] = { 2, "did you mean ImagePull?" },
        ["wait job/x --policy /no/such/file"] = { 2, "cannot read the policy" },
        ["wait-pods --count 1"] = { 2, "--job, --cronjob or -l" },
        ["task deploy/checkout --from SAMPLE"] = { 2, "expected a Job" },
    }) do
        it(("refuses in one line: %s #once"):format(line), function()
            local arguments = {}
            for word in line:gmatch("%S+") do
                arguments[#arguments + 1] = word == "SAMPLE" and SAMPLE or word
            end
            local result = cli.run(arguments)
            assert.same({ outcome[1], "" }, { result.code, result.stdout })
            assert.matches("^kubestatus: [^\n]+\n$", result.stderr)
            assert.matches(outcome[2], result.stderr, 1, true)
        end)
    end

    it("completes commands and flags in bash #once", function()
        local script = files.temp_file(cli.run({ "completion", "bash" }).stdout)
        local function complete(words)
            local program = (
                'source "$0"; COMP_WORDS=(%s); COMP_CWORD=$((${#COMP_WORDS[@]} - 1)); '
                .. '_kubestatus; echo "${COMPREPLY[@]}"'
            ):format(words)
            return process.run({ "bash", "-c", program, script }).stdout
        end
        assert.equal("explain\n", complete("kubestatus ex"))
        assert.equal("--must-exist\n", complete("kubestatus wait --mu"))
        for _, shell in ipairs({ "zsh", "fish" }) do
            assert.matches("must%-exist", cli.run({ "completion", shell }).stdout)
        end
    end)

    describe("in a shell #once", function()
        local function shell(line, ...)
            local env = { KUBESTATUS_BUILD = "build/lua5.4", LUA_PATH = false, LUA_CPATH = false }
            return process.run(
                { "bash", "-c", line, project.program, ... },
                { cwd = files.temp_dir(), env = env }
            )
        end

        it("runs from another folder, also through a link", function()
            assert.equal(
                cli.run({ "--version" }).stdout:rep(2),
                shell('"$0" --version && ln -s "$0" link && ./link --version').stdout
            )
        end)

        it("is quiet when its pipe is closed, even if SIGPIPE is ignored", function()
            local many = files.temp_file(files.read(SAMPLE):rep(40))
            for _, prefix in ipairs({ "", "trap '' PIPE; " }) do
                local result = shell(prefix .. '"$0" pods -o json --from "$1" | head -n 1', many)
                assert.same({ "[\n", "" }, { result.stdout, result.stderr })
            end
        end)

        it("does not exit 0 when its output could not be written", function()
            local result = shell('"$0" pods --from "$1" >/dev/full', SAMPLE)
            assert.equal(2, result.code)
            assert.matches("cannot write the output", result.stderr)
        end)
    end)
end)
