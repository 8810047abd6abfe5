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
function Grid:add(row)
    self.rows[#self.rows + 1] = row
end

---@param cells table their text is made printable here
function Grid:add_cells(cells)
    self:add(core.row(cells, self.width))
end

function Grid:clear()
    self.rows = { self.rows[1] }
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
    local function paint(line)
        local status, rest = line:match("^(%S*)(.*)$", start)
        return line:sub(1, start - 1) .. ansi(status, output.STATUS_STYLES[status]) .. rest
    end
    return (text:gsub("[^\n]+", paint))
end

function Grid:print()
    local text = core.align(self.rows)
    if output.has_color(output.STDOUT) then text = with_painted_statuses(text) end
    output.write(self.is_continued and text:match("\n(.*)") or text)
end

---Prints the rows so far and forgets them. The heading is printed once, and columns never shrink.
function Grid:flush()
    if self:is_empty() then return end
    self:print()
    local headings = {}
    for _, row in ipairs(self.rows) do
        for column, cell in ipairs(tables.split(row, "([^\t]*)\t")) do
            local heading = headings[column] or cell
            headings[column] = heading .. (" "):rep(#cell - #heading)
        end
    end
    self.rows, self.is_continued = { core.row(headings, self.width) }, true
end

---@generic T
---@param items T[] one for each row
---@param headings string[]
---@param cells_of fun(item: T): table their text is made printable here
function Grid.print_rows(items, headings, cells_of)
    local grid = Grid.new(headings)
    for _, item in ipairs(items) do
        grid:add_cells(cells_of(item))
    end
    grid:print()
end

---Prints objects with their names, and their namespaces where those differ.
---@param objects table[]
---@param headings string[] of the columns after NAME
---@param cells_of fun(object: any): ...
function Grid.print_objects(objects, headings, cells_of)
    local spans_namespaces = tables.any(objects, function(object)
        return object.namespace ~= objects[1].namespace
    end)
    headings = tables.extend(spans_namespaces and { "NAMESPACE", "NAME" } or { "NAME" }, headings)
    Grid.print_rows(objects, headings, function(object)
        local name = describe.label(object)
        if spans_namespaces then return { object.namespace, name, cells_of(object) } end
        return { name, cells_of(object) }
    end)
end

return Grid
