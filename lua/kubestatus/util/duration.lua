---Durations as Go and kubectl write them.
local core = require("kubestatus.core")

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

---As in kubectl's AGE column.
M.age = core.age

---Like `age`, but precise for the short times that a wait takes.
---@param seconds number
---@return string
function M.format(seconds)
    if seconds >= 10 then return M.age(seconds) end
    return (("%.1fs"):format(seconds):gsub("%.0s", "s"))
end

return M
