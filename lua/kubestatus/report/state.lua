---How a diagnosis stands, as C decides it. Counts, ranks, policies, formats and alerts go by this.
local core = require("kubestatus.core")
local tables = require("kubestatus.util.tables")

---A CronJob is always `Current`, so while its last Job is in trouble, that Job's diagnosis stands
---in under the CronJob's name.
---@param diagnosis kubestatus.Diagnosis
---@param is_of_wait? boolean so it is ok only if it is done
---@return kubestatus.Diagnosis shown
---@return kubestatus.State
return function(diagnosis, is_of_wait)
    local state, job = core.state(diagnosis, is_of_wait)
    if not job then return diagnosis, state end
    local identity = { kind = diagnosis.kind, name = diagnosis.name, uid = diagnosis.uid }
    local own = { warnings = diagnosis.warnings, action = diagnosis.action, last_job = job }
    return tables.merged(job, identity, own), state
end
