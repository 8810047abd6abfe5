---Reports and the results of waits as text, for people and for machines.
local check = require("kubestatus.util.check")
local core = require("kubestatus.core")
local json = require("kubestatus.util.json")
local tables = require("kubestatus.util.tables")

---@class kubestatus.RenderOptions
---@field width? integer the columns that a table must fit
---@field color? boolean whether a table has terminal colours

---@alias kubestatus.Emit fun(text: string)
---@alias kubestatus.Format
---| fun(value: table, emit: kubestatus.Emit, options: kubestatus.RenderOptions)

local M = {}

---Each is a module in this folder.
M.FORMATS = { "table", "json", "markdown", "junit", "prometheus", "html", "github" }

local is_format = check.one_of(tables.unpack(M.FORMATS))
local OPTIONS = { width = check.integer_from(1), color = check.boolean }

---@param saved table|string a report or a wait's result, or the JSON of either
---@return table value that has been checked
function M.open(saved)
    return core.check_document(type(saved) == "string" and json.decode(saved) or saved)
end

---Gives `emit` the text in pieces, so that a large report is never held as one string.
---@param value table a report or a wait's result that this library made, or `open` checked
---@param format string
---@param options kubestatus.RenderOptions
---@param emit kubestatus.Emit
function M.write(value, format, options, emit)
    require("kubestatus.render." .. format)(value, emit, options)
end

---@param value table|string a report or a wait's result, or the JSON of either
---@param format? string by default "table"
---@param options? kubestatus.RenderOptions
---@return string text
function M.render(value, format, options)
    check.argument("render", "the report", value, check.table_or_text)
    format = check.argument("render", "the format", format or "table", is_format)
    options = check.options("render", options, OPTIONS)
    local pieces = {}
    M.write(M.open(value), format, options, function(piece)
        pieces[#pieces + 1] = piece
    end)
    return table.concat(pieces)
end

return M
