---The flags that commands share. They keep kubectl's meanings and spellings.
local check = require("kubestatus.check")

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

---@param command table
---@param name string
---@param help string
---@return table option
function M.duration(command, name, help)
    return command:option(name, help):argname("D"):convert(converter(name, check.duration))
end

---@param command table
---@param name string
---@param least integer
---@param help string
---@return table option
function M.integer(command, name, least, help)
    return command
        :option(name, help)
        :argname("N")
        :convert(converter(name, check.integer_from(least), true))
end

---@param command table
---@param name string
---@param choices string[]
---@param help string
---@return table option
function M.choice(command, name, choices, help)
    local text = ("%s: %s."):format(help, table.concat(choices, ", "))
    return command:option(name, text):argname("NAME"):choices(choices)
end

---@param command table
---@return table flag
function M.strict(command)
    return command:flag("--strict", "A warning holds an object back: it is InProgress.")
end

---Those that take a value, which matters when they come before the command.
M.WITH_VALUE = {}
for name in
    ([[-n --namespace -l --selector --field-selector -f --filename -o --output --kubeconfig
    --context --request-timeout --from --now --scripts]]):gmatch("%S+")
do
    M.WITH_VALUE[name] = true
end

---@param command table an argparse command
---@param module kubestatus.Command
function M.add_common(command, module)
    if module.takes_targets then
        command
            :argument("targets", "KIND/NAME, or KIND NAME..., or KIND with -l or --all.")
            :argname("TARGET")
            :args("*")
        command
            :option("-f --filename", "Take the targets from manifests: a file, a folder or -.")
            :argname("FILE")
            :count("*")
        command:flag("--hooks", "With -f, include Helm's hooks.")
        command:flag("--all", "Every object of the kind.")
    elseif module.takes_job then
        command:argument("targets", "job/NAME, or job NAME."):argname("JOB"):args("*")
        command
            :option("-f --filename", "Take the Job from a manifest: a file or -.")
            :argname("FILE")
            :count("*")
    end
    command:group(
        "Common flags",
        command:option("-n --namespace", "The namespace."):argname("NAME"),
        command:flag("-A --all-namespaces", "Every namespace."),
        command:option("-l --selector", "A label selector, such as app=web."):argname("SELECTOR"),
        command:option("--field-selector", "A field selector."):argname("SELECTOR"),
        M.choice(command, "-o --output", module.formats or { "table", "json" }, "The format")
            :default("table"),
        command:option("--kubeconfig", "The kubeconfig to use."):argname("FILE"),
        command:option("--context", "The kubeconfig's context to use."):argname("NAME"),
        command
            :option(
                "--request-timeout",
                "How long to wait for one request (default: 60s; 0 for ever)."
            )
            :argname("D")
            :convert(converter("--request-timeout", check.duration)),
        command
            :option("--from", "Read a dump and no cluster: a file, a folder or -.")
            :argname("FILE"),
        command
            :option("--now", "With --from, the time to judge at: RFC 3339 or Unix seconds.")
            :argname("TIME")
            :convert(converter("--now", check.time, true)),
        command:option("--scripts", "A folder of Argo CD health scripts."):argname("DIR"):count("*")
    )
end

return M
