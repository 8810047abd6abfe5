---Kinds by any name that kubectl takes: plural, singular, short, `name.group`, `name.v1.group`.
local core = require("kubestatus.core")
local failure = require("kubestatus.util.failure")
local tables = require("kubestatus.util.tables")

---@class kubestatus.Resource
---@field kind string
---@field group string empty for the core group
---@field version string
---@field api_version string
---@field plural string
---@field namespaced boolean
---@field names string[] what it answers to, in lower case
---@field categories string[] such as `all`
---@field singular? string known only from discovery
---@field key string the same for every version of it
---@field takes_scripts boolean
---@field is_judged_by_metadata? boolean
---@field is_workload? boolean
---@field is_shown_if_troubled? boolean by a default report
---@field is_referred_to? boolean by pods, and may be why they are in trouble
---@field is_cached_by_default? boolean
---@field other_group? string that serves the same objects
---@field has_status? boolean whether it has that subresource, which only discovery tells
---@field is_listable? boolean the same

local M = {}

---@param api_version? string
---@return string group
---@return string? version
function M.split(api_version)
    local group, version = (api_version or ""):match("^(.*)/(.*)$")
    return group or "", version or api_version
end

---@param api_version string
---@param kind string
---@param plural string
---@param namespaced boolean
---@param other_names string[]
---@return kubestatus.Resource
function M.describe(api_version, kind, plural, namespaced, other_names)
    local group, version = M.split(api_version)
    local names = { kind:lower(), plural }
    for _, name in ipairs(other_names) do
        if name ~= "" then names[#names + 1] = name end
    end
    return {
        kind = kind,
        group = group,
        version = version or "",
        api_version = api_version,
        plural = plural,
        namespaced = namespaced,
        names = names,
        categories = {},
        key = kind .. "." .. group,
        takes_scripts = true,
    }
end

---The registry's kinds, which need no discovery.
---@type kubestatus.Resource[]
M.BUILT_IN = {}
---The same by name, as in `kinds.of.Pod`.
---@type table<string, kubestatus.Resource>
M.of = {}
---The same by `key`.
---@type table<string, kubestatus.Resource>
M.by_key = {}
---Those that reports and caches take unless they are told others.
---@type kubestatus.Resource[]
M.WORKLOADS = {}

for index, row in ipairs(core.kinds()) do
    local short_names = tables.split(row.short_names or "", "%S+")
    local resource = M.describe(row.api_version, row.kind, row.plural, row.namespaced, short_names)
    tables.update(resource, row)
    resource.categories[1] = row.is_in_all and "all" or nil
    M.BUILT_IN[index], M.of[row.kind], M.by_key[resource.key] = resource, resource, resource
    M.WORKLOADS[#M.WORKLOADS + 1] = row.is_workload and resource or nil
end

---@type table<table, {size: integer, by_name: table<string, kubestatus.Resource[]>}>
local indexes = setmetatable({}, { __mode = "k" })

---A list may grow, but its resources must keep their names.
---@param resources kubestatus.Resource[]
---@param name string in lower case, with no group
---@return kubestatus.Resource[]
local function named(resources, name)
    local index = indexes[resources]
    if not index or index.size ~= #resources then
        index = { size = #resources, by_name = tables.groups() }
        for _, resource in ipairs(resources) do
            for _, own in ipairs(resource.names) do
                table.insert(index.by_name[own], resource)
            end
        end
        indexes[resources] = index
    end
    return rawget(index.by_name, name) or {}
end

---How well a resource answers to one of its names. As in kubectl, a full name beats a short
---one, and a whole group beats the start of one.
---@param resource kubestatus.Resource
---@param bare string
---@param qualifier string GROUP or VERSION.GROUP, where an empty group is any
---@return integer score 0 when it does not
local function fit(resource, bare, qualifier)
    local is_plural_or_kind = bare == resource.plural or bare == resource.names[1]
    local score = (is_plural_or_kind or bare == resource.singular) and 2 or 1
    local version, group = qualifier:match("^([^.]*)%.(.*)$")
    if version ~= resource.version or qualifier == resource.group then group = qualifier end
    if group == "" or group == resource.group then return score + 2 end
    return resource.group:sub(1, #group) == group and score or 0
end

---The resource that a name means. Among equals the first wins, so order them by preference.
---@param resources kubestatus.Resource[]
---@param name string
---@param api_version? string `GROUP/` is any version of that group
---@return kubestatus.Resource?
function M.find(resources, name, api_version)
    local bare, qualifier = name:lower():match("^([^.]*)%.?(.*)$")
    local best, highest = nil, 0
    for _, resource in ipairs(named(resources, bare)) do
        local is_candidate = not api_version
            or api_version == resource.api_version
            or api_version == resource.group .. "/"
        local score = is_candidate and fit(resource, bare, qualifier) or 0
        if score > highest then
            best, highest = resource, score
        end
    end
    return best
end

---Raises the failure for a name that means none of the resources.
---@param resources kubestatus.Resource[]
---@param name string
---@param api_version? string
---@param where string
function M.raise_unknown(resources, name, api_version, where)
    local names, category = {}, {}
    for _, resource in ipairs(api_version and {} or resources) do
        tables.extend(names, { resource.names[1], resource.plural })
        if tables.index_of(resource.categories, name:lower()) then
            tables.add_once(category, resource.plural .. "." .. resource.group)
        end
    end
    if category[1] then
        local message =
            "%s is a category of kinds, which only a selector of status, explain or wait can have"
        failure.raise("not_found", message:format(name), { absent = "kind", kinds = category })
    end
    local version = api_version and " in " .. api_version or ""
    local message = ("%s has no kind %s%s"):format(where, name, version)
    failure.raise("not_found", message .. core.suggest(name, names), { absent = "kind" })
end

---The `key` of a record's resource. Events are one kind, whichever of their two APIs gave them.
---@param record {kind: string?, api_version: string?}
---@return string
function M.key_of(record)
    local group = M.split(record.api_version)
    local built_in = M.of[record.kind]
    local is_alias = not record.api_version or built_in and group == built_in.other_group
    return built_in and is_alias and built_in.key or record.kind .. "." .. group
end

---@param record kubestatus.Record
---@return kubestatus.Resource
function M.guess(record)
    local built_in = M.of[record.kind]
    if built_in and built_in.key == M.key_of(record) then return built_in end
    local plural = core.guess_plural(record.kind)
    return M.describe(record.api_version or "", record.kind, plural, record.namespace ~= nil, {})
end

return M
