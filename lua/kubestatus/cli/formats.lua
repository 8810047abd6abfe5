---A report or a wait's result as the command prints it. Beside the library's formats, a wait has
---`name`, and its `table` is a tree.
local account = require("kubestatus.util.account")
local core = require("kubestatus.core")
local describe = require("kubestatus.util.describe")
local failure = require("kubestatus.util.failure")
local output = require("kubestatus.cli.output")
local print_tree = require("kubestatus.cli.tree")
local render = require("kubestatus.render")
local tables = require("kubestatus.util.tables")

local M = { OF_WAIT = tables.extend({ tables.unpack(render.FORMATS) }, { "name" }) }

---@param value table
---@param format string
---@param to_file? kubestatus.Emit in place of stdout, and with no colour or width
---@param is_live? boolean a failure's message follows on stderr
function M.print(value, format, to_file, is_live)
    local emit, fd = to_file or output.write, output.STDOUT
    if value.items and format == "name" then failure.raise("input", "-o name is for a wait") end
    if value.items or format ~= "table" and format ~= "name" then
        local screen = { width = output.terminal(fd), color = output.has_color(fd) }
        return render.write(value, format, to_file and {} or screen, emit)
    end
    ---@type kubestatus.Diagnosis[]
    local observed = tables.map(value.targets or {}, function(diagnosis)
        return diagnosis.reason ~= "NotObserved" and diagnosis or nil
    end)
    local lines = tables.map(format == "name" and observed or {}, function(diagnosis)
        return diagnosis.done and diagnosis.name and describe.label(diagnosis) or nil
    end)
    if format == "table" then
        print_tree(observed, value.now, to_file)
        lines = { observed[1] and describe.dump_time(value.dump_time) }
        lines[#lines + 1] = describe.failed_command(value.command)
        local is_worth_saying = value.code == "failed" or not is_live
        if is_worth_saying and account.is_unexplained(value.code, observed) then
            lines[#lines + 1] = "Wait failed: " .. (value.message or value.code)
        end
    end
    for _, line in ipairs(lines) do
        emit(core.printable(line) .. "\n")
    end
end

return M
