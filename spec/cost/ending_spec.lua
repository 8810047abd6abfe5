local simulation = require("spec.support.simulation")
local states = require("spec.wait.states")

describe("a wait whose one watch shows that its pods are ready", function()
    for _, target in ipairs({ "pod/web", { kind = "pods", selector = "" } }) do
        it("ends with no further request, for a " .. type(target), function()
            local world, before = simulation.new(), nil
            world:put(states.pod("web", "unschedulable"))
            world:at(5, function()
                before = #world.requests
                world:put(states.pod("web", "ready"))
            end)
            assert(world:run(function(client)
                return client:wait(target)
            end))
            assert.equal(before, #world.requests)
        end)
    end
end)
