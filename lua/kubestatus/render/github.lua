---Annotations for GitHub Actions. Every line is one whole workflow command, so that no text from a
---cluster can begin another.
local View = require("kubestatus.render.view")
local core = require("kubestatus.core")
local describe = require("kubestatus.util.describe")
local tables = require("kubestatus.util.tables")
local words = require("kubestatus.render.words")

-- A step keeps 10 annotations of each level, and 4,096 characters of a message.
local MOST_PER_LEVEL, LONGEST_MESSAGE, LONGEST_TITLE = 10, 4000, 240
local LONGEST_LINE, MOST_NAMED = 1000, 30

local LEVELS = { "error", "warning", "notice" }

---@class kubestatus.Annotation
---@field level kubestatus.Severity
---@field title string
---@field position? integer among those of its level
---@field incident? kubestatus.ShownIncident
---@field row? kubestatus.Row

---@param text string
---@return string
local function line_of(text)
    return core.without_middle(core.printable(text), LONGEST_LINE)
end

---@param level string
---@param title string
---@param lines string[]
---@return string
local function command(level, title, lines)
    local message = table.concat(tables.map(lines, line_of), "\n")
    message = core.quote(core.without_middle(message, LONGEST_MESSAGE), "github message")
    title = core.quote(core.without_middle(core.printable(title), LONGEST_TITLE), "github property")
    return ("::%s title=%s::%s\n"):format(level, title, message)
end

---The end of a log says most, so that is what is kept.
---@param lines string[] gains as much of it as fits
---@param logs? string
---@return string[] lines
local function with_logs(lines, logs)
    local all, kept = core.lines(logs), {}
    local room = LONGEST_MESSAGE - #table.concat(lines, "\n") - #"\nLogs:"
    for index = #all, 1, -1 do
        local line = line_of("| " .. all[index])
        room = room - #line - 1
        if room < 0 then break end
        table.insert(kept, 1, line)
    end
    if kept[1] then lines[#lines + 1] = "Logs:" end
    return tables.extend(lines, kept)
end

---The log of a step shows no titles, so each message names its subject too.
---@param view kubestatus.ReportView
---@param annotation kubestatus.Annotation
---@return string[]
local function lines_of(view, annotation)
    local row, incident = annotation.row, annotation.incident
    if row then
        local verb = #row.members > 1 and " are " or " is "
        local first = words.full_name(row) .. verb .. row.item.status
        local details = tables.map(words.details(view, row), words.labelled)
        return with_logs(tables.extend({ first }, details), row.item.logs)
    end
    ---@cast incident kubestatus.ShownIncident
    local lines, names, logs = { annotation.title }, {}, nil
    tables.extend(lines, tables.map(words.incident_details(incident), words.labelled))
    for index = 1, math.min(#incident.rows, words.MOST_LISTED) do
        row = incident.rows[index]
        names[index], logs = words.full_name(row), logs or row.item.logs
        for _, line in ipairs(index <= words.MOST_DETAILED and words.details(view, row) or {}) do
            lines[#lines + 1] = names[index] .. ": " .. words.labelled(line)
        end
    end
    names[#names + 1] = words.unlisted(incident)
    lines[#lines + 1] = "Affects: " .. table.concat(names, ", ")
    return with_logs(lines, logs)
end

---@param view kubestatus.ReportView
---@return kubestatus.Annotation[] incidents first, then the worst
local function annotations_of(view)
    local annotations = {}
    for _, incident in ipairs(view.incidents) do
        annotations[#annotations + 1] = {
            level = incident.rows[1].severity or "notice",
            title = words.incident_heading(view, incident),
            incident = incident,
        }
    end
    for _, row in ipairs(view.others) do
        if row.severity then
            local finding = row.item.cause or row.shown_warnings or row.item.status
            local title = words.full_name(row) .. ": " .. finding
            annotations[#annotations + 1] = { level = row.severity, title = title, row = row }
        end
    end
    return annotations
end

---@param level string
---@param titles string[] of the annotations that there was no room for
---@return string
local function overflow(level, titles)
    local title = describe.counted(#titles, "more " .. level)
    local lines = { title .. ":", tables.unpack(titles, 1, math.min(#titles, MOST_NAMED)) }
    if #titles > MOST_NAMED then
        lines[#lines + 1] = ("and %d more"):format(#titles - MOST_NAMED)
    end
    return command(level, title, lines)
end

---@type kubestatus.Format
return function(value, emit)
    local view = View.of(value)
    local annotations, summary_level = annotations_of(view), view.severity
    local counts, left_out = { error = 0, warning = 0, notice = 0 }, {}
    for _, annotation in ipairs(annotations) do
        counts[annotation.level] = counts[annotation.level] + 1
        annotation.position = counts[annotation.level]
    end
    for _, annotation in ipairs(annotations) do
        local level = annotation.level
        local room = MOST_PER_LEVEL - (level == summary_level and 1 or 0)
        -- When there are too many, the last of a level lists the rest.
        if counts[level] <= room or annotation.position < room then
            emit(command(level, annotation.title, lines_of(view, annotation)))
        else
            left_out[level] = tables.extend(left_out[level] or {}, { annotation.title })
        end
    end
    for _, level in ipairs(LEVELS) do
        if left_out[level] then emit(overflow(level, left_out[level])) end
    end
    local summary = tables.extend({ view:headline() }, view:notes())
    emit(command(summary_level, view.is_wait and "kubestatus wait" or "kubestatus report", summary))
end
