---The phrases that formats share. They hold cluster text, which each format escapes its own way.
local describe = require("kubestatus.describe")

local M = {}

local MOST_NAMED = 3

M.SYMBOLS = { bad = "✗", stuck = "!", busy = "…", ok = "✓" }

---@param row kubestatus.Row
---@return string such as "job/migrate" or "12 pods"
function M.subject(row)
    return #row.members == 1 and describe.label(row.state) or describe.counted(#row.members, "pod")
end

---@param row kubestatus.Row
---@return string how many pods have its cause
function M.pod_count(row)
    local state = row.state
    local count = state.cause and (state.kind == "Pod" and #row.members or state.affected_pods)
    return count and ("%d"):format(count) or ""
end

---Whose pods a row holds, such as "replicaset/web-5d8f (12), pod/debug and 3 more".
---@param row kubestatus.Row
---@param most? integer how many to name
---@return string
function M.members(row, most)
    local labels, counts = {}, {}
    for _, pod in ipairs(row.members) do
        local label = describe.label(
            pod.owner_name and { kind = pod.owner_kind, name = pod.owner_name } or pod
        )
        if not counts[label] then labels[#labels + 1] = label end
        counts[label] = (counts[label] or 0) + 1
    end
    table.sort(labels, function(a, b)
        if counts[a] ~= counts[b] then return counts[a] > counts[b] end
        return a < b
    end)
    for index, label in ipairs(labels) do
        if counts[label] > 1 then labels[index] = ("%s (%d)"):format(label, counts[label]) end
    end
    return describe.some_of(labels, most or MOST_NAMED)
end

---@param state kubestatus.Diagnosis
---@return string its cause, with the cluster's own words, or else its message
function M.why(state)
    local said = state.cause and describe.state(state)
        or describe.excerpt(state.message or state.reason or state.status)
    return state.last_job and state.cause and ("last job %s: %s"):format(state.last_job.name, said)
        or said
end

---What there is to say of a row beyond its columns.
---@param row kubestatus.Row
---@return string[] lines
---@return string? hint
function M.details(row)
    if row.tone == "ok" and not row.state.cause then return {} end
    local why = M.why(row.state)
    if #row.members == 1 then return { why }, row.state.hint end
    return { "Of " .. M.members(row), ("In pod %s: %s"):format(row.state.name, why) },
        row.state.hint
end

---@param step kubestatus.Evidence
---@return string subject
---@return string finding
function M.step(step)
    local subject = step.kind == "Event" and "event" or describe.label(step)
    local separator = step.reason and step.message and ": " or ""
    return subject, (step.reason or "") .. separator .. (step.message or "")
end

---@class kubestatus.Column
---@field title string
---@field cells string[] one for each row

---The columns of a table, without those that would be empty.
---@param view kubestatus.View
---@return kubestatus.Column[]
function M.columns(view)
    local titles = { "Namespace", "Workload", "Status", "Cause", "Pods", "For", "Action" }
    local cells, is_used = {}, {}
    for index, row in ipairs(view.rows) do
        local state = row.state
        local status = M.SYMBOLS[row.tone] .. " " .. state.status
        local values = { state.namespace or "", M.subject(row), status, state.cause or "" }
        values[5], values[6], values[7] =
            M.pod_count(row), view:age(state) or "", state.action or ""
        for place, value in ipairs(values) do
            cells[place] = cells[place] or {}
            cells[place][index], is_used[place] = value, is_used[place] or value ~= ""
        end
    end
    local columns = {}
    for place, title in ipairs(titles) do
        if is_used[place] then columns[#columns + 1] = { title = title, cells = cells[place] } end
    end
    return columns
end

return M
