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
local ESCAPES = { ["%"] = "%25", ["\n"] = "%0A", [":"] = "%3A", [","] = "%2C" }

---@class kubestatus.Annotation
---@field level "error"|"warning"|"notice"
---@field title string
---@field incident? kubestatus.ShownIncident
---@field row? kubestatus.Row

---@param text string
---@return string
local function line_of(text)
    return describe.without_middle(core.printable(text), LONGEST_LINE)
end

---@param level string
---@param title string
---@param lines string[]
---@return string
local function command(level, title, lines)
    local safe = {}
    for index, line in ipairs(lines) do
        safe[index] = line_of(line)
    end
    local message = describe.without_middle(table.concat(safe, "\n"), LONGEST_MESSAGE)
    return ("::%s title=%s::%s\n"):format(
        level,
        (describe.without_middle(core.printable(title), LONGEST_TITLE):gsub("[%%:,]", ESCAPES)),
        (message:gsub("[%%\n]", ESCAPES))
    )
end

---@param details kubestatus.Line[]
---@param lines string[] gains them
---@return string[] lines
local function with_details(lines, details)
    for _, line in ipairs(details) do
        lines[#lines + 1] = line.label .. ": " .. line.text
    end
    return lines
end

---The end of a log says most, so that is what is kept.
---@param lines string[] gains as much of it as fits
---@param logs? string
---@return string[] lines
local function with_logs(lines, logs)
    local all, kept = describe.lines(logs or ""), {}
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
---@param annotation kubestatus.Annotation
---@return string[]
local function lines_of(annotation)
    local row, incident = annotation.row, annotation.incident
    if row then
        local verb = #row.members > 1 and " are " or " is "
        local first = words.full_name(row) .. verb .. row.state.status
        return with_logs(with_details({ first }, words.details(row)), row.state.logs)
    end
    ---@cast incident kubestatus.ShownIncident
    local names = {}
    for index = 1, math.min(#incident.rows, words.MOST_LISTED) do
        names[index] = words.full_name(incident.rows[index])
    end
    names[#names + 1] = words.unlisted(incident)
    local lines = with_details({ annotation.title }, words.incident_details(incident))
    return tables.extend(lines, { "Affects: " .. table.concat(names, ", ") })
end

---@param view kubestatus.ReportView
---@param row kubestatus.Row
---@return "error"|"warning"|"notice"|nil
local function level_of(view, row)
    if row.tone == "bad" then return "error" end
    if row.tone == "ok" then
        return words.warning_reasons(row) and "warning" or row.state.cause and "notice" or nil
    end
    -- What is unfinished is to blame for a wait's end, unless something else has failed.
    if view.is_wait then return view.rows[1].tone == "bad" and "warning" or "error" end
    return (row.tone == "stuck" or row.warnings[1]) and "warning" or "notice"
end

---@param view kubestatus.ReportView
---@return kubestatus.Annotation[] incidents first, then the worst
local function annotations_of(view)
    local annotations = {}
    for _, incident in ipairs(view.incidents) do
        annotations[#annotations + 1] = {
            level = level_of(view, incident.rows[1]) or "notice",
            title = words.incident_heading(view, incident),
            incident = incident,
        }
    end
    for _, row in ipairs(view.others) do
        local level = level_of(view, row)
        if level then
            local finding = row.state.cause or words.warning_reasons(row) or row.state.status
            local title = words.full_name(row) .. ": " .. finding
            annotations[#annotations + 1] = { level = level, title = title, row = row }
        end
    end
    return annotations
end

---@param view kubestatus.ReportView
---@return string level
---@return string[] lines
local function summary_of(view)
    local lines, value = tables.extend({ view:headline() }, view:notes()), view.value
    if view.is_wait then return value.code == "ok" and "notice" or "error", lines end
    return (value.refused or value.warnings) and "warning" or "notice", lines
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
    local annotations, summary_level, summary = annotations_of(view), summary_of(view)
    local room, waiting, left_out = {}, {}, {}
    for _, level in ipairs(LEVELS) do
        room[level] = MOST_PER_LEVEL - (level == summary_level and 1 or 0)
        waiting[level], left_out[level] = 0, {}
    end
    for _, annotation in ipairs(annotations) do
        waiting[annotation.level] = waiting[annotation.level] + 1
    end
    for _, annotation in ipairs(annotations) do
        local level = annotation.level
        -- The last place of a level goes to the list of those that have none.
        if room[level] > 1 or waiting[level] == 1 then
            room[level], waiting[level] = room[level] - 1, waiting[level] - 1
            emit(command(level, annotation.title, lines_of(annotation)))
        else
            table.insert(left_out[level], annotation.title)
        end
    end
    for _, level in ipairs(LEVELS) do
        if left_out[level][1] then emit(overflow(level, left_out[level])) end
    end
    emit(command(summary_level, view.is_wait and "kubestatus wait" or "kubestatus report", summary))
end
