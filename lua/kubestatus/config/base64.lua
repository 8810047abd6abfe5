---Base64, for the certificates in a kubeconfig.
local M = {}

local ALPHABET = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/"

local VALUES = {}
for index = 1, #ALPHABET do
    VALUES[ALPHABET:byte(index)] = index - 1
end

---@param text string may hold line breaks
---@return string? bytes nil when it is not base64
function M.decode(text)
    text = text:gsub("[\r\n]", "")
    local padding = text:match("^[A-Za-z0-9+/]*(=?=?)$")
    if not padding or #text % 4 ~= 0 then return nil end
    local bytes = text:gsub("....", function(group)
        local a, b, c, d = group:byte(1, 4)
        local bits = ((VALUES[a] * 64 + VALUES[b]) * 64 + (VALUES[c] or 0)) * 64 + (VALUES[d] or 0)
        return string.char(math.floor(bits / 65536), math.floor(bits / 256) % 256, bits % 256)
    end)
    return bytes:sub(1, #bytes - #padding)
end

---@param bytes string
---@return string
function M.encode(bytes)
    return (
        bytes:gsub("..?.?", function(group)
            local a, b, c = group:byte(1, 3)
            local bits, letters = (a * 256 + (b or 0)) * 256 + (c or 0), ""
            for place = 3, 3 - #group, -1 do
                local index = math.floor(bits / 64 ^ place) % 64 + 1
                letters = letters .. ALPHABET:sub(index, index)
            end
            return letters .. ("="):rep(3 - #group)
        end)
    )
end

return M
