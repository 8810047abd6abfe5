---The containers' logs that a dump holds, among its lists or in a folder's files.
local Source = require("kubestatus.source")
local core = require("kubestatus.core")
local failure = require("kubestatus.util.failure")
local input = require("kubestatus.source.dump.input")
local logs = require("kubestatus.source.dump.logs")
local pieces = require("kubestatus.source.dump.pieces")

---@class kubestatus.SavedLogs
---@field captured table<string, kubestatus.CaptureItem> by their names
---@field package path? string of the dump, if it can be read again
---@field package lines integer how many of each section are kept
---@field package sections? table<string, string> by their headings; nil if it has none
---@field package files? table<string, string> paths, once a log has been asked for
local SavedLogs = {}
SavedLogs.__index = SavedLogs

local MOST_BYTES = 1024 * 1024
local NOT_KEPT = "the snapshot has not kept that many lines; open it with the option logs = %d"

---@param text string
---@param lines integer
---@return string
local function last_lines(text, lines)
    local reversed, at = text:sub(-MOST_BYTES):reverse(), 1 ---@type string, integer?
    for _ = 1, lines do
        at = reversed:find("\n", at + 1, true)
        if not at then break end
    end
    return text:sub(at and 1 - at or -MOST_BYTES)
end

---@param path? string
---@param lines? integer
---@return kubestatus.SavedLogs
function SavedLogs.new(path, lines)
    return setmetatable({ path = path, lines = lines or 0, captured = {} }, SavedLogs)
end

---@return kubestatus.LogKeeper
function SavedLogs:keeper()
    return function(heading, text, first, last)
        self.sections = self.sections or {}
        if self.lines == 0 then return end
        local so_far = text and self.sections[heading] .. text:sub(first, last) or ""
        self.sections[heading] = last_lines(so_far, self.lines)
    end
end

---Gives every layout the names of a support bundle's.
---@param path string
---@return string? name NAMESPACE/POD/CONTAINER, perhaps with -previous; NAMESPACE/POD for kubectl's
local function name_of(path)
    local namespace, pod, container, run =
        path:match("/([^/]+)/pods/([^/]+)/([^/]+)/%3/logs/(%l+)%.log$")
    if run == "current" or run == "previous" then
        return namespace
            .. "/"
            .. pod
            .. "/"
            .. container
            .. (run == "current" and "" or "-previous")
    end
    return path:match("/logs/([^/]+/[^/]+/[^/]+)%.log$") or path:match("/([^/]+/[^/]+)/logs%.txt$")
end

---@package
---@param name string
---@param read fun(file: file*): string?
---@return string? text nil if there is no such file
function SavedLogs:with_file(name, read)
    if not self.files then
        local folder, files = self.path and input.parts(self.path).folder, {}
        for _, path in ipairs(folder and folder.others or {}) do
            -- Opening a named pipe would block.
            local found = name_of("/" .. path)
            if found and core.file_type(path) == "file" then files[found] = path end
        end
        self.files = files
    end
    if not self.files[name] then return nil end
    local file, reason = io.open(self.files[name], "rb")
    if not file then return failure.raise("input", "cannot read " .. reason) end
    local text, err = failure.try(failure.within, self.files[name], read, file)
    file:close()
    if err then error(err) end
    return text
end

---@param file file*
---@return string
local function end_of(file)
    file:seek("set", math.max(0, (file:seek("end") or 0) - MOST_BYTES))
    return pieces.joined(pieces.of_file(file))
end

---kubectl saves only the current run.
---@package
---@param namespace string
---@param pod string
---@param options kubestatus.Tail
---@return string?
function SavedLogs:section(namespace, pod, options)
    local heading = ("container %s of pod %s/%s"):format(options.container, namespace, pod)
    if self.sections and self.lines < options.tail then
        if not self.path then failure.raise("input", NOT_KEPT:format(options.tail)) end
        local again, sink = SavedLogs.new(self.path, options.tail), Source.counter()
        input.read(input.parts(self.path), sink, { keep_log = again:keeper() })
        self.sections, self.lines = again.sections, again.lines
    end
    return (self.sections or {})[heading]
        or self:with_file(namespace .. "/" .. pod, function(file)
            local own = SavedLogs.new(nil, options.tail)
            local filter = logs.filter(function()
                return ""
            end, own:keeper())
            -- A heading starts a line.
            filter("\n")
            pieces.joined(pieces.filtered(pieces.of_file(file), filter))
            return (own.sections or {})[heading]
        end)
end

---@param namespace string
---@param pod string
---@param options kubestatus.Tail
---@return string? text nil if the dump has no log of that run
function SavedLogs:read(namespace, pod, options)
    local name = ("%s/%s/%s"):format(namespace, pod, options.container)
    name = options.previous and name .. "-previous" or name
    local log = self.captured[name]
    if log and log.error then failure.raise("api", log.error) end
    local text = log and (log.text or "")
        or self:with_file(name, end_of)
        or not options.previous and self:section(namespace, pod, options)
    if not text then return nil end
    local lost = Source.lost_log(text, pod)
    if lost then error(lost) end
    return last_lines(text, options.tail)
end

return SavedLogs
