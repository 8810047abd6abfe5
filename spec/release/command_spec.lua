local contract = require("spec.release.contract")
local expected = require("spec.release.expected")
local files = require("spec.support.files")
local json = require("spec.support.json")
local ks = require("kubestatus")
local lists = require("spec.support.lists")
local process = require("spec.support.process")
local project = require("spec.support.project")

local exits, holds, named = contract.exits, contract.holds, contract.named
local DUMP = " --from inputs/cluster.yaml --now " .. contract.NOW
local DEGRADED = { status = "Degraded", message = "the volume is full" }

-- The arguments, the exit code, and what the table for people must still name.
local TABLES = {
    { "pods", 0, "NAME READY STATUS RESTARTS AGE migrate-a 0/2 OOMKilled" },
    { "pods --count", 0, "ImagePull Pending" },
    { "status job/migrate", 0, "migrate Failed" },
    { "explain job/migrate", 0, "migrate-a OOM 137" },
    { "wait job/migrate", 1, "migrate-a OOM" },
    { "wait-pods --job seed --count 1", 0, "Succeeded" },
    { "task job/migrate", 0, "Initialized Started Failed" },
    { "rollup", 0, "Updating api:2" },
    { "report", 0, "migrate OOM api ImagePull" },
    { "health database/orders --scripts inputs/health", 0, "orders Degraded" },
}

describe("the released command, on a dump, #once", function()
    for _, case in ipairs(TABLES) do
        it(
            "takes the common flags, and prints a plain table by default, for " .. case[1],
            function()
                local text = exits(case[2], case[1] .. DUMP)
                contract.mentions(text, lists.words(case[3]))
                assert.not_matches("^%s*[%[{]", text)
                assert.not_matches("\27", text)
                local common =
                    "--output table --namespace shop --request-timeout 5s --scripts inputs/health "
                contract.mentions(exits(case[2], common .. case[1] .. DUMP), lists.words(case[3]))
            end
        )
    end

    for _, command in ipairs({ "status", "explain", "wait", "health" }) do
        it(command .. " takes each way to give targets", function()
            local scripts = files.temp_dir({
                ["apps/Deployment/health.lua"] = 'return { status = "Healthy" }',
                ["batch/Job/health.lua"] = 'return { status = "Healthy" }',
            })
            local manifests = contract.read("inputs/manifests.yaml")
            local folder = files.temp_dir({ ["a.yaml"] = manifests })
            for targets, names in pairs({
                ["-f -"] = "web",
                ["--filename inputs/manifests.yaml --hooks"] = "web seed",
                ["-f " .. folder .. " -f " .. files.temp_file(
                    "{kind: Job, metadata: {name: seed}}"
                )] = "web seed",
                ["deploy --all -n lab -A --selector app=web"] = "web",
                ["jobs --field-selector metadata.name=seed"] = "seed",
            }) do
                local line = ("%s %s --scripts %s -o json"):format(command, targets, scripts)
                local answer = json.decode(exits(0, line .. DUMP, { stdin = manifests }))
                holds(named(names), answer.targets or answer)
            end
        end)
    end

    it("task takes its Job from a manifest", function()
        for _, flag in ipairs({ "-f", "--filename" }) do
            local options = { stdin = "kind: Job\nmetadata: {name: migrate}\n" }
            local text = exits(0, "task -o json " .. flag .. " -" .. DUMP, options)
            holds(expected.failed_task("OOMKilled"), json.decode(text))
        end
    end)

    it("reads a dump from stdin or a folder", function()
        local dump = contract.read("inputs/cluster.yaml")
        for _, from in ipairs({ "-", files.temp_dir({ ["a.yaml"] = dump }) }) do
            local text = exits(0, "pods -n lab -o json --from " .. from, { stdin = dump })
            holds(named("big"), json.decode(text))
        end
    end)

    it("writes empty arrays and whole numbers as such, which decoding hides", function()
        local text = exits(0, "explain deploy/web job/migrate -o json" .. DUMP):gsub("%s", "")
        assert.matches('"conditions":[]', text, 1, true)
        assert.matches('"exit_code":137[,}]', text)
        assert.matches('"since":%d+[,}]', text)
        assert.matches("^%[%]%s*$", exits(0, "pods -l app=none -o json" .. DUMP))
    end)

    for format, mark in pairs({
        markdown = "|",
        junit = '<failure type="OOM"',
        prometheus = "\nkubestatus_workload_done{",
        html = "</html>",
    }) do
        it("prints a report and a wait's result as " .. format, function()
            contract.mentions(exits(0, "report -o " .. format .. DUMP), { mark, "migrate", "OOM" })
            contract.mentions(
                exits(1, "wait job/migrate -o " .. format .. DUMP),
                { mark, "migrate", "OOM" }
            )
        end)
    end

    it("tests health scripts", function()
        local passed =
            { input = contract.TEXT, passed = true, expected = DEGRADED, actual = DEGRADED }
        holds({ passed }, json.decode(exits(0, "health --test inputs/health -o json")))
        local kind = "example.com/Database/"
        local folder = files.temp_dir({
            [kind .. "health.lua"] = 'return { status = "Healthy" }',
            [kind .. "health_test.yaml"] = contract.read(
                "inputs/health/" .. kind .. "health_test.yaml"
            ),
        })
        local line = "health -o json --test " .. folder
        holds({ { passed = false, error = contract.TEXT } }, json.decode(exits(1, line)))
        files.write(
            folder .. "/" .. kind .. "full.yaml",
            contract.read("inputs/health/" .. kind .. "full.yaml")
        )
        holds({ { passed = false, actual = { status = "Healthy" } } }, json.decode(exits(1, line)))
    end)

    for line, part in pairs({
        ["--version"] = "kubestatus " .. ks._VERSION,
        ["version"] = "kubestatus " .. ks._VERSION,
        ["--help"] = "wait-pods",
        ["-h"] = "wait-pods",
        ["help"] = "wait-pods",
        ["help wait"] = "--fail-fast",
        ["wait --help"] = "--fail-fast",
        ["pods -h"] = "--troubled",
        ["completion --help"] = "zsh",
        ["completion bash"] = "complete ",
        ["completion zsh"] = "#compdef kubestatus",
        ["completion fish"] = "complete -c kubestatus",
    }) do
        it("answers " .. line, function()
            contract.mentions(exits(0, line), { part })
        end)
    end

    for _, line in ipairs({
        "",
        "no-such-command",
        "pods --no-such-flag" .. DUMP,
        "pods --from absent.json",
        "pods --kubeconfig absent.yaml",
        "report --policy absent.yaml" .. DUMP,
        "health --test policies",
    }) do
        it(("exits 2, and says why on stderr alone, for '%s'"):format(line), function()
            holds({ code = 2, stdout = "", stderr = contract.TEXT }, contract.spawn(line):wait())
        end)
    end

    -- The pipe has lost its only reader before the command starts.
    for code, script in pairs({
        [141] = 'mkfifo "$0/pipe"; exec 3<>"$0/pipe" 4>"$0/pipe" 3<&-; "$@" >&4',
        [2] = '"$@" >/dev/full',
    }) do
        it(("exits %d when its output is lost"):format(code), function()
            local shell = {
                "bash",
                "-c",
                script,
                files.temp_dir(),
                project.interpreter,
                project.path("bin/kubestatus"),
            }
            local argv = lists.joined(shell, lists.words("pods" .. DUMP))
            assert.equal(code, process.run(argv, { cwd = contract.path(".") }).code)
        end)
    end
end)
