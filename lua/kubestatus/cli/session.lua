---What a command's common flags mean: where to read from, and what about.
local connection_options = require("kubestatus.cli.flags").connection_options
local failure = require("kubestatus.util.failure")
local output = require("kubestatus.cli.output")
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

---@return kubestatus.HealthScripts? scripts nil when none are given
function Session:health()
    if #self.flags.scripts == 0 then return nil end
    return require("kubestatus.health").new({ paths = self.flags.scripts })
end

---The rules of every --policy, in order.
---@return kubestatus.Rule[]
function Session:policy_rules()
    local rules = {}
    for _, path in ipairs(self.flags.policy) do
        tables.extend(rules, failure.unwrap(require("kubestatus.policy").load(path)).rules)
    end
    return rules
end

---The cluster, or the dump of --from.
---@return kubestatus.Source
function Session:source()
    local flags, health = self.flags, self:health()
    if flags.from then
        return require("kubestatus.snapshot").open({
            path = flags.from,
            now = flags.now,
            namespace = flags.namespace,
            health = health,
            stream = true,
            on_passed_over = output.passed_over(flags.from),
        })
    end
    if flags.now then
        failure.raise("input", "--now goes with --from; a cluster is judged as it is")
    end
    local options = tables.merged(connection_options(flags), { health = health })
    self.client = require("kubestatus.client").connect(options)
    return self.client
end

---The time that ages run to. A cluster tells its own with its first answer.
---@return integer
function Session:now()
    return self.flags.now or self.client and self.client._source:now() or os.time()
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
---@return (string|table)[]
function Session:targets(is_for_wait)
    return targets_of(self.flags, self:query(), is_for_wait)
end

---Asks about every target, and prints the answers. A target that is not found fails the command
---only after the others are printed.
---@param question "get"|"status"|"explain"
---@param options table
---@param print_table fun(answers: table[])
---@param convert? fun(answer: table): table
function Session:answer_targets(question, options, print_table, convert)
    local targets = tables.map(self:targets(), function(given)
        return require("kubestatus.target").parse_or_release(question, given)
    end)
    local answers, not_found = {}, {}
    for _, found in
        ipairs(require("kubestatus.inspect").ask(self:source()._source, question, targets, options))
    do
        local converted, err = found, found.failure ---@type table[]?, kubestatus.Failure?
        if convert and not err then
            converted, err = failure.try(tables.map, found, convert)
        end
        if err and err.code ~= "not_found" then error(err) end
        not_found[#not_found + 1] = err and err.message
        tables.extend(answers, converted or {})
    end
    if answers[1] or not not_found[1] then
        output.answers(self.flags.output, answers, print_table)
    end
    if not_found[1] then failure.raise("not_found", table.concat(not_found, "; ")) end
end

return Session
