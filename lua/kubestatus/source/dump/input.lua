---The parts of a dump, be it a text, a file, a pipe or a folder, and their JSON in pieces.
local Folder = require("kubestatus.source.dump.folder")
local core = require("kubestatus.core")
local failure = require("kubestatus.util.failure")
local format = require("kubestatus.source.dump.format")
local pieces = require("kubestatus.source.dump.pieces")
local side_files = require("kubestatus.source.dump.side_files")
local troubleshoot = require("kubestatus.source.dump.troubleshoot")

---@class kubestatus.DumpPart
---@field name string for messages
---@field path? string
---@field text? string
---@field kind? string of all that it holds
---@field file? file* already open
---@field is_pipe? boolean it can be read only once
---@field was_read? boolean
---@field is_in_folder? boolean
---@field may_be_log? boolean its name says only that it is gzip
---@field is_side_file? boolean it was looked into, and holds no objects

---@class kubestatus.DumpParts
---@field [integer] kubestatus.DumpPart
---@field folder? kubestatus.DumpFolder

local M = {}

---@param path string a file, a folder, or "-" for standard input
---@param on_passed_over? fun(paths: string[]) gets the files of a folder that were not read
---@return kubestatus.DumpParts
function M.parts(path, on_passed_over)
    if path == "-" then return { { name = "standard input", file = io.stdin, is_pipe = true } } end
    if path:find("%z") then failure.raise("input", path .. ": a path cannot hold a NUL") end
    local file_type = core.file_type(path)
    if file_type == "folder" then return Folder.parts_of(path, on_passed_over) end
    return { { name = path, path = path, is_pipe = file_type == "other" } }
end

---@alias kubestatus.PieceTaker fun(piece: string): boolean? returns true to go on

---@param json kubestatus.Pieces
---@param take kubestatus.PieceTaker
---@return boolean completed
local function feed_json(json, take)
    for piece in json do
        if not take(piece) then return false end
    end
    return true
end

---@param json kubestatus.Pieces that was YAML
---@param take kubestatus.PieceTaker
---@return boolean completed
local function feed_converted(json, take)
    local completed, err = failure.try(feed_json, json, take)
    if not err then return completed == true end
    -- An offset into the converted text would mean nothing to its author.
    err.message = err.message:gsub("the JSON at byte %d+", "the YAML")
    error(err)
end

---@param part kubestatus.DumpPart
---@param bytes kubestatus.Pieces
---@param take kubestatus.PieceTaker
---@param options kubestatus.DumpReading
---@return boolean completed
local function feed_bytes(part, bytes, take, options)
    local head, text = format.text_of(bytes)
    local json = format.json_of(head, text)
    if part.is_in_folder then
        local wanted = side_files.unless_side_file(part, head, json, options.are_manifests)
        part.is_side_file = not wanted
        if not wanted then return true end
        json = wanted
    end
    if format.streams(head) then return feed_json(json, take) end
    return feed_converted(json, take)
end

---Gives `take` the part as JSON or protobuf. A folder's side file gives nothing, and is marked.
---@param part kubestatus.DumpPart
---@param take kubestatus.PieceTaker
---@param options kubestatus.DumpReading
---@return boolean completed false when `take` stopped it
function M.feed(part, take, options)
    if part.is_pipe and part.was_read then
        failure.raise("input", "a pipe can be read only once; save it to a file first")
    end
    part.was_read = true
    if part.text then return feed_bytes(part, pieces.of_text(part.text), take, options) end
    if part.file then return feed_bytes(part, pieces.of_file(part.file), take, options) end
    part.is_side_file = troubleshoot.is_redacted_copy(part)
    if part.is_side_file then return true end
    local file, reason = io.open(part.path, "rb")
    if not file then return pieces.unreadable(tostring(reason):sub(#part.path + #": " + 1)) end
    local completed, err = failure.try(feed_bytes, part, pieces.of_file(file), take, options)
    file:close()
    if err then error(err) end
    return completed == true
end

return M
