---Gauges in Prometheus' text format. No label holds a pod's name or a message.
local View = require("kubestatus.render.view")
local core = require("kubestatus.core")
local json = require("kubestatus.json")
local tables = require("kubestatus.util.tables")

---@class kubestatus.Gauge
---@field name string
---@field help string
---@field labels string[]
---@field series table<string, number> by their labels as written
local Gauge = {}
Gauge.__index = Gauge

---@param ... string? the values of its labels
---@return string
function Gauge:key(...)
    local values, labels = { ... }, {}
    for index, label in ipairs(self.labels) do
        if (values[index] or "") ~= "" then
            local escaped = core.printable(values[index]):gsub('[\\"]', "\\%0")
            labels[#labels + 1] = ('%s="%s"'):format(label, escaped)
        end
    end
    return labels[1] and "{" .. table.concat(labels, ",") .. "}" or ""
end

---Adds to a series, so that none is written twice.
---@param amount number
---@param ... string? the values of its labels
function Gauge:add(amount, ...)
    local key = self:key(...)
    self.series[key] = (self.series[key] or 0) + amount
end

---Sets an object's series. One that is named twice keeps the lower value.
---@param value 0|1
---@param object kubestatus.Diagnosis
---@param last_label? string
function Gauge:set(value, object, last_label)
    if object.kind == "Pod" and not object.group or not object.name then return end
    local key = self:key(object.namespace, object.kind, object.group, object.name, last_label)
    self.series[key] = math.min(self.series[key] or value, value)
end

---@param counts? table<string, integer> by the value of its one label
function Gauge:add_each(counts)
    for value, count in pairs(counts or {}) do
        self:add(count, value)
    end
end

---@param emit kubestatus.Emit
function Gauge:write(emit)
    if next(self.series) == nil then return end
    emit(("# HELP %s %s\n# TYPE %s gauge\n"):format(self.name, self.help, self.name))
    for _, labels in ipairs(tables.sorted_keys(self.series)) do
        emit(("%s%s %s\n"):format(self.name, labels, json.encode(self.series[labels])))
    end
end

---@alias kubestatus.GaugeMaker fun(name: string, help: string, ...: string): kubestatus.Gauge

---@param view kubestatus.ReportView
---@param gauge kubestatus.GaugeMaker
local function measure_workloads(view, gauge)
    local by_status =
        gauge("workloads", "Workloads by status.", "namespace", "kind", "group", "status")
    local by_cause =
        gauge("workloads_by_cause", "Workloads by cause.", "namespace", "cause", "fault")
    local by_action =
        gauge("workloads_by_action", "Workloads by what the policy said.", "namespace", "action")
    local done =
        gauge("workload_done", "1 if it is done, else 0.", "namespace", "kind", "group", "name")
    local causes = gauge(
        "workload_cause",
        "1 for a workload's cause.",
        "namespace",
        "kind",
        "group",
        "name",
        "cause"
    )
    for _, row in ipairs(view.rows) do
        local state, count = row.state, #row.members
        by_status:add(count, state.namespace, state.kind, state.group, state.status)
        if state.action then by_action:add(count, state.namespace, state.action) end
        for _, member in ipairs(state.cause and row.members or {}) do
            by_cause:add(1, member.namespace, member.cause, member.fault)
        end
        done:set(row.tone == "ok" and 1 or 0, state)
        if state.cause then causes:set(1, state, state.cause) end
    end
    -- A troubled report does not say where its healthy items are, but the sum must hold.
    if view.unlisted > 0 then by_status:add(view.unlisted, nil, nil, nil, "Current") end
end

---@param view kubestatus.ReportView
---@param gauge kubestatus.GaugeMaker
local function measure_warnings(view, gauge)
    local by_warning = gauge("workloads_by_warning", "Workloads by warning.", "namespace", "reason")
    local warnings = gauge(
        "workload_warning",
        "1 for a workload's warning.",
        "namespace",
        "kind",
        "group",
        "name",
        "reason"
    )
    local by_basis = gauge(
        "workloads_by_basis",
        "Workloads that no rule judged.",
        "namespace",
        "kind",
        "group",
        "basis"
    )
    for _, row in ipairs(view.rows) do
        local state = row.state
        for _, reason in ipairs(row.warnings) do
            by_warning:add(#row.members, state.namespace, reason)
            warnings:set(1, state, reason)
        end
        if row.basis then
            by_basis:add(#row.members, state.namespace, state.kind, state.group, row.basis)
        end
    end
end

---@param view kubestatus.ReportView
---@param gauge kubestatus.GaugeMaker
local function measure_incidents(view, gauge)
    local by_cause = gauge("incidents", "Incidents by cause.", "cause", "fault")
    local sizes = gauge(
        "incident_workloads",
        "Workloads that incidents hold up.",
        "cause",
        "root_kind",
        "root_namespace",
        "root_name"
    )
    for _, incident in ipairs(view.incidents) do
        local about, root = incident.about, incident.about.root or {}
        by_cause:add(1, about.cause, about.fault)
        local name = root.kind ~= "Pod" and root.name or nil
        sizes:add(incident.count, about.cause, root.kind, root.namespace, name)
    end
end

---@param report kubestatus.Report
---@param gauge kubestatus.GaugeMaker
local function measure_report(report, gauge)
    local pods = report.pods or {}
    gauge("pods", "Pods by status.", "status"):add_each(pods.by_status)
    gauge("pods_by_phase", "Pods by phase.", "phase"):add_each(pods.by_phase)
    gauge("pods_by_cause", "Pods by cause.", "cause"):add_each(pods.by_cause)
    if report.now then gauge("report_timestamp_seconds", "When it was made."):add(report.now) end
end

---@param result table
---@param gauge kubestatus.GaugeMaker
local function measure_wait(result, gauge)
    gauge("wait_success", "1 if the wait succeeded, else 0."):add(result.code == "ok" and 1 or 0)
    gauge("wait_result", "1 for the way that the wait ended.", "code"):add(1, result.code)
    gauge("wait_duration_seconds", "How long the wait took."):add(result.elapsed or 0)
end

---@type kubestatus.Format
return function(value, emit)
    local view, gauges = View.of(value), {}
    local function gauge(name, help, ...)
        local fields = { name = "kubestatus_" .. name, help = help, labels = { ... }, series = {} }
        gauges[#gauges + 1] = setmetatable(fields, Gauge)
        return fields
    end
    local measure_whole = view.is_wait and measure_wait or measure_report
    measure_whole(value, gauge)
    measure_workloads(view, gauge)
    measure_warnings(view, gauge)
    measure_incidents(view, gauge)
    local missing = gauge("kind_missing", "1 for a kind that could not be read.", "kind")
    for _, kind in ipairs(view.missing) do
        missing:add(1, kind)
    end
    for _, each in ipairs(gauges) do
        each:write(emit)
    end
end
