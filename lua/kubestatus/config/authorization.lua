---The value of the Authorization header, and keeping it out of messages.
local core = require("kubestatus.core")
local failure = require("kubestatus.util.failure")

local M = {}

local SHORTEST_SECRET = 8

---@param username? string
---@param password? string
---@return string
function M.basic(username, password)
    return "Basic " .. core.to_base64((username or "") .. ":" .. (password or ""))
end

---@param token string
---@return string?, string?, kubestatus.Failure?
function M.bearer(token)
    if not token:find("%c") then return "Bearer " .. token end
    return failure.new("config", "the token holds a line break or another control character")
end

---A proxy's error page may repeat the request's headers.
---@param text string
---@param header? string
---@return string
function M.redact(text, header)
    if not header then return text end
    local secret, parts, from = header:match(" (.+)$"), {}, 1
    -- By itself, a very short one would be found inside ordinary words.
    if #secret < SHORTEST_SECRET then secret = header end
    while true do
        local first, last = text:find(secret, from, true)
        parts[#parts + 1] = text:sub(from, (first or 0) - 1)
        if not last then return table.concat(parts, "[redacted]") end
        from = last + 1
    end
end

return M
