---The overview, shell completion, and what to say about a command line that is wrong.
local commands = require("kubestatus.cli.commands")
local core = require("kubestatus.core")
local failure = require("kubestatus.util.failure")
local flags = require("kubestatus.cli.flags")
local tables = require("kubestatus.util.tables")

local M = {}

local SHELLS = { bash = true, zsh = true, fish = true }

local OVERVIEW = [[
Usage: kubestatus COMMAND [FLAGS]

Tells whether a Kubernetes workload is done and, if it is not, why.

Commands:
%s
  lua         Run a Lua script that uses the kubestatus module.
  completion  Print a completion script for bash, zsh or fish.

Examples:
  kubestatus explain deployment/web -n prod
  kubestatus wait --release shop --fail-fast
  kubestatus report -A

Run kubestatus COMMAND --help for a command's flags, and kubestatus --version for the version.

Exit codes: 0 done, 1 failed, 2 bad usage, input or configuration, 3 timeout, 4 not found or
gone, 5 the API could not be reached or refused, 75 retry, 130 interrupted.]]

M.COMPLETION = [[
Usage: kubestatus completion SHELL

Print a script that completes commands and flags in bash, zsh or fish.

Examples:
  source <(kubestatus completion bash)
  kubestatus completion zsh > "${fpath[1]}/_kubestatus"
  kubestatus completion fish > ~/.config/fish/completions/kubestatus.fish]]

M.LUA = [[
Usage: kubestatus lua SCRIPT [ARGUMENT...]

Run a Lua script, or standard input for -, with the modules kubestatus and cjson loaded. It gets
every argument after its name, and chooses its exit code with os.exit. An error exits with 1.

Examples:
  kubestatus lua deploy.lua k8s/ --namespace shop
  echo 'print(kubestatus._VERSION)' | kubestatus lua -]]

---@return string
function M.overview()
    local lines = {}
    for index, entry in ipairs(commands.ALL) do
        lines[index] = ("  %-10s  %s"):format(entry[1], entry[2])
    end
    return OVERVIEW:format(table.concat(lines, "\n"))
end

---@param shell? string
---@return string script
function M.completion(shell)
    if not SHELLS[shell] then
        local example = "source <(kubestatus completion bash); zsh and fish work too"
        failure.raise("input", "name a shell, as in: " .. example)
    end
    local parser = commands.new_parser()
    for _, entry in ipairs(commands.ALL) do
        commands.add(parser, entry[1]):summary(entry[2])
    end
    parser:command("lua"):summary("Run a Lua script."):argument("script"):args("+")
    return parser[("get_%s_complete"):format(shell)](parser)
end

---For `rollout status` and `-k`, which kubectl has: how to do the same here.
---@param name string
---@param rest string[]
---@return string? advice
local function advice_for_kubectl_users(name, rest)
    local status = name == "rollout" and tables.index_of(rest, "status")
    if status then
        local words = {}
        for index = status + 1, #rest do
            local is_flag = flags.WITH_VALUE[rest[index - 1]] or rest[index]:find("^%-")
            words[#words + 1] = not is_flag and rest[index] or nil
        end
        local target = words[1] and table.concat(words, " ") or "deployment/NAME"
        return "in place of rollout status, run: kubestatus wait " .. target
    end
    local advice = "in place of -k, run: kubectl kustomize %s | kubestatus %s -f -"
    for index, argument in ipairs(rest) do
        local folder = argument:match("^%-%-kustomize=(.*)") or argument:match("^%-k(.+)")
        if argument == "-k" or argument == "--kustomize" then folder = rest[index + 1] or "DIR" end
        if folder then return advice:format(folder, name) end
    end
end

---@param name string
---@param rest string[]
---@param parse_error? string argparse's; nil when there is no such command
---@return string message
function M.usage_error(name, rest, parse_error)
    local advice = advice_for_kubectl_users(name, rest)
    if advice then return advice end
    if parse_error then
        local message = parse_error:gsub("\nDid you mean", "; did you mean")
        return message:find("%?$") and message
            or ("%s; see kubestatus %s --help"):format(message, name)
    end
    local guess = core.suggest(name, tables.extend({ "completion", "lua" }, commands.NAMES))
    if guess == "" then guess = "; see kubestatus --help" end
    return ("unknown command '%s'%s"):format(name, guess)
end

return M
