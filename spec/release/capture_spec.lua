local cli = require("spec.support.cli")
local contract = require("spec.release.contract")
local json = require("spec.support.json")
local ks = require("kubestatus")

local holds = contract.holds

describe("a saved capture of format version 1", function()
    local text = contract.read("saved/capture.json")
    local capture = assert(ks.snapshot({ text = text }))

    it("has a deleted pod's cause and log", function()
        holds({
            status = "Failed",
            cause = "CrashLoop",
            container = "main",
            exit_code = 3,
            logs = "starting\nno such table\n",
        }, assert(capture:explain("job/migrate", { logs = 5 })))
    end)

    it("has what a rollout changed", function()
        local diagnosis = assert(capture:explain("deploy/web"))
        holds({ status = "InProgress", cause = "ImagePull", missing = { "Event" } }, diagnosis)
        holds(
            { path = "containers[main].image", to = "registry.example/app:2" },
            diagnosis.changes[1]
        )
        holds({ path = "containers[main].env[PASSWORD]" }, diagnosis.changes[2])
    end)

    it("has a health script's verdict, under the kind's own names", function()
        holds({ basis = "script", message = "size 3" }, assert(capture:explain("wd/w")))
    end)

    it("fails a wait at the time that it was made", function()
        local result = cli.run(
            { "wait", "job/migrate", "-o", "json", "--from", "-" },
            { stdin = text }
        )
        assert.equal(1, result.code, result.stderr)
        holds({ now = 1798870078, from = "capture" }, json.decode(result.stdout).dump_time)
    end)
end)
