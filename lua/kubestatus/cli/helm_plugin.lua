---Helm takes its own flags out of a plugin's command line, even after `--`, and passes them on in
---variables. `--kubeconfig` becomes KUBECONFIG, which is read anyway.
local failure = require("kubestatus.util.failure")
local files = require("kubestatus.util.files")
local tables = require("kubestatus.util.tables")

local M = {}

local VARIABLES = {
    namespace = "HELM_NAMESPACE",
    context = "HELM_KUBECONTEXT",
    server = "HELM_KUBEAPISERVER",
    token = "HELM_KUBETOKEN",
    ca_file = "HELM_KUBECAFILE",
    tls_server_name = "HELM_KUBETLS_SERVER_NAME",
    as = "HELM_KUBEASUSER",
}

local OWN_CONTEXT = "under helm, give --kube-context: the namespace comes from Helm's context"
local OTHER_GATE = "helm takes -n, --kubeconfig and the like from the command after -- too; "
    .. "run kubestatus without helm, or wait only for --release and let that command be helm"
local JOINED = "helm takes the n in %s... for its -n; put a space or = after the flag"

---Another helm reads the same variables, so its release is where the wait looks.
---@param flags table<string, any>
---@return boolean
local function is_gate_on_helm(flags)
    local program = flags.argv[1] or ""
    local is_helm = program == os.getenv("HELM_BIN") or program:match("[^/]*$") == "helm"
    return is_helm and not (flags.targets[1] or flags.filename[1])
end

---@param flags table<string, any> as parsed; it gets those that Helm took
---@param arguments string[] that were parsed
function M.restore_flags(flags, arguments)
    if flags.context then failure.raise("input", OWN_CONTEXT) end
    if flags.argv and not is_gate_on_helm(flags) then failure.raise("input", OTHER_GATE) end
    for _, argument in ipairs(arguments) do
        local start = argument:match("^(%-[^-n])[^=]*n")
        if start then failure.raise("input", JOINED:format(start)) end
    end
    for name, variable in pairs(VARIABLES) do
        flags[name] = flags[name] or files.variable(variable)
    end
    local groups = tables.split(os.getenv("HELM_KUBEASGROUPS") or "", "[^,]+")
    flags.as_groups = tables.extend(flags.as_groups or {}, groups)
    if os.getenv("HELM_KUBEINSECURE_SKIP_TLS_VERIFY") == "true" then flags.insecure = true end
end

return M
