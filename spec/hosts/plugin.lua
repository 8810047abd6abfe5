-- A kubeconfig whose exec plugin runs a shell script and then prints the admin's token. The script
-- is an argument, since a file would be out of reach for a server that has dropped its rights.
--   plugin.kubeconfig(plane, 'echo "starting" >&2')
local json = require("spec.support.json")

local M = {}

local API_VERSION = "client.authentication.k8s.io/v1"

function M.kubeconfig(plane, script)
    local credential =
        { apiVersion = API_VERSION, kind = "ExecCredential", status = { token = plane.token } }
    local exec = {
        apiVersion = API_VERSION,
        interactiveMode = "Never",
        command = "sh",
        args = { "-c", script .. '\nprintf %s "$CREDENTIAL"' },
        env = { { name = "CREDENTIAL", value = json.encode(credential) } },
    }
    return plane:write_kubeconfig({ user = { exec = exec } })
end

return M
