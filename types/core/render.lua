---@meta _
---What output formats need: terminal cells, quoting, and the fixed parts of the HTML page.
-- luacheck: ignore 241 (a class is declared by a table that nothing reads)

---@class kubestatus.core
local core = {}

---@param text string valid UTF-8, as for the next three
---@return integer cells that it takes on a terminal
function core.width(text) end

---@param text string
---@param room number
---@return string start as much as fits, with "…" for the rest
function core.clip(text, room) end

---Makes each cell safe to print.
---@param cells string[]
---@return integer width of the widest
function core.clean_cells(cells) end

---@param text string
---@param room number
---@param width integer
---@return string clipped to the room
---@return string spaces that then fill the width
function core.cell(text, room, width) end

---Like `clip`, but for a message, whose end matters most.
---@param text string
---@param room number
---@return string
function core.shorten(text, room) end

---@param text string
---@param room number
---@param most integer lines; the last skips to the end
---@return string[] lines none of which starts as a command to a CI runner does
function core.wrap(text, room, most) end

---@param text string which for GitHub must be printable lines already
---@param syntax "markup"|"markdown"|"metric label"|"github message"|"github property"
---@return string text in which nothing is that syntax
function core.quote(text, syntax) end

---Like `string.format` with only `%s`, quoting each value for HTML and XML.
---@param template string
---@param ... string|number|string[]? a list is of lines
---@return string
function core.fill_markup(template, ...) end

---@param name string of a file in csrc/render/page
---@return string content
function core.page_file(name) end
