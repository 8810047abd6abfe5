---@meta _
---Reports: making one, checking a saved one, and the rows that formats show of it.
-- luacheck: ignore 241 (a class is declared by a table that nothing reads)

---@class kubestatus.core
local core = {}

---Raises a failure that names the field, unless this is a sound report or result of a wait.
---@param value any
---@return table value without nulls; only the tables that held some are copies
function core.check_document(value) end

---@alias kubestatus.State
---| "ok"
---| "warned" ok, with a warning
---| "busy" not done, and with no cause
---| "stuck" not done, and with a cause
---| "failed"

---Counts, ranks, policies, formats and alerts go by this. A CronJob is always `Current`, so while
---its last Job is in trouble, that Job's diagnosis stands in under the CronJob's name.
---@param diagnosis kubestatus.Verdict
---@param is_of_wait? boolean so it is ok only if it is done
---@return kubestatus.State
---@return kubestatus.Diagnosis shown itself, or what stands in
function core.state(diagnosis, is_of_wait) end

---@param diagnoses kubestatus.Verdict[]
---@return integer? index of the last of those whose state is worst
function core.worst(diagnoses) end

---@param shown kubestatus.Diagnosis
---@return kubestatus.Warning[] warnings that say more than its status and cause do
---@return kubestatus.Warning? blocking the one that keeps it from being done, under `strict`
function core.warnings(shown) end

---@param diagnoses kubestatus.Diagnosis[]
---@return kubestatus.Diagnosis[] notable worst first
---@return kubestatus.Diagnosis[] fine of which there is nothing to tell but their names
function core.triage(diagnoses) end

---@class kubestatus.Incident
---@field cause string
---@field fault string
---@field root? kubestatus.Root
---@field detail? string
---@field hint? string
---@field items kubestatus.Root[] in the report's order

---@class kubestatus.ReportBuilder
local ReportBuilder = {}

---@param troubled? boolean healthy items are only counted
---@return kubestatus.ReportBuilder
function core.report(troubled) end

---@param extra kubestatus.Diagnosis one that is an item only while it is troubled
function ReportBuilder:note_root(extra) end

---@param extra kubestatus.Diagnosis
---@return boolean whether it is told of already, as the root of an item
function ReportBuilder:is_told(extra) end

---@param item kubestatus.Diagnosis with its action; healthy ones in the order of their names
---@param missing? string[] the kinds that could not be read for it
function ReportBuilder:add(item, missing) end

---@param unread string[] the kinds of the report that could not be read
---@param failures table<string, kubestatus.Failure> by kind
---@param lacks_events? boolean
---@return kubestatus.Report report with its counts, items, incidents, `missing` and `refused`
function ReportBuilder:finish(unread, failures, lacks_events) end

---@alias kubestatus.Severity "error"|"warning"|"notice"

---One workload, or pods that have the same status, cause, action and warnings.
---@class kubestatus.Row
---@field item kubestatus.Diagnosis the first member
---@field members kubestatus.Diagnosis[]
---@field state kubestatus.State
---@field is_done boolean
---@field severity? kubestatus.Severity nil when there is nothing to say of it
---@field outcome "passed"|"skipped"|"failed" as a test
---@field warnings string[] their reasons, once each
---@field shown_warnings? string the same in one text, if any is worth naming
---@field basis? string unless it is `rule`
---@field incident? kubestatus.ShownIncident

---@class kubestatus.ShownIncident
---@field about kubestatus.Incident
---@field first kubestatus.Row of the item whose detail and hint it has
---@field rows kubestatus.Row[] the most urgent first
---@field state kubestatus.State
---@field count integer of its items that the report has
---@field since? integer when the first of them was hit

---@class kubestatus.Count
---@field name string
---@field count integer
---@field state kubestatus.State

---@class kubestatus.Rows
---@field is_wait boolean
---@field items kubestatus.Diagnosis[] in the value's order, as they are shown
---@field row_of kubestatus.Row[] by the position of an item
---@field rows kubestatus.Row[] worst first
---@field incidents kubestatus.ShownIncident[] largest first
---@field fine kubestatus.Diagnosis[] the targets of a failed wait that share one note
---@field others kubestatus.Row[] those of the rows that are in no incident, and not among `fine`
---@field total integer
---@field unlisted integer the healthy items that a `troubled` report only counts
---@field warned integer the items that are done and have a warning to show
---@field state kubestatus.State of the whole
---@field severity kubestatus.Severity of the headline and the notes
---@field totals kubestatus.Count[] by state, worst first, even when zero; `warned` counts as `ok`
---@field causes kubestatus.Count[] commonest first, each with the worst state that it has
---@field missing string[]

---@param value table a report or a wait's result that this library made or has checked
---@param most_incidents? integer the items of any further incidents get rows among the others
---@return kubestatus.Rows
function core.view(value, most_incidents) end
