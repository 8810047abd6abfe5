---The questions about one object that need its relatives too.
local Resolver = require("kubestatus.backend.resolver")
local core = require("kubestatus.core")
local failure = require("kubestatus.util.failure")
local kinds = require("kubestatus.source.kinds")
local read = require("kubestatus.backend.read")

local M = {}

---Adds the blamed container's last lines. Not having them costs nothing else.
---@param backend kubestatus.Backend
---@param call? kubestatus.Call none for a dump
---@param diagnosis kubestatus.Diagnosis
---@param lines? integer
function M.add_logs(backend, call, diagnosis, lines)
    diagnosis = diagnosis.last_job or diagnosis
    local has_run = diagnosis.exit_code or diagnosis.cause == "ProbeFailed"
    local namespace = diagnosis.pod_namespace or diagnosis.namespace
    if (lines or 0) == 0 or not (diagnosis.container and namespace and has_run) then return end
    local options =
        { container = diagnosis.container, tail = lines, previous = diagnosis.previous_run }
    local problem = "only a client can read logs" ---@type string?
    if call and backend.logs then
        diagnosis.logs, problem = backend:logs(call, namespace, diagnosis.pod, options)
    end
    diagnosis.logs_error = not diagnosis.logs and problem or nil
end

---@param backend kubestatus.Backend
---@param call kubestatus.Call
---@param records kubestatus.Record[]
---@param resource kubestatus.Resource
---@param options {now: integer?, logs: integer?, strict: boolean?}
---@param target? kubestatus.Target that named them
---@return kubestatus.Diagnosis[]?, string?, kubestatus.Failure?
function M.explain(backend, call, records, resource, options, target)
    local subjects = {}
    for index, record in ipairs(records) do
        local terms = read.terms(backend, record, resource, options.strict, target)
        subjects[index] = { model = record.model, terms = terms }
    end
    local diagnoses, message, err = Resolver.new(backend, call, options.now):diagnose(subjects)
    for _, diagnosis in ipairs(diagnoses or {}) do
        M.add_logs(backend, call, diagnosis, options.logs)
    end
    return diagnoses, message, err
end

---@param backend kubestatus.Backend
---@param call kubestatus.Call
---@param job kubestatus.Record
---@return kubestatus.Model[]?, string?, kubestatus.Failure?
local function pods_of(backend, call, job)
    if backend:lacks(kinds.of.Pod) then return {} end
    local query = { namespace = job.namespace, all_namespaces = not job.namespace }
    query.selector = not backend.graph and job.model:selector() or nil
    local sink = read.collector({ yields = "records" }, function(pod)
        for _, owner in ipairs(pod.model:owners()) do
            if owner.uid == job.uid then return pod.model end
        end
    end)
    local completed, message, err = read.scan(backend, call, kinds.of.Pod, query, sink)
    return completed and sink.items, message, err
end

---@param backend kubestatus.Backend
---@param call kubestatus.Call
---@param job kubestatus.Record
---@param options {now: integer?, compat: string?, container: string?}
---@return kubestatus.Condition[]?, string?, kubestatus.Failure?
function M.task(backend, call, job, options)
    local now, as_korifi = options.now or backend:time(), options.compat ~= nil
    local function judge(pods)
        return failure.public(core.task_conditions)(
            job.model,
            pods,
            options.container,
            as_korifi,
            now
        )
    end
    -- Pods matter only to a failure, which Korifi's rules refuse to describe without them.
    local conditions, message, err = judge({})
    local needs_pods = conditions and conditions[#conditions].type == "Failed"
        or err and job.kind == "Job"
    if not needs_pods then return conditions, message, err end

    local pods, problem, cause = pods_of(backend, call, job)
    if cause and not failure.is_tolerable(cause) then return nil, problem, cause end
    conditions, message, err = judge(pods or {})
    if err and not pods then
        return failure.new("forbidden", message .. "; the Job's pods may not be listed")
    end
    return conditions, message, err
end

return M
