---How badly a report's item stands. Counts, ranks, policies and formats all go by this.
local core = require("kubestatus.core")
local tables = require("kubestatus.util.tables")

local M = {}

---The diagnosis that tells an item's state. A CronJob is always `Current`, so when its last Job
---has failed or is stuck, that Job's diagnosis stands in, under the CronJob's name.
---@param item kubestatus.Diagnosis
---@return kubestatus.Diagnosis
function M.of(item)
    local job = (item.status == "Current" or item.warnings) and item.last_job
    if not job or not (job.cause or job.status == "Failed") then return item end
    local identity =
        { kind = item.kind, name = item.name, uid = item.uid, warnings = item.warnings }
    return tables.merged(job, identity, { action = item.action, last_job = job })
end

local STATUS_RANKS = {}
for index, status in ipairs(core.statuses) do
    STATUS_RANKS[status] = #core.statuses - index
end

---By status; then those that a policy fails, those with a cause or a warning, and the rest.
---@param state kubestatus.Diagnosis as `of` gives it
---@param action? string
---@return integer rank from 1, the worst
function M.rank(state, action)
    local urgency = action == "fail" and 1 or (state.cause or state.warnings) and 2 or 3
    return 3 * STATUS_RANKS[state.status] + urgency
end

return M
