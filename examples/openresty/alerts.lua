-- Keeps the alerts that a cache's on_change raises and clears, and counts them for Prometheus.
-- luacheck: globals ngx
local json = require("kubestatus.json")

local M = {}

-- Only the worker that watches is called back. Any may be asked, and a reload replaces them all.
local firing = ngx.shared.alerts -- as JSON, by uid
local raised = ngx.shared.raised -- counts by cause

local function alert_of(uid)
    local text = firing:get(uid)
    return text and json.decode(text)
end

-- A rollout that is merely under way has no cause, and is not a problem.
function M.problem_of(diagnosis)
    if diagnosis.status == "Failed" or (diagnosis.status ~= "Current" and diagnosis.cause) then
        return diagnosis.cause or diagnosis.reason
    end
end

-- This is the place to call a pager or a chat: it may yield, so cosockets work here.
local function notify(event, alert)
    ngx.log(ngx.NOTICE, "alert ", event, ": ", json.encode(alert))
end

function M.on_change(diagnosis)
    local cause, alert = M.problem_of(diagnosis), alert_of(diagnosis.uid)
    if not cause then
        firing:delete(diagnosis.uid)
        if alert then notify("resolved", alert) end
        return
    end
    local is_new = not alert or alert.cause ~= cause
    alert = {
        workload = diagnosis.kind:lower() .. "/" .. diagnosis.name,
        status = diagnosis.status,
        cause = cause,
        detail = diagnosis.detail,
        hint = diagnosis.hint,
        since = alert and alert.since or ngx.time(),
    }
    firing:set(diagnosis.uid, json.encode(alert))
    if not is_new then return end
    raised:incr(cause, 1, 0)
    notify("firing", alert)
end

function M.list()
    local alerts = json.array()
    for _, uid in ipairs(firing:get_keys(0)) do
        alerts[#alerts + 1] = alert_of(uid)
    end
    table.sort(alerts, function(a, b)
        return a.workload < b.workload
    end)
    return alerts
end

-- A counter also shows the alerts that came and went between two scrapes.
function M.metrics()
    local lines = {
        "# HELP kubestatus_alerts Alerts that are firing.",
        "# TYPE kubestatus_alerts gauge",
        "kubestatus_alerts " .. #M.list(),
        "# HELP kubestatus_alerts_raised_total Alerts raised, by cause.",
        "# TYPE kubestatus_alerts_raised_total counter",
    }
    for _, cause in ipairs(raised:get_keys(0)) do
        local label, count = cause:gsub("[^%w]", "_"), raised:get(cause)
        lines[#lines + 1] = ('kubestatus_alerts_raised_total{cause="%s"} %d'):format(label, count)
    end
    return table.concat(lines, "\n")
end

return M
