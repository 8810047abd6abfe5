---Text in aligned columns, as kubectl prints it.
local core = require("kubestatus.core")
local describe = require("kubestatus.util.describe")
local output = require("kubestatus.cli.output")
local tables = require("kubestatus.util.tables")

local Grid = {}

---Prints the rows so far and forgets them. The heading is printed once, and columns never shrink.
---@param grid kubestatus.Grid
---@return string? text nil if it had no rows
function Grid.flush(grid)
    local paint, statuses = output.painter(output.STDOUT), {}
    for status, style in pairs(output.STATUS_STYLES) do
        statuses[status] = paint(status, style)
    end
    local text = grid:take(statuses)
    if text then output.write(text) end
    return text
end

---@generic T
---@param items T[] one for each row
---@param headings string[]
---@param cells_of fun(item: T): table their text is made printable here
function Grid.print_rows(items, headings, cells_of)
    local grid = core.grid(headings)
    for _, item in ipairs(items) do
        grid:add(cells_of(item))
    end
    Grid.flush(grid)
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
