local lists = require("spec.support.lists")
local scenery = require("spec.agreement.scenery")
local simulation = require("spec.support.simulation")

local make = scenery.at(simulation.EPOCH)

describe("a wait on Deployments that stay unfinished", function()
    local SETTLED, RENEWAL, TIMEOUT = 2, 30, 100

    local function assert_idle(objects, count)
        local world, marks = simulation.of(objects, simulation.EPOCH), {}
        for _, time in ipairs({ SETTLED, RENEWAL - 1, TIMEOUT - 1 }) do
            -- This runs on time even while the wait sleeps.
            world:meanwhile(time, function()
                local watches = 0
                for transfer in pairs(world.transfers) do
                    watches = watches + (transfer.result and 0 or 1)
                end
                marks[time] = { requests = #world.requests, watches = watches }
            end)
        end
        local _, message, err = world:run(function(client)
            local all = { kind = "deploy", selector = "", all_namespaces = true }
            return client:wait(all, { timeout = TIMEOUT })
        end)
        assert.same({ "timeout", count }, { err.code, #err.targets }, message)

        local settled, last = marks[SETTLED], marks[TIMEOUT - 1]
        assert.equal(settled.requests, marks[RENEWAL - 1].requests)
        for index = settled.requests + 1, last.requests do
            assert.matches("^watch ", world.requests[index])
        end
        assert.equal(
            settled.watches * math.floor(TIMEOUT / RENEWAL),
            last.requests - settled.requests
        )
    end

    for _, count in ipairs({ 8, 12, 16 }) do
        it(("only renews its watches, in %d namespaces"):format(count), function()
            local objects = { make.node("n1", "healthy") }
            for index = 1, count do
                local placements = { { "n1", "ready" }, { "n1", "unready" } }
                objects =
                    lists.joined(objects, make.deployment("team-" .. index, "web", placements))
            end
            assert_idle(objects, count)
        end)
    end

    for _, each in ipairs({ 1, 3 }) do
        it(("only renews its watches, with pods on %d Nodes"):format(5 * each), function()
            local objects = {}
            for index = 1, 5 do
                local placements = {}
                for replica = 1, each do
                    local node = ("n%d-%d"):format(index, replica)
                    placements[replica] = { node, "unready" }
                    table.insert(objects, make.node(node, "healthy"))
                end
                objects = lists.joined(objects, make.deployment("shop", "web" .. index, placements))
            end
            assert_idle(objects, 5)
        end)
    end
end)
