---The questions about one object that need its relatives too.
local core = require("kubestatus.core")
local failure = require("kubestatus.failure")
local read = require("kubestatus.backend.read")
local related = require("kubestatus.backend.related")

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
    local namespace = diagnosis.namespace or diagnosis.pod_namespace
    if (lines or 0) == 0 or not (diagnosis.container and namespace and has_run) then return end
    local options =
        { container = diagnosis.container, tail = lines, previous = diagnosis.previous_run }
    local problem = "only a client can read logs" ---@type string?
    if backend.logs then
        diagnosis.logs, problem = backend:logs(call, namespace, diagnosis.pod, options)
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
    local is_too_early = diagnosis.reason == "LatestGenerationNotObserved"
    if is_too_early or not M.needs_relatives(diagnosis) then return diagnosis end

    local relatives, missing, cause = related.gather(backend, call, record)
    if not relatives then return nil, tostring(missing), cause end
    diagnosis, message, why = core.explain(record.model, M.models(relatives), now, health)
    if not diagnosis then return nil, tostring(message), why end
    ---@cast missing string[]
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
    local now, as_korifi = options.now or backend.now, options.compat ~= nil
    local function judge(pods)
        return core.task_conditions(job.model, pods, options.container, as_korifi, now)
    end
    -- Pods matter only to a failure, which Korifi's rules refuse to describe without them.
    local conditions, message, why = judge({})
    local needs_pods = conditions and conditions[#conditions].type == "Failed"
        or why and job.kind == "Job"
    if not needs_pods then return conditions, message, why end

    local pods, missing, cause = related.gather(backend, call, job, true)
    if not pods then return nil, tostring(missing), cause end
    conditions, message, why = judge(M.models(pods, "Pod"))
    if why and missing[1] == "Pod" and not backend.family then
        return failure.new("forbidden", message .. "; the Job's pods may not be listed")
    end
    return conditions, message, why
end

return M
