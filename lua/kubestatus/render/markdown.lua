---GitHub's Markdown, for a CI summary or a pull request.
local View = require("kubestatus.render.view")
local columns_of = require("kubestatus.render.columns")
local core = require("kubestatus.core")
local describe = require("kubestatus.util.describe")
local tables = require("kubestatus.util.tables")
local words = require("kubestatus.render.words")

-- A comment on GitHub holds 65,536 characters, and nobody reads that far.
local MOST_ROWS, MOST_EXPLAINED, MOST_INCIDENTS = 200, 30, 10

---@param text string
---@return string
local function escape(text)
    return core.quote(text, "markdown")
end

---@param columns kubestatus.Column[]
---@param cell fun(column: kubestatus.Column): string
---@return string
local function table_row(columns, cell)
    return "| " .. table.concat(tables.map(columns, cell), " | ") .. " |\n"
end

---@param view kubestatus.ReportView
---@param rows kubestatus.Row[]
---@param most integer
---@param emit kubestatus.Emit
---@return integer written
local function write_table(view, rows, most, emit)
    local count = math.min(#rows, most)
    local columns = columns_of(view, rows, count)
    emit("\n" .. table_row(columns, function(column)
        return column.title
    end))
    emit(("|---"):rep(#columns) .. "|\n")
    for index = 1, count do
        emit(table_row(columns, function(column)
            return escape(column.cells[index])
        end))
    end
    return count
end

---@param heading string
---@param lines kubestatus.Line[]
---@param emit kubestatus.Emit
local function write_section(heading, lines, emit)
    emit(("\n### %s\n%s"):format(escape(heading), lines[1] and "\n" or ""))
    for _, line in ipairs(lines) do
        -- The label keeps cluster text from the start of a line, where more of it would be markup.
        emit(("- **%s:** %s\n"):format(line.label, escape(line.text)))
    end
end

---@param view kubestatus.ReportView
---@param row kubestatus.Row
---@param emit kubestatus.Emit
local function write_details(view, row, emit)
    local lines, logs = words.details(view, row), core.lines(row.item.logs)
    if lines[1] or logs[1] then write_section(words.full_name(row), lines, emit) end
    if not logs[1] then return end
    emit("\nLogs:\n\n")
    for _, line in ipairs(logs) do
        emit("    " .. core.without_command(core.printable(line)) .. "\n")
    end
end

---@param view kubestatus.ReportView
---@param incident kubestatus.ShownIncident
---@param emit kubestatus.Emit
---@return integer rows written
local function write_incident(view, incident, emit)
    local heading = words.SYMBOLS[incident.state] .. " " .. words.incident_heading(view, incident)
    write_section(heading, words.incident_details(incident), emit)
    local written = write_table(view, incident.rows, words.MOST_LISTED, emit)
    local unlisted = words.unlisted(incident)
    if unlisted then emit(("\n… %s\n"):format(escape(unlisted))) end
    for index = 1, math.min(written, words.MOST_DETAILED) do
        write_details(view, incident.rows[index], emit)
    end
    return written
end

---@param view kubestatus.ReportView
---@param emit kubestatus.Emit
local function write_rows(view, emit)
    local room, rows = MOST_ROWS, view.others
    for _, incident in ipairs(view.incidents) do
        room = room - write_incident(view, incident, emit)
    end
    if not rows[1] then return end
    if view.incidents[1] then emit("\n### Other workloads\n") end
    local left = #rows - write_table(view, rows, room, emit)
    if left > 0 then
        emit(("\nAnd %s, none of them worse.\n"):format(describe.counted(left, "more row")))
    end
    for index = 1, math.min(#rows, MOST_EXPLAINED - #view.incidents) do
        write_details(view, rows[index], emit)
    end
end

---@type kubestatus.Format
return function(value, emit)
    local view = View.of(value, MOST_INCIDENTS)
    emit(("## %s %s\n"):format(words.SYMBOLS[view.state], escape(view:headline())))
    -- A wait's failure comes first; a report is too long for its notes to come last.
    if view.is_wait then write_rows(view, emit) end
    for _, note in ipairs(tables.extend(view:notes(), { describe.origin(value) })) do
        emit("\n" .. escape(note) .. "\n")
    end
    if not view.is_wait then write_rows(view, emit) end
end
