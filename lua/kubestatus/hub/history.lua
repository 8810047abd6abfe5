---What is worth remembering of a pod that is being deleted. Deleting it kills its containers, which
---overwrites how it stood: one that is told to stop may well exit 0.

---@class kubestatus.Record
---@field before? kubestatus.Model for a pod that is being deleted, its state before that began
---@field hindsight? kubestatus.Model for such a pod, the state that tells its story

local M = {}

---@param record kubestatus.Record
---@param previous? kubestatus.Record
---@param is_deleted? boolean
function M.note(record, previous, is_deleted)
    if record.kind ~= "Pod" or record.hindsight then return end
    local facts = record.model:facts()
    if not (is_deleted or facts.deleting) then return end
    if previous then
        record.before = previous.before or (not previous.hindsight and previous.model or nil)
    elseif facts.phase == "Failed" then
        -- Which came first is unknown, and a failure must not be lost.
        record.before = record.model
    end
    record.hindsight = record.model:in_hindsight(record.before)
end

---A pod's state from before its deletion, if it had ended by then.
---@param record kubestatus.Record
---@return kubestatus.Model?
function M.ended_state(record)
    return record.before and record.before:facts().has_ended and record.before or nil
end

return M
