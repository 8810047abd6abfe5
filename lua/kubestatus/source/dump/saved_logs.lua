---The containers' logs that a dump holds, among its lists or in a folder's files.
local Source = require("kubestatus.source")
local core = require("kubestatus.core")
local failure = require("kubestatus.util.failure")
local input = require("kubestatus.source.dump.input")

---@class kubestatus.SavedLogs
---@field captured table<string, kubestatus.CaptureItem> by their names
---@field sections kubestatus.LogSections those among its lists
---@field package path? string of the dump, if it can be read again
---@field package files? table<string, string> paths by name, once a log has been asked for
local SavedLogs = {}
SavedLogs.__index = SavedLogs

local NOT_KEPT = "the snapshot has not kept that many lines; open it with the option logs = %d"

---@param path? string
---@param lines? integer how many of each section to keep
---@return kubestatus.SavedLogs
function SavedLogs.new(path, lines)
    local self = { path = path, sections = core.log_sections(lines or 0), captured = {} }
    return setmetatable(self, SavedLogs)
end

---@package
---@param name string
---@return string? path
function SavedLogs:file(name)
    local folder = not self.files and self.path and input.parts(self.path).folder
    self.files = self.files or folder and folder.logs or {}
    return self.files[name]
end

---kubectl saves only the current run.
---@package
---@param namespace string
---@param pod string
---@param options kubestatus.Tail
---@return string?
function SavedLogs:section(namespace, pod, options)
    if self.sections:are_shorter(options.tail) then
        if not self.path then failure.raise("input", NOT_KEPT:format(options.tail)) end
        local longer = core.log_sections(options.tail)
        input.read(input.parts(self.path), Source.counter(), { sections = longer })
        self.sections = longer
    end
    local text = self.sections:find(namespace, pod, options.container)
    local path = not text and self:file(namespace .. "/" .. pod)
    if not path then return text end
    return core.log_sections(options.tail, path):find(namespace, pod, options.container)
end

---@param namespace string
---@param pod string
---@param options kubestatus.Tail
---@return string? text nil if the dump has no log of that run
function SavedLogs:read(namespace, pod, options)
    local name = core.log_name(namespace, pod, options.container, options.previous)
    local log = self.captured[name]
    if log and log.error then failure.raise("api", log.error) end
    local text = log and (log.text or "")
        or self:file(name) and core.end_of_log(self.files[name])
        or not options.previous and self:section(namespace, pod, options)
    if not text then return nil end
    local lost = Source.lost_log(text, pod)
    if lost then error(lost) end
    return core.last_lines(text, options.tail)
end

return SavedLogs
