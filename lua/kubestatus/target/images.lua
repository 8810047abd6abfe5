---The images that a manifest names, and whether a live object has them. No kind is special: any
---`image` under `spec` counts, so a custom resource's do too.
local core = require("kubestatus.core")
local describe = require("kubestatus.util.describe")
local tables = require("kubestatus.util.tables")

local M = {}

local DEEPEST = 12

---An item of a list goes by its name, since a webhook may put a container before the others.
---@param value table
---@param path string
---@param images table<string, string>
---@param depth integer
local function collect(value, path, images, depth)
    if type(value.image) == "string" then images[path] = value.image end
    for key, child in pairs(depth < DEEPEST and value or {}) do
        if type(child) == "table" then
            local name = type(key) == "number" and type(child.name) == "string" and child.name
            collect(child, path .. "." .. tostring(name or key), images, depth + 1)
        end
    end
end

---@param object table
---@return table<string, string>? images by the path of what has each; nil if there are none
function M.of(object)
    local images = {}
    if type(object.spec) == "table" then collect(object.spec, "spec", images, 1) end
    return next(images) and images or nil
end

---@param image string
---@return string shown without a login that was written into its name
local function shown(image)
    return describe.excerpt(core.without_login(image))
end

---@param wanted table<string, string>
---@param live table
---@return string? message about the first that the object lacks
function M.find_difference(wanted, live)
    local actual = M.of(live) or {}
    for _, path in ipairs(tables.sorted_keys(wanted)) do
        if not core.is_same_image(tostring(wanted[path]), actual[path] or "") then
            local message = "The manifest has the image %s, but the live object has %s"
            local found = shown(actual[path] or ("nothing at " .. path))
            return message:format(shown(tostring(wanted[path])), found)
        end
    end
end

return M
