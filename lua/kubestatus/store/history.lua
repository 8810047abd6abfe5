---The family of what is being waited for, with what is worth remembering of deleted pods.
local Family = require("kubestatus.family")

---@class kubestatus.Record
---@field before? kubestatus.Model for a pod that is being deleted, its state before that began
---@field remains? kubestatus.Model for such a pod, the state that tells its story

---@class kubestatus.History
---@field family kubestatus.Family
local History = {}
History.__index = History

---@return kubestatus.History
function History.new()
    return setmetatable({ family = Family.new() }, History)
end

---@param change kubestatus.Change
local function note_deletion(change)
    local record, previous = change.record, change.previous
    if change.type ~= "DELETED" and not record.model:facts().deleting then return end
    if previous then
        record.before = previous.remains and previous.before
            or (not previous.remains and previous.model or nil)
    elseif record.model:facts().phase == "Failed" then
        -- Which came first is unknown, and a failure must not be lost.
        record.before = record.model
    end
    record.remains = record.model:remains(record.before)
end

---A Job deletes the very pod that shows why it gave up, so its pods outlive their deletion here.
---@param change kubestatus.Change
---@param is_watched fun(uid: string): any whether anyone cares what this object owns
---@return string[] uids of the owners whose diagnoses may have changed
function History:apply(change, is_watched)
    local record = change.record
    if record.kind == "Pod" then note_deletion(change) end
    local owners = self.family:ancestors(record)
    local is_kept = change.type ~= "DELETED"
    if not is_kept and record.remains and record.model:facts().controller_kind == "Job" then
        for _, uid in ipairs(owners) do
            is_kept = is_kept or is_watched(uid) ~= nil
        end
    end
    if is_kept then
        self.family:add(record)
    else
        self.family:remove(record)
    end
    return owners
end

---@param record kubestatus.Record
---@return kubestatus.Model[]
function History:related(record)
    local models = {}
    for index, relative in ipairs(self.family:descendants(record)) do
        local tells_story = relative.remains and relative.model:facts().controller_kind == "Job"
        models[index] = tells_story and relative.remains or relative.model
    end
    return models
end

---A pod's state from before its deletion, if it had ended by then. How it ends after that says
---nothing of its work: one that is told to stop may well exit 0.
---@param record kubestatus.Record
---@return kubestatus.Model?
function History.finished_state(record)
    return record.before and record.before:facts().finished and record.before or nil
end

return History
