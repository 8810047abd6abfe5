---Where requests go, and how the server is verified.
local core = require("kubestatus.core")
local files = require("kubestatus.util.files")
local refuse = require("kubestatus.config.refuse")

---@class kubestatus.Endpoint
---@field name string for messages: the address without any user or password
---@field url string what goes before every path
---@field is_secure boolean
---@field ca? string PEM; the only roots that are trusted, if set
---@field insecure? boolean
---@field proxy string empty for none
---@field proxy_name? string
---@field is_local boolean it is reached on loopback
---@field gzip boolean
---@field connect_to? string the real host, when `url` has the TLS server name
---@field host? string the Host header, in that case

local M = {}

-- With these, libcurl accepts a client certificate in memory and then does not send it.
local IGNORES_CERTIFICATE = { GnuTLS = true, NSS = true }
local CANNOT_TAKE = "libcurl %s with %s cannot take %s from memory; build kubestatus with libcurl "
    .. "7.77 or later for OpenSSL, which on Debian and Ubuntu is libcurl4-openssl-dev"

---Raises if the libcurl that is loaded cannot send one, and says which one could.
function M.check_certificate()
    local loaded = core.libcurl()
    -- A libcurl with several TLS libraries puts those that are not in use in brackets.
    if not IGNORES_CERTIFICATE[(loaded.tls or ""):gsub("%b()", ""):match("%a+")] then return end
    refuse(CANNOT_TAKE, loaded.version, loaded.tls, "a client certificate")
end

---The PEM that an entry gives as data or names as a file.
---@param entry table<string, any> a cluster or a user
---@param key string
---@return string?
function M.pem(entry, key)
    local data, path = entry[key .. "-data"], entry[key]
    if data and path then refuse("both %s and %s-data are set; remove one", key, key) end
    if path then
        local content, err = files.read(path)
        data = content or refuse("cannot read the %s %s", key, err)
    end
    if data and not data:find("-----BEGIN ", 1, true) then
        refuse("the %s %s is not PEM, which has a line that starts -----BEGIN", key, path or "data")
    end
    return data
end

---@param cluster table<string, any>
---@param default_scheme string
---@return kubestatus.Endpoint
function M.from_cluster(cluster, default_scheme)
    if not cluster.server then
        refuse("the cluster has no server; set one, as in https://HOST:PORT")
    end
    local endpoint, problem = core.route({
        server = cluster.server,
        default_scheme = default_scheme,
        tls_name = cluster["tls-server-name"],
        proxy_url = cluster["proxy-url"],
        http_proxy = files.variable("HTTP_PROXY") or os.getenv("http_proxy"),
        https_proxy = files.variable("HTTPS_PROXY") or os.getenv("https_proxy"),
        no_proxy = files.variable("NO_PROXY") or os.getenv("no_proxy"),
    })
    if not endpoint then return refuse("%s", problem) end
    local ca = M.pem(cluster, "certificate-authority")
    if ca and cluster["insecure-skip-tls-verify"] then
        refuse("both a certificate authority and insecure-skip-tls-verify are set; remove one")
    end
    local loaded = ca and core.libcurl()
    if loaded and not loaded.takes_ca then
        refuse(CANNOT_TAKE, loaded.version, loaded.tls or "no TLS", "a certificate authority (CA)")
    end
    endpoint.ca, endpoint.insecure = ca, cluster["insecure-skip-tls-verify"]
    -- On loopback, compressing costs more than the bytes that it saves.
    endpoint.gzip = not (cluster["disable-compression"] or endpoint.is_local)
    return endpoint
end

return M
