---Text in aligned columns, as kubectl prints it. Cells are kept by column, to spare tables.
local core = require("kubestatus.core")
local describe = require("kubestatus.describe")
local output = require("kubestatus.cli.output")
local tables = require("kubestatus.tables")

---@class kubestatus.Grid
---@field rows integer the heading included
---@field package columns string[][]
---@field package widths integer[]
---@field package styles table<integer, table<string, string>> by column, then by text
local Grid = {}
Grid.__index = Grid

local GAP = 3
local ROWS_PER_WRITE = 256

local spaces = tables.lazy(function(count)
    return (" "):rep(count)
end)

---@param headings string[]
---@return kubestatus.Grid
function Grid.new(headings)
    local self = setmetatable({ rows = 1, columns = {}, widths = {}, styles = {} }, Grid)
    for index, heading in ipairs(headings) do
        self.columns[index], self.widths[index] = { heading }, #heading
        self.styles[index] = heading == "STATUS" and output.STATUS_STYLES or nil
    end
    return self
end

---@param cells (string|nil)[] may be reused; text is made safe here
function Grid:add(cells)
    local row, columns, widths, printable = self.rows + 1, self.columns, self.widths, core.printable
    self.rows = row
    for index = 1, #columns do
        local cell = printable(cells[index] or "-")
        columns[index][row] = cell
        if #cell > widths[index] then widths[index] = #cell end
    end
end

function Grid:print()
    local columns, widths, last = self.columns, self.widths, #self.columns
    local paint, has_color = output.painter(output.STDOUT), output.has_color(output.STDOUT)
    local parts, count = {}, 0
    for row = 1, self.rows do
        for index = 1, last do
            local cell = columns[index][row]
            local styles = has_color and self.styles[index]
            parts[count + 1] = styles and paint(cell, styles[cell]) or cell
            parts[count + 2] = index == last and "\n" or spaces[widths[index] - #cell + GAP]
            count = count + 2
        end
        if row % ROWS_PER_WRITE == 0 or row == self.rows then
            output.write(table.concat(parts, "", 1, count))
            count = 0
        end
    end
end

---Prints objects with their names, and their namespaces where those may differ.
---@param subjects table[]
---@param headings string[] of the columns after NAME
---@param cells_of fun(subject: any): table
function Grid.print_objects(subjects, headings, cells_of)
    local spans = false
    for _, subject in ipairs(subjects) do
        spans = spans or subject.namespace ~= subjects[1].namespace
    end
    local lead = spans and { "NAMESPACE", "NAME" } or { "NAME" }
    local offset = #lead
    local grid = Grid.new(tables.extend(lead, headings))
    for _, subject in ipairs(subjects) do
        local row, cells = { subject.namespace }, cells_of(subject)
        row[offset] = describe.label(subject)
        for index = 1, #headings do
            row[offset + index] = cells[index]
        end
        grid:add(row)
    end
    grid:print()
end

return Grid
