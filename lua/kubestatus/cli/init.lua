---The command line: parses, runs one command, and turns how it ended into an exit code.
local Session = require("kubestatus.cli.session")
local core = require("kubestatus.core")
local failure = require("kubestatus.util.failure")
local output = require("kubestatus.cli.output")
local parser = require("kubestatus.cli.parser")

local M = {}

local EXIT_CODES = {
    failed = 1,
    input = 2,
    config = 2,
    timeout = 3,
    not_found = 4,
    gone = 4,
    retry = 75,
    aborted = 130,
}
local USAGE, REFUSED, INTERRUPTED, CLOSED_PIPE = 2, 5, 130, 141

---@param arguments string[]
---@return any, string?, kubestatus.Failure?
local function run(arguments)
    local invocation, message, err = parser.parse(arguments)
    if not invocation then return nil, message, err end
    if invocation.text then return output.write(invocation.text, "\n") end
    return invocation.command.run(Session.new(invocation.flags))
end

---@param problem any
---@return integer
local function report_error(problem)
    local text = tostring(problem)
    if failure.is_interrupt(text) then
        output.complain("interrupted")
        return INTERRUPTED
    end
    local is_expected = text:find("not enough memory") or text:find("^kubestatus: ")
    output.complain(is_expected and text:gsub("^kubestatus: ", "") or "internal error: " .. text)
    return USAGE
end

---@param arguments string[]
---@return integer exit_code
function M.main(arguments)
    local has_returned, problem, message, err = pcall(failure.public(run), arguments)
    output.end_progress()
    if not has_returned then return report_error(problem) end
    local write_error, is_closed_pipe = output.flush()
    local signal = core.caught_signal()
    if signal then message = signal == "SIGINT" and "interrupted" or "ended by " .. signal end
    if message and (err or signal) then output.complain(message) end
    if write_error and not is_closed_pipe then
        output.complain("cannot write the output: " .. write_error)
    end
    if signal == "SIGINT" then return INTERRUPTED end
    core.die_of_signal()
    if err then return EXIT_CODES[err.code] or REFUSED end
    return is_closed_pipe and CLOSED_PIPE or write_error and USAGE or 0
end

return M
