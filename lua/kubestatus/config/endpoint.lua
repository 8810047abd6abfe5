---Where requests go, and how the server is verified.
local address = require("kubestatus.config.address")
local failure = require("kubestatus.util.failure")
local files = require("kubestatus.util.files")
local libcurl = require("kubestatus.config.libcurl")
local proxy = require("kubestatus.config.proxy")

---@class kubestatus.Endpoint
---@field name string for messages: the address without any user or password
---@field url string what goes before every path
---@field is_secure boolean
---@field ca? string PEM; the only roots that are trusted, if set
---@field insecure? boolean
---@field proxy string empty for none
---@field proxy_name? string
---@field gzip boolean
---@field connect_to? string the real host, when `url` has the TLS server name
---@field host? string the Host header, in that case

local M = {}

---The PEM that an entry gives as data or names as a file.
---@param entry table<string, any> a cluster or a user
---@param key string
---@return string? pem nil with no failure when there is none
---@return string? message
---@return kubestatus.Failure? failure
function M.pem(entry, key)
    local data, path = entry[key .. "-data"], entry[key]
    if data and path then
        return failure.new("config", ("both %s and %s-data are set; remove one"):format(key, key))
    end
    local problem
    if path then
        data, problem = files.read(path)
    end
    if problem then return failure.new("config", ("cannot read the %s %s"):format(key, problem)) end
    if data and not data:find("-----BEGIN ", 1, true) then
        local message = "the %s %s is not PEM, which has a line that starts -----BEGIN"
        return failure.new("config", message:format(key, path or "data"))
    end
    return data
end

---@param cluster table<string, any>
---@param default_scheme string
---@return kubestatus.Endpoint?, string?, kubestatus.Failure?
function M.from_cluster(cluster, default_scheme)
    if not cluster.server then
        return failure.new("config", "the cluster has no server; set one, as in https://HOST:PORT")
    end
    local url = address.parse(cluster.server, default_scheme)
    if not url or not url.scheme:find("^http") then
        return failure.new("config", "the server must be a URL such as https://HOST:PORT")
    end
    local ca, message, err = M.pem(cluster, "certificate-authority")
    if err then return nil, message, err end
    if ca and cluster["insecure-skip-tls-verify"] then
        message = "both a certificate authority and insecure-skip-tls-verify are set; remove one"
        return failure.new("config", message)
    end
    local problem = ca and libcurl.problem_with_ca()
    if problem then return failure.new("config", problem) end
    local route
    route, message, err = proxy.choose(cluster["proxy-url"], url)
    if err then return nil, message, err end

    local name = url.scheme .. "://" .. url.authority .. url.prefix
    local endpoint = {
        name = name,
        url = name,
        is_secure = url.scheme == "https",
        ca = ca,
        insecure = cluster["insecure-skip-tls-verify"],
        proxy = route and route.url or "",
        proxy_name = route and route.name,
        -- On loopback, compressing costs more than the bytes that it saves.
        gzip = not cluster["disable-compression"] and (route ~= nil or not proxy.is_loopback(url)),
    }
    local tls_name = endpoint.is_secure and cluster["tls-server-name"]
    if not tls_name then return endpoint end
    tls_name = address.url_host(tls_name)
    if not tls_name then return failure.new("config", "tls-server-name must be a host name") end
    endpoint.url = ("https://%s:%s%s"):format(tls_name, url.port, url.prefix)
    endpoint.connect_to = ("::%s:%s"):format(url.host, url.port)
    endpoint.host = url.authority
    return endpoint
end

return M
