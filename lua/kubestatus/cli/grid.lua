---Text in aligned columns, as kubectl prints it.
local ansi = require("kubestatus.render.ansi")
local core = require("kubestatus.core")
local describe = require("kubestatus.util.describe")
local output = require("kubestatus.cli.output")
local tables = require("kubestatus.util.tables")

---@class kubestatus.Grid
---@field package width integer in columns
---@field package rows string[] the heading first
---@field package is_continued? boolean its heading has been printed
local Grid = {}
Grid.__index = Grid

---@param headings string[]
---@return kubestatus.Grid
function Grid.new(headings)
    return setmetatable({ width = #headings, rows = { core.row(headings, #headings) } }, Grid)
end

---@param row string from `core.row` or `core.pod_row`
function Grid:add_packed(row)
    self.rows[#self.rows + 1] = row
end

---@param cells (string|nil)[] their text is made printable here
function Grid:add(cells)
    self:add_packed(core.row(cells, self.width))
end

---@return boolean
function Grid:is_empty()
    return #self.rows == 1
end

---@param text string
---@return string
local function with_painted_statuses(text)
    local start = text:match("^[^\n]-()STATUS")
    if not start then return text end
    return (
        text:gsub("[^\n]+", function(line)
            local status, rest = line:match("^(%S*)(.*)$", start)
            return line:sub(1, start - 1) .. ansi(status, output.STATUS_STYLES[status]) .. rest
        end)
    )
end

---@return true
function Grid:print()
    local text = core.align(self.rows)
    if output.has_color(output.STDOUT) then text = with_painted_statuses(text) end
    return output.write(self.is_continued and text:match("\n(.*)") or text)
end

---Prints the rows so far and forgets them. The heading is printed once, and columns never shrink.
function Grid:flush()
    if self:is_empty() then return end
    self:print()
    local headings = {}
    for _, row in ipairs(self.rows) do
        local column = 0
        for cell in row:gmatch("([^\t]*)\t") do
            column = column + 1
            local heading = headings[column] or cell
            headings[column] = heading .. (" "):rep(#cell - #heading)
        end
    end
    self.rows, self.is_continued = { core.row(headings, self.width) }, true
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
