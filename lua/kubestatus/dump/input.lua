---The parts of a dump, be it a text, a file, a pipe or a folder, and their bytes in pieces.
local core = require("kubestatus.core")
local failure = require("kubestatus.failure")
local format = require("kubestatus.dump.format")
local logs = require("kubestatus.dump.logs")

---@class kubestatus.DumpPart
---@field name string for messages
---@field path? string
---@field text? string
---@field file? file* already open
---@field is_pipe? boolean it can be read only once
---@field was_read? boolean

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
    if path == "-" then return { { name = "standard input", file = io.stdin, is_pipe = true } } end
    if path:find("%z") then return failure.new("input", path .. ": a path cannot hold a NUL") end
    local file_type = core.file_type(path)
    if file_type ~= "folder" then
        return { { name = path, path = path, is_pipe = file_type == "other" } }
    end
    local parts = {}
    local added, message, why = add_folder((path:gsub("(.)/+$", "%1")), parts, 1)
    if not added then return nil, message, why end
    if #parts == 0 then return failure.new("input", path .. " holds no JSON or YAML file") end
    return parts
end

---Takes a piece; returns true to go on, false to stop, or a failure.
---@alias kubestatus.PieceTaker fun(piece: string): boolean?, string?, kubestatus.Failure?

---Gives the next piece; then nil, with the problem if there was one.
---@alias kubestatus.Pieces fun(): string?, string?

---@param text string
---@return kubestatus.Pieces
local function pieces_of(text)
    local given = 0
    return function()
        if given >= #text then return nil end
        given = given + PIECE_SIZE
        return text:sub(given - PIECE_SIZE + 1, given)
    end
end

---@param problem string?
---@return nil, string, kubestatus.Failure
local function unreadable(problem)
    return failure.new("input", "cannot read it: " .. problem)
end

-- Messages give places in the input as it was saved: by byte in JSON, and by line in YAML.
local function as_spaces(log)
    return (" "):rep(#log)
end

local function as_line_breaks(log)
    return (log:gsub("[^\n]+", ""))
end

---@param piece string? the first
---@param more kubestatus.Pieces
---@param take kubestatus.PieceTaker
---@return boolean?, string?, kubestatus.Failure?
local function feed_pieces(piece, more, take)
    local filter = not format.is_protobuf(piece or "") and logs.filter(as_spaces)
    local problem
    while piece do
        local goes_on, message, why = take(filter and filter:pass(piece) or piece)
        if not goes_on then return goes_on, message, why end
        piece, problem = more()
    end
    if problem then return unreadable(problem) end
    if not filter then return true end
    local rest, message, why = filter:finish()
    if not rest then return nil, message, why end
    return take(rest)
end

---@param yaml string
---@return string? lines of JSON
---@return string? message
---@return kubestatus.Failure? failure
local function convert(yaml)
    local filter = logs.filter(as_line_breaks)
    local most = filter:pass(yaml)
    local rest, message, why = filter:finish()
    if not rest then return nil, message, why end
    return format.readable(most .. rest)
end

---@param bytes string
---@param take kubestatus.PieceTaker
---@return boolean?, string?, kubestatus.Failure?
local function feed_text(bytes, take)
    local text, message, why = format.to_utf8(bytes)
    local is_yaml = text and not format.streams(text)
    if text and is_yaml then
        text, message, why = convert(text)
    end
    if not text then return nil, message, why end
    local pieces = pieces_of(text)
    local completed
    completed, message, why = feed_pieces(pieces(), pieces, take)
    -- An offset into the converted text would mean nothing to its author.
    if message and is_yaml then message = message:gsub("the JSON at byte %d+", "the YAML") end
    return completed, message, why
end

---@param file file*
---@param take kubestatus.PieceTaker
---@return boolean?, string?, kubestatus.Failure?
local function feed_file(file, take)
    local function more()
        return file:read(PIECE_SIZE)
    end
    local head, problem = more()
    if problem then return unreadable(problem) end
    head = head or ""
    if format.streams(head) then return feed_pieces(head, more, take) end

    local _, message, why = format.check_start(head)
    if why then return nil, message, why end
    local rest
    rest, problem = file:read("*a")
    if not rest then return unreadable(problem) end
    return feed_text(head .. rest, take)
end

---Gives `take` the part as JSON or protobuf. Those stream; other forms are converted whole.
---@param part kubestatus.DumpPart
---@param take kubestatus.PieceTaker
---@return boolean? completed false when `take` stopped it
---@return string? message
---@return kubestatus.Failure? failure
function M.feed(part, take)
    if part.text then return feed_text(part.text, take) end
    if part.is_pipe and part.was_read then
        return failure.new("input", "a pipe can be read only once; save it to a file first")
    end
    part.was_read = true
    if part.file then return feed_file(part.file, take) end
    local file, problem = io.open(part.path, "rb")
    if not file then return unreadable(tostring(problem):sub(#part.path + #": " + 1)) end
    local completed, message, why = feed_file(file, take)
    file:close()
    return completed, message, why
end

return M
