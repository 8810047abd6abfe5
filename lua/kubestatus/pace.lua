---Keeps a long piece of work from starving its host, or from doubling its memory with garbage.

local M = {}

local STEPS_PER_PAUSE = 64
-- An incremental collector waits for the heap to double. Any fixed ratio keeps its work linear.
local SMALL_HEAP_KB, HEAP_GROWTH, COLLECTOR_STEP_KB = 32 * 1024, 1.25, 4096

---@param call? kubestatus.Call
---@return fun() step to be called for each small unit of work
function M.new(call)
    local steps, heap = 0, collectgarbage("count")
    local after_collection = heap
    return function()
        steps = steps + 1
        if steps % STEPS_PER_PAUSE ~= 0 then return end
        if call then call:give_turn() end
        if heap > math.max(SMALL_HEAP_KB, after_collection * HEAP_GROWTH) then
            collectgarbage("step", COLLECTOR_STEP_KB)
        end
        local before = heap
        heap = collectgarbage("count")
        if heap < before then after_collection = heap end
    end
end

---Frees what has long been in use, which a generational collector leaves until the heap doubles.
---A host would have to stand still for it, so under one it is left to the steps.
---@param call? kubestatus.Call
function M.free_old_garbage(call)
    if not (call and call.runtime.wait) then collectgarbage() end
end

return M
