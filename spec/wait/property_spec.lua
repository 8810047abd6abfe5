local simulation = require("spec.support.simulation")
local spelling = require("spec.support.spelling")
local states = require("spec.wait.states")

local HISTORIES, LAST_CHANGE, TIMEOUT = 150, 20, 25

-- What is true of a target, kept apart from anything that the wait is told.
local function live_a_life(world, random, name, truth)
    local is_job, time = random(2) == 1, random(3) == 1 and random(50) / 10 or 0
    local own = { label = (is_job and "job/" or "deploy/") .. name, is_job = is_job }
    local object
    local function become(state, is_done)
        world:at(time, function()
            object = is_job and states.job(name, state) or states.deployment(name, state)
            world:put(object)
            own.is_done, own.was_done, own.has_failed =
                is_done, own.was_done or is_done, state == "Failed"
        end)
        time = time + random(30) / 10
    end
    become(not is_job and "rolling" or nil, false)
    for _ = 1, is_job and 0 or random(3) do
        local is_ready = random(4) > 1
        become(is_ready and "ready" or "rolling", is_ready)
    end
    local outcome = ({ "Complete", "Complete", "Complete", "Complete", "Failed" })[random(6)]
    if is_job then become(outcome, outcome == "Complete") end
    if random(6) == 1 then
        world:at(time, function()
            world:delete(object)
            own.was_deleted, own.is_done = true, is_job and own.is_done
        end)
    end
    truth[#truth + 1] = own
    return own.label
end

local function add_faults(world, random)
    for _ = 1, random(5) - 1 do
        local time, fault = random(LAST_CHANGE * 5) / 10, random(4)
        world:at(time, function()
            world:break_watches(fault == 1 and "silence" or "reset")
            world.is_down = fault == 4
        end)
        world:at(time + (fault == 4 and random(30) / 10 or 0.05), function()
            world.is_down = false
            if fault >= 3 then world:compact() end
        end)
    end
end

describe("a wait, over random histories with dropped connections and relists", function()
    it("is ok only if every target was done, and otherwise gives a true reason", function()
        local endings = {}
        for seed = 1, HISTORIES do
            local world, random, truth, targets = simulation.new(), spelling.random(seed), {}, {}
            for index = 1, random(4) do
                targets[index] = live_a_life(world, random, "t" .. index, truth)
            end
            add_faults(world, random)
            local result, message, failure = world:run(function(client)
                return client:wait(targets, { timeout = TIMEOUT })
            end)
            local code, facts = (result or failure).code, {}
            for _, own in ipairs(truth) do
                facts.never_done = facts.never_done or not own.was_done
                facts.not_done = facts.not_done or not own.is_done
                facts.failed = facts.failed or own.has_failed
                facts.deleted = facts.deleted or own.was_deleted
            end
            local is_justified = {
                ok = not facts.never_done,
                failed = facts.failed,
                gone = facts.deleted,
                not_found = facts.deleted,
                timeout = facts.not_done,
            }
            assert(
                is_justified[code],
                ("seed %d ended with %s: %s"):format(seed, code, tostring(message))
            )
            endings[code] = (endings[code] or 0) + 1
        end
        for _, code in ipairs({ "ok", "failed", "gone", "timeout" }) do
            assert.is_true(endings[code] >= 5, code)
        end
    end)
end)
