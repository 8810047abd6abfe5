---The flags that commands share. They keep kubectl's meanings and spellings.
local check = require("kubestatus.util.check")
local tables = require("kubestatus.util.tables")

local M = {}

---Makes an argparse converter of a checker.
---@param flag string
---@param checker kubestatus.Checker
---@param is_numeric? boolean whether a number in the text is to be taken as one
---@return fun(text: string): any, string?
local function converter(flag, checker, is_numeric)
    return function(text)
        local value, expected =
            checker(is_numeric and text:find("^[%d.]+$") and tonumber(text) or text)
        return value, ("%s must be %s, not '%s'"):format(flag, expected, text)
    end
end

---A flag with a value. It may be repeated if `usage` ends in a star.
---@param command table an argparse command
---@param usage string such as "-f --filename FILE*"
---@param help string
---@return table option
function M.option(command, usage, help)
    local names, operand, star = usage:match("^(.*) ([^*]+)(%*?)$")
    local option = command:option(names, help):argname(operand):count(star == "" and "?" or "*")
    -- In help, argparse would give each name a line, and set the short one far to the right.
    function option._get_label_lines()
        return { names:gsub(" ", ", ") .. " " .. operand }
    end
    return option
end

---@param command table
---@param name string
---@param help string
---@return table option
function M.duration(command, name, help)
    return M.option(command, name .. " D", help):convert(converter(name, check.duration))
end

---As in kubectl, a negative one is a week.
---@param command table
---@param help string
function M.timeout(command, help)
    local convert = converter("--timeout", check.duration)
    M.option(command, "--timeout D", help):convert(function(text)
        return convert(text:find("^%-") and convert(text:sub(2)) and "7d" or text)
    end)
end

---@param command table
---@param name string
---@param least integer
---@param help string
---@return table option
function M.integer(command, name, least, help)
    local convert = converter(name, check.integer_from(least), true)
    return M.option(command, name .. " N", help):convert(convert)
end

---@param command table
---@param name string
---@param choices string[]
---@param help string
---@return table option
function M.choice(command, name, choices, help)
    local text = ("%s: %s."):format(help, table.concat(choices, ", "))
    return M.option(command, name .. " NAME", text):choices(choices)
end

---@param command table
---@return table flag
function M.strict(command)
    return command:flag("--strict", "A warning holds an object back: it is InProgress.")
end

---kubectl's flags for reaching a cluster: the option of `connect`, the flag, its operand and help.
M.CONNECTION = {
    { "kubeconfig", "--kubeconfig", "FILE", "The kubeconfig to use." },
    { "context", "--context", "NAME", "The kubeconfig's context to use." },
    { "cluster", "--cluster", "NAME", "The kubeconfig's cluster to use." },
    { "user", "--user", "NAME", "The kubeconfig's user to use." },
    { "server", "-s --server", "URL", "The API server's address." },
    { "token", "--token", "TOKEN", "A bearer token." },
    { "cert_file", "--client-certificate", "FILE", "A client certificate." },
    { "key_file", "--client-key", "FILE", "Its key." },
    { "ca_file", "--certificate-authority", "FILE", "The only roots to trust." },
    { "tls_server_name", "--tls-server-name", "NAME", "The name to verify, if not the address." },
    { "as", "--as", "USER", "A user to impersonate." },
    { "as_uid", "--as-uid", "UID", "That user's uid." },
}

---Those that take a value, which matters when they come before the command.
M.WITH_VALUE = {}
local names = [[-n --namespace -l --selector --field-selector -f --filename -o --output --timeout
    --request-timeout --from --now --scripts --as-group --release --for -v --v --cache-dir]]
for _, flag in ipairs(M.CONNECTION) do
    names = names .. " " .. flag[2]
end
for name in names:gmatch("%S+") do
    M.WITH_VALUE[name] = true
end

---@param command table an argparse command
local function add_connection(command)
    local group = {}
    for index, flag in ipairs(M.CONNECTION) do
        group[index] = M.option(command, flag[2] .. " " .. flag[3], flag[4]):target(flag[1])
    end
    local timeout_help = "How long to wait for one request (default: 60s; 0 for ever)."
    tables.extend(group, {
        M.option(command, "--as-group NAME*", "A group to impersonate."),
        command:flag("--insecure-skip-tls-verify", "Do not verify the server's certificate."),
        M.duration(command, "--request-timeout", timeout_help),
    })
    command:group("Connection flags", tables.unpack(group))
    -- Accepted and ignored, so that a kubectl command line works as it is.
    command:option("-v --v"):hidden(true)
    command:option("--cache-dir"):hidden(true)
    command
        :flag("--warnings-as-errors --match-server-version --disable-compression")
        :count("*")
        :hidden(true)
end

---@param command table an argparse command
---@param module kubestatus.Command
function M.add_common(command, module)
    if module.takes_targets then
        command
            :argument("targets", "KIND/NAME, or KIND NAME..., or KIND with -l or --all.")
            :argname("TARGET")
            :args("*")
        M.option(
            command,
            "-f --filename FILE*",
            "Take the targets from manifests: a file, a folder or -."
        )
        command:flag("--hooks", "With -f, include Helm's hooks.")
        command:flag("-R --recursive", "As in kubectl. Subfolders are always read.")
        command:flag("--all", "Every object of the kind.")
        if module.takes_releases then
            M.option(command, "--release NAME*", "A Helm release, and all that it has.")
        end
    elseif module.takes_job then
        command:argument("targets", "job/NAME, or job NAME."):argname("JOB"):args("*")
        M.option(command, "-f --filename FILE*", "Take the Job from a manifest: a file or -.")
    end
    command:group(
        "Common flags",
        M.option(command, "-n --namespace NAME", "The namespace."),
        command:flag("-A --all-namespaces", "Every namespace."),
        M.option(command, "-l --selector SELECTOR", "A label selector, such as app=web."),
        M.option(command, "--field-selector SELECTOR", "A field selector."),
        M.choice(command, "-o --output", module.formats or { "table", "json" }, "The format")
            :default("table"),
        M.option(command, "--from FILE", "Read a dump and no cluster: a file, a folder or -."),
        M.option(
            command,
            "--now TIME",
            "With --from, the time to judge at: RFC 3339 or Unix seconds."
        )
            :convert(converter("--now", check.time, true)),
        M.option(command, "--scripts DIR*", "A folder of Argo CD health scripts.")
    )
    add_connection(command)
end

return M
