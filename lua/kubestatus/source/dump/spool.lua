---A temporary file of JSON that a later pass needs: what YAML became, or a dump's events. Where
---that file cannot be written, nothing is kept, and that pass reads the dump again.
local pieces = require("kubestatus.source.dump.pieces")

---@class kubestatus.Spool
---@field package file? file*|false
---@field package spans table<kubestatus.DumpPart, {at: integer, size: integer}[]|false>
---@field package is_whole table<kubestatus.DumpPart, true>
local Spool = {}
Spool.__index = Spool

---@return kubestatus.Spool
function Spool.new()
    return setmetatable({ spans = {}, is_whole = {} }, Spool)
end

---@param part kubestatus.DumpPart
---@param piece string
function Spool:append(part, piece)
    if self.file == nil then self.file = io.tmpfile() or false end
    local file, spans = self.file, self.spans[part] == nil and {} or self.spans[part]
    local at = spans and file and file:seek("end")
    local is_written = file and at and file:write(piece) and file:flush()
    if spans and at and is_written then spans[#spans + 1] = { at = at, size = #piece } end
    self.spans[part] = is_written and spans or false
end

---Says that all of a part has been appended.
---@param part kubestatus.DumpPart
---@return boolean is_kept
function Spool:finish(part)
    self.is_whole[part] = self.spans[part] ~= false or nil
    return self.is_whole[part] == true
end

---@param part kubestatus.DumpPart
---@param json kubestatus.Pieces
---@return kubestatus.Pieces same which are kept once all of them have been read
function Spool:record(part, json)
    self.spans[part] = nil
    return function()
        local piece = json()
        if piece then
            self:append(part, piece)
        else
            self:finish(part)
        end
        return piece
    end
end

---@param part kubestatus.DumpPart
---@return kubestatus.Pieces? json nil if it was not kept
function Spool:replay(part)
    local spans, file, index = self.spans[part], self.file, 0
    if not (self.is_whole[part] and spans and file) then return nil end
    return function()
        index = index + 1
        local span = spans[index]
        if not span then return nil end
        local piece = file:seek("set", span.at) and file:read(span.size)
        if piece and #piece == span.size then return piece end
        return pieces.unreadable("its copy in a temporary file is lost")
    end
end

function Spool:close()
    if self.file then self.file:close() end
    self.file = false
end

return Spool
