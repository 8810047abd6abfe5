---What people are told of a diagnosis under its headline, in every format: the setting to check,
---what changed, and then the cluster's own words, once.
local core = require("kubestatus.core")
local describe = require("kubestatus.util.describe")
local tables = require("kubestatus.util.tables")

---A line of an explanation. Each format has its own way to show the label.
---@class kubestatus.Line
---@field label "Pods"|"Why"|"Check"|"Changed"|"Detail"|"Warning"|"Hint"|"No logs"
---@field text string

---By a long detail, the label of the object that one output gave it for.
---@alias kubestatus.Told table<string, string>

local M = {}

local MOST_CHANGES, LONGEST_VALUE, MOST_FINE = 4, 120, 10
-- Text of this many bytes is worth saying only once.
local LONG = 60

---@param value? string
---@return string
local function value_text(value)
    return value == "" and '""' or describe.excerpt(value or "unset", LONGEST_VALUE)
end

---@param change kubestatus.TemplateChange
---@return string such as "containers[app].image web:1 → web:2" or "volumes[data] (added)"
local function change_text(change)
    local how = change.added and " (added)" or change.removed and " (removed)" or ""
    if change.from or change.to then
        how = (" %s → %s"):format(value_text(change.from), value_text(change.to))
    end
    return describe.excerpt(change.path) .. how
end

---@param diagnosis kubestatus.Diagnosis
---@param most? integer how many changes to name
---@return kubestatus.Line[] leads the field, unless a change shows it, and the first changes
function M.leads(diagnosis, most)
    local lines, field, changes = {}, diagnosis.field, diagnosis.changes or {}
    local message = field and field.message ~= diagnosis.detail and field.message
    local aside = message and " (" .. describe.excerpt(message) .. ")" or ""
    for index = 1, math.min(#changes, most or MOST_CHANGES) do
        local change = changes[index]
        lines[index] = { label = "Changed", text = change_text(change) }
        if field and field.path == change.path and (field.value or change.to) == change.to then
            lines[index].text, field = lines[index].text .. aside, nil
        end
    end
    local last, rest = lines[#lines], #changes - #lines
    if rest > 0 then last.text = last.text .. ", and " .. describe.counted(rest, "more change") end
    if not field then return lines end
    local value = field.value and " = " .. value_text(field.value) or ""
    local text = describe.excerpt(field.path) .. value .. aside
    return tables.extend({ { label = "Check", text = text } }, lines)
end

---An error is wrapped anew by each part that passes it on, so it is the end that repeats.
---@param text? string
---@param said table<string, boolean> the ends of earlier texts; it gains those of this one
---@return string? start what comes before the longest end that has been said, if anything does
function M.unsaid(text, said)
    return core.unsaid(text, said, LONG)
end

---@param diagnosis kubestatus.Diagnosis
---@return kubestatus.Evidence[] evidence without what the detail, or an earlier step, says
function M.evidence(diagnosis)
    local said, detail = {}, M.detail(diagnosis)
    if detail then said[M.unsaid(detail, said)] = true end
    return tables.map(diagnosis.evidence or {}, function(step)
        local message = M.unsaid(step.message, said)
        return { kind = step.kind, name = step.name, reason = step.reason, message = message }
    end)
end

---@param diagnosis kubestatus.Diagnosis
---@param told? kubestatus.Told which gains it
---@return string? detail or, for a long one that has been told, where it was
function M.detail(diagnosis, told)
    local detail = diagnosis.cause and diagnosis.detail
    -- The kubelet's back-off says nothing that the headline does not.
    if detail and detail:find("^back%-off %S+ restarting failed container") then return nil end
    if not (detail and told and #detail >= LONG) then return detail end
    if told[detail] then return "the same as for " .. told[detail] end
    told[detail] = describe.label(diagnosis)
    return detail
end

---All of it in one line, for a message.
---@param diagnosis kubestatus.Diagnosis
---@param told? kubestatus.Told
---@return string
function M.line(diagnosis, told)
    local text, detail = describe.headline(diagnosis), M.detail(diagnosis, told)
    for _, lead in ipairs(M.leads(diagnosis, 1)) do
        text = ("%s; %s %s"):format(text, lead.label:lower(), lead.text)
    end
    return detail and text .. ": " .. describe.excerpt(detail) or text
end

---For a message that is shown beside the whole account.
---@param message string
---@param diagnosis kubestatus.Diagnosis
---@return string message without the detail, if that is long
function M.abridged(message, diagnosis)
    local detail = M.detail(diagnosis)
    if not (detail and #detail >= LONG) then return message end
    local from, to = message:find(": " .. describe.excerpt(detail), 1, true)
    return from and message:sub(1, from - 1) .. message:sub(to + 1) or message
end

---@param diagnoses kubestatus.Diagnosis[] several that are fine
---@return string
function M.fine(diagnoses)
    local names = describe.some_of(diagnoses, MOST_FINE, describe.label)
    return core.printable(("%d objects are Current: %s"):format(#diagnoses, names))
end

---@param diagnoses kubestatus.Verdict[]
---@return string? note that names each Helm release, and the revision that was judged
function M.releases(diagnoses)
    local lines = {}
    for _, diagnosis in ipairs(diagnoses) do
        local release = diagnosis.in_release
        local line = release and ("Release %s, revision %d"):format(release.name, release.revision)
        if line then tables.add_once(lines, line) end
    end
    return lines[1] and core.printable(table.concat(lines, "; "))
end

---@param code string a wait's
---@param diagnoses kubestatus.Diagnosis[]
---@return boolean whether it has failed, and none of them shows that
function M.is_unexplained(code, diagnoses)
    for _, diagnosis in ipairs(diagnoses) do
        if not diagnosis.done then return false end
    end
    return code ~= "ok"
end

return M
