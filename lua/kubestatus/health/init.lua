---Argo CD's health scripts, each run in a sandbox.
local catalog = require("kubestatus.health.catalog")
local check = require("kubestatus.util.check")
local core = require("kubestatus.core")
local failure = require("kubestatus.util.failure")
local format = require("kubestatus.source.dump.format")
local json = require("kubestatus.json")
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
---@return kubestatus.HealthChecker?, string?, kubestatus.Failure?
function M.new(options)
    local given = check.options("health", options, OPTIONS)
    local scripts, message, err = catalog.new(given.scripts or {}, given.paths or {})
    if not scripts then return nil, message, err end
    local checker = setmetatable({ _catalog = scripts }, Checker)
    return checker
end

---@param given kubestatus.Object
---@return any, string?, kubestatus.Failure?
local function decoded(given)
    if type(given) == "table" then return given end
    local text, message, err = format.readable(format.without_mark(given))
    if not text then return nil, message, err end
    return json.decode(text)
end

---@param object table
---@return string
local function key_of(object)
    local group = type(object.apiVersion) == "string" and kinds.split(object.apiVersion) or ""
    return group == "" and object.kind or group .. "/" .. object.kind
end

---@param checker kubestatus.HealthChecker
---@param given kubestatus.Object
---@param options {heeds_deletion: boolean?, keeps_wrong_types: boolean?, now: integer?}
---@return kubestatus.Health?, string?, kubestatus.Failure?
local function judge(checker, given, options)
    local object, message, err = decoded(given)
    if err then return nil, message, err end
    if type(object) ~= "table" or type(object.kind) ~= "string" or object.kind == "" then
        return failure.new("input", "the object has no kind: kind must be a string")
    end
    local key = key_of(object)
    local script = catalog.find(checker._catalog, key)
    if not script then return failure.new("not_found", "there is no health script for " .. key) end
    local health = options.heeds_deletion and core.health_before_script(object)
    if health then return health end
    return failure.public(core.run_script)(
        script.source,
        script.name,
        object,
        options.keeps_wrong_types,
        options.now
    )
end

---What Argo CD would say of an object. A script that goes wrong gives `Unknown`.
---@param object kubestatus.Object
---@return kubestatus.Health?, string?, kubestatus.Failure?
function Checker:check(object)
    check.argument("check", "the object", object, check.table_or_text)
    return judge(self, object, { heeds_deletion = true })
end

---The check that clients, caches and snapshots use.
---An answer that was dropped for a wrong type could pass for `Current`.
---@param object table
---@param now? integer
---@return kubestatus.Health?, string?, kubestatus.Failure?
function Checker:_consult(object, now)
    return judge(self, object, { keeps_wrong_types = true, now = now })
end

---What the script itself says, even of an object that is being deleted: what its tests expect.
---@param checker kubestatus.HealthChecker
---@param object kubestatus.Object
---@return kubestatus.Health?, string?, kubestatus.Failure?
function M.ask_script(checker, object)
    return judge(checker, object, {})
end

check.guard_methods(Checker, "checker")

return M
