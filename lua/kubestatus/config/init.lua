---Finds out where the cluster is and who we are: from options, a kubeconfig or the pod we run in.
local Credentials = require("kubestatus.config.credentials")
local check = require("kubestatus.util.check")
local endpoint = require("kubestatus.config.endpoint")
local files = require("kubestatus.util.files")
local kubeconfig = require("kubestatus.config.kubeconfig")
local refuse = require("kubestatus.config.refuse")
local tables = require("kubestatus.util.tables")

---@class kubestatus.ConnectOptions
---@field kubeconfig? string
---@field context? string
---@field cluster? string the kubeconfig's entry to use, in place of the context's
---@field user? string likewise
---@field namespace? string
---@field server? string with it and none of the four above, no file is read
---@field use_kubeconfig? boolean read the usual files even so, as kubectl does for `--server`
---@field as? string a user to impersonate
---@field as_uid? string
---@field as_groups? string[]
---@field token? string
---@field token_file? string
---@field ca? string PEM
---@field ca_file? string
---@field cert_file? string
---@field key_file? string
---@field insecure? boolean do not verify the server's certificate
---@field tls_server_name? string
---@field proxy? string
---@field service_account_dir? string where a pod's credentials are mounted
---@field runtime? string|fun(fd: integer?, seconds: number)
---@field request_timeout? number|string
---@field max_connections? integer
---@field health? kubestatus.HealthScripts

---A cluster and a user in a kubeconfig's terms, with data decoded and paths resolved.
---@class kubestatus.Profile
---@field cluster? table<string, any>
---@field user table<string, any>
---@field namespace? string
---@field names? {context: string?, cluster: string?} of the kubeconfig's entries

---@class kubestatus.Settings
---@field origin kubestatus.Origin
---@field endpoint kubestatus.Endpoint
---@field credentials kubestatus.Credentials
---@field namespace string

local M = {}

M.OPTIONS = {
    kubeconfig = check.string,
    context = check.string,
    cluster = check.string,
    user = check.string,
    use_kubeconfig = check.boolean,
    as = check.string,
    as_uid = check.string,
    as_groups = check.strings,
    namespace = check.string,
    server = check.string,
    token = check.string,
    token_file = check.string,
    ca = check.string,
    ca_file = check.string,
    cert_file = check.string,
    key_file = check.string,
    insecure = check.boolean,
    tls_server_name = check.string,
    proxy = check.string,
    service_account_dir = check.string,
}

local MAY_BE_EMPTY = { kubeconfig = true, context = true, namespace = true }
local SERVICE_ACCOUNT_DIR = "/var/run/secrets/kubernetes.io/serviceaccount"

local variable = files.variable

---@param folder string
---@return kubestatus.Profile?
local function in_cluster(folder)
    local host, port = variable("KUBERNETES_SERVICE_HOST"), variable("KUBERNETES_SERVICE_PORT")
    if not (host and port and files.read(folder .. "/token")) then return nil end
    local cluster =
        { server = ("https://%s:%s"):format(host:gsub("^[%x.]*:[%x:.]*$", "[%0]"), port) }
    cluster["certificate-authority-data"] = files.read(folder .. "/ca.crt")
    local own = variable("POD_NAMESPACE") or (files.read(folder .. "/namespace") or ""):match("%S+")
    return { cluster = cluster, user = { tokenFile = folder .. "/token" }, namespace = own }
end

---@param given? string
---@return string[] paths
---@return string description
local function kubeconfig_paths(given)
    if given then return { given }, given end
    local listed, home = variable("KUBECONFIG"), variable("HOME")
    if listed then return tables.split(listed, "[^:]+"), ("KUBECONFIG (%s)"):format(listed) end
    if not home then return {}, "KUBECONFIG and HOME (both unset)" end
    return { home .. "/.kube/config" }, ("KUBECONFIG (unset), %s/.kube/config"):format(home)
end

---@param options kubestatus.ConnectOptions
---@return kubestatus.Profile
local function find_profile(options)
    local names_entry = options.kubeconfig or options.context or options.cluster or options.user
    if options.server and not (names_entry or options.use_kubeconfig) then return { user = {} } end
    local paths, looked_in = kubeconfig_paths(options.kubeconfig)
    local profile = kubeconfig.profile(paths, options)
    if profile.cluster or options.server then return profile end
    if options.user then refuse("a user is named, but no cluster; name one, or a context") end

    local folder = options.service_account_dir or SERVICE_ACCOUNT_DIR
    local pod = in_cluster(folder)
    if pod then return tables.merged(pod, { namespace = profile.namespace }) end
    local message = "no cluster is configured: looked in %s, and for a pod's service account in %s;"
        .. " give a kubeconfig whose current context names a cluster"
    if rawget(_G, "ngx") then
        message = message .. ", and mind that nginx hides variables that no env directive names"
    end
    return refuse(message, looked_in, folder)
end

---Options win over a kubeconfig, as kubectl's flags do.
---@param profile kubestatus.Profile
---@param options kubestatus.ConnectOptions
local function apply_options(profile, options)
    local cluster = profile.cluster or {}
    if options.ca or options.ca_file or options.insecure then
        cluster["certificate-authority"] = options.ca_file
        cluster["certificate-authority-data"] = options.ca
        cluster["insecure-skip-tls-verify"] = nil
    end
    -- That name was for the kubeconfig's server.
    if options.server then cluster["tls-server-name"] = nil end
    profile.cluster = tables.merged(cluster, {
        server = options.server,
        ["insecure-skip-tls-verify"] = options.insecure,
        ["tls-server-name"] = options.tls_server_name,
        ["proxy-url"] = options.proxy,
    })
    if options.token or options.token_file or options.cert_file then
        local user = {
            token = options.token,
            tokenFile = options.token_file,
            ["client-certificate"] = options.cert_file,
            ["client-key"] = options.key_file,
        }
        -- Dropping the impersonation would widen the new identity's rights.
        for _, key in ipairs({ "as", "as-uid", "as-groups", "as-user-extra" }) do
            user[key] = profile.user[key]
        end
        profile.user = user
    end
    tables.update(profile.user, {
        as = options.as,
        ["as-uid"] = options.as_uid,
        ["as-groups"] = (options.as_groups or {})[1] and options.as_groups,
    })
end

---@param given kubestatus.ConnectOptions
---@return kubestatus.Settings
function M.load(given)
    local options = tables.merged(given)
    -- An empty string is what an unset variable gives. For kubectl's flags it means the default;
    -- for the rest, a default could be another server or identity than was meant.
    for _, name in ipairs(tables.sorted_keys(M.OPTIONS)) do
        local is_empty = options[name] == ""
        if is_empty and not MAY_BE_EMPTY[name] then refuse("the option %s is empty", name) end
        if is_empty then options[name] = nil end
    end
    if (options.cert_file == nil) ~= (options.key_file == nil) then
        refuse("the options cert_file and key_file go together; give both")
    end
    local profile = find_profile(options)
    apply_options(profile, options)
    -- A bare host in a kubeconfig means http, as in kubectl; as an option it means https.
    local server = endpoint.from_cluster(profile.cluster, options.server and "https" or "http")
    local credentials = Credentials.new(profile, server)
    local namespace = options.namespace or profile.namespace or "default"
    local origin = tables.merged({ server = server.name }, profile.names)
    -- Another address may be another cluster.
    if options.server then origin.cluster = nil end
    return { endpoint = server, credentials = credentials, namespace = namespace, origin = origin }
end

return M
