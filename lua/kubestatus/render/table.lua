---Columns for a terminal, with the reason and a hint under each row that is in trouble.
local View = require("kubestatus.render.view")
local ansi = require("kubestatus.render.ansi")
local cells = require("kubestatus.render.cells")
local core = require("kubestatus.core")
local describe = require("kubestatus.describe")
local words = require("kubestatus.render.words")

local COLORS = { bad = "red", stuck = "yellow", busy = "cyan", ok = "green", faint = "dim" }
local GAP, INDENT, MOST_LINES = "  ", "    ", 8
local NARROWEST = { Namespace = 9, Workload = 16 }
local FIRST_TO_GO = { "For", "Pods", "Namespace", "Cause" }

---@class kubestatus.Screen
---@field emit kubestatus.Emit
---@field width number
---@field color? boolean
local Screen = {}
Screen.__index = Screen

---@param text string
---@param style? string
---@return string
function Screen:paint(text, style)
    return self.color and ansi(text, COLORS[style]) or text
end

---@param prefix string of the first line; the others are indented as far
---@param text string
---@param style? string
function Screen:paragraph(prefix, text, style)
    prefix = cells.width(prefix) * 2 < self.width and prefix or ""
    local margin = cells.width(prefix)
    for index, line in ipairs(cells.wrap(core.printable(text), self.width - margin, MOST_LINES)) do
        self.emit((index == 1 and prefix or (" "):rep(margin)) .. self:paint(line, style) .. "\n")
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

---Names are shortened, and when that is not enough the least telling columns go.
---@param columns kubestatus.SizedColumn[]
---@param room number
local function fit(columns, room)
    for _, column in ipairs(columns) do
        column.width = #column.title
        for index, cell in ipairs(column.cells) do
            column.cells[index] = core.printable(cell)
            column.width = math.max(column.width, cells.width(column.cells[index]))
        end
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

---@param columns kubestatus.SizedColumn[]
---@param index? integer of a row; nil for the titles
---@param tone? kubestatus.Tone
function Screen:row(columns, index, tone)
    local parts, room = {}, self.width
    for _, column in ipairs(columns) do
        local text = index and column.cells[index] or column.title:upper()
        text = cells.clip(text, math.min(column.width, room))
        local is_toned = column.title == "Status" or column.title == "Cause"
        local padding = (" "):rep(column.width - cells.width(text))
        parts[#parts + 1] = self:paint(text, not index and "faint" or is_toned and tone or nil)
        parts[#parts + 1] = padding .. GAP
        room = room - column.width - #GAP
    end
    self.emit(table.concat(parts):gsub(" +$", "") .. "\n")
end

---@param row kubestatus.Row
function Screen:details(row)
    local lines, hint = words.details(row)
    for _, line in ipairs(lines) do
        self:paragraph(INDENT, line)
    end
    if hint then self:paragraph(INDENT .. "→ ", describe.excerpt(hint), "faint") end
    for _, line in ipairs(describe.lines(row.state.logs or "")) do
        self:paragraph(INDENT .. "│ ", line)
    end
end

---@type kubestatus.Format
return function(value, emit, options)
    local view = View.of(value)
    local screen = { emit = emit, width = options.width or math.huge, color = options.color }
    setmetatable(screen, Screen)
    local columns = words.columns(view) --[[@as kubestatus.SizedColumn[] ]]
    if view.rows[1] then
        fit(columns, screen.width)
        screen:row(columns)
        for index, row in ipairs(view.rows) do
            screen:row(columns, index, row.tone)
            screen:details(row)
        end
        emit("\n")
    end
    screen:paragraph(words.SYMBOLS[view.tone] .. " ", view:headline(), view.tone)
    for _, note in ipairs(view:notes()) do
        screen:paragraph("  ", note, "faint")
    end
end
