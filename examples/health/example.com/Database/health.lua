-- A database whose operator reports a phase and a count of instances, and no conditions.
-- luacheck: read globals obj
local spec, status = obj.spec or {}, obj.status or {}

if spec.hibernate then return { status = "Suspended", message = "Hibernating" } end

-- An older status says nothing about the spec that was just applied.
if not obj.status or status.observedGeneration ~= obj.metadata.generation then
    return { status = "Progressing", message = "Waiting for the operator" }
end

if status.phase == "Failed" then
    return { status = "Degraded", message = status.lastError or "The operator gave no reason" }
end

local ready, wanted = status.readyInstances or 0, spec.instances or 1
return {
    status = status.phase == "Running" and ready >= wanted and "Healthy" or "Progressing",
    message = ready .. " of " .. wanted .. " instances are ready",
}
