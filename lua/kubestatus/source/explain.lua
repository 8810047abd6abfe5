---The questions about one object that need its relatives too.
local core = require("kubestatus.core")
local failure = require("kubestatus.failure")
local read = require("kubestatus.source.read")
local related = require("kubestatus.source.related")

local M = {}

---@param records kubestatus.Record[]
---@param kind? string only those of this kind
---@return kubestatus.Model[]
function M.models(records, kind)
    local models = {}
    for _, record in ipairs(records) do
        if not kind or record.kind == kind then models[#models + 1] = record.model end
    end
    return models
end

---Whether there is anything to find out beyond the verdict.
---@param verdict kubestatus.Verdict
---@return boolean
function M.needs_relatives(verdict)
    return verdict.status ~= "Current" or verdict.kind == "CronJob"
end

---Adds the blamed container's last lines. Not having them costs nothing else.
---@param backend kubestatus.Backend
---@param call kubestatus.Call
---@param diagnosis kubestatus.Diagnosis
---@param lines? integer
function M.add_logs(backend, call, diagnosis, lines)
    diagnosis = diagnosis.last_job or diagnosis
    local has_run = diagnosis.exit_code or diagnosis.cause == "ProbeFailed"
    if (lines or 0) == 0 or not (diagnosis.container and diagnosis.namespace and has_run) then
        return
    end
    local options =
        { container = diagnosis.container, tail = lines, previous = diagnosis.previous_run }
    local problem = "only a client can read logs"
    if backend.logs then
        diagnosis.logs, problem = backend:logs(call, diagnosis.namespace, diagnosis.pod, options)
    end
    diagnosis.logs_error = not diagnosis.logs and problem or nil
end

---@param backend kubestatus.Backend
---@param call kubestatus.Call
---@param record kubestatus.Record
---@param options {now: integer?, logs: integer?}
---@return kubestatus.Diagnosis?, string?, kubestatus.Failure?
function M.explain(backend, call, record, options)
    local now, health = options.now or backend.now, read.health(backend.health, record)
    local diagnosis, message, why = core.explain(record.model, {}, now, health)
    if not diagnosis then return nil, tostring(message), why end
    if not M.needs_relatives(diagnosis) then return diagnosis end

    local relatives, missing, cause = related.gather(backend, call, record)
    if not relatives then return nil, tostring(missing), cause end
    diagnosis, message, why = core.explain(record.model, M.models(relatives), now, health)
    if not diagnosis then return nil, tostring(message), why end
    diagnosis.missing = #missing > 0 and missing or nil
    M.add_logs(backend, call, diagnosis, options.logs)
    return diagnosis
end

---@param backend kubestatus.Backend
---@param call kubestatus.Call
---@param job kubestatus.Record
---@param options {now: integer?, compat: string?, container: string?}
---@return kubestatus.Condition[]?, string?, kubestatus.Failure?
function M.task(backend, call, job, options)
    local conditions, message, why = core.task_conditions(job.model, {}, nil, false)
    if not conditions then return nil, message, why end
    local pods, missing = {}, {}
    -- Pods matter only to a failure, and Korifi takes a Failed condition of any status for one.
    if options.compat or conditions[#conditions].type == "Failed" then
        pods, missing, why = related.gather(backend, call, job, true)
        if not pods then return nil, tostring(missing), why end
    end
    local now, as_korifi = options.now or backend.now, options.compat ~= nil
    conditions, message, why =
        core.task_conditions(job.model, M.models(pods, "Pod"), options.container, as_korifi, now)
    if why and missing[1] == "Pod" and not backend.family then
        return failure.new("forbidden", message .. "; the Job's pods may not be listed")
    end
    return conditions, message, why
end

return M
