---Chooses a proxy by Go's rules, which kubectl follows and libcurl does not.
local address = require("kubestatus.config.address")
local core = require("kubestatus.core")
local files = require("kubestatus.util.files")
local refuse = require("kubestatus.config.refuse")

---@class kubestatus.Proxy
---@field url string for libcurl
---@field name string for messages: it has no password, and says where the proxy was set

local M = {}

---@param name string in upper case, which wins over lower
---@return string?
local function variable(name)
    return files.variable(name) or files.variable(name:lower())
end

local IPV6_LOOPBACK = core.parse_ip("::1")

---@param server kubestatus.Address
---@return boolean
function M.is_loopback(server)
    local ip = server.ip
    if not ip then return server.host:lower() == "localhost" end
    return ip == IPV6_LOOPBACK or (#ip == 4 and ip:byte() == 127)
end

---@param configured? string `proxy-url`, which beats the environment
---@param server kubestatus.Address
---@return kubestatus.Proxy? proxy nil for a direct connection
function M.choose(configured, server)
    local origin = configured and "proxy-url" or server.scheme:upper() .. "_PROXY"
    local text = configured or not M.is_loopback(server) and variable(origin)
    if not text then return nil end
    local no_proxy = not configured and variable("NO_PROXY")
    if no_proxy and require("kubestatus.config.no_proxy")(no_proxy, server) then return nil end
    local url = address.parse(text, not configured and "http" or nil)
    -- Go refuses these characters too. The message must not quote the URL, which has a password.
    if not url or (url.login or ""):find("[^%w._~!$&'()*+,;=:%%-]") then
        local message = "%s must be an http, https or socks5 URL, with any password percent-encoded"
        return refuse(message, origin)
    end
    -- Go leaves names to a SOCKS proxy, which libcurl calls socks5h. Their default ports differ.
    local scheme = url.scheme == "socks5" and "socks5h" or url.scheme
    local login = url.login and url.login .. "@" or ""
    return {
        url = ("%s://%s%s:%s"):format(scheme, login, url.host, url.port),
        name = ("%s://%s (%s)"):format(url.scheme, url.authority, origin),
    }
end

return M
