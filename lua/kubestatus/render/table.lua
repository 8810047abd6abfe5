---Tables for a terminal: one for each incident, then the rest, with reasons under their rows.
local View = require("kubestatus.render.view")
local columns_of = require("kubestatus.render.columns")
local core = require("kubestatus.core")
local painter = require("kubestatus.render.ansi")
local words = require("kubestatus.render.words")

local COLORS = { failed = "red", stuck = "yellow", busy = "cyan", warned = "green", ok = "green" }
local PREFIXES = { Pods = "", Why = "", Hint = "→ ", Warning = "warning: " }
local IS_COLORED = { Status = true, Cause = true }
local LINE_STYLES = { Hint = "dim", Warning = "yellow" }
local GAP, INDENT, MOST_LINES = "  ", "    ", 8
local NARROWEST = { Namespace = 9, Workload = 16 }
local FIRST_TO_GO = { "For", "Pods", "Basis", "Warning", "Namespace", "Cause" }

---@class kubestatus.Screen
---@field emit kubestatus.Emit
---@field width number
---@field paint kubestatus.Paint
local Screen = {}
Screen.__index = Screen

---@param prefix string of the first line; the others are indented as far
---@param text string
---@param style? string
function Screen:paragraph(prefix, text, style)
    local margin = core.width(prefix)
    if margin * 2 >= self.width then
        prefix, margin = "", 0
    end
    for index, line in ipairs(core.wrap(core.printable(text), self.width - margin, MOST_LINES)) do
        self.emit((index == 1 and prefix or (" "):rep(margin)) .. self.paint(line, style) .. "\n")
    end
end

---@class kubestatus.SizedColumn: kubestatus.Column
---@field width integer
---@field least integer

---@param columns kubestatus.SizedColumn[]
---@param size "width"|"least"
---@return integer
local function span(columns, size)
    local total = -#GAP
    for _, column in ipairs(columns) do
        total = total + column[size] + #GAP
    end
    return total
end

---Names are shortened, and when that is not enough the least useful columns go.
---@param columns kubestatus.SizedColumn[]
---@param room number
local function fit(columns, room)
    for _, column in ipairs(columns) do
        column.width = math.max(#column.title, core.clean_cells(column.cells))
        column.least = math.min(column.width, NARROWEST[column.title] or column.width)
    end
    for _, title in ipairs(FIRST_TO_GO) do
        for index, column in ipairs(columns) do
            if column.title == title and span(columns, "least") > room then
                table.remove(columns, index)
            end
        end
    end
    for _, column in ipairs(columns) do
        local excess = math.max(0, span(columns, "width") - room)
        column.width = math.max(column.least, column.width - excess)
    end
end

---@param margin string
---@param columns kubestatus.SizedColumn[]
---@param index? integer of a row; nil for the titles
---@param state? kubestatus.State
function Screen:row(margin, columns, index, state)
    local parts, room = { margin }, self.width - #margin
    for _, column in ipairs(columns) do
        local title = column.title
        local cell, width = index and column.cells[index] or title:upper(), column.width
        local text, padding = core.cell(cell, width < room and width or room, width + #GAP)
        local style = not index and "dim"
            or IS_COLORED[title] and COLORS[state]
            or LINE_STYLES[title]
        parts[#parts + 1] = self.paint(text, style)
        parts[#parts + 1] = padding
        room = room - width - #GAP
    end
    self.emit((table.concat(parts):match("^.*[^ ]") or "") .. "\n")
end

---@param lines kubestatus.Line[]
---@param margin string
function Screen:lines(lines, margin)
    for _, line in ipairs(lines) do
        local prefix = PREFIXES[line.label] or line.label .. ": "
        self:paragraph(margin .. prefix, line.text, LINE_STYLES[line.label])
    end
end

---An incident's rows are indented, bounded, and explained only where they differ.
---@param view kubestatus.ReportView
---@param incident? kubestatus.ShownIncident nil for the rows that are in none
function Screen:rows(view, incident)
    local rows, margin = incident and incident.rows or view.others, incident and INDENT or ""
    local count = incident and math.min(#rows, words.MOST_LISTED) or #rows
    local columns = columns_of(view, rows, count) --[[@as kubestatus.SizedColumn[] ]]
    fit(columns, self.width - #margin)
    self:row(margin, columns)
    for index = 1, count do
        local row = rows[index]
        self:row(margin, columns, index, row.state)
        self:lines(words.details(view, row), margin .. INDENT)
        for _, line in ipairs(core.lines(row.item.logs)) do
            self:paragraph(margin .. INDENT .. "│ ", line)
        end
    end
    local unlisted = incident and words.unlisted(incident)
    if unlisted then self:paragraph(INDENT, unlisted, "dim") end
    self.emit("\n")
end

---@type kubestatus.Format
return function(value, emit, options)
    local view = View.of(value)
    local screen =
        { emit = emit, width = options.width or math.huge, paint = painter(options.color) }
    setmetatable(screen, Screen)
    for _, incident in ipairs(view.incidents) do
        local heading = words.incident_heading(view, incident)
        screen:paragraph(words.SYMBOLS[incident.state] .. " ", heading, COLORS[incident.state])
        screen:lines(words.incident_details(incident), INDENT)
        screen:rows(view, incident)
    end
    if view.others[1] then screen:rows(view) end
    screen:paragraph(words.SYMBOLS[view.state] .. " ", view:headline(), COLORS[view.state])
    for _, note in ipairs(view:notes()) do
        screen:paragraph("  ", note, "dim")
    end
end
