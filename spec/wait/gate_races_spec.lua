-- What a gate must get right when its watches are late, dead or refused, on a simulated clock.
local captures = require("spec.support.captures")
local failure = require("kubestatus.util.failure")
local helm = require("spec.support.helm")
local objects = require("spec.support.objects")
local simulation = require("spec.support.simulation")
local wait = require("kubestatus.wait")

local SHOP = { release = "shop" }

local function record(version, status, manifests, description)
    local stored =
        helm.record("n", version, { status = status, description = description }, manifests)
    return objects.merge(stored, { metadata = { uid = "record-" .. version } })
end

local function job(name, uid, outcome)
    local condition = { type = outcome, status = "True", lastTransitionTime = simulation.stamp(0) }
    local made = objects.job("n", name, { metadata = { uid = uid } })
    return objects.merge(made, { status = { conditions = outcome and { condition } } })
end

-- Its command ends at a time.
local function gate(world, targets, options, ends_at)
    local command = { start = function() end }
    function command.poll()
        return world.time >= ends_at and 0 or nil
    end
    return world:run(function(client)
        local result, err =
            failure.try(wait.run, client._source, targets, options, { command = command })
        return result or err
    end)
end

describe("a gate", function()
    it("takes the first of the revisions that one list brings, whatever their names", function()
        local world = simulation.of({ record(8, "deployed") }, simulation.EPOCH)
        world:put_at(2, record(10, "deployed", nil, "Rollback to 8"))
        world:put_at(2, record(9, "failed"))
        local result = gate(world, SHOP, { interval = 10 }, 3)
        assert.same({ "failed", 9 }, { result.code, result.revision })
    end)

    it("does not take a rollback for the next revision, if Helm has pruned that", function()
        local world = simulation.of({ record(1, "deployed") }, simulation.EPOCH)
        world:put_at(2, record(3, "deployed", nil, "Rollback to 1"))
        assert.equal("RolledBack", gate(world, SHOP, {}, 3).culprit.reason)
    end)

    it("does not pass on what a dead watch last showed", function()
        local world = simulation.of({ job("x", "old", "Complete") }, simulation.EPOCH)
        world:at(1, function()
            world:break_watches("silent", "jobs")
            world:delete(job("x", "old"))
        end)
        world:put_at(2, job("x", "new", "Failed"))
        assert.equal("new", gate(world, "job/x", {}, 3).culprit.uid)
    end)

    it("does not take the last revision's run of a Job for one that expired unseen", function()
        local chart = { objects.job(nil, "x", { spec = { ttlSecondsAfterFinished = 5 } }) }
        local old = job("x", "old", "Complete")
        local world = simulation.of({ record(1, "deployed", chart), old }, simulation.EPOCH)
        world:put_at(1, record(2, "pending-upgrade", chart))
        world:at(12, function()
            world:delete(old)
        end)
        local event = objects.event(job("x", "new"), "BackoffLimitExceeded", "It failed")
        world:put_at(13, objects.merge(event, { metadata = { name = "event", uid = "event" } }))
        world:put_at(19, record(2, "deployed", chart))
        local result = gate(world, SHOP, { interval = 10 }, 19.5)
        assert.same({ "failed", "new" }, { result.code, result.culprit.uid })
    end)

    it("reports a final failure at once, though its events cannot be read", function()
        local world = simulation.of({ job("x", "x", "Failed") }, simulation.EPOCH)
        world.list_refusals.events = 503
        assert.equal("failed", gate(world, "job/x", {}, 1).code)
        assert.is_true(world.time < 30)
    end)

    it("does not pass while its targets cannot be read again", function()
        local world = simulation.of({ job("x", "x", "Complete") }, simulation.EPOCH)
        world:at(1, function()
            world.list_refusals.jobs = 503
        end)
        local result = gate(world, "job/x", {}, 2)
        assert.equal("timeout", result.code)
        assert.matches("this may be out of date: ", result.message)
    end)

    it("finds an object that must exist, and that the command has deleted", function()
        local world = simulation.of({ job("x", "x") }, simulation.EPOCH)
        world:at(1, function()
            world:delete(job("x", "x"))
        end)
        assert.equal("ok", gate(world, "job/x", { deleted = true, must_exist = true }, 2).code)
    end)

    it("does not take a release that has failed for one that is uninstalled", function()
        local world = simulation.of({ record(1, "failed") }, simulation.EPOCH)
        assert.equal("timeout", gate(world, SHOP, { deleted = true }, 1).code)
    end)

    it("keeps a failure that has gone in its capture, though another follows", function()
        local world = simulation.of({ job("a", "a"), job("b", "b") }, simulation.EPOCH)
        world:put_at(2, job("a", "a", "Failed"))
        world:at(3, function()
            world:delete(job("a", "a", "Failed"))
        end)
        world:put_at(5, job("b", "b", "Failed"))
        local path = captures.path()
        assert.equal("a", gate(world, { "job/a", "job/b" }, { capture = path }, 6).culprit.name)
        assert.equal("Failed", assert(captures.open(path):status("job/a")).status)
    end)
end)
