---Exec credential plugins, as EKS, GKE and AKS use. They run with no shell and block nothing.
local clock = require("kubestatus.util.clock")
local core = require("kubestatus.core")
local failure = require("kubestatus.util.failure")
local json = require("kubestatus.util.json")
local kubeconfig = require("kubestatus.config.kubeconfig")
local kuberc = require("kubestatus.config.kuberc")
local refuse = require("kubestatus.config.refuse")
local tables = require("kubestatus.util.tables")

---One run of the plugin, which every call that needs a credential meanwhile shares.
---@class kubestatus.PluginRun
---@field child kubestatus.Child
---@field deadline number
---@field outcome? kubestatus.ChildOutcome

---@class kubestatus.ExecPlugin
---@field package exec table<string, any>
---@field package cluster? table what the plugin is told of the cluster
---@field package policy kubestatus.PluginPolicy
---@field package running? kubestatus.PluginRun
local ExecPlugin = {}
ExecPlugin.__index = ExecPlugin

local V1, V1_BETA = "client.authentication.k8s.io/v1", "client.authentication.k8s.io/v1beta1"
local CONFIG_EXTENSION = "client.authentication.k8s.io/exec"
local MODES = { Never = true, IfAvailable = true, Always = true }
local TIMED_OUT = { output = "", error = "it did not finish within the request timeout" }
local POLL_INTERVAL = 0.005
local STDIN = 0

---@param exec table<string, any>
local function check(exec)
    if not exec.command then refuse("the user's exec plugin has no command") end
    if exec.apiVersion ~= V1 and exec.apiVersion ~= V1_BETA then
        refuse("the user's exec plugin needs the apiVersion %s or %s", V1, V1_BETA)
    elseif not MODES[exec.interactiveMode or (exec.apiVersion == V1_BETA and "IfAvailable")] then
        refuse("the user's exec plugin needs an interactiveMode: Never, IfAvailable or Always")
    end
    for _, variable in ipairs(exec.env or {}) do
        if not variable.name then refuse("the user's exec plugin has an env entry with no name") end
    end
end

---@param cluster table<string, any>
---@param server kubestatus.Endpoint
---@return table
local function cluster_info(cluster, server)
    local info = {
        server = cluster.server,
        ["tls-server-name"] = cluster["tls-server-name"],
        ["insecure-skip-tls-verify"] = cluster["insecure-skip-tls-verify"] or nil,
        ["certificate-authority-data"] = server.ca and core.to_base64(server.ca),
        ["proxy-url"] = cluster["proxy-url"],
        ["disable-compression"] = cluster["disable-compression"] or nil,
    }
    for _, extension in ipairs(cluster.extensions or {}) do
        if extension.name == CONFIG_EXTENSION then info.config = extension.extension end
    end
    return info
end

---@param profile kubestatus.Profile
---@param server kubestatus.Endpoint
---@return kubestatus.ExecPlugin
function ExecPlugin.new(profile, server)
    local exec = profile.user.exec
    check(exec)
    local cluster = exec.provideClusterInfo and cluster_info(profile.cluster, server) or nil
    -- Read with the kubeconfig: a server's worker may lose HOME, and the right to see into it.
    return setmetatable({ exec = exec, cluster = cluster, policy = kuberc.load() }, ExecPlugin)
end

---@package
---@param what string a format for the other arguments
function ExecPlugin:fail(what, ...)
    local message = ("the credential plugin %s %s"):format(self.exec.command, what:format(...))
    failure.raise("config", message, { reason = "CredentialPlugin" })
end

---@package
---@param interactive boolean
---@return string[]
function ExecPlugin:environment(interactive)
    local entries = {}
    for _, variable in ipairs(self.exec.env or {}) do
        entries[variable.name] = variable.name .. "=" .. (variable.value or "")
    end
    local info = { kind = "ExecCredential", apiVersion = self.exec.apiVersion }
    info.spec = { interactive = interactive, cluster = self.cluster }
    entries.KUBERNETES_EXEC_INFO = "KUBERNETES_EXEC_INFO=" .. json.encode(info)
    return tables.sorted_values(entries)
end

---@package
---@param call kubestatus.Call
---@return kubestatus.PluginRun
function ExecPlugin:start(call)
    local exec = self.exec
    local program, refusal = kuberc.permit(self.policy, exec.command)
    if refusal then self:fail("%s", refusal) end
    local interactive = exec.interactiveMode ~= "Never" and core.terminal_size(STDIN) ~= nil
    if exec.interactiveMode == "Always" and not interactive then
        self:fail("needs a terminal on standard input, as its interactiveMode is Always")
    end
    local argv = tables.extend({ program }, exec.args or {})
    local child, err, is_missing = core.spawn(argv, self:environment(interactive), interactive)
    if is_missing then
        local hint = (exec.installHint or "install it, or give its full path"):gsub("%s+", " ")
        self:fail("was not found: %s", hint:match("^ ?(.-) ?$"))
    end
    if not child then self:fail("cannot be run: %s", err) end
    -- A person who is logging in may take as long as they like.
    local limit = interactive and math.huge or call.connection.request_timeout
    return { child = child, deadline = clock.now() + limit }
end

---Never quotes the output, which is a credential.
---@package
---@param outcome kubestatus.ChildOutcome
---@return kubestatus.Identity
---@return number expires Unix time
function ExecPlugin:read_reply(outcome)
    local exit_code, version = outcome.exit_code or 0, self.exec.apiVersion
    if outcome.error then self:fail("failed: %s", outcome.error) end
    if exit_code ~= 0 then
        self:fail("failed with exit code %d; see its standard error, or log in again", exit_code)
    end
    local reply = failure.try(kubeconfig.decode, outcome.output)
    local kind = tables.dig(reply, "kind") or "ExecCredential"
    if tables.dig(reply, "apiVersion") ~= version or kind ~= "ExecCredential" then
        self:fail("did not print an ExecCredential of %s", version)
    end
    local function field(name)
        local value = tables.dig(reply, "status", name)
        return type(value) == "string" and value ~= "" and value or nil
    end
    local token, expiry = field("token"), field("expirationTimestamp")
    local certificate, key = field("clientCertificateData"), field("clientKeyData")
    if (certificate == nil) ~= (key == nil) or not (token or key) then
        self:fail("gave neither a token nor a certificate with its key")
    end
    if token and token:find("%c") then self:fail("gave a token with a control character") end
    local expires = expiry and core.parse_time(expiry)
    if expiry and not expires then
        self:fail("gave an expirationTimestamp that is not an RFC 3339 time")
    end
    local header = token and "Bearer " .. token
    return { authorization = header, certificate = certificate, key = key }, expires or math.huge
end

---Kills a run that is under way.
function ExecPlugin:stop()
    local run = self.running
    self.running = nil
    if run then run.child:close() end
end

---A request that gives up leaves the plugin running for the others.
---@param call kubestatus.Call
---@return kubestatus.Identity
---@return number expires Unix time
function ExecPlugin:run(call)
    local run = self.running or self:start(call)
    self.running = run
    while true do
        run.outcome = run.outcome or run.child:outcome()
        if not run.outcome and clock.now() >= run.deadline then run.outcome = TIMED_OUT end
        if run.outcome then break end
        if clock.now() >= call.deadline then
            local message = "the credential plugin %s did not finish in time"
            failure.raise("timeout", message:format(self.exec.command))
        end
        call:sleep(POLL_INTERVAL)
    end
    run.child:close()
    if self.running == run then self.running = nil end
    return self:read_reply(run.outcome)
end

return ExecPlugin
