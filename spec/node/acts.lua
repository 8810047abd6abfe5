-- What a scene does to its workload once it is under way.
local M = {}

-- Setting a deadline late makes a scene independent of the node's speed.
function M.end_time_of_workload(run)
    run.plane:patch(run.workload, { spec = { activeDeadlineSeconds = 1 } })
end

function M.end_time_of_pod(run)
    run.plane:patch(run:list("Pod")[1], { spec = { activeDeadlineSeconds = 1 } })
end

function M.evict_running_pods(run)
    for _, pod in ipairs(run:list("Pod")) do
        local eviction = { apiVersion = "policy/v1", kind = "Eviction", metadata = pod.metadata }
        if pod.status.phase == "Running" then
            run.plane:call("POST", run.plane:path(pod) .. "/eviction", eviction)
        end
    end
end

return M
