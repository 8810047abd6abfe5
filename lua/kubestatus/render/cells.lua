---Measures, cuts and wraps text by the cells that it takes on a terminal. It must be valid UTF-8.
local core = require("kubestatus.core")

local M = {}

local CHARACTER = "[^\128-\191][\128-\191]*"

-- East Asian scripts, full-width forms and emoji. UTF-8 sorts as its code points do.
local WIDE = {
    { 0xE18480, 0xE1859F },
    { 0xE28C9A, 0xE28FBF },
    { 0xE29880, 0xE29C92 },
    { 0xE29C98, 0xE29EBF },
    { 0xE2AC9B, 0xED9EA3 },
    { 0xEFA480, 0xEFABBF },
    { 0xEFB890, 0xEFBDA0 },
    { 0xEFBFA0, 0xEFBFA6 },
}

---Errs on the wide side, which only leaves a line short.
---@param character string
---@return integer
local function width_of(character)
    if #character ~= 3 then return #character == 4 and 2 or 1 end
    local a, b, c = character:byte(1, 3)
    local bytes = (a * 256 + b) * 256 + c
    for _, range in ipairs(WIDE) do
        if bytes >= range[1] and bytes <= range[2] then return 2 end
    end
    return 1
end

---@param text string
---@return integer
function M.width(text)
    if not text:find("[\128-\255]") then return #text end
    local width = 0
    for character in text:gmatch(CHARACTER) do
        width = width + width_of(character)
    end
    return width
end

---@param text string
---@param room number
---@return string start as much as fits
local function head(text, room)
    for position, character in text:gmatch("()(" .. CHARACTER .. ")") do
        room = room - width_of(character)
        if room < 0 then return text:sub(1, position - 1) end
    end
    return text
end

---@param text string
---@param room number
---@return string
function M.clip(text, room)
    if M.width(text) <= room then return text end
    return room < 1 and "" or head(text, room - 1) .. "…"
end

---Like `clip`, but for a message, whose end matters most.
---@param text string
---@param room number
---@return string
function M.shorten(text, room)
    local excess = M.width(text) - room + 1
    if excess <= 1 or room < 1 then return M.clip(text, room) end
    local start = head(text, (room - 1) / 2)
    local rest = text:sub(#start + 1)
    -- One cell more, in case a wide character straddles the cut.
    local cut = head(rest, excess)
    if M.width(cut) < excess then cut = head(rest, excess + 1) end
    return start .. "…" .. rest:sub(#cut + 1)
end

---No line starts as a command to a CI runner does.
---@param text string
---@param room number
---@param most integer lines; the last skips to the end
---@return string[]
function M.wrap(text, room, most)
    local lines = {}
    text = core.without_command(text)
    while #lines < most - 1 and M.width(text) > room do
        local line = head(text, room + 1):match("^(.*%S) ")
        if not line or M.width(line) < room / 2 then line = head(text, room) end
        lines[#lines + 1] = line
        text = core.without_command(text:sub(#line + 1):match("^ *(.*)$"))
    end
    lines[#lines + 1] = M.shorten(text, room)
    return lines
end

return M
