---@meta
---The tables that kubestatus hands to its callers. Absent values are nil.

---@class kubestatus.Condition
---@field type string
---@field status string
---@field reason string
---@field message string
---@field lastTransitionTime? string

---@class kubestatus.Warning
---@field reason string
---@field message string

---An object by name. It may not exist.
---@class kubestatus.Root
---@field kind string
---@field namespace? string
---@field name string

---Which cluster was read. A dump has none of these.
---@class kubestatus.Origin
---@field context? string the kubeconfig's name for it
---@field cluster? string likewise, unless `server` was given
---@field server? string its address, with no login

---@class kubestatus.Report: kubestatus.Origin

---@class kubestatus.WaitResult: kubestatus.Origin
---@field now? integer when it ended, by the server's clock or the dump's

---@class kubestatus.Verdict
---@field in_release? {name: string, revision: integer} the deployed Helm release that has it
---@field kind string
---@field group? string of a custom kind
---@field namespace? string
---@field name? string
---@field uid? string
---@field status "Current"|"InProgress"|"Failed"|"Terminating"|"NotFound" the last only in a wait
---@field reason? string
---@field message string
---@field conditions kubestatus.Condition[]
---@field final boolean waiting longer cannot help
---@field available? boolean for a Deployment
---@field basis? "rule"|"script"|"conventions"|"none" absent under `compat`
---@field warnings? kubestatus.Warning[] about one that is otherwise `Current`

---@class kubestatus.Blame
---@field cause? string
---@field fault? "workload"|"configuration"|"infrastructure"|"unknown"
---@field detail? string the cluster's own words
---@field since? integer
---@field container? string
---@field exit_code? integer

---@class kubestatus.Summary: kubestatus.Blame
---@field kind "Pod"
---@field namespace? string
---@field name string
---@field uid? string
---@field status "Current"|"InProgress"|"Failed"|"Terminating"
---@field reason? string
---@field message string
---@field final boolean
---@field phase? string
---@field node? string
---@field created? integer
---@field ready boolean
---@field display? string kubectl's STATUS
---@field ready_count integer
---@field container_count integer
---@field restarts integer
---@field last_restart? integer
---@field owner_kind? string
---@field owner_name? string
---@field owner_uid? string
---@field labels? table<string, string>
---@field fields? table<string, any> what each path of the option `fields` selects

---An object as the option `fields` gives it.
---@class kubestatus.Projection
---@field namespace? string
---@field name string
---@field fields table<string, any>

---@class kubestatus.Evidence
---@field kind string an object's kind, `Container` or `Event`
---@field name? string
---@field reason? string
---@field message? string

---The setting to look at.
---@class kubestatus.Field
---@field path string below the pod's `spec`, or the object's if it has no pods
---@field value? string absent if it can be a secret
---@field message? string what it was compared with

---One that can be a secret, or is a whole subtree, has neither `from` nor `to`.
---@class kubestatus.TemplateChange
---@field path string
---@field from? string
---@field to? string
---@field added? boolean
---@field removed? boolean

---@class kubestatus.Diagnosis: kubestatus.Verdict, kubestatus.Blame
---@field pod? string
---@field pod_namespace? string where that pod is, when the target has no namespace
---@field restarts? integer
---@field hint? string
---@field field? kubestatus.Field
---@field changes? kubestatus.TemplateChange[] those that bear on the cause first
---@field revision? integer on a release, Helm's
---@field previous_revision? integer the one that `changes` are from
---@field serving? integer pods of older revisions that are still ready
---@field serving_mixed? true not all of those are of `previous_revision`
---@field evidence? kubestatus.Evidence[]
---@field outdated? boolean the pod to blame is of an older revision
---@field in_job? boolean the pod to blame belongs to a Job
---@field previous_run? boolean the exit to blame is that of the container's previous run
---@field failed_indexes? string an Indexed Job's, as Kubernetes writes them
---@field root? kubestatus.Root where the remedy lies, if not in the object or its pods
---@field waiting_on? string with no cause: the deepest thing awaited, and for how long
---@field last_job? kubestatus.Diagnosis for a CronJob
---@field missing? string[] the kinds that could not be read
---@field logs? string
---@field logs_run? "previous"|"current" which run `logs` are of, if the one to blame had none
---@field logs_error? string why logs that were asked for are absent
---@field selector? string in a wait, for a selector that has too few members
---@field unmet? string in a wait, why its `condition`, `jsonpath` or `done` does not hold
---@field action? string what a policy said
---@field attempts? integer in a wait, how many were made, if it failed because they were spent
---@field done? boolean in a wait: whether this target needs no more waiting
---@field left? boolean in `on_change`: it is no longer one of a selector's members

---@class kubestatus.Tally
---@field total integer
---@field by_status table<string, integer>
---@field by_phase table<string, integer>
---@field by_cause table<string, integer>

---@class kubestatus.ContainerFailure
---@field name string
---@field namespace string
---@field executor_id string
---@field exit_code integer
---@field reason string
---@field message string
---@field cause? "OOM"|"AppError"

---@class kubestatus.PodFailure
---@field cause? string
---@field message string
---@field exit_codes table<string, integer>
---@field containers kubestatus.ContainerFailure[]
---@field unstable boolean

---@class kubestatus.Service
---@field name string
---@field replicas integer
---@field ready_replicas integer
---@field image string
---@field status "OK"|"Updating"|"Unavailable"|"Failure"

---@class kubestatus.Rollup
---@field status "OK"|"Updating"|"Unavailable"|"Failure"|"N/A"
---@field service_count integer
---@field services kubestatus.Service[]

---In Argo CD's terms.
---@class kubestatus.Health
---@field status string
---@field message? string

---@class kubestatus.ServiceEndpoint
---@field ip string
---@field port? integer the pod's; nil for a Service with no ports
---@field pod? string
---@field node? string
