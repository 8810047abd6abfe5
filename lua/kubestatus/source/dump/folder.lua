---The files of a folder that may hold objects, and a list of those that are passed over.
local core = require("kubestatus.core")
local failure = require("kubestatus.util.failure")
local tables = require("kubestatus.util.tables")

---@class kubestatus.DumpFolder
---@field path string
---@field parts kubestatus.DumpParts
---@field others string[] files whose names say that they are something else
---@field times integer[] in order, when its collector says that it began and ended
---@field on_passed_over? fun(paths: string[])
local Folder = {}
Folder.__index = Folder

local EXTENSIONS = { json = true, jsonl = true, ndjson = true, yaml = true, yml = true, pb = true }
-- Only gzip is read, but a dump in another is refused by name and not lost.
local COMPRESSIONS = { gz = true, zst = true, xz = true, bz2 = true, zip = true }

---@param path string
---@return boolean
function Folder.is_archive(path)
    local name = path:lower()
    return (name:find("%.tar%.?%w*$") or name:find("%.tgz$") or name:find("%.zip$")) ~= nil
end

---`oc adm must-gather` and `oc adm inspect` write a line as they begin and as they end, such as
---`2026-01-15 11:00:00.5 +0100 CET m=+0.1`.
---@package
---@param path string
---@return boolean has_any
function Folder:add_times(path)
    local file, count = io.open(path, "rb"), #self.times
    if not file then return false end
    local text = file:read(4096) or ""
    file:close()
    for day, time, hours, minutes in text:gmatch("([%d-]+) ([%d:.]+) ([+-]%d%d)(%d%d)") do
        self.times[#self.times + 1] = core.parse_time(day .. "T" .. time .. hours .. ":" .. minutes)
    end
    table.sort(self.times)
    return #self.times > count
end

---@package
---@param path string
---@param name string
---@param file_type? string nil for a link to nothing, which then fails to open
function Folder:add_file(path, name, file_type)
    local stem, extension = name:lower():match("^(.*)%.(%w+)$")
    local is_bare_gzip = extension == "gz" and not stem:find("%.%a%w*$") and not stem:find("%.log")
    if COMPRESSIONS[extension] then extension = stem:match("%.(%w+)$") end
    if file_type ~= "other" and (EXTENSIONS[extension] or is_bare_gzip) then
        local part = { name = path, path = path, is_in_folder = true, may_be_log = is_bare_gzip }
        table.insert(self.parts, part)
    elseif not (name == "timestamp" and file_type == "file" and self:add_times(path)) then
        table.insert(self.others, path)
    end
end

---@package
---@param folder string
---@param seen table<string, true> folders, since links can lead back to one
function Folder:add_all(folder, seen)
    local id = core.file_id(folder) or folder
    if seen[id] then return end
    seen[id] = true
    local names, reason = core.list_folder(folder)
    if not names then return failure.raise("input", "cannot read " .. reason) end
    table.sort(names)
    for _, name in ipairs(names) do
        local path, is_hidden = folder .. "/" .. name, name:sub(1, 1) == "."
        local file_type = core.file_type(path)
        if file_type == "folder" and not is_hidden then
            self:add_all(path, seen)
        elseif not is_hidden then
            self:add_file(path, name, file_type)
        end
    end
end

---@param path string
---@param on_passed_over? fun(paths: string[])
---@return kubestatus.DumpParts
function Folder.parts_of(path, on_passed_over)
    local self =
        { path = path, parts = {}, others = {}, times = {}, on_passed_over = on_passed_over }
    self.parts.folder = setmetatable(self, Folder)
    self:add_all((path:gsub("(.)/+$", "%1")), {})
    if not self.parts[1] then self:refuse("no JSON or YAML file") end
    return self.parts
end

---@package
---@param contents string
function Folder:refuse(contents)
    local message = self.path .. " holds " .. contents
    for _, path in ipairs(self.others) do
        if Folder.is_archive(path) then
            local advice = "; %s is an archive: unpack it first, as with %s"
            local tool = path:lower():find("%.zip$") and "unzip" or "tar xf"
            failure.raise("input", message .. advice:format(path, tool))
        end
    end
    failure.raise("input", message)
end

---To be called when every file has been looked into. It tells of those passed over only once.
function Folder:finish()
    local paths, tell = {}, self.on_passed_over
    for _, part in ipairs(self.parts) do
        paths[#paths + 1] = part.is_side_file and part.path or nil
    end
    if #paths == #self.parts then self:refuse("no Kubernetes objects") end
    tables.extend(paths, self.others)
    self.on_passed_over = nil
    if tell and paths[1] then tell(paths) end
end

return Folder
