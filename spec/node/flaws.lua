-- Parts of workloads that scenes of several subjects share.
local workloads = require("spec.node.workloads")

local shell, FOREVER = workloads.shell, workloads.FOREVER

local M = {}

M.SMALL_DISK = { emptyDir = { sizeLimit = "5Mi" } }
M.FILL_DISK = "dd if=/dev/zero of=/data/x bs=1M count=30; "
M.UNTIL_STOPPED = "trap 'exit 0' TERM; sleep 99999 & wait"
M.NO_CONFIG_MAP = workloads.with_volume(FOREVER, { configMap = { name = "settings" } })
M.NO_SECRET = { shell(FOREVER, { envFrom = { { secretRef = { name = "database" } } } }) }
M.WRONG_TAG = { shell(FOREVER, { image = "registry.test/box:2" }) }
M.BAD_HOOK = { lifecycle = { postStart = { exec = { command = { "false" } } } } }
M.LISTEN = "exec httpd -f -p 8080"
M.OPEN_PORT = { tcpSocket = { port = 8080 }, periodSeconds = 2 }
M.CLOSED_PORT = { tcpSocket = { port = 80 }, periodSeconds = 3, failureThreshold = 2 }

return M
