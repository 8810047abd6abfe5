---The pure functions. They check their options here; every rule is in C.
local check = require("kubestatus.util.check")
local core = require("kubestatus.core")

---A decoded object, or its JSON text.
---@alias kubestatus.Object table|string
---An array of objects, a table with `items`, or the JSON text of either.
---@alias kubestatus.List table|string

---@class kubestatus.StatusOptions
---@field compat? "kstatus"|"helm"
---@field strict? boolean a warning holds the object back
---@field now? number|string

---@class kubestatus.SummaryOptions
---@field now? number|string
---@field labels? boolean
---@field fields? kubestatus.FieldPaths

local M = {}

---The options of each function, which the methods of a source share.
M.OPTIONS = {
    status = { compat = check.one_of("kstatus", "helm"), strict = check.boolean, now = check.time },
    pod = { now = check.time, labels = check.boolean, fields = check.fields },
    explain = { strict = check.boolean, now = check.time },
    pod_failure = { compat = check.one_of("armada"), cluster_id = check.string, now = check.time },
    task_conditions = {
        compat = check.one_of("korifi"),
        container = check.string,
        now = check.time,
    },
    rollup = {
        compat = check.one_of("spinnaker"),
        container_prefix = check.string,
        now = check.time,
    },
    count_pods = {
        compat = check.one_of("aws-k8s-tester"),
        job = check.string,
        phase = check.string,
        now = check.time,
    },
}

---Checks an object or list argument, and turns text that is not JSON into JSON.
---@param caller string
---@param name string
---@param value any
---@return table|string
local function readable(caller, name, value)
    check.argument(caller, name, value, check.table_or_text)
    if type(value) == "table" then return value end
    return core.readable(value)
end

---Is it done?
---@param object kubestatus.Object
---@param options? kubestatus.StatusOptions
---@return kubestatus.Verdict
function M.status(object, options)
    local given = check.options("status", options, M.OPTIONS.status)
    check.exclusive("status", given, "compat", "strict")
    local input = readable("status", "the object", object)
    return core.status(input, given.compat, given.now, { strict = given.strict })
end

---A pod's verdict, kubectl's columns and its cause.
---@param pod kubestatus.Object
---@param options? kubestatus.SummaryOptions
---@return kubestatus.Summary
function M.pod(pod, options)
    local given = check.options("pod", options, M.OPTIONS.pod)
    local input = readable("pod", "the pod", pod)
    -- Paths read JSON.
    if given.fields and type(input) == "table" then input = core.to_json(input) end
    return core.pod(input, given.now, given)
end

---Why is it not done?
---@param object kubestatus.Object
---@param related? kubestatus.List what it owns, at any depth, and events
---@param options? {strict: boolean?, now: number|string|nil}
---@return kubestatus.Diagnosis
function M.explain(object, related, options)
    local given = check.options("explain", options, M.OPTIONS.explain)
    local input = readable("explain", "the object", object)
    local others = readable("explain", "the related objects", related or {})
    return (core.explain(input, others, given.now, { strict = given.strict }))
end

---Why a pod failed, container by container.
---@param pod kubestatus.Object
---@param options? {compat: "armada"?, cluster_id: string?, now: number|string|nil}
---@return kubestatus.PodFailure
function M.pod_failure(pod, options)
    local given = check.options("pod_failure", options, M.OPTIONS.pod_failure)
    local input = readable("pod_failure", "the pod", pod)
    return core.pod_failure(input, given.cluster_id, given.compat ~= nil, given.now)
end

---A Job as a task: Initialized, Started, Succeeded, Failed.
---@param job kubestatus.Object
---@param pods? kubestatus.List
---@param options? {compat: "korifi"?, container: string?}
---@return kubestatus.Condition[]
function M.task_conditions(job, pods, options)
    local given = check.options("task_conditions", options, M.OPTIONS.task_conditions)
    local input = readable("task_conditions", "the Job", job)
    local others = readable("task_conditions", "the pods", pods or {})
    return core.task_conditions(input, others, given.container, given.compat ~= nil, given.now)
end

---One status for a service made of Deployments.
---@param deployments kubestatus.List
---@param options? {compat: "spinnaker"?, container_prefix: string?}
---@return kubestatus.Rollup
function M.rollup(deployments, options)
    local given = check.options("rollup", options, M.OPTIONS.rollup)
    local input = readable("rollup", "the Deployments", deployments)
    return core.rollup(input, given.container_prefix, given.compat ~= nil)
end

---How many pods of a Job are in a phase.
---@param pods kubestatus.List
---@param options? {job: string?, phase: string?, compat: "aws-k8s-tester"?}
---@return integer
function M.count_pods(pods, options)
    local given = check.options("count_pods", options, M.OPTIONS.count_pods)
    local input = readable("count_pods", "the pods", pods)
    return core.count_pods(input, given.job, given.phase or "Succeeded", given.compat ~= nil)
end

return M
