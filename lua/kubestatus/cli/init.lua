---The command line: parses, runs one command, and turns how it ended into an exit code.
local Session = require("kubestatus.cli.session")
local commands = require("kubestatus.cli.commands")
local core = require("kubestatus.core")
local failure = require("kubestatus.util.failure")
local flags = require("kubestatus.cli.flags")
local output = require("kubestatus.cli.output")
local tables = require("kubestatus.util.tables")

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

local NO_SCRIPT = "lua comes first, and then a script; see kubestatus lua --help"
local NO_SCRIPT_IN_HELM = "a script would not see Helm's flags; run kubestatus lua without helm"

local has = tables.index_of

---Takes the command out from among the flags, and rewrites the spellings of kubectl that
---argparse lacks: `-o=json`, `--all=false`, and a negative number as a value.
---@param arguments string[]
---@return string? name
---@return string[] rest
---@return string[]? argv of the command that a wait is to run
local function split(arguments)
    local name, rest, is_value = nil, {}, false
    for index, argument in ipairs(arguments) do
        if name == "wait" and argument == "--" and not is_value then
            return name, rest, { tables.unpack(arguments, index + 1) }
        end
        local short, value = argument:match("^(%-%a)=(.*)$")
        local switch, setting = argument:match("^(%-%-?[%a-]+)=(%a+)$")
        local is_switch = (setting == "true" or setting == "false") and not flags.WITH_VALUE[switch]
        if is_value and argument:find("^%-%d") and rest[#rest]:find("^%-%-") then
            rest[#rest] = rest[#rest] .. "=" .. argument
        elseif is_value then
            rest[#rest + 1] = argument
        elseif is_switch then
            rest[#rest + 1] = setting == "true" and switch or nil
        elseif short then
            rest[#rest + 1], rest[#rest + 2] = short, value
        elseif not name and not argument:find("^%-") then
            name = argument
        else
            rest[#rest + 1] = argument
        end
        is_value = not is_value and flags.WITH_VALUE[argument] == true
    end
    return name, rest
end

---@return boolean
local function is_helm_plugin()
    return os.getenv("HELM_PLUGIN_NAME") == "kubestatus"
end

---Loaded on demand, since every module adds to the time of a short command.
local function help()
    return require("kubestatus.cli.help")
end

---@param arguments string[]
---@param libraries? string
local function run(arguments, libraries)
    local name, rest, argv = split(arguments)
    local wants_help = has(rest, "--help") or has(rest, "-h") or name == "help"
    if name == "help" then name = table.remove(rest, 1) end
    if name == "version" or (not name and has(rest, "--version")) then
        return output.line("kubestatus " .. require("kubestatus.version") .. (libraries or ""))
    elseif name == "lua" then
        if wants_help then return output.line(help().LUA) end
        failure.raise("input", is_helm_plugin() and NO_SCRIPT_IN_HELM or NO_SCRIPT)
    elseif name == "completion" then
        return output.line(wants_help and help().COMPLETION or help().completion(rest[1]))
    elseif not name then
        if wants_help then return output.line(help().overview()) end
        io.stderr:write(help().overview(), "\n")
        return failure.raise("input", "")
    end
    if not has(commands.NAMES, name) then failure.raise("input", help().usage_error(name, rest)) end

    local parser = commands.new_parser()
    local command, module = commands.add(parser, name, rest)
    if wants_help then return output.line(command:get_help()) end
    local is_valid, result = parser:pparse(tables.extend({ name }, rest))
    if not is_valid then failure.raise("input", help().usage_error(name, rest, result)) end
    result.argv = argv
    if is_helm_plugin() then require("kubestatus.cli.helm_plugin").restore_flags(result, rest) end
    module.run(Session.new(result))
end

---@param err any an error that is not a failure
---@return integer exit_code
local function report_error(err)
    local text = tostring(err)
    if failure.is_interrupt(text) then
        output.complain("interrupted")
        return INTERRUPTED
    end
    local is_expected = text:find("not enough memory") or text:find("^kubestatus: ")
    output.complain(is_expected and text:gsub("^kubestatus: ", "") or "internal error: " .. text)
    return USAGE
end

---@param arguments string[]
---@param libraries? string for the version: those that are linked in, each after a line break
---@return integer exit_code
function M.main(arguments, libraries)
    local script = arguments[1] == "lua" and arguments[2]
    if script and not script:find("^%-.") and not is_helm_plugin() then
        -- Closing the state runs the script's finalizers, and waits for the programs it pipes to.
        os.exit(require("kubestatus.cli.script").run(arguments), true)
    end
    core.tune_heap()
    local has_returned, raised, err = pcall(failure.try, run, arguments, libraries)
    core.command_outcome(true)
    output.end_progress()
    if not has_returned then return report_error(raised) end
    local write_error, is_closed_pipe = output.flush()
    local signal = core.caught_signal()
    if signal then
        output.complain(signal == "SIGINT" and "interrupted" or "ended by " .. signal)
    elseif err and err.message ~= "" then
        output.complain(err.message)
    end
    if write_error and not is_closed_pipe then
        output.complain("cannot write the output: " .. write_error)
    end
    if signal == "SIGINT" then return INTERRUPTED end
    core.die_of_signal()
    if err then return EXIT_CODES[err.code] or REFUSED end
    return is_closed_pipe and CLOSED_PIPE or write_error and USAGE or 0
end

return M
