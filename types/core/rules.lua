---@meta _
---Verdicts, causes and kinds.
-- luacheck: ignore 241 (a class is declared by a table that nothing reads)

---@class kubestatus.core
---@field pod_phases string[]
local core = {}

---A decoded table, JSON text, or a record.
---@alias kubestatus.Input table|string|kubestatus.Record

---What an object is judged by, besides itself. `status` and `message` are its health script's.
---@class kubestatus.Terms
---@field status? string
---@field message? string
---@field strict? boolean
---@field lacks_status_subresource? boolean
---@field is_of_wait? boolean a workload whose pods may not be listed is warned of
---@field has_probation? boolean a new container's liveness probe must not be failing
---@field min_ready? integer|string of a workload's pods are enough, or a share such as "80%"
---@field unapplied? string how it differs from its manifest, which holds it back
---@field warning? string the reason of one to give it, if it is Current
---@field warning_message? string that warning's message

---@param object kubestatus.Input
---@param compat? "kstatus"|"helm"
---@param now? integer|kubestatus.Time
---@param terms? kubestatus.Terms|false
---@return kubestatus.Verdict
function core.status(object, compat, now, terms) end

---@param object kubestatus.Input
---@param related table|string
---@param now? integer|kubestatus.Time
---@param terms? kubestatus.Terms
---@return kubestatus.Diagnosis
function core.explain(object, related, now, terms) end

---@param kind string
---@param api_version? string
---@return boolean? has_status nil for a kind that is not known
function core.has_status(kind, api_version) end

---@param kind string
---@return string plural as in English, for want of discovery
function core.guess_plural(kind) end

---As in kubectl's AGE column.
---@param seconds number
---@return string
function core.age(seconds) end

---The registry of built-in kinds. A row has the fields of a resource, with `short_names` as text.
---@return table[]
function core.kinds() end

---@param job kubestatus.Input
---@param pods table|string
---@param container? string
---@param as_korifi boolean
---@param now? integer|kubestatus.Time
---@return kubestatus.Condition[]
function core.task_conditions(job, pods, container, as_korifi, now) end

---@param pod kubestatus.Input
---@param cluster_id? string
---@param as_armada boolean
---@param now? integer|kubestatus.Time
---@return kubestatus.PodFailure
function core.pod_failure(pod, cluster_id, as_armada, now) end

---@param deployments table|string
---@param container_prefix? string
---@param as_spinnaker boolean
---@return kubestatus.Rollup
function core.rollup(deployments, container_prefix, as_spinnaker) end

---@param pods table|string
---@param job? string
---@param phase string
---@param as_aws_tester boolean
---@return integer
function core.count_pods(pods, job, phase, as_aws_tester) end

---@param object table
---@return kubestatus.Health? health what Argo CD says without asking the object's script
function core.health_before_script(object) end
