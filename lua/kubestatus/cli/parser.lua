---Turns the arguments into a command and its flags, or into text to print.
local commands = require("kubestatus.cli.commands")
local flags = require("kubestatus.cli.flags")
local tables = require("kubestatus.util.tables")

---@class kubestatus.Invocation
---@field text? string help, the version or a completion script
---@field command kubestatus.Command
---@field flags table<string, any>

local M = {}

local has = tables.index_of

---Takes the command out from among the flags, and rewrites the spellings of kubectl that
---argparse lacks: `-o=json`, `--all=false`, and a negative number as a value.
---@param arguments string[]
---@return string? name
---@return string[] rest
local function split(arguments)
    local name, rest, is_value = nil, {}, false
    for _, argument in ipairs(arguments) do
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

---Every module that is loaded adds to the time of a short command.
local function help()
    return require("kubestatus.cli.help")
end

---@param arguments string[]
---@return kubestatus.Invocation?, string?, kubestatus.Failure?
function M.parse(arguments)
    local name, rest = split(arguments)
    local wants_help = has(rest, "--help") or has(rest, "-h") or name == "help"
    if name == "help" then name = table.remove(rest, 1) end
    if name == "version" or (not name and has(rest, "--version")) then
        return { text = "kubestatus " .. require("kubestatus.version") }
    end
    if name == "completion" and wants_help then return { text = help().COMPLETION } end
    if name == "completion" then return help().completion(rest[1]) end
    if not name then
        if wants_help then return { text = help().overview() } end
        io.stderr:write(help().overview(), "\n")
        return nil, nil, { code = "input" }
    end
    local is_known = tables.any(commands.ALL, function(entry)
        return entry[1] == name
    end)
    if not is_known then return help().usage_error(name, rest) end

    local parser = commands.new_parser()
    local command, module = commands.add(parser, name)
    if wants_help then return { text = command:get_help() } end
    local is_valid, result = parser:pparse(tables.extend({ name }, rest))
    if is_valid then return { command = module, flags = result } end
    return help().usage_error(name, rest, result)
end

return M
