---Argo CD's health scripts, each run in a sandbox.
local catalog = require("kubestatus.health.catalog")
local check = require("kubestatus.util.check")
local core = require("kubestatus.core")
local failure = require("kubestatus.util.failure")
local json = require("kubestatus.util.json")
local kinds = require("kubestatus.source.kinds")

---@class kubestatus.HealthOptions
---@field paths? string[] folders of `group/Kind/health.lua`
---@field scripts? table<string, string> source by key or glob; these come before the folders

local M = {}

---@type kubestatus.Checker
local function sources_by_key(value)
    local fits = type(value) == "table"
    for key, source in pairs(fits and value or {}) do
        fits = fits and type(key) == "string" and type(source) == "string"
    end
    return fits and value or nil, "a table from kinds to Lua source"
end

local OPTIONS = { paths = check.strings, scripts = sources_by_key }

---@class kubestatus.HealthChecker: kubestatus.HealthScripts
---@field _catalog kubestatus.Catalog
local Checker = {}
Checker.__index = Checker

---@param options? kubestatus.HealthOptions
---@return kubestatus.HealthChecker
function M.new(options)
    local given = check.options("health", options, OPTIONS)
    local scripts = catalog.new(given.scripts or {}, given.paths or {})
    return (setmetatable({ _catalog = scripts }, Checker))
end

---Runs the script for an object's kind. With no options, it says what the script's tests expect.
---@param checker kubestatus.HealthChecker
---@param object any a table, or its text
---@param options {heeds_deletion: boolean?, keeps_wrong_types: boolean?, now: integer?}
---@return kubestatus.Health
function M.judge(checker, object, options)
    if type(object) == "string" then object = json.decode(core.readable(object)) end
    if type(object) ~= "table" or type(object.kind) ~= "string" or object.kind == "" then
        failure.raise("input", "the object has no kind: kind must be a string")
    end
    local group = type(object.apiVersion) == "string" and kinds.split(object.apiVersion) or ""
    local key = group == "" and object.kind or group .. "/" .. object.kind
    local script = checker._catalog[key]
        or failure.raise("not_found", "there is no health script for " .. key)
    local health = options.heeds_deletion and core.health_before_script(object)
    local source, name = script.source, script.name
    return health or core.run_script(source, name, object, options.keeps_wrong_types, options.now)
end

---What Argo CD would say of an object. A script that goes wrong gives `Unknown`.
---@param object kubestatus.Object
---@return kubestatus.Health
function Checker:check(object)
    check.argument("check", "the object", object, check.table_or_text)
    return M.judge(self, object, { heeds_deletion = true })
end

---What clients, caches and snapshots call in place of `check`, so it returns its failures too.
---An answer that was dropped for a wrong type could pass for `Current`.
---@param object table
---@param now? integer
---@return kubestatus.Health?, string?, kubestatus.Failure?
function Checker:_consult(object, now)
    return failure.public(M.judge)(self, object, { keeps_wrong_types = true, now = now })
end

check.guard_methods(Checker, "checker")

return M
