---Exec credential plugins, as EKS, GKE and AKS use. They run with no shell and block nothing.
local authorization = require("kubestatus.config.authorization")
local clock = require("kubestatus.util.clock")
local core = require("kubestatus.core")
local failure = require("kubestatus.util.failure")
local json = require("kubestatus.json")
local kubeconfig_file = require("kubestatus.config.kubeconfig_file")
local kuberc = require("kubestatus.config.kuberc")
local tables = require("kubestatus.util.tables")

---@class kubestatus.Issued
---@field identity kubestatus.Identity
---@field expires number Unix time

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
local POLL_INTERVAL = 0.005
local STDIN = 0

---@param exec table<string, any>
---@return string? problem
local function problem_in(exec)
    if not exec.command then return "has no command" end
    if exec.apiVersion ~= V1 and exec.apiVersion ~= V1_BETA then
        return ("needs the apiVersion %s or %s"):format(V1, V1_BETA)
    end
    if not MODES[exec.interactiveMode or (exec.apiVersion == V1_BETA and "IfAvailable")] then
        return "needs an interactiveMode: Never, IfAvailable or Always"
    end
    for _, variable in ipairs(exec.env or {}) do
        if not variable.name then return "has an env entry with no name" end
    end
    return nil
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
---@return kubestatus.ExecPlugin?, string?, kubestatus.Failure?
function ExecPlugin.new(profile, server)
    local exec = profile.user.exec
    local problem = problem_in(exec)
    if problem then return failure.new("config", "the user's exec plugin " .. problem) end
    local cluster = exec.provideClusterInfo and cluster_info(profile.cluster, server) or nil
    -- Read with the kubeconfig: a server's worker may lose HOME, and the right to see into it.
    local policy = kuberc.load()
    local plugin = setmetatable({ exec = exec, cluster = cluster, policy = policy }, ExecPlugin)
    return plugin
end

---@param problem string
---@return nil, string, kubestatus.Failure
function ExecPlugin:fail(problem)
    local message = ("the credential plugin %s %s"):format(self.exec.command, problem)
    return failure.new("config", message, { reason = "CredentialPlugin" })
end

---@param interactive boolean
---@return string[]
function ExecPlugin:environment(interactive)
    local values = {}
    for _, variable in ipairs(self.exec.env or {}) do
        values[variable.name] = variable.value or ""
    end
    values.KUBERNETES_EXEC_INFO = json.encode({
        kind = "ExecCredential",
        apiVersion = self.exec.apiVersion,
        spec = { interactive = interactive, cluster = self.cluster },
    })
    local entries = {}
    for name, value in pairs(values) do
        entries[#entries + 1] = name .. "=" .. value
    end
    return entries
end

---@param call kubestatus.Call
---@return kubestatus.PluginRun?, string?, kubestatus.Failure?
function ExecPlugin:start(call)
    local exec = self.exec
    local program, refusal = kuberc.permit(self.policy, exec.command)
    if refusal then return self:fail(refusal) end
    local interactive = exec.interactiveMode ~= "Never" and core.terminal_size(STDIN) ~= nil
    if exec.interactiveMode == "Always" and not interactive then
        return self:fail("needs a terminal on standard input, as its interactiveMode is Always")
    end
    local argv = tables.extend({ program }, exec.args or {})
    local child, problem, is_missing = core.spawn(argv, self:environment(interactive), interactive)
    if is_missing then
        local hint = (exec.installHint or "install it, or give its full path"):gsub("%s+", " ")
        return self:fail("was not found: " .. hint:match("^ ?(.-) ?$"))
    end
    if not child then return self:fail("cannot be run: " .. problem) end
    -- A person who is logging in may take as long as they like.
    local limit = interactive and math.huge or call.connection.request_timeout
    return { child = child, deadline = clock.now() + limit }
end

---Never quotes the output, which is a credential.
---@param outcome kubestatus.ChildOutcome
---@return kubestatus.Issued?, string?, kubestatus.Failure?
function ExecPlugin:read_reply(outcome)
    if outcome.error then return self:fail("failed: " .. outcome.error) end
    if (outcome.exit_code or 0) ~= 0 then
        local problem = "failed with exit code %d; see its standard error, or log in again"
        return self:fail(problem:format(outcome.exit_code))
    end
    local reply = kubeconfig_file.decode(outcome.output)
    local is_same_version = tables.dig(reply, "apiVersion") == self.exec.apiVersion
    if not is_same_version or (reply.kind or "ExecCredential") ~= "ExecCredential" then
        return self:fail("did not print an ExecCredential of " .. self.exec.apiVersion)
    end
    local function field(name)
        local value = tables.dig(reply, "status", name)
        return type(value) == "string" and value ~= "" and value or nil
    end
    local token, expiry = field("token"), field("expirationTimestamp")
    local identity = { certificate = field("clientCertificateData"), key = field("clientKeyData") }
    if (identity.certificate == nil) ~= (identity.key == nil) or not (token or identity.key) then
        return self:fail("gave neither a token nor a certificate with its key")
    end
    identity.authorization = token and authorization.bearer(token)
    if token and not identity.authorization then
        return self:fail("gave a token with a control character")
    end
    local expires = expiry == nil and math.huge or core.parse_time(tostring(expiry))
    if not expires then
        return self:fail("gave an expirationTimestamp that is not an RFC 3339 time")
    end
    return { identity = identity, expires = expires }
end

---@param run kubestatus.PluginRun
---@return kubestatus.ChildOutcome?
local function outcome_of(run)
    run.outcome = run.outcome or run.child:outcome()
    if not run.outcome and clock.now() >= run.deadline then
        run.outcome = { output = "", error = "it did not finish within the request timeout" }
    end
    return run.outcome
end

---Kills a run that is under way.
function ExecPlugin:stop()
    local run = self.running
    self.running = nil
    if run then run.child:close() end
end

---A request that gives up leaves the plugin running for the others.
---@param call kubestatus.Call
---@return kubestatus.Issued?, string?, kubestatus.Failure?
function ExecPlugin:run(call)
    local run, message, err = self.running, nil, nil
    if not run then
        run, message, err = self:start(call)
    end
    if not run then return nil, message, err end
    self.running = run
    while not outcome_of(run) do
        if clock.now() >= call.deadline then
            message = "the credential plugin %s did not finish in time"
            return failure.new("timeout", message:format(self.exec.command))
        end
        message, err = select(2, call:sleep(POLL_INTERVAL))
        if err then return nil, message, err end
    end
    run.child:close()
    if self.running == run then self.running = nil end
    return self:read_reply(run.outcome)
end

return ExecPlugin
