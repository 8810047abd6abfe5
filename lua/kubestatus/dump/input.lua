---The parts of a dump, be it a text, a file, a pipe or a folder, and their bytes in pieces.
local core = require("kubestatus.core")
local failure = require("kubestatus.failure")
local format = require("kubestatus.dump.format")

---@class kubestatus.DumpPart
---@field name string for messages
---@field path? string
---@field text? string
---@field file? file* already open, and readable once

local M = {}

local PIECE_SIZE = 128 * 1024
local DEEPEST_FOLDER = 8
local EXTENSIONS = { json = true, jsonl = true, ndjson = true, yaml = true, yml = true, pb = true }

---@param folder string
---@param parts kubestatus.DumpPart[]
---@param depth integer
---@return true?, string?, kubestatus.Failure?
local function add_folder(folder, parts, depth)
    if depth > DEEPEST_FOLDER then
        return failure.new("input", folder .. ": folders nest deeper than the limit of 8 levels")
    end
    local names, problem = core.list_folder(folder)
    if not names then return failure.new("input", "cannot read " .. problem) end
    table.sort(names)
    for _, name in ipairs(names) do
        local path = folder .. "/" .. name
        local file_type = name:sub(1, 1) ~= "." and core.file_type(path)
        if file_type == "folder" then
            local added, message, why = add_folder(path, parts, depth + 1)
            if not added then return nil, message, why end
        elseif file_type == "file" and EXTENSIONS[name:lower():match("%.(%w+)$")] then
            parts[#parts + 1] = { name = path, path = path }
        end
    end
    return true
end

---A folder's other files, such as the logs of `kubectl cluster-info dump`, are passed over.
---@param path string a file, a folder, or "-" for standard input
---@return kubestatus.DumpPart[]?, string?, kubestatus.Failure?
function M.parts(path)
    if path == "-" then return { { name = "standard input", file = io.stdin } } end
    if core.file_type(path) ~= "folder" then return { { name = path, path = path } } end
    local parts = {}
    local added, message, why = add_folder((path:gsub("(.)/+$", "%1")), parts, 1)
    if not added then return nil, message, why end
    if #parts == 0 then return failure.new("input", path .. " holds no JSON or YAML file") end
    return parts
end

---Takes a piece; returns true to go on, false to stop, or a failure.
---@alias kubestatus.PieceTaker fun(piece: string): boolean?, string?, kubestatus.Failure?

---@param text string
---@param take kubestatus.PieceTaker
---@return boolean?, string?, kubestatus.Failure?
local function feed_text(text, take)
    local readable, message, why = format.readable(text)
    if not readable then return nil, message, why end
    for start = 1, #readable, PIECE_SIZE do
        local goes_on
        goes_on, message, why = take(readable:sub(start, start + PIECE_SIZE - 1))
        if not goes_on then return goes_on, message, why end
    end
    return true
end

---@param file file*
---@param take kubestatus.PieceTaker
---@return boolean?, string?, kubestatus.Failure?
local function feed_file(file, take)
    local piece, problem = file:read(PIECE_SIZE)
    if not problem and not format.streams(piece or "") then
        local rest
        rest, problem = file:read("*a")
        if rest then return feed_text((piece or "") .. rest, take) end
    end
    while piece and not problem do
        local goes_on, message, why = take(piece)
        if not goes_on then return goes_on, message, why end
        piece, problem = file:read(PIECE_SIZE)
    end
    if problem then return failure.new("input", "cannot read it: " .. problem) end
    return true
end

---Gives `take` the part as JSON or protobuf. Those stream; other forms are converted whole.
---@param part kubestatus.DumpPart
---@param take kubestatus.PieceTaker
---@return boolean? completed false when `take` stopped it
---@return string? message
---@return kubestatus.Failure? failure
function M.feed(part, take)
    if part.text then return feed_text(part.text, take) end
    if part.file then return feed_file(part.file, take) end
    local file, problem = io.open(part.path, "rb")
    if not file then
        return failure.new("input", "cannot read it" .. tostring(problem):sub(#part.path + 1))
    end
    local completed, message, why = feed_file(file, take)
    file:close()
    return completed, message, why
end

return M
