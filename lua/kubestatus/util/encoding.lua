---Text as Windows saves it: with a byte order mark, or in UTF-16.
local core = require("kubestatus.core")
local failure = require("kubestatus.util.failure")

local M = {}

local BYTE_ORDER_MARK = "\239\187\191"

---@param text string
---@return string
function M.without_mark(text)
    return text:sub(1, 3) == BYTE_ORDER_MARK and text:sub(4) or text
end

---@param head string
---@return string? encoding nil unless it is UTF-16
local function utf16_of(head)
    if head:find("^\255\254") or head:find("^[\t-~]%z[\t-~]%z") then return "UTF-16LE" end
    if head:find("^\254\255") or head:find("^%z[\t-~]%z[\t-~]") then return "UTF-16BE" end
end

---@param head string the start of the bytes
---@return kubestatus.PieceFilter? to_utf8 nil unless they are UTF-16
function M.utf16_decoder(head)
    local encoding, held = utf16_of(head), ""
    if not encoding then return nil end
    return function(piece)
        if not piece and held ~= "" then failure.raise("input", "the UTF-16 text is cut off") end
        local text, rest = core.to_utf8(held .. (piece or ""), encoding)
        held = rest
        return text or failure.raise("input", "cannot read the UTF-16 text: " .. rest)
    end
end

---Decodes UTF-16, which PowerShell writes, and drops a byte order mark.
---@param bytes string
---@return string
function M.to_utf8(bytes)
    local decode = M.utf16_decoder(bytes)
    return M.without_mark(decode and decode(bytes) .. decode(nil) or bytes)
end

return M
