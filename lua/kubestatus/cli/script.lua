---`kubestatus lua`: runs a user's script as the `lua` program would, with our modules loaded.
local output = require("kubestatus.cli.output")
local tables = require("kubestatus.util.tables")

local M = {}

local RAISED, UNREADABLE, INTERRUPTED = 1, 2, 130

---@param problem any
---@return string text with the script's own part of the stack
local function with_traceback(problem)
    return (debug.traceback(tostring(problem), 2):gsub("^(.*)\n[^\n]*'xpcall'.*", "%1"))
end

---@param arguments string[] `lua`, the script's path or `-`, and its arguments
---@return integer exit_code
function M.run(arguments)
    local path, own = arguments[2], { tables.unpack(arguments, 3) }
    local script, problem = loadfile(path ~= "-" and path or nil, "t")
    if not script then
        output.complain(problem --[[@as string]])
        return UNREADABLE
    end
    own[0] = path
    rawset(_G, "arg", own)
    rawset(_G, "kubestatus", require("kubestatus"))
    rawset(_G, "cjson", require("cjson"))
    local has_returned, trace = xpcall(script, with_traceback, tables.unpack(own))
    if has_returned then return 0 end
    local is_interrupt = (": " .. trace):find("^[^\n]*: interrupted!\n") -- the interpreter's words
    io.stderr:write("kubestatus: ", is_interrupt and "interrupted" or trace, "\n")
    return is_interrupt and INTERRUPTED or RAISED
end

return M
