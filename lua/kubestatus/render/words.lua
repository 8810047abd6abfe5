---The phrases that formats share. They hold cluster text, which each format escapes its own way.
local account = require("kubestatus.util.account")
local core = require("kubestatus.core")
local describe = require("kubestatus.util.describe")
local tables = require("kubestatus.util.tables")

local M = {}

local MOST_NAMED = 3

M.SYMBOLS = { failed = "✗", stuck = "!", busy = "…", warned = "✓", ok = "✓" }

---How many of an incident's rows a table lists, and how many are explained where room is short.
M.MOST_LISTED, M.MOST_DETAILED = 10, 3

---@param row kubestatus.Row
---@return string such as "job/migrate" or "12 pods"
function M.subject(row)
    return #row.members == 1 and describe.label(row.item) or describe.counted(#row.members, "pod")
end

---@param row kubestatus.Row
---@return string such as "job/migrate in shop"
function M.full_name(row)
    return M.subject(row) .. (row.item.namespace and " in " .. row.item.namespace or "")
end

---@param counts table<string, integer>
---@param most? integer how many to name
---@return string such as "a (12), b and 3 more"
local function commonest(counts, most)
    local ranked = tables.sorted_keys(counts)
    table.sort(ranked, function(a, b)
        if counts[a] ~= counts[b] then return counts[a] > counts[b] end
        return a < b
    end)
    local names = tables.map(ranked, function(name)
        return counts[name] > 1 and ("%s (%d)"):format(name, counts[name]) or name
    end)
    return describe.some_of(names, most or MOST_NAMED)
end

---Whose pods a row holds, such as "replicaset/web-5d8f (12), pod/debug and 3 more".
---@param row kubestatus.Row
---@param most? integer how many to name
---@return string
function M.members(row, most)
    local counts = {}
    for _, pod in ipairs(row.members) do
        local owner = pod.owner_name and { kind = pod.owner_kind, name = pod.owner_name }
        local label = describe.label(owner or pod)
        counts[label] = (counts[label] or 0) + 1
    end
    return commonest(counts, most)
end

---@param warning kubestatus.Warning
---@return string
local function warning_text(warning)
    local message = warning.message or ""
    return warning.reason .. (message ~= "" and ": " .. describe.excerpt(message) or "")
end

---@param item kubestatus.Diagnosis
---@param tell? fun(item: kubestatus.Diagnosis): string by default its headline
---@return string its cause, or else its message and what it waits on
function M.why(item, tell)
    local _, blocking = core.warnings(item)
    if blocking then return warning_text(blocking) end
    local said = (tell or describe.headline)(item)
    if item.failed_indexes then
        said = said .. "; failed indexes: " .. describe.excerpt(item.failed_indexes)
    end
    local job = item.cause and item.last_job
    return job and ("last job %s: %s"):format(job.name or "", said) or said
end

---@param item kubestatus.Diagnosis
---@return string[] warnings but for those that `why` tells of
function M.warnings(item)
    return tables.map(core.warnings(item), warning_text)
end

---@param lines kubestatus.Line[]
---@param label string
---@param text? string|false
local function add(lines, label, text)
    if text then lines[#lines + 1] = { label = label, text = text } end
end

---What there is to say of a row beyond its columns and its incident.
---@param view kubestatus.ReportView
---@param row kubestatus.Row
---@return kubestatus.Line[]
function M.details(view, row)
    local lines, item, is_group = {}, row.item, #row.members > 1
    local leads = account.leads(item)
    if row.incident then
        add(lines, "Why", item.serving and M.why(item))
        return tables.extend(lines, leads)
    end
    local needs_why = not row.is_done or item.cause or select(2, core.warnings(item))
    if is_group and (needs_why or row.warnings[1]) then
        add(lines, "Pods", "Of " .. M.members(row))
    end
    local detail = account.detail(item, view.told)
    local why = M.why(item, function()
        local end_of_line = detail and not leads[1] and ": " .. describe.excerpt(detail) or ""
        return describe.headline(item) .. end_of_line
    end)
    add(lines, "Why", needs_why and (is_group and ("In pod %s: "):format(item.name) or "") .. why)
    tables.extend(lines, leads)
    add(lines, "Detail", leads[1] and detail and describe.excerpt(detail))
    add(
        lines,
        "Hint",
        needs_why and item.hint and describe.excerpt(item.hint, describe.LONGEST_HINT)
    )
    add(lines, "No logs", item.logs_error and describe.excerpt(item.logs_error))
    for _, text in ipairs(M.warnings(item)) do
        add(lines, "Warning", text)
    end
    return lines
end

---@param view kubestatus.ReportView
---@param incident kubestatus.ShownIncident
---@return string title such as "NodeLost at node/n1"
---@return string[] facts such as "3 workloads", "for 4m" and "infrastructure fault"
function M.incident(view, incident)
    local about, age = incident.about, view:age(incident)
    local facts = { describe.counted(incident.count, "workload") }
    facts[#facts + 1] = age and "for " .. age
    if about.fault and about.fault ~= "unknown" then facts[#facts + 1] = about.fault .. " fault" end
    return about.cause .. (about.root and " at " .. describe.root(about.root) or ""), facts
end

---@param view kubestatus.ReportView
---@param incident kubestatus.ShownIncident
---@return string heading its title and facts
function M.incident_heading(view, incident)
    local title, facts = M.incident(view, incident)
    return title .. ": " .. table.concat(facts, ", ")
end

---With no root, the hint may name one item's container or pod, so that item serves as the example.
---@param incident kubestatus.ShownIncident
---@return kubestatus.Line[]
function M.incident_details(incident)
    local lines, about, first = {}, incident.about, incident.first.item
    if about.root then
        add(lines, "Why", about.detail and describe.excerpt(about.detail))
    else
        add(
            lines,
            "Why",
            ("As in %s: %s"):format(describe.label(first), M.why(first, describe.state))
        )
    end
    for _, row in ipairs(incident.rows) do
        if #row.members > 1 and #lines < MOST_NAMED then
            add(lines, "Pods", ("%s: %s"):format(M.subject(row), M.members(row)))
        end
    end
    -- One root may lack several things, such as two keys of a Secret.
    local hints = { about.hint }
    for _, row in ipairs(about.root and incident.rows or {}) do
        local hint = row.item.hint or ""
        if hint ~= "" and #hints < MOST_NAMED then tables.add_once(hints, hint) end
    end
    for _, hint in ipairs(hints) do
        add(lines, "Hint", describe.excerpt(hint, describe.LONGEST_HINT))
    end
    return lines
end

---@param incident kubestatus.ShownIncident
---@return string? such as "and 26 more; by namespace: shop (20), lab (6)"
function M.unlisted(incident)
    local total, by_namespace = 0, {}
    for index = M.MOST_LISTED + 1, #incident.rows do
        local row = incident.rows[index]
        local namespace = row.item.namespace or "none"
        total = total + #row.members
        by_namespace[namespace] = (by_namespace[namespace] or 0) + #row.members
    end
    if total == 0 then return nil end
    return ("and %d more; by namespace: %s"):format(total, commonest(by_namespace))
end

---@param line kubestatus.Line
---@return string
function M.labelled(line)
    return line.label .. ": " .. line.text
end

---@param step kubestatus.Evidence
---@return string subject
---@return string finding
function M.step(step)
    local subject = step.kind == "Event" and "event" or describe.label(step)
    local separator = step.reason and step.message and ": " or ""
    return subject, (step.reason or "") .. separator .. (step.message or "")
end

return M
