---The kinds and names in a rule. One that no object could have is refused, with what to write.
local failure = require("kubestatus.util.failure")
local kinds = require("kubestatus.source.kinds")
local suggest = require("kubestatus.util.suggest")
local tables = require("kubestatus.util.tables")

local M = {}

local MATCH_ANY = "leave the key out to match any"
local NO_PATTERNS = "there are no patterns: list each, or use when in Lua"

---@param value string
---@return string? advice for the mistakes that any name may have
local function advice_for(value)
    if value == "" then return MATCH_ANY end
    if value:find("[*?+^$|[]") then return NO_PATTERNS end
    if value:find("^%s") or value:find("%s$") then return "remove the space around it" end
    if not value:find("[,%s]") then return nil end
    return "write a list, as in [" .. value:match("^[,%s]*(.-)[,%s]*$"):gsub("[,%s]+", ", ") .. "]"
end

---@param what string
---@param value string
---@param advice string
---@return nil, string
local function refuse(what, value, advice)
    return nil, ('%s, not "%s"; %s'):format(what, value, advice)
end

---@param word string
---@return string
local function sorted_letters(word)
    local letters = { word:byte(1, -1) }
    table.sort(letters)
    return table.concat(letters, " ")
end

---Many real kinds are close to a built-in one: CronTab, KService, Endpoint, Pool. So only swapped
---letters count, or one other edit in a longer word, and never the first letter.
---@param word string
---@param name string
---@return boolean
local function is_typo_of(word, name)
    if word:byte() ~= name:byte() or math.abs(#word - #name) > 1 then return false end
    local edits = suggest.distance(word, name)
    if sorted_letters(word) == sorted_letters(name) then return edits <= 2 end
    return edits == 1 and #word > 4 and word .. "s" ~= name
end

---@param value string a `kind` or `kind.group` that is not built in
---@return string? advice nil if it may be a custom kind
local function advice_for_kind(value)
    local word, group = value:lower():match("^([^.]*)%.?(.*)$")
    -- The group of a custom kind has a dot.
    local built_in = not group:find("%.") and kinds.find(kinds.BUILT_IN, word)
    if built_in then return ("did you mean %s?"):format(built_in.kind) end
    if value:lower() == "all" then return MATCH_ANY end
    if not (word:find("^%a[%w-]*$") and group:find("^[%w.-]*$")) then
        return "write the kind alone, as in Deployment or Widget.example.com, and a name under name"
    end
    for _, resource in ipairs(kinds.BUILT_IN) do
        local is_close = tables.any(resource.names, function(name)
            return (#name > 4 or name == resource.kind:lower() or name == resource.plural)
                and is_typo_of(word, name)
        end)
        if is_close and (group == "" or group == resource.group) then
            local advice = "did you mean %s? If it is a kind of its own, write it as Kind.group"
            return advice:format(resource.kind)
        end
    end
end

---Gives `kind` or `kind.group`, in lower case. A built-in kind may be spelt as in kubectl.
---@type kubestatus.Checker
function M.kind(value)
    if type(value) ~= "string" then return nil, "a string" end
    local built_in = kinds.find(kinds.BUILT_IN, value)
    local advice = advice_for(value) or not built_in and advice_for_kind(value)
    if advice then return refuse("a kind", value, advice) end
    return (built_in and built_in.kind or value):lower()
end

---@param wanted table<string, true> as `kind` gives them
---@param diagnosis {kind: string?, group: string?}
---@return boolean
function M.has_kind(wanted, diagnosis)
    local kind, group = diagnosis.kind or "", "." .. (diagnosis.group or "")
    for _, name in ipairs({ kind:lower(), kinds.guess_plural(kind) }) do
        if wanted[name] or wanted[name .. group] then return true end
    end
    return false
end

---@param what string
---@return kubestatus.Checker
local function dns_label(what)
    return function(value)
        if type(value) ~= "string" then return nil, "a string" end
        local lower = value:lower()
        local is_label = lower:find("^%w[%w-]*$") and lower:find("%w$")
        if is_label and lower == value then return value end
        local advice = is_label and ("did you mean %s?"):format(lower) or advice_for(value)
        return refuse(what, value, advice or "it has only lower-case letters, digits and -")
    end
end

M.namespace, M.container = dns_label("a namespace's name"), dns_label("a container's name")

---@type kubestatus.Checker
function M.object(value)
    if type(value) ~= "string" then return nil, "a string" end
    local kind, name = value:match("^(.*)/(.*)$")
    local advice = advice_for(value)
        or kind and ("write kind: %s and name: %s"):format(kind, name)
        or (value:find("%%") or value:find("%-$")) and NO_PATTERNS
    if advice then return refuse("an object's name", value, advice) end
    return value
end

---Some kinds, such as roles, may have almost any name, and theirs mostly have a colon.
---@param names table<string, true>
---@param wanted_kinds? table<string, true>
function M.check_for_kinds(names, wanted_kinds)
    for kind in pairs(wanted_kinds or {}) do
        if not (kinds.find(kinds.BUILT_IN, kind) or {}).is_workload then return end
    end
    for name in pairs(names) do
        if name:find("[^%l%d.-]") and (wanted_kinds or not name:find("[:_]")) then
            local message = 'name cannot be "%s": a workload\'s has only lower-case letters, '
                .. "digits, - and .; if another kind is meant, give it"
            failure.raise("input", message:format(name))
        end
    end
end

return M
