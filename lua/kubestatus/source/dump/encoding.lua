---Text as Windows saves it: with a byte order mark, or in UTF-16.
local core = require("kubestatus.core")
local failure = require("kubestatus.util.failure")
local pieces = require("kubestatus.source.dump.pieces")

local M = {}

local BYTE_ORDER_MARK = "\239\187\191"

---@param text string
---@return string
function M.without_mark(text)
    return text:sub(1, #BYTE_ORDER_MARK) == BYTE_ORDER_MARK and text:sub(#BYTE_ORDER_MARK + 1)
        or text
end

---@param head string
---@return string? encoding nil unless it is UTF-16
local function utf16_of(head)
    if head:find("^\255\254") or head:find("^[\t-~]%z[\t-~]%z") then return "UTF-16LE" end
    if head:find("^\254\255") or head:find("^%z[\t-~]%z[\t-~]") then return "UTF-16BE" end
    return nil
end

---@param head string
---@param bytes kubestatus.Pieces
---@return kubestatus.Pieces? utf8 nil unless the bytes are UTF-16
function M.from_utf16(head, bytes)
    local encoding, held = utf16_of(head), ""
    if not encoding then return nil end
    return pieces.filtered(bytes, {
        pass = function(_, piece)
            local text, rest = core.to_utf8(held .. piece, encoding)
            if not text then
                return failure.new("input", "cannot read the UTF-16 text: " .. rest)
            end
            held = rest
            return text
        end,
        finish = function()
            if held ~= "" then return failure.new("input", "the UTF-16 text is cut off") end
            return ""
        end,
    })
end

return M
