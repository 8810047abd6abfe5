---kubestatus render
local core = require("kubestatus.core")
local failure = require("kubestatus.util.failure")
local formats = require("kubestatus.cli.formats")
local render = require("kubestatus.render")

---@type kubestatus.Command
local M = {
    description = "Show a saved report, or a wait's result, in another format. Any result exits 0.",
    examples = {
        "kubestatus render result.json -o markdown",
        "kubestatus report -A -o json | kubestatus render - -o html > report.html",
    },
    formats = formats.OF_WAIT,
    operands = { usage = "FILE", help = "The JSON of a wait or a report, or -.", flags = {} },
    has_no_source = true,
    flags = {},
}

local MAX_MIB = 1024
local ADVICE = "; save one with -o json or --write json=FILE, on wait or report"

---@param path string
---@return table
local function read(path)
    local input = assert(core.input({ path = path ~= "-" and path or nil }, { as_text = true }))
    local text = input:rest(MAX_MIB)
    if not text:find("%S") then failure.raise("input", "it is empty" .. ADVICE) end
    local value, err = failure.try(render.open, text)
    return value or failure.raise("input", assert(err).message .. ADVICE)
end

function M.run(session)
    local given, path = session.flags, session.flags.targets[1]
    if #given.targets ~= 1 then failure.raise("input", "name one file, or - for standard input") end
    local value = failure.within(path == "-" and "standard input" or path, read, path)
    formats.print(value, given.output)
end

return M
