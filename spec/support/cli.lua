-- Runs bin/kubestatus, or any Lua script, on the interpreter and build that the specs run on.
--   cli.run({ "pods" }, { kubeconfig = plane.kubeconfig })   --> { code, stdout, stderr }
--   local child = cli.spawn({ "wait", "job/x" })
--   cli.run({ "job/x" }, { script = "examples/gate.lua" })
--   cli.run({ "pods" }, { descriptors = 256 })               -- under ulimit -n
--   cli.run({ "pods" }, { under = { "nice" } })              -- through another program
-- Other options are those of process.run. Unless told, the child finds no cluster or proxy.
local files = require("spec.support.files")
local lists = require("spec.support.lists")
local process = require("spec.support.process")
local project = require("spec.support.project")

local M = {}

local empty_home

local function environment(options)
    empty_home = empty_home or files.temp_dir()
    local env = {
        KUBESTATUS_BUILD = project.build,
        LD_PRELOAD = os.getenv("LD_PRELOAD") or false,
        HOME = empty_home,
        KUBECONFIG = options.kubeconfig or false,
        KUBERNETES_SERVICE_HOST = false,
        KUBERNETES_SERVICE_PORT = false,
        NO_COLOR = false,
        -- The launcher has to find the modules by itself.
        LUA_PATH = options.script and project.lua_env.LUA_PATH,
        LUA_CPATH = options.script and project.lua_env.LUA_CPATH,
    }
    for _, name in ipairs({ "http_proxy", "https_proxy", "all_proxy", "no_proxy" }) do
        env[name], env[name:upper()] = false, false
    end
    for name, value in pairs(options.env or {}) do
        env[name] = value
    end
    return env
end

function M.spawn(arguments, options)
    options = options or {}
    local runs_scripts = project.executable and { project.executable, "lua" }
        or { project.interpreter }
    local start = options.script and lists.joined(runs_scripts, { project.path(options.script) })
    local argv = lists.joined(options.under or {}, start or project.command, arguments)
    if options.descriptors then
        local limited = { "sh", "-c", 'ulimit -n "$0" && exec "$@"', options.descriptors }
        argv = lists.joined(limited, argv)
    end
    local cwd = options.cwd or project.root
    return process.spawn(argv, { env = environment(options), stdin = options.stdin, cwd = cwd })
end

function M.run(arguments, options)
    return M.spawn(arguments, options):wait(options and options.timeout)
end

return M
