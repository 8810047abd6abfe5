---What may be shown of Helm's description of a revision. It quotes the server's refusals, and so
---the values of this revision and the last, in any form. Nothing is copied from it but phrases that
---are listed here, the release's own objects, and paths that are made of its manifests' keys.
local core = require("kubestatus.core")
local describe = require("kubestatus.util.describe")
local failure = require("kubestatus.util.failure")
local json = require("kubestatus.util.json")
local tables = require("kubestatus.util.tables")

local M = {}

---What a release's manifests hold.
---@class kubestatus.HelmVocabulary
---@field kinds_by_name table<string, string[]> of its objects
---@field keys table<string, true>

---@alias kubestatus.SafePart {at: integer, text: string, outcome: string?, root: table?}

---@class kubestatus.HelmSummary
---@field summary? string nil if nothing of it is known to be safe
---@field has_failed? boolean some versions of Helm go on to mark such a revision as superseded
---@field is_rollback? boolean that has failed, and so no longer says to which revision
---@field outcome? "timeout"|"refused" why, if that is known
---@field root? {kind: string, name: string} the first object that it names

local MOST_PARTS, LONGEST_SEARCH = 12, 64 * 1024

-- Charts make the keys of these from their values.
local FREE_KEYS = { data = true, stringData = true, binaryData = true }

-- Whole descriptions.
local PLAIN = {
    "Install complete",
    "Upgrade complete",
    "Initial install underway",
    "Preparing upgrade",
    "Deletion in progress %(or silently failed%)",
    "Rollback to %d+",
}

local STEPS = { "install", "upgrade", "rollback", "delete" }

-- Kinds of error, in Helm's words or the server's.
local PHRASES = {
    timeout = [[timed out waiting for the condition|context deadline exceeded|not ready|
        exceed context deadline|Progress deadline exceeded]],
    refused = [[already exists|is forbidden|exceeded quota|violates PodSecurity|denied the request|
        denied request|failed calling webhook|invalid ownership metadata|no matches for kind|
        conflict with|conflicts with|field is immutable|may not change once set|
        pod updates may not change fields|updates to statefulset spec|port is already allocated|
        name may not be empty|cannot unmarshal|
        illegal base64 data|unknown field|Request entity too large]],
    other = [[context canceled|BackoffLimitExceeded|DeadlineExceeded|not found|Unauthorized|
        the object has been modified|connection refused]],
}

local UNDECLARED = "field not declared in schema"

-- Those that follow a field's path.
local FIELD_ERRORS = {
    "Invalid value",
    "Required value",
    "Unsupported value",
    "Duplicate value",
    "Forbidden",
    "Not found",
    "Too long",
    "Too many",
    UNDECLARED,
    "duplicate entries for key",
    "expected string",
    "expected numeric",
    "expected boolean",
    "expected list",
    "expected map",
}

-- Each gives a kind or its plural and a name, in either order.
local OBJECT_FORMS = {
    '()%f[%a](%a+)[%w.-]* "([^"]+)"',
    '()"([^" ]+)" with kind (%a+)',
    "()/([%w.:-]+);? [^ ,]+, Kind=(%a+)",
    "()name: ([^ ,]+), kind: (%a+)",
    "()resource (%a+)/[^/ ]*/([^ ]+) not ready",
    "()%f[%a](%a+) ([^ ]+) failed",
}

---@param vocabulary kubestatus.HelmVocabulary
---@param word string a kind or its plural
---@param name string
---@return table? object its kind and name
local function own_object(vocabulary, word, name)
    for _, kind in ipairs(vocabulary.kinds_by_name[name]) do
        local stem = kind:lower():sub(1, -2)
        local is_kind = word:lower():sub(1, #stem) == stem and #word <= #stem + #"ies"
        if is_kind then return { kind = kind, name = name } end
    end
end

---The path as far as it is made of the manifests' keys, and of indexes.
---@param vocabulary kubestatus.HelmVocabulary
---@param path string
---@return string
local function known_start(vocabulary, path)
    local known, rest = "", path:gsub("^%.", "")
    while true do
        local key, after = rest:match("^([%w_-]+)(.*)$")
        if not vocabulary.keys[key] then return known end
        local index = after:match("^%[%d%d?%d?%]") or ""
        known = known .. (known == "" and "" or ".") .. key .. index
        rest = after:sub(#index + 1):gsub("^%b[]", ""):match("^%.(.*)$") or ""
    end
end

---@param description string
---@param vocabulary kubestatus.HelmVocabulary
---@return kubestatus.SafePart[]
local function safe_parts(description, vocabulary)
    local parts = {}
    local function add(at, text, outcome, root)
        parts[#parts + 1] = at and { at = at, text = text, outcome = outcome, root = root }
    end
    for _, step in ipairs(STEPS) do
        for _, hook in ipairs({ "pre-" .. step, "post-" .. step }) do
            local at = description:find(hook .. " hook", 1, true)
                or description:find("failed " .. hook, 1, true)
            add(at, hook .. " hook failed")
        end
    end
    for outcome, phrases in pairs(PHRASES) do
        for phrase in phrases:gmatch("%a[^|]*") do
            add(description:find(phrase, 1, true), phrase, outcome)
        end
    end
    for _, form in ipairs(OBJECT_FORMS) do
        for at, one, other in description:gmatch(form) do
            local object = own_object(vocabulary, one, other) or own_object(vocabulary, other, one)
            if object then add(at, describe.label(object), nil, object) end
        end
    end
    for at, word, after in description:gmatch("()%f[%S](%S+):()") do
        for _, kind in ipairs(FIELD_ERRORS) do
            if description:sub(after + 1, after + #kind) == kind then
                -- A field that no schema has may be a value that was indented wrongly.
                local said = kind == UNDECLARED and word:gsub("[^.]*$", "") or word
                local path = known_start(vocabulary, (said:gsub("^%[", "")))
                add(at, path == "" and kind or path .. ": " .. kind, "refused")
            end
        end
    end
    return parts
end

---@param release table
---@return kubestatus.HelmVocabulary
local function vocabulary_of(release)
    local kinds_by_name, keys = tables.groups(), {}
    local function add_keys(value)
        for key, member in pairs(type(value) == "table" and value or {}) do
            keys[key] = true
            if not FREE_KEYS[key] then add_keys(member) end
        end
    end
    local hooks = tables.is_list(release.hooks) and release.hooks or {}
    for _, source in ipairs(tables.extend({ release }, hooks)) do
        local manifest = tables.dig(source, "manifest")
        local lines = type(manifest) == "string" and failure.try(core.yaml_to_json, manifest)
        for line in (lines or ""):gmatch("[^\n]+") do
            local object = failure.try(json.decode, line)
            local kind, name = tables.dig(object, "kind"), tables.dig(object, "metadata", "name")
            add_keys(object)
            if name and type(kind) == "string" then table.insert(kinds_by_name[name], kind) end
        end
    end
    return { kinds_by_name = kinds_by_name, keys = keys }
end

---@param release table Helm's record
---@return kubestatus.HelmSummary
function M.summary(release)
    local status, description = release.info.status, release.info.description
    description = type(description) == "string" and description or ""
    local says_failed = status == "superseded" and description:find('^%a+ "[^"]*" failed') ~= nil
    local found = { has_failed = status == "failed" or says_failed }
    -- A failed install has the second form too, but it is the first revision.
    local verb = found.has_failed and description:match('^(%a+) "[^"]*" failed')
    found.is_rollback = verb == "Rollback"
        or verb == "Release" and (tonumber(release.version) or 1) > 1
        or nil
    for _, plain in ipairs(PLAIN) do
        if description:find("^" .. plain .. "$") then found.summary = description end
    end
    if found.summary or description == "" then return found end
    -- Some patterns take quadratic time on a long word, which only a value can be.
    local searched = description:sub(1, LONGEST_SEARCH):gsub("%S+", function(word)
        return #word > 300 and "..." or nil
    end)
    local parts, texts, says = safe_parts(searched, vocabulary_of(release)), {}, {}
    table.sort(parts, function(a, b)
        return a.at < b.at or a.at == b.at and a.text < b.text
    end)
    for _, part in ipairs(parts) do
        if #texts < MOST_PARTS then tables.add_once(texts, part.text) end
        says[part.outcome or ""], says[part.text], found.root = true, true, found.root or part.root
    end
    found.summary = texts[1] and table.concat(texts, "; ")
    if not found.has_failed or says["context canceled"] then return found end
    -- A webhook can time out, and the status of what was not ready can quote a refusal.
    local is_refused = says.refused and not searched:find("not ready[.,] ")
    found.outcome = is_refused and "refused" or says.timeout and "timeout" or nil
    return found
end

return M
