---The flag --write: the files that get a command's result too, each in its own format.
local core = require("kubestatus.core")
local failure = require("kubestatus.util.failure")
local flags = require("kubestatus.cli.flags")
local formats = require("kubestatus.cli.formats")
local output = require("kubestatus.cli.output")
local tables = require("kubestatus.util.tables")

---@alias kubestatus.Copy {format: string, path: string, file: kubestatus.OutputFile}

local M = {}

---Empties each file, so that an earlier run's result cannot pass for this one's.
---@param given table<string, any> the parsed flags
---@param allowed string[] formats
---@return kubestatus.Copy[] copies those that can be written
---@return kubestatus.Failure? misuse of the first that cannot
function M.open(given, allowed)
    local taken, copies, misuse = tables.extend(flags.inputs(given), { given.capture }), {}, nil
    for _, text in ipairs(given.write) do
        local format, path = text:match("^([^=]*)=(.+)$")
        ---@type kubestatus.OutputFile?, string?
        local file, problem = nil, "give FORMAT=FILE, with one of " .. table.concat(allowed, ", ")
        if tables.index_of(allowed, format) then
            -- GitHub gives each step a new summary, and the step may have begun it.
            file, problem = core.output_file(path, taken, { os.getenv("GITHUB_STEP_SUMMARY") })
        end
        copies[#copies + 1] = file and { format = format, path = path, file = file }
        taken[#taken + 1] = file and path
        misuse = misuse or problem and failure.of("input", "--write " .. text .. ": " .. problem)
    end
    return copies, misuse
end

---@param copies kubestatus.Copy[]
---@param value table a report or a wait's result
---@return kubestatus.Failure? failure already reported, for a command that has no other
function M.write(copies, value)
    local err
    output.end_progress()
    for _, copy in ipairs(copies) do
        formats.print(value, copy.format, function(text)
            copy.file:write(text)
        end)
        local problem = copy.file:finish()
        if problem then output.complain(("cannot write %s: %s"):format(copy.path, problem)) end
        err = err or problem and failure.of("input", "")
    end
    return err
end

return M
