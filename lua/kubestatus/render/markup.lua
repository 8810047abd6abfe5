---Text made safe for HTML and XML.
local core = require("kubestatus.core")
local tables = require("kubestatus.util.tables")

local M = {}

local ENTITIES =
    { ["&"] = "&amp;", ["<"] = "&lt;", [">"] = "&gt;", ['"'] = "&quot;", ["'"] = "&#39;" }

---@param text string
---@return string line that can be content or an attribute's value
function M.escape(text)
    -- U+FFFE and U+FFFF are valid UTF-8, but XML forbids them.
    local line = core.printable(text):gsub("\239\191[\190\191]", "\239\191\189")
    line = line:gsub("[&<>\"']", ENTITIES)
    return (line:gsub("^([%s\128-\255]*):([\128-\255]*:)", "%1&#58;%2"))
end

---@param lines string[]
---@return string
function M.escape_lines(lines)
    return table.concat(tables.map(lines, M.escape), "\n")
end

---Like `string.format` with only `%s`, escaping each value.
---@param template string
---@param ... string|number?
---@return string
function M.fill(template, ...)
    local values, used = { ... }, 0
    local function next_value()
        used = used + 1
        return M.escape(tostring(values[used]))
    end
    return (template:gsub("%%s", next_value))
end

return M
