-- Tests of what a scene's namespace holds, by kind: `seen.Pod`, `seen.Event`, and `seen.workload`.
-- They read the cluster's own objects, and never ask the product.
local any = require("spec.support.lists").any

local M = {}

function M.all(...)
    local moments = { ... }
    return function(seen)
        return not any(moments, function(moment)
            return not moment(seen)
        end)
    end
end

local function has_condition(object, condition_type)
    return any(object.status.conditions, function(condition)
        return condition.type == condition_type and condition.status == "True"
    end)
end

function M.condition(condition_type)
    return function(seen)
        return has_condition(seen.workload, condition_type)
    end
end

function M.pod(holds)
    return function(seen)
        return any(seen.Pod, holds)
    end
end

function M.container(holds)
    return M.pod(function(pod)
        return any(pod.status.containerStatuses, holds)
    end)
end

function M.waiting(reason)
    return M.container(function(container)
        return container.state.waiting and container.state.waiting.reason == reason
    end)
end

function M.restarted(count, state)
    return M.container(function(container)
        return container.restartCount >= count and container.state[state]
    end)
end

function M.event(reason)
    return function(seen)
        return any(seen.Event, function(event)
            return event.reason == reason
        end)
    end
end

function M.counted(field, count)
    return function(seen)
        return (seen.workload.status[field] or 0) == count
    end
end

function M.no_pods(seen)
    return #seen.Pod == 0
end

M.pod_ready = M.pod(function(pod)
    return has_condition(pod, "Ready")
end)

M.pod_ended = M.pod(function(pod)
    return pod.status.phase == "Succeeded" or pod.status.phase == "Failed"
end)

return M
