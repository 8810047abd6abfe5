---Gauges in Prometheus' text format. No label holds a pod's name or a message.
local View = require("kubestatus.render.view")
local core = require("kubestatus.core")
local json = require("kubestatus.util.json")
local tables = require("kubestatus.util.tables")

-- Name, labels and help, in the order of the output. One with no series is left out.
local GAUGES = {
    { "wait_success", "", "1 if the wait succeeded, else 0." },
    { "wait_result", "code", "1 for the way that the wait ended." },
    { "wait_duration_seconds", "", "How long the wait took." },
    { "wait_release", "name revision", "1 for a Helm revision that targets are of." },
    { "pods", "status", "Pods by status." },
    { "pods_by_phase", "phase", "Pods by phase." },
    { "pods_by_cause", "cause", "Pods by cause." },
    { "report_timestamp_seconds", "", "When it was made." },
    { "workloads", "namespace kind group status", "Workloads by status." },
    { "workloads_by_cause", "namespace cause fault", "Workloads by cause." },
    { "workloads_by_action", "namespace action", "Workloads by what the policy said." },
    { "workload_done", "namespace kind group name", "1 if it is done, else 0." },
    { "workload_cause", "namespace kind group name cause", "1 for a workload's cause." },
    { "workloads_by_warning", "namespace reason", "Workloads by warning." },
    { "workload_warning", "namespace kind group name reason", "1 for a workload's warning." },
    { "workloads_by_basis", "namespace kind group basis", "Workloads that no rule judged." },
    { "incidents", "cause fault", "Incidents by cause." },
    {
        "incident_workloads",
        "cause root_kind root_namespace root_name",
        "Workloads that incidents hold up.",
    },
    { "kind_missing", "kind", "1 for a kind that could not be read." },
}
local POD_GAUGES = { status = "pods", phase = "pods_by_phase", cause = "pods_by_cause" }

---@class kubestatus.Gauge
---@field labels string
---@field series table<string, number> by their labels as written
local Gauge = {}
Gauge.__index = Gauge

---@param fields? table has the values of its labels, under their names
---@return string
function Gauge:key(fields)
    local labels = {}
    for label in self.labels:gmatch("%S+") do
        local value = core.quote(fields and fields[label] or "", "metric label")
        if value ~= "" then labels[#labels + 1] = ('%s="%s"'):format(label, value) end
    end
    return labels[1] and "{" .. table.concat(labels, ",") .. "}" or ""
end

---Adds to a series, so that none is written twice.
---@param amount number
---@param fields? table
function Gauge:add(amount, fields)
    local key = self:key(fields)
    self.series[key] = (self.series[key] or 0) + amount
end

---Sets an object's series. One that is named twice keeps the lower value.
---@param value 0|1
---@param object table
function Gauge:set(value, object)
    if object.kind == "Pod" and not object.group or not object.name then return end
    local key = self:key(object)
    self.series[key] = math.min(self.series[key] or value, value)
end

---@param gauges table<string, kubestatus.Gauge>
---@param row kubestatus.Row
local function measure_row(gauges, row)
    local item, count = row.item, #row.members
    gauges.workloads:add(count, item)
    gauges.workload_done:set(row.is_done and 1 or 0, item)
    if item.action then gauges.workloads_by_action:add(count, item) end
    if row.basis then gauges.workloads_by_basis:add(count, item) end
    if item.cause then gauges.workload_cause:set(1, item) end
    for _, member in ipairs(item.cause and row.members or {}) do
        gauges.workloads_by_cause:add(1, member)
    end
    for _, reason in ipairs(row.warnings) do
        local warned = tables.merged(item, { reason = reason })
        gauges.workloads_by_warning:add(count, warned)
        gauges.workload_warning:set(1, warned)
    end
end

---@param gauges table<string, kubestatus.Gauge>
---@param view kubestatus.ReportView
local function measure(gauges, view)
    if view.is_wait then
        gauges.wait_success:add(view.value.code == "ok" and 1 or 0)
        gauges.wait_result:add(1, view.value)
        gauges.wait_duration_seconds:add(view.value.elapsed or 0)
        for _, item in ipairs(view.items) do
            local release = item.in_release or item.kind == "Release" and item
            if release and release.revision then
                local labels = { name = release.name, revision = ("%d"):format(release.revision) }
                gauges.wait_release:set(1, labels)
            end
        end
    end
    for label, name in pairs(POD_GAUGES) do
        for value, count in pairs(tables.dig(view.report, "pods", "by_" .. label) or {}) do
            gauges[name]:add(count, { [label] = value })
        end
    end
    if view.report.now then gauges.report_timestamp_seconds:add(view.report.now) end
    for _, row in ipairs(view.rows) do
        measure_row(gauges, row)
    end
    -- A troubled report does not say where its healthy items are, but the sum must hold.
    if view.unlisted > 0 then gauges.workloads:add(view.unlisted, { status = "Current" }) end
    for _, incident in ipairs(view.incidents) do
        local root = incident.about.root or {}
        gauges.incidents:add(1, incident.about)
        gauges.incident_workloads:add(incident.count, {
            cause = incident.about.cause,
            root_kind = root.kind,
            root_namespace = root.namespace,
            root_name = root.kind ~= "Pod" and root.name,
        })
    end
    for _, kind in ipairs(view.missing) do
        gauges.kind_missing:add(1, { kind = kind })
    end
end

---@type kubestatus.Format
return function(value, emit)
    local gauges = {}
    for _, entry in ipairs(GAUGES) do
        gauges[entry[1]] = setmetatable({ labels = entry[2], series = {} }, Gauge)
    end
    measure(gauges, View.of(value))
    for _, entry in ipairs(GAUGES) do
        local name, series = "kubestatus_" .. entry[1], gauges[entry[1]].series
        if next(series) then
            emit(("# HELP %s %s\n# TYPE %s gauge\n"):format(name, entry[3], name))
        end
        for _, labels in ipairs(tables.sorted_keys(series)) do
            emit(("%s%s %s\n"):format(name, labels, json.encode(series[labels])))
        end
    end
end
