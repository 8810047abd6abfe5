---What a command's common flags mean: where to read from, and what about.
local CONNECTION_FLAGS = require("kubestatus.cli.flags").CONNECTION
local failure = require("kubestatus.util.failure")
local tables = require("kubestatus.util.tables")
local targets_of = require("kubestatus.cli.targets")

---@class kubestatus.Session
---@field flags table<string, any> by argparse's names, such as `all_namespaces`
---@field package client? kubestatus.Client
local Session = {}
Session.__index = Session

---@param flags table<string, any>
---@return kubestatus.Session
function Session.new(flags)
    -- As in kubectl, an empty -n, which an unset variable leaves, means the default.
    if flags.namespace == "" or flags.all_namespaces then flags.namespace = nil end
    return setmetatable({ flags = flags }, Session)
end

---@param message string
---@return nil, string, kubestatus.Failure
function Session.misuse(message)
    return failure.new("input", message)
end

---Nil with no failure when there are no scripts.
---@return kubestatus.HealthScripts?, string?, kubestatus.Failure?
function Session:health()
    if #self.flags.scripts == 0 then return nil end
    return require("kubestatus.health").new({ paths = self.flags.scripts })
end

---The cluster, or the dump of --from.
---@param streams? boolean whether a dump may be read again for each list, and not kept
---@return kubestatus.Source?, string?, kubestatus.Failure?
function Session:source(streams)
    local flags = self.flags
    local health, message, err = self:health()
    if err then return nil, message, err end
    if flags.from then
        return require("kubestatus.snapshot").open({
            path = flags.from,
            now = flags.now,
            namespace = flags.namespace,
            health = health,
            stream = streams,
            on_passed_over = require("kubestatus.cli.passed_over")(flags.from),
        })
    end
    if flags.now then
        return Session.misuse("--now goes with --from; a cluster is judged as it is")
    end
    local options = {
        use_kubeconfig = true,
        namespace = flags.namespace,
        as_groups = flags.as_group,
        insecure = flags.insecure_skip_tls_verify,
        request_timeout = flags.request_timeout,
        health = health,
    }
    for _, flag in ipairs(CONNECTION_FLAGS) do
        options[flag[1]] = flags[flag[1]]
    end
    self.client, message, err = require("kubestatus.client").connect(options)
    return self.client, message, err
end

---The time that ages run to. A cluster tells its own with its first answer.
---@return integer
function Session:now()
    return self.flags.now or self.client and self.client._backend:time() or os.time()
end

---@return kubestatus.Query
function Session:query()
    local flags = self.flags
    return {
        all_namespaces = flags.all_namespaces,
        selector = flags.selector,
        field_selector = flags.field_selector,
    }
end

---Whether a listing can hold several namespaces.
---@return boolean
function Session:spans_namespaces()
    return (self.flags.all_namespaces or (self.flags.from and not self.flags.namespace)) == true
end

---The targets in the arguments and in -f.
---@param is_for_wait? boolean a bare kind then needs --all, and several kinds stay one target
---@return (string|table)[]?, string?, kubestatus.Failure?
function Session:targets(is_for_wait)
    return targets_of(self.flags, self:query(), is_for_wait)
end

---Asks one question about every target. A target that is not found does not hide the others.
---@param ask fun(source: kubestatus.Source, target: any): table?, string?, kubestatus.Failure?
---@return table[]? answers nil when there is nothing to print
---@return string? message
---@return kubestatus.Failure? failure
function Session:ask_about_targets(ask)
    local targets, problem, cause = self:targets()
    if not targets then return nil, problem, cause end
    local source
    source, problem, cause = self:source()
    if not source then return nil, problem, cause end
    local answers, absences, absence = {}, {}, nil
    for _, target in ipairs(targets) do
        local answer, message, err = ask(source, target)
        if err and err.code ~= "not_found" then return nil, message, err end
        absences[#absences + 1], absence = message, err or absence
        local is_selection = type(target) == "table" and (target.selector or target.release)
        tables.extend(answers, is_selection and answer or { answer })
    end
    if not absence then return answers end
    return #answers > 0 and answers or nil, table.concat(absences, "; "), absence
end

return Session
