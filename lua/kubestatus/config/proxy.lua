---Chooses a proxy by Go's rules, which kubectl follows and libcurl does not.
local address = require("kubestatus.config.address")
local failure = require("kubestatus.failure")

---@class kubestatus.Proxy
---@field url string for libcurl
---@field name string for messages: it has no password, and says where the proxy was set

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
    local before, after = host:match("^(.*)::(.*)$")
    local head, tail = hex_bits(before or host), hex_bits(after or "")
    if not (host:find(":") and head and tail) or #head + #tail > 128 then return nil end
    return head .. ("0"):rep(128 - #head - #tail) .. tail
end

---@param server kubestatus.Address
---@return string
local function bare_host(server)
    return (server.host:match("^%[(.*)%]$") or server.host):lower()
end

---@param server kubestatus.Address
---@return boolean
function M.is_loopback(server)
    local bits = address_bits(bare_host(server)) or ""
    return bare_host(server) == "localhost"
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
    local suffix = name:match("^%*?(%..*)$") or ("." .. name)
    return host == name or host:sub(-#suffix) == suffix
end

---@param server kubestatus.Address
---@return string? url
---@return string? variable_name
local function from_environment(server)
    if M.is_loopback(server) then return nil end
    for entry in (variable("NO_PROXY") or ""):lower():gmatch("[^,%s]+") do
        if exempts(entry, bare_host(server), server.port) then return nil end
    end
    local name = server.scheme:upper() .. "_PROXY"
    return variable(name), name
end

---@param configured? string `proxy-url`, which beats the environment
---@param server kubestatus.Address
---@return kubestatus.Proxy? proxy nil with no failure for a direct connection
---@return string? message
---@return kubestatus.Failure? failure
function M.choose(configured, server)
    local text, variable_name = configured, nil
    if not text then
        text, variable_name = from_environment(server)
    end
    if not text then return nil end
    local origin, url = variable_name or "proxy-url", address.parse(text, variable_name and "http")
    -- libcurl would quote a URL that it cannot read, password and all.
    if not url or (url.login or ""):find("[^%w._~!$&'()*+,;=:%%@-]") then
        local message = "%s must be an http, https or socks5 URL, with any password percent-encoded"
        return failure.new("config", message:format(origin))
    end
    -- Go leaves names to a SOCKS proxy, which libcurl calls socks5h. Their default ports differ.
    local scheme = url.scheme == "socks5" and "socks5h" or url.scheme
    local login = url.login and url.login:gsub("@", "%%40") .. "@" or ""
    return {
        url = ("%s://%s%s:%s"):format(scheme, login, url.host, url.port),
        name = ("%s://%s (%s)"):format(url.scheme, url.authority, origin),
    }
end

return M
