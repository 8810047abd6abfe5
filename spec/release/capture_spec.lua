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

describe("a saved capture of a rollback, of format version 1", function()
    it("has the cause, log and change of the revision that failed", function()
        local capture = assert(ks.snapshot({ text = contract.read("saved/rollback.json") }))
        local release = assert(capture:explain({ release = "shop" }, { logs = 5 }))[1]
        holds({ reason = "RolledBack", revision = 2, cause = "CrashLoop", exit_code = 7 }, release)
        holds({ logs = "no such table\n" }, release)
        holds({ to = "registry.example/web:2" }, release.changes[1])
    end)
end)
