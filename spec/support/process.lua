-- Child processes, none of which outlives this Lua process.
--   local result = process.run({ "sort" }, { stdin = "b\na\n" })   --> { code, stdout, stderr }
--   local child = process.spawn({ "sleep", "60" }); child:signal("INT"); child:wait()
-- Options: env (false unsets a variable), stdin (text), cwd, and for run, timeout (seconds).
-- Death by signal N is code 128 + N.
local files = require("spec.support.files")
local json = require("spec.support.json")
local lists = require("spec.support.lists")
local project = require("spec.support.project")
local shell = require("spec.support.shell")
local socket = require("socket")

local M = { now = socket.gettime, sleep = socket.sleep }

-- The deadline, in seconds, for anything that should happen. It only ends a spec that has failed.
M.PATIENCE = 120

local function poll(probe, timeout)
    local started = M.now()
    while true do
        local value = probe()
        local elapsed = M.now() - started
        if value or elapsed > timeout then return value end
        M.sleep(math.min(0.001 + elapsed / 10, 0.025))
    end
end

---Calls `probe` until it gives a true value, and returns that. An error counts as "not yet"; the
---last one is shown when `timeout` runs out.
function M.eventually(probe, timeout, what)
    timeout = timeout or M.PATIENCE
    local last_error
    local value = poll(function()
        local ok, result = pcall(probe)
        if ok then return result end
        last_error = tostring(type(result) == "table" and result.message or result)
        if last_error:find("interrupted!$") then error(result, 0) end -- Ctrl-C
    end, timeout)
    if value then return value end
    local message = ("waited %g s for %s"):format(timeout, what or "a condition")
    error(last_error and message .. ": " .. last_error or message, 2)
end

local Child = {}
Child.__index = Child

function Child:stdout()
    return files.read(self.folder .. "/stdout") or ""
end

function Child:stderr()
    return files.read(self.folder .. "/stderr") or ""
end

---The exit code, or nil while it runs.
function Child:code()
    return tonumber((files.read(self.folder .. "/code") or ""):match("^(%d+)\n") or "")
end

function Child:running()
    return self:code() == nil
end

---Sends a signal by name, such as "INT" or "STOP".
function Child:signal(name)
    if not self:running() then return end
    shell.output({ "sh", "-c", 'kill -s "$0" "$1"', name, self.pid })
end

---The command and the end of its output, for error messages.
function Child:describe()
    local stdout, stderr = self:stdout():sub(-2000), self:stderr():sub(-2000)
    return ("%s\nstdout: %s\nstderr: %s"):format(self.command, stdout, stderr)
end

---Returns { code, stdout, stderr }. Kills it and raises if it is still running at the timeout.
function Child:wait(timeout)
    timeout = timeout or M.PATIENCE
    local code = poll(function()
        return self:code()
    end, timeout)
    if not code then
        self:signal("KILL")
        error(("still running after %g s: %s"):format(timeout, self:describe()), 2)
    end
    return { code = code, stdout = self:stdout(), stderr = self:stderr() }
end

---Kills it and its children, and returns as wait does.
function Child:stop()
    self:signal("KILL")
    return self:wait()
end

---Like eventually, but gives up at once if the process ends first.
function Child:await(probe, timeout, what)
    local ok, outcome = pcall(M.eventually, function()
        if not self:running() then
            local answered, value = pcall(probe)
            return { value = answered and value }
        end
        local value = probe()
        return value and { value = value }
    end, timeout, what)
    if ok and outcome.value then return outcome.value end
    local problem = ok and ("it ended before %s"):format(what or "a condition") or outcome
    error(("%s\nfrom %s"):format(problem, self:describe()), 2)
end

---Waits until stdout or stderr matches the Lua pattern, and returns the match.
function Child:await_output(pattern, timeout)
    return self:await(function()
        return self:stdout():match(pattern) or self:stderr():match(pattern)
    end, timeout, "output matching " .. pattern)
end

local function env_arguments(options)
    local flags, assignments = { options.cwd and "--chdir=" .. options.cwd or nil }, {}
    for name, value in pairs(options.env or {}) do
        if value then
            assignments[#assignments + 1] = name .. "=" .. value
        else
            flags[#flags + 1] = "--unset=" .. name
        end
    end
    return lists.joined(flags, assignments)
end

---A PATH on which each name runs its command line, with any further arguments.
function M.path_with(programs)
    local folder = files.temp_dir()
    for name, argv in pairs(programs) do
        files.write(folder .. "/" .. name, ('#!/bin/sh\nexec %s "$@"\n'):format(shell.join(argv)))
        shell.output({ "chmod", "+x", folder .. "/" .. name })
    end
    return folder .. ":" .. os.getenv("PATH")
end

function M.spawn(argv, options)
    options = options or {}
    local folder = files.named_temp_dir("process")
    files.write(folder .. "/stdin", options.stdin or "")
    local supervise = { "setsid", "-f", "bash", project.path("spec/support/supervise.sh"), folder }
    local command = lists.joined(supervise, env_arguments(options), argv)
    local pid = assert(tonumber(shell.output(command)), "the specs need bash and setsid")
    return setmetatable({ pid = pid, folder = folder, command = shell.join(argv) }, Child)
end

function M.run(argv, options)
    return M.spawn(argv, options):wait(options and options.timeout)
end

---Runs a command that must succeed, and returns its stdout.
function M.output(argv, options)
    local child = M.spawn(argv, options)
    local result = child:wait(options and options.timeout)
    if result.code ~= 0 then
        error(("exit code %d: %s"):format(result.code, child:describe()), 2)
    end
    return result.stdout
end

---Starts this interpreter, with the project's modules in reach.
function M.spawn_lua(arguments)
    return M.spawn(lists.joined({ project.interpreter }, arguments), { env = project.lua_env })
end

---Saves a function for another process to load. Its upvalues cannot go along, so none may exist.
function M.save_function(fn)
    for index = 1, debug.getinfo(fn, "u").nups do
        local name = debug.getupvalue(fn, index)
        if name ~= "_ENV" then
            error(("pass '%s' as an argument or require it inside the function"):format(name), 3)
        end
    end
    return files.temp_file(string.dump(fn))
end

---Calls `fn` in a new process. Arguments travel as JSON.
function M.spawn_function(fn, ...)
    local program = ([[
        local arguments = require("spec.support.json").decode(%q)
        assert(loadfile(%q))((table.unpack or unpack)(arguments, 1, %d))
    ]]):format(json.encode({ ... }), M.save_function(fn), select("#", ...))
    return M.spawn_lua({ files.temp_file(program) })
end

---The path of a program on PATH, or nil.
function M.which(name)
    local path = shell.output({ "sh", "-c", 'command -v "$0"', name })
    return path ~= "" and path or nil
end

local ports_given = {}

---A loopback port that nothing listens on. It lies below the range that outgoing connections
---draw from, so that it is still free when a server restarts.
function M.free_port()
    local random = assert(io.open("/dev/urandom", "rb"))
    while true do
        local high, low = random:read(2):byte(1, 2)
        local port = 12000 + (high * 256 + low) % 20000
        local listener = not ports_given[port] and socket.bind("127.0.0.1", port)
        if listener then
            listener:close()
            random:close()
            ports_given[port] = true
            return port
        end
    end
end

return M
