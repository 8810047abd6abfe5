---@meta _
---Manifests, and the live objects that they mean.
-- luacheck: ignore 241 (a class is declared by a table that nothing reads)

---@class kubestatus.core
local core = {}

---Raises an `input` failure if it names no object.
---@param manifest table
---@param unless_hook? boolean nothing is returned for one of Helm's hooks
---@return kubestatus.Target
function core.target_of_manifest(manifest, unless_hook) end

---Whether an object that a target's name or selector has found is one that it means.
---@param target kubestatus.Target
---@param record kubestatus.Record
---@return boolean
function core.target_means(target, record) end

---@param images table<string, string> a manifest's
---@param live kubestatus.Record with its text
---@return string? message about the first that the object lacks
function core.image_difference(images, live) end

---Raises a failure unless a name can be a segment of a path.
---@param what string
---@param name string
function core.check_name(what, name) end
