-- An exec credential plugin that notes each run and prints the replies that it was given.
--   local login = plugin.new({ { token = "first" }, { token = "second" } })   -- the last repeats
--   plane:write_kubeconfig({ user = { exec = login:exec({ args = { "x" } }) } })
--   login:runs()      -- each has arguments, info (KUBERNETES_EXEC_INFO), greeting and stdin
-- A table is an ExecCredential's status, and text is printed as it is. `prelude` is shell code.
local files = require("spec.support.files")
local json = require("spec.support.json")
local objects = require("spec.support.objects")

local M = { V1 = "client.authentication.k8s.io/v1" }

local SCRIPT = [[
#!/bin/sh
here=${0%/*} run=1
while [ -e "$here/$run.info" ]; do run=$((run + 1)); done
printf %s "$KUBERNETES_EXEC_INFO" >"$here/$run.info"
printf %s "$GREETING" >"$here/$run.greeting"
printf '<%s>' "$@" >"$here/$run.arguments"
cat >"$here/$run.stdin"
. "$here/prelude"
while [ ! -e "$here/$run.reply" ]; do run=$((run - 1)); done
cat "$here/$run.reply"
]]

local Plugin = {}
Plugin.__index = Plugin

---The `exec` entry of a kubeconfig's user.
function Plugin:exec(changes)
    return objects.merge({
        apiVersion = M.V1,
        command = self.command,
        interactiveMode = "Never",
        -- The sanitizers would report the shell's leaks.
        env = { { name = "LD_PRELOAD", value = "" }, { name = "GREETING", value = "hello" } },
    }, changes)
end

function Plugin:runs()
    local runs = {}
    while true do
        local stem = ("%s/%d."):format(self.folder, #runs + 1)
        if not files.exists(stem .. "stdin") then return runs end
        runs[#runs + 1] = {
            info = json.decode(files.read(stem .. "info")),
            greeting = files.read(stem .. "greeting"),
            arguments = files.read(stem .. "arguments"),
            stdin = files.read(stem .. "stdin"),
        }
    end
end

local function credential(status)
    return json.encode({ apiVersion = M.V1, kind = "ExecCredential", status = status })
end

function M.new(replies, prelude)
    local command = files.temp_executable(SCRIPT, "login")
    local folder = command:match("^(.*)/")
    files.write(folder .. "/prelude", prelude or "")
    for index, reply in ipairs(replies) do
        local text = type(reply) == "table" and credential(reply) or reply
        files.write(("%s/%d.reply"):format(folder, index), text)
    end
    return setmetatable({ command = command, folder = folder }, Plugin)
end

---A kubeconfig whose plugin runs a shell script and then prints the admin's token. The script is an
---argument, since a file would be out of reach for a server that has dropped its rights.
function M.inline_kubeconfig(plane, script)
    local exec = {
        apiVersion = M.V1,
        interactiveMode = "Never",
        command = "sh",
        args = { "-c", script .. '\nprintf %s "$CREDENTIAL"' },
        env = { { name = "CREDENTIAL", value = credential({ token = plane.token }) } },
    }
    return plane:write_kubeconfig({ user = { exec = exec } })
end

return M
