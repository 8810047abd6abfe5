-- Workloads that go wrong on a real node, and what the product must say of each. A scene has:
--   workload     from workloads.lua
--   beside       more objects, which are created before the workload; optional
--   target       what to ask about, if not the workload
--   after, act   act(run) changes something, once the moment `after` has come; each is optional
--   moment       when the outcome shows, from moments.lua
--   expect       fields of the diagnosis; false means absent. `hint`, `detail` and `waiting_on`
--                are patterns, and `warnings` has a pattern for the message of each reason
--   wait_expect  what a wait that saw the pods before they were deleted says instead
--   fail_on      the cause on which a wait must fail, having never said ok
--   logs         a pattern for the blamed container's output
--   tags         #smoke for the few that CI runs, and #slow for one that takes minutes to ripen
-- The expectations are model-labelled.
local SUBJECTS = { "jobs", "pods", "rollouts", "upgrades", "dependencies", "other_kinds" }

local scenes = {}
for _, subject in ipairs(SUBJECTS) do
    for name, scene in pairs(require("spec.node.scenes." .. subject)) do
        assert(not scenes[name], "two scenes are named " .. name)
        scenes[name] = scene
    end
end
return scenes
