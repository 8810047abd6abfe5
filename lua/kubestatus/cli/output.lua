---Results on stdout; progress and errors on stderr.
local core = require("kubestatus.core")
local describe = require("kubestatus.util.describe")
local json = require("kubestatus.util.json")
local painter = require("kubestatus.render.ansi")

local M = { STDOUT = 1, STDERR = 2 }

local BROKEN_PIPE = 32
local MOST_NAMED = 3

M.STATUS_STYLES = {
    Current = "green",
    Failed = "red",
    InProgress = "yellow",
    Terminating = "yellow",
    NotFound = "yellow",
}

local write_error, write_errno
local progress_lines = 0

---@param fd integer
---@return integer? columns nil unless it is a terminal that understands escapes
---@return integer? rows
function M.terminal(fd)
    if os.getenv("TERM") == "dumb" then return nil end
    return core.terminal_size(fd)
end

---@param fd integer
---@return boolean
function M.has_color(fd)
    return M.terminal(fd) ~= nil and (os.getenv("NO_COLOR") or "") == ""
end

---@param fd? integer nil for a file
---@return kubestatus.Paint
function M.painter(fd)
    return painter(fd ~= nil and M.has_color(fd))
end

---Replaces the lines that were last shown on the terminal's stderr. Each must fit its width.
---@param lines string[]
function M.show_progress(lines)
    local erase = progress_lines > 0 and ("\r\27[%dA\27[J"):format(progress_lines) or ""
    progress_lines = #lines
    io.stderr:write(erase .. table.concat(lines, "\n") .. (#lines > 0 and "\n" or ""))
end

function M.end_progress()
    if progress_lines > 0 then M.show_progress({}) end
end

---@param ... string
function M.write(...)
    M.end_progress()
    if not write_error then
        write_error, write_errno = select(2, io.stdout:write(...))
    end
end

---@param text string
function M.line(text)
    M.write(text, "\n")
end

---@param value table
function M.json(value)
    json.write(value, M.write, "")
    M.line("")
end

---@param format string
---@param answers table[]
---@param print_table fun(answers: table[])
function M.answers(format, answers, print_table)
    if format == "json" then return M.json(json.array(answers)) end
    if #answers == 0 then return M.complain("nothing was found") end
    print_table(answers)
end

---@return string? message why not all of the output was written
---@return boolean is_closed_pipe
function M.flush()
    if not write_error then
        write_error, write_errno = select(2, io.stdout:flush())
    end
    return write_error, write_errno == BROKEN_PIPE
end

---Flushes, and notices a closed pipe even if there was nothing to write.
---@return boolean whether more can be written
function M.is_open()
    if not M.flush() and core.is_hung_up(M.STDOUT) then
        write_error, write_errno = "Broken pipe", BROKEN_PIPE
    end
    return not write_error
end

---@param message string
function M.complain(message)
    M.end_progress()
    M.flush()
    io.stderr:write("kubestatus: " .. core.printable(message) .. "\n")
end

---Makes the `on_passed_over` of a folder, which names the files that were not read.
---@param folder string
---@return fun(paths: string[])
function M.passed_over(folder)
    return function(paths)
        local names, advice, start = {}, nil, #folder:gsub("(.)/+$", "%1") + #"/" + 1
        for index, path in ipairs(paths) do
            names[index] = path:sub(start)
            advice = advice
                or (core.is_archive(path) and "; unpack " .. names[index] .. " to read it")
        end
        local message = "passed over %s with no Kubernetes objects to read in %s: %s%s"
        local count, some = describe.counted(#paths, "file"), describe.some_of(names, MOST_NAMED)
        M.complain(message:format(count, folder, some, advice or ""))
    end
end

return M
