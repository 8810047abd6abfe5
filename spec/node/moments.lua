-- Tests of what a scene's namespace holds, by kind: `seen.Pod`, `seen.Event`, and `seen.workload`.
-- They read the cluster's own objects, and never ask the product.
local any = require("spec.support.lists").any
local objects = require("spec.support.objects")

local M = {}

function M.all(...)
    local moments = { ... }
    return function(seen)
        return not any(moments, function(moment)
            return not moment(seen)
        end)
    end
end

---The condition of that type, if it has the status, which is "True" by default.
function M.condition_of(object, condition_type, status)
    for _, condition in ipairs(object.status.conditions or {}) do
        if condition.type == condition_type and condition.status == (status or "True") then
            return condition
        end
    end
end

function M.condition(condition_type, status)
    return function(seen)
        return M.condition_of(seen.workload, condition_type, status)
    end
end

function M.some(kind, holds)
    return function(seen)
        return any(seen[kind], holds)
    end
end

function M.pod(holds)
    return M.some("Pod", holds)
end

---Over a minute has passed since the time that `time_of` finds in an object of the kind.
function M.a_minute_after(kind, time_of)
    return M.some(kind, function(object)
        local time = time_of(object)
        return time and time < objects.ago(62)
    end)
end

function M.overdue(kind)
    return M.a_minute_after(kind, function(object)
        return object.metadata.deletionTimestamp
    end)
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
    return M.some("Event", function(event)
        return event.reason == reason
    end)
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
    return M.condition_of(pod, "Ready")
end)

M.init_running = M.pod(function(pod)
    return pod.status.initContainerStatuses[1].state.running
end)

M.pod_ended = M.pod(function(pod)
    return pod.status.phase == "Succeeded" or pod.status.phase == "Failed"
end)

return M
