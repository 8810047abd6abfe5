---What a command's common flags mean: where to read from, and what about.
local common = require("kubestatus.cli.flags")
local core = require("kubestatus.core")
local failure = require("kubestatus.util.failure")
local form = require("kubestatus.target.form")
local output = require("kubestatus.cli.output")
local tables = require("kubestatus.util.tables")

---@class kubestatus.Session
---@field flags table<string, any> by argparse's names, such as `all_namespaces`
---@field package opened? kubestatus.AnySource
local Session = {}
Session.__index = Session

local LONGEST_PAUSE = 1000
local NO_URL = "-f takes no URL; run: curl -fsSL URL | kubestatus ... -f -"

---@param flags table<string, any>
---@return kubestatus.Session
function Session.new(flags)
    -- As in kubectl, an empty -n, which an unset variable leaves, means the default.
    if flags.namespace == "" or flags.all_namespaces then flags.namespace = nil end
    if flags.capture and core.is_among_files(flags.capture, common.inputs(flags)) then
        failure.raise("input", "--capture " .. flags.capture .. ": this command reads that file")
    end
    return setmetatable({ flags = flags }, Session)
end

---@return kubestatus.HealthChecker? scripts nil when none are given
function Session:health()
    if #self.flags.scripts == 0 then return nil end
    return require("kubestatus.health").new({ paths = self.flags.scripts })
end

---The rules of every --policy, in order.
---@return kubestatus.Rule[]
function Session:policy_rules()
    local rules = {}
    for _, path in ipairs(self.flags.policy) do
        tables.extend(rules, require("kubestatus.policy")._load(path).rules)
    end
    return rules
end

---The cluster, or the dump of --from.
---@return kubestatus.AnySource
function Session:source()
    local flags, health = self.flags, self:health()
    if flags.from then
        local options = { path = flags.from, now = flags.now, namespace = flags.namespace }
        options.health, options.on_passed_over = health, output.passed_over(flags.from)
        self.opened = require("kubestatus.source.dump").new(options)
        return self.opened
    end
    if flags.now then
        failure.raise("input", "--now goes with --from; a cluster is judged as it is")
    end
    local options = tables.merged(common.connection_options(flags), { health = health })
    self.opened = require("kubestatus.source.cluster").new(options)
    return self.opened
end

---The same, for a command that holds all of its answers until it prints them. On a dump it soon
---ends, and a collection would find little to free, unless health scripts have decoded objects
---or it has opened each file of a folder.
---@return kubestatus.AnySource
function Session:source_of_answers()
    local source = self:source() --[[@as kubestatus.Dump]]
    local is_one_file = self.flags.from and not source.parts[2]
    if is_one_file and not self.flags.scripts[1] and _VERSION == "Lua 5.4" then
        collectgarbage("incremental", LONGEST_PAUSE)
    end
    return source
end

---The time that ages run to. A cluster tells its own with its first answer.
---@return integer
function Session:now()
    return self.opened and self.opened:now() or os.time()
end

---Says what time a dump was judged at, unless --now gave it.
---@param say fun(text: string)
function Session:tell_time(say)
    local note = require("kubestatus.util.describe").dump_time((self.opened or {}).time)
    if note then say(note) end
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

---The flags that are named as a function's options are. The source has the namespace already.
---@param checkers table<string, function> that function's, by option
---@return table
function Session:options(checkers)
    local options = {}
    for name in pairs(checkers) do
        if name ~= "namespace" then options[name] = self.flags[name] end
    end
    return options
end

---@param flags table<string, any>
---@param is_for_wait? boolean
---@return string? message
local function find_misuse(flags, is_for_wait)
    local words, first = flags.targets, flags.targets[1]
    local releases = flags.release or {}
    local selects = flags.selector or flags.field_selector
    local starts_with_kind = first and not first:find("/")
    local is_bare_kind = starts_with_kind and #words == 1
    if selects and not is_bare_kind then
        return "-l and --field-selector go with a kind alone, as in: deployments -l app=web"
    elseif is_bare_kind and is_for_wait and not (selects or flags.all) then
        return ("name one, as in %s/NAME, or add -l SELECTOR or --all"):format(first)
    elseif first and not is_bare_kind and flags.all_namespaces and not flags.from then
        return "a name cannot be looked up in all namespaces; give -n"
    elseif starts_with_kind and table.concat(words):find("/") then
        return "write either KIND NAME... or KIND/NAME..., not both"
    elseif flags.revision and (not releases[1] or releases[2] and tonumber(flags.revision)) then
        return "--revision goes with --release, and a number with only one"
    elseif releases[1] and flags.all_namespaces then
        return "a release cannot be looked up in all namespaces; give -n"
    elseif not (first or flags.filename[1] or releases[1]) then
        return "name a target, such as job/migrate, or give manifests with -f"
    end
end

---The targets in the arguments and in -f.
---@param is_for_wait? boolean a bare kind then needs --all, and several kinds stay one target
---@return (string|table)[]
function Session:targets(is_for_wait)
    local flags, targets = self.flags, {}
    local misuse = find_misuse(flags, is_for_wait)
    if misuse then failure.raise("input", misuse) end
    for _, path in ipairs(flags.filename) do
        if path:find("^https?://") then failure.raise("input", NO_URL) end
        local parts = require("kubestatus.source.dump.input").parts(path, output.passed_over(path))
        tables.extend(targets, require("kubestatus.target.manifests").read(parts, flags.hooks))
    end
    for _, name in ipairs(flags.release or {}) do
        local given = flags.revision
        local revision, expected =
            require("kubestatus.target").revision(tonumber(given or "") or given)
        if given and not revision then
            failure.raise("input", ("--revision must be %s, not '%s'"):format(expected, given))
        end
        targets[#targets + 1] = { release = name, revision = revision }
    end
    local words, first = flags.targets, flags.targets[1]
    if not first or first:find("/") then return tables.extend(targets, words) end
    if not words[2] then
        local selection = tables.merged({ kind = first, selector = "" }, self:query())
        return tables.extend(targets, is_for_wait and { selection } or form.by_kind(selection))
    end
    for kind in first:gmatch("[^,]+") do
        for index = 2, #words do
            targets[#targets + 1] = { kind = kind, name = words[index] }
        end
    end
    return targets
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
    local source = self:source_of_answers()
    local results = require("kubestatus.inspect").ask(source, question, targets, options)
    for _, found in ipairs(results) do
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
