-- Where the project is, and which interpreter and build are under test.
--   project.path("examples/pods.json"), project.interpreter, project.build
--   project.command      -- the words that start kubestatus: bin/kubestatus, or project.executable
local shell = require("spec.support.shell")

local M = {}

local this_file = debug.getinfo(1, "S").source:sub(2)
M.root = assert(shell.output({ "realpath", this_file }):match("^(.*)/spec/support/[^/]*$"))

---Makes a path absolute, taking a relative one to start at the project's root.
function M.path(path)
    return path:sub(1, 1) == "/" and path or M.root .. "/" .. path
end

local lua_name = rawget(_G, "jit") and "luajit" or "lua" .. _VERSION:match("%d+%.%d+")

-- Absolute, so that a spec can give a child any PATH.
M.interpreter = shell.output({ "sh", "-c", 'readlink "/proc/$PPID/exe"' })
M.build = os.getenv("KUBESTATUS_BUILD") or "build/" .. lua_name
M.lua_path = ("%s/lua/?.lua;%s/lua/?/init.lua;%s/?.lua"):format(M.root, M.root, M.root)
M.lua_cpath = M.path(M.build) .. "/?.so"
M.lua_env = { LUA_PATH = M.lua_path .. ";;", LUA_CPATH = M.lua_cpath .. ";;" }

local executable = os.getenv("KUBESTATUS_EXECUTABLE")
M.executable = executable and M.path(executable)
M.program = M.executable or M.path("bin/kubestatus")
M.command = M.executable and { M.executable } or { M.interpreter, M.program }

return M
