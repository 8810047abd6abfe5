---Chooses a proxy by Go's rules, which kubectl follows and libcurl does not.
local failure = require("kubestatus.failure")

local M = {}

---@param name string in upper case, which wins over lower
---@return string?
local function variable(name)
    local upper, lower = os.getenv(name), os.getenv(name:lower())
    return upper ~= "" and upper or lower ~= "" and lower or nil
end

---@param number integer
---@param width integer
---@return string
local function binary(number, width)
    return width == 0 and "" or binary(math.floor(number / 2), width - 1) .. number % 2
end

---@param groups string of an IPv6 address, between colons
---@return string?
local function hex_bits(groups)
    local bits = ""
    for group in groups:gmatch("[^:]+") do
        if not group:find("^%x%x?%x?%x?$") then return nil end
        bits = bits .. binary(tonumber(group, 16), 16)
    end
    return bits
end

---@param host string
---@return string? bits 32 or 128 ones and zeros; nil unless it is an IP address
local function address_bits(host)
    if host:find("^%d+%.%d+%.%d+%.%d+$") then
        return (
            host:gsub("(%d+)%.?", function(octet)
                return binary(tonumber(octet) --[[@as integer]], 8)
            end)
        )
    end
    local head, tail = host:match("^(.*)::(.*)$")
    head, tail = hex_bits(head or host), hex_bits(tail or "")
    if not (host:find(":") and head and tail) or #head + #tail > 128 then return nil end
    return head .. ("0"):rep(128 - #head - #tail) .. tail
end

---@param host string with no brackets
---@return boolean
function M.is_loopback(host)
    local bits = address_bits(host) or ""
    return host:lower() == "localhost"
        or (#bits == 32 and bits:sub(1, 8) == binary(127, 8))
        or bits == binary(1, 128)
end

---@param entry string one of NO_PROXY
---@param host string
---@param port string
---@return boolean
local function exempts(entry, host, port)
    if entry == "*" then return true end
    local bits = address_bits(host)
    local network, length = entry:match("^(.*)/(%d+)$")
    if network then
        local prefix = address_bits(network) or ""
        length = math.min(tonumber(length) or 0, 128)
        return bits ~= nil and #bits == #prefix and bits:sub(1, length) == prefix:sub(1, length)
    end
    local name, only_port = entry:match("^%[(.*)%]:(%d+)$")
    if not name then
        name, only_port = entry:match("^([^:]*):(%d+)$")
    end
    name = name or entry
    if only_port and only_port ~= port then return false end
    if bits or address_bits(name) then return bits == address_bits(name) end
    -- "example.com" covers itself and what is under it; ".example.com" only what is under it.
    local suffix = name:match("^%*?(%..*)$") or "." .. name
    return host == name or host:sub(-#suffix) == suffix
end

---@param scheme string
---@param host string
---@param port string
---@return string?
local function from_environment(scheme, host, port)
    if M.is_loopback(host) then return nil end
    for entry in (variable("NO_PROXY") or ""):lower():gmatch("[^,%s]+") do
        if exempts(entry, host:lower(), port) then return nil end
    end
    local proxy = variable(scheme:upper() .. "_PROXY")
    return proxy and not proxy:find("://") and "http://" .. proxy or proxy
end

---@param configured? string `proxy-url`, which beats the environment
---@param scheme string
---@param host string
---@param port string
---@return string? proxy empty for none
---@return string? message
---@return kubestatus.Failure? failure
function M.choose(configured, scheme, host, port)
    local proxy = configured or from_environment(scheme, host, port)
    if not proxy then return "" end
    if proxy:find("^https?://[^%c ]+$") then return proxy end
    -- Go leaves names to a SOCKS proxy, which libcurl calls socks5h.
    local address = proxy:match("^socks5h?://([^%c ]+)$")
    if address then return "socks5h://" .. address end
    return failure.new("config", "the proxy must be an http, https or socks5 URL")
end

return M
