-- A dump whose uids were removed or redacted gives the same answers as the whole one.
local cli = require("spec.support.cli")
local files = require("spec.support.files")
local json = require("spec.support.json")
local ks = require("kubestatus")
local objects = require("spec.support.objects")
local project = require("spec.support.project")
local stage = require("spec.node.stage")
local world = require("spec.report.world")

local function with_uids(value, uid, only_own, parent)
    if type(value) ~= "table" then return value end
    local copy = setmetatable({}, getmetatable(value))
    for key, field in pairs(value) do
        copy[key] = with_uids(field, uid, only_own, key)
    end
    if copy.uid and (parent == "metadata" or not only_own) then copy.uid = uid end
    return copy
end

local FORMS = {
    ["no uids"] = {},
    ["one uid for all"] = { uid = "REDACTED" },
    ["uids only in references"] = { only_own = true },
}

for name, form in pairs(FORMS) do
    local function spoilt(value)
        return with_uids(value, form.uid, form.only_own)
    end

    describe("a dump with " .. name, function()
        it("gives the reports of a real node's recordings", function()
            for _, scene in ipairs(stage.names()) do
                local text = files.read(project.path("spec/node/recordings/" .. scene .. ".json"))
                local whole = json.decode(text)
                local function report(dump)
                    local snapshot = assert(ks.snapshot({ text = dump, now = whole.recordedAt }))
                    return assert(snapshot:report({}, { kinds = { "all" } }))
                end
                local expected = with_uids(report(text), form.uid)
                assert.same(expected, report(json.encode(spoilt(whole))), scene)
            end
        end)

        local cron_job = world.object(objects.cronjob, "nightly")
        local good, bad = world.job("good", "Complete", cron_job), world.job("bad", "Failed")
        local pods = { world.pod("good-1", "succeeded", good), world.pod("bad-1", "oom", bad) }
        local items = spoilt({ cron_job, good, bad, pods[1], pods[2] })

        it("keeps a wait's members apart, and counts their pods", function()
            local function run(...)
                return cli.run({ "--from", "-", "-o", "json", ... }, { stdin = world.text(items) })
            end
            local targets = json.decode(run("wait", "jobs", "--all").stdout).targets
            assert.same({ "OOM", true }, { targets[1].cause, targets[2].done })
            assert.equal(form.uid, targets[1].uid)
            local counted = run("wait-pods", "--cronjob", "nightly", "--count", "1")
            assert.equal(0, counted.code, counted.stderr)
            assert.equal(form.uid, json.decode(counted.stdout)[1].uid)
        end)

        it("is joined by ks.explain too", function()
            local diagnosis = assert(ks.explain(items[3], items))
            assert.same(
                { "OOM", "bad-1", form.uid },
                { diagnosis.cause, diagnosis.pod, diagnosis.uid }
            )
        end)

        it("joins no namesake of another namespace, and no event of an earlier pod", function()
            local pod = world.pod("db-0", "creating")
            local elsewhere =
                objects.merge(pods[2], { metadata = { namespace = "lab", uid = "x" } })
            elsewhere.metadata.ownerReferences = objects.owned_by(good).ownerReferences
            for age, cause in pairs({ [60] = "VolumeMount", [5000] = false }) do
                local event = world.event(pod, "FailedMount", "no such volume", age)
                local text = world.text(spoilt({ good, elsewhere, pod, event }))
                local dump = assert(ks.snapshot({ text = text, now = world.NOW }))
                if not form.only_own then assert.equal(3, dump:report().total) end
                assert.equal(cause, dump:explain("pod/db-0").cause or false)
            end
        end)
    end)
end
