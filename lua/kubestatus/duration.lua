---Durations as Go and kubectl write them.
local tables = require("kubestatus.tables")

local M = {}

local SECONDS = { ns = 1e-9, us = 1e-6, ms = 1e-3, s = 1, m = 60, h = 3600, d = 86400 }

---@param value any seconds, or a string such as "90s" or "1h30m"
---@return number? seconds nil when it is neither, or negative
function M.parse(value)
    if type(value) == "number" then return value >= 0 and value or nil end
    if type(value) ~= "string" or value == "" then return nil end
    if value:find("^%d+%.?%d*$") then return tonumber(value) end
    local total = 0
    local rest = value:gsub("(%d*%.?%d+)(%a+)", function(amount, unit)
        if not SECONDS[unit] then return nil end
        total = total + tonumber(amount) * SECONDS[unit]
        return ""
    end)
    return rest == "" and total or nil
end

local MINUTE, HOUR, DAY, YEAR = 60, 3600, 86400, 365 * 86400

-- Below this many seconds: the unit and its letter, then a smaller unit and its letter.
local AGE_FORMS = {
    { 2 * MINUTE, 1, "s" },
    { 10 * MINUTE, MINUTE, "m", 1, "s" },
    { 3 * HOUR, MINUTE, "m" },
    { 8 * HOUR, HOUR, "h", MINUTE, "m" },
    { 2 * DAY, HOUR, "h" },
    { 8 * DAY, DAY, "d", HOUR, "h" },
    { 2 * YEAR, DAY, "d" },
    { 8 * YEAR, YEAR, "y", DAY, "d" },
    { math.huge, YEAR, "y" },
}

-- Lua formats each number with snprintf, which shows in a table of many thousand rows.
local numerals = tables.lazy(tostring)

---As in kubectl's AGE column.
---@param seconds number
---@return string
function M.age(seconds)
    if seconds < 0 then return seconds <= -2 and "<invalid>" or "0s" end
    local index = 1
    while seconds >= AGE_FORMS[index][1] do
        index = index + 1
    end
    local form = AGE_FORMS[index]
    local text = numerals[math.floor(seconds / form[2])] .. form[3]
    local rest = form[4] and math.floor(seconds % form[2] / form[4]) or 0
    return rest > 0 and text .. numerals[rest] .. form[5] or text
end

---Like `age`, but precise for the short times that a wait takes.
---@param seconds number
---@return string
function M.format(seconds)
    if seconds >= 10 then return M.age(seconds) end
    return (("%.1fs"):format(seconds):gsub("%.0s", "s"))
end

return M
