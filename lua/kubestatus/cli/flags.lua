---The flags that commands share, and how flags are given to argparse. They keep kubectl's meanings
---and spellings.
local check = require("kubestatus.util.check")
local tables = require("kubestatus.util.tables")

---In the usage, a final star lets a flag repeat. The operands D, N, N|P% and TIME are converted to
---a duration, an integer, a count or percentage, and a time.
---@class kubestatus.Flag
---@field [1] string the usage, such as "-f --filename FILE*"
---@field [2]? string the help; a flag with none is hidden
---@field least? integer the lowest N; 0 by default
---@field negative? string what a negative value stands for
---@field choices? string[] listed after the help
---@field default? string
---@field is_required? boolean
---@field excludes? string the names of an earlier flag that cannot go with it
---@field target? string its key among the parsed flags, if not its long name

local M = {}

M.STRICT = { "--strict", "A warning holds an object back: it is InProgress." }
M.POLICY = { "--policy FILE*", "A policy in Lua, YAML or JSON. Several join in order." }
M.INTERVAL = { "--interval D", "Poll this often, and do not watch." }
M.WRITE = { "--write FORMAT=FILE*", "Also write the result there, in a format of -o." }
M.CAPTURE = { "--capture FILE", "Save what was read, without secrets, as a dump for --from." }
local RELEASE = { "--release NAME*", "A Helm release, and all that it has." }
local REVISION = { "--revision REVISION", "The release's revision to judge: N, next or newest." }

---@class kubestatus.Operands
---@field usage string
---@field help string
---@field flags kubestatus.Flag[] the other ways to give them

---@type kubestatus.Operands
M.TARGETS = {
    usage = "TARGET...",
    help = "KIND/NAME, or KIND NAME..., or KIND with -l or --all.",
    flags = {
        { "-f --filename FILE*", "Take the targets from manifests: a file, a folder or -." },
        { "--hooks", "With -f, include Helm's hooks." },
        { "-R --recursive", "As in kubectl. Subfolders are always read." },
        { "--all", "Every object of the kind." },
    },
}

local OUTPUT = { "-o --output NAME", "The format", default = "table" }

---@param output kubestatus.Flag
---@return kubestatus.Flag[]
local function common_flags(output)
    return {
        { "-n --namespace NAME", "The namespace." },
        { "-A --all-namespaces", "Every namespace." },
        { "-l --selector SELECTOR", "A label selector, such as app=web." },
        { "--field-selector SELECTOR", "A field selector." },
        output,
        { "--from FILE", "Read a dump and no cluster: a file, a folder or -." },
        { "--now TIME", "With --from, the time to judge at: RFC 3339 or Unix seconds." },
        { "--scripts DIR*", "A folder of Argo CD health scripts." },
    }
end

-- The key of each is an option of `connect`.
local CONNECTION = {
    { "--kubeconfig FILE", "The kubeconfig to use." },
    { "--context NAME", "The kubeconfig's context to use." },
    { "--cluster NAME", "The kubeconfig's cluster to use." },
    { "--user NAME", "The kubeconfig's user to use." },
    { "-s --server URL", "The API server's address." },
    { "--token TOKEN", "A bearer token." },
    { "--client-certificate FILE", "A client certificate.", target = "cert_file" },
    { "--client-key FILE", "Its key.", target = "key_file" },
    { "--certificate-authority FILE", "The only roots to trust.", target = "ca_file" },
    { "--tls-server-name NAME", "The name to verify, if not the address." },
    { "--as USER", "A user to impersonate." },
    { "--as-uid UID", "That user's uid." },
    { "--as-group NAME*", "A group to impersonate.", target = "as_groups" },
    {
        "--insecure-skip-tls-verify",
        "Do not verify the server's certificate.",
        target = "insecure",
    },
    { "--request-timeout D", "How long to wait for one request (default: 60s; 0 for ever)." },
}

-- Accepted and ignored, so that a kubectl command line works as it is.
local IGNORED = {
    { "-v --v LEVEL" },
    { "--cache-dir DIR" },
    { "--warnings-as-errors --match-server-version --disable-compression*" },
}

---@param flag kubestatus.Flag
---@return string names
---@return string? operand nil for a switch
local function split_usage(flag)
    local usage = flag[1]:gsub("%*$", "")
    local names, operand = usage:match("^(.*) (%u.*)$")
    return names or usage, operand
end

---The flags that take a value, which matters when they come before the command.
M.WITH_VALUE = { ["--timeout"] = true, ["--for"] = true }
for _, list in ipairs({
    M.TARGETS.flags,
    { RELEASE, REVISION },
    common_flags(OUTPUT),
    CONNECTION,
    IGNORED,
}) do
    for _, flag in ipairs(list) do
        local names, operand = split_usage(flag)
        for name in names:gmatch("%S+") do
            M.WITH_VALUE[name] = operand ~= nil
        end
    end
end

---@param flag kubestatus.Flag
---@return (fun(text: string): any, string?)? convert for argparse; nil if the value stays text
local function converter(flag)
    local name, operand = split_usage(flag)
    local checker = operand == "D" and check.duration
        or operand == "TIME" and check.time
        or operand == "N|P%" and check.count_or_percentage
        or operand == "N" and check.integer_from(flag.least or 0)
    if not checker then return nil end
    return function(text)
        local is_negative = text:find("^%-") and checker(text:sub(2))
        text = is_negative and flag.negative or text
        local number = operand ~= "D" and text:find("^[%d.]+$") and tonumber(text)
        local value, expected = checker(number or text)
        return value, ("%s must be %s, not '%s'"):format(name, expected, text)
    end
end

---@param command table an argparse command
---@param flags kubestatus.Flag[]
---@return table ... argparse's options
local function add_flags(command, flags)
    local options, by_names = {}, {}
    for index, flag in ipairs(flags) do
        local names, operand = split_usage(flag)
        local choices = flag.choices and (": %s."):format(table.concat(flag.choices, ", "))
        local option = command:option(names)({
            description = flag[2] and flag[2] .. (choices or ""),
            hidden = not flag[2],
            args = operand and 1 or 0,
            argname = operand,
            count = flag[1]:find("%*$") and "*" or flag.is_required and 1 or "?",
            convert = converter(flag),
            choices = flag.choices,
            default = flag.default,
            target = flag.target,
        })
        -- In help, argparse would give each name a line, and set the short one far to the right.
        function option._get_label_lines()
            return { names:gsub(" ", ", ") .. (operand and " " .. operand or "") }
        end
        if flag.excludes then command:mutex(by_names[flag.excludes], option) end
        options[index], by_names[names] = option, option
    end
    return tables.unpack(options)
end

---A format that ends in `=` takes any text after it. argparse knows only whole choices, so it is
---given those that were typed.
---@param formats string[]
---@param arguments string[]
---@return string[]
local function choices_of(formats, arguments)
    local choices = tables.extend({}, formats)
    for _, argument in ipairs(arguments) do
        local value = argument:gsub("^%-%-output=", ""):gsub("^%-%a-o=?", "")
        if tables.index_of(formats, value:match("^[^=]*=")) then table.insert(choices, value) end
    end
    return choices
end

---Adds a command's own flags and operands, then those that all commands have.
---@param command table an argparse command
---@param module kubestatus.Command
---@param arguments? string[] that it will parse
function M.add(command, module, arguments)
    add_flags(command, module.flags)
    local operands = module.operands
    if operands then
        command:argument("targets", operands.help):argname(operands.usage:match("%u+")):args("*")
        add_flags(command, operands.flags)
    end
    if module.takes_releases then add_flags(command, { RELEASE, REVISION }) end
    local formats = choices_of(module.formats or { "table", "json" }, arguments or {})
    local output = tables.merged(OUTPUT, { choices = formats })
    if module.has_no_source then return add_flags(command, { output }) end
    command:group("Common flags", add_flags(command, common_flags(output)))
    command:group("Connection flags", add_flags(command, CONNECTION))
    add_flags(command, IGNORED)
end

---@param given table<string, any> the parsed flags
---@return string[] paths of the files that the command reads
function M.inputs(given)
    local paths = tables.split(os.getenv("KUBECONFIG") or "", "[^:]+")
    tables.extend(tables.extend(paths, given.policy or {}), given.filename or {})
    for _, name in ipairs({ "from", "kubeconfig", "cert_file", "key_file", "ca_file" }) do
        paths[#paths + 1] = given[name]
    end
    return paths
end

---@param given table<string, any> the parsed flags
---@return table options for `connect`
function M.connection_options(given)
    local options = { use_kubeconfig = true, namespace = given.namespace }
    for _, flag in ipairs(CONNECTION) do
        local key = flag.target or flag[1]:match("%-%-(%S+)"):gsub("%-", "_")
        options[key] = given[key]
    end
    return options
end

return M
