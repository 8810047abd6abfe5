---The URL of a server or a proxy, in parts.

---@class kubestatus.Address
---@field scheme string
---@field login? string user:password, which no message may show
---@field host string with brackets if it is IPv6
---@field port string
---@field authority string the host, and the port if one was written
---@field prefix string the path, with no trailing slash

local M = {}

local DEFAULT_PORTS = { http = "80", https = "443", socks5 = "1080", socks5h = "1080" }

---@param host string
---@return boolean
function M.is_host(host)
    return (host:find("^[%w._-]+$") or host:find("^%[[%x:.]+%]$")) ~= nil
end

---@param host string a name or an IP address
---@return string host as a URL writes it
function M.bracketed(host)
    return host:find("^[%x:]+:[%x:.]*$") and "[" .. host .. "]" or host
end

---@param text string
---@param default_scheme? string for a bare HOST:PORT
---@return kubestatus.Address?
function M.parse(text, default_scheme)
    local scheme, rest = text:match("^(%w+)://(.*)$")
    local authority, path = (rest or text):match("^([^/?#%c ]*)(/[^?#%c ]*)$")
    authority, path = authority or rest or text, path or ""
    if authority:find("[/?#%c ]") or (not scheme and path:find("[^/]")) then return nil end
    scheme = (scheme or default_scheme or ""):lower()

    local login, place = authority:match("^(.*)@(.*)$")
    place = place or authority
    local host, port = place:match("^(.*):(%d*)$")
    host, port = host or place, (port or "") ~= "" and port or DEFAULT_PORTS[scheme]
    if not (DEFAULT_PORTS[scheme] and M.is_host(host)) or tonumber(port) > 65535 then return nil end
    return {
        scheme = scheme,
        login = login,
        host = host,
        port = port,
        authority = place,
        prefix = (path:gsub("/+", "/"):gsub("/$", "")),
    }
end

return M
