---A release's records as a wait has seen them come and go.
local failure = require("kubestatus.util.failure")
local helm = require("kubestatus.helm")
local storage = require("kubestatus.helm.storage")
local tables = require("kubestatus.util.tables")

---@class kubestatus.History
---@field stored table<integer, kubestatus.Record> by id
---@field demand kubestatus.RevisionDemand
---@field removed? integer the id of a record that is kept, though Helm is deleting it
---@field package awaits_deletion? boolean
---@field package earlier? table<integer, kubestatus.Record> as they were when the wait began
---@field package rollback? integer the id of the last that was seen as `pending-rollback`
local History = {}
History.__index = History

-- What is demanded until it is seen which revision comes next.
local NEXT = math.huge

---@param wanted? integer|"next"|"newest"
---@param awaits_deletion? boolean
---@return kubestatus.History
function History.new(wanted, awaits_deletion)
    local self = { stored = {}, awaits_deletion = awaits_deletion }
    self.demand = { revision = wanted == "next" and NEXT or tonumber(wanted) }
    return setmetatable(self, History)
end

---A failed install that Helm undoes leaves no record, so its last one is kept until another comes.
---@param change kubestatus.Change
function History:observe(change)
    local stored, status = self.stored, change.record.labels.status
    if change.is_new and self.removed then
        stored[self.removed], self.removed, self.demand.is_removed = nil, nil, nil
    end
    local is_gone, last = change.is_deleted or status == "uninstalled", stored[change.id]
    local is_undone = (is_gone or status == "uninstalling") and last == storage.newest(stored)
    local was_undeployed = last and (last.labels.status == "failed" or storage.is_pending(last))
    if is_undone and was_undeployed and not self.awaits_deletion then
        self.removed, self.demand.is_removed = change.id, is_gone or nil
    else
        stored[change.id] = not change.is_deleted and change.record or nil
    end
    if status == "pending-rollback" then self.rollback = change.id end
end

---To be asked once the records have been listed, and after each batch of changes: a list has them
---in the order of their names.
---@param is_abandoned? boolean
---@return kubestatus.Revision? revision nil if it is yet to come, or has been uninstalled
function History:revision(is_abandoned)
    local demand, newest = self.demand, storage.newest(self.stored)
    self.earlier = self.earlier or tables.merged(self.stored)
    local awaits_next = demand.revision == NEXT
    for id, stored in pairs(self.stored) do
        local before = self.earlier[id]
        if awaits_next and not before then
            -- Helm may have pruned the next one already, or begun to count afresh.
            local last = storage.newest(self.earlier)
            local following = last and storage.number_of(last) + 1 or 1
            demand.revision = math.min(demand.revision, following, storage.number_of(stored))
        end
        if stored == newest then
            demand.is_new = not before or storage.is_pending(before) or nil
            demand.is_rollback = id == self.rollback or nil
        end
    end
    demand.is_abandoned = is_abandoned or nil
    return helm.of(self.stored, demand)
end

---@return kubestatus.Target[] objects that the release had when the wait began
function History:first_objects()
    local message = "a release that is gone does not say what it had; begin the wait before helm "
        .. "uninstall, or wait for its manifests"
    return storage.read(storage.newest(self.earlier) or failure.raise("input", message)).objects
end

---@return string? problem why there is no revision, if there is more to say than that
---@return string? hint
function History:absence()
    local hint = "See that helm has the same release, namespace, context and HELM_DRIVER."
    if self.demand.revision == NEXT then
        return "Helm has recorded no new revision", not self.demand.is_abandoned and hint or nil
    end
    local wanted = next(self.stored) and self.demand.revision
    return wanted and ("It has no revision %d that is installed"):format(wanted)
end

---@param capture kubestatus.Capture
function History:save_to(capture)
    local newest = storage.newest(self.stored)
    for _, stored in pairs(self.stored) do
        local known = tables.merged(stored == newest and self.demand or {})
        if known.revision == NEXT then known.revision = storage.number_of(stored) + 1 end
        known.is_preserved = capture.held and true
        capture.stand_ins[stored.uid or stored.name] = storage.stand_in(stored, known)
    end
end

return History
