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
local OTHER_COMMAND = "helm would take -n, --kubeconfig and the like from the command after --; "
    .. "run kubestatus without helm, or let that command be helm"

---@param flags table<string, any> as parsed; it gets those that Helm took
function M.restore_flags(flags)
    if flags.context then failure.raise("input", OWN_CONTEXT) end
    -- Another helm reads the same variables, so it loses nothing.
    local program = flags.argv and flags.argv[1]
    if program and program ~= os.getenv("HELM_BIN") and program:match("[^/]*$") ~= "helm" then
        failure.raise("input", OTHER_COMMAND)
    end
    for name, variable in pairs(VARIABLES) do
        flags[name] = flags[name] or files.variable(variable)
    end
    local groups = tables.split(os.getenv("HELM_KUBEASGROUPS") or "", "[^,]+")
    flags.as_groups = tables.extend(flags.as_groups or {}, groups)
    if os.getenv("HELM_KUBEINSECURE_SKIP_TLS_VERIFY") == "true" then flags.insecure = true end
end

return M
