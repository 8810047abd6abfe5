---Bytes that come a piece at a time, and the steps that turn one such sequence into another.
local core = require("kubestatus.core")
local failure = require("kubestatus.util.failure")

---An iterator. A piece may be empty.
---@alias kubestatus.Pieces fun(): string?

---Converts a piece, and may hold back its end. Gives what it has held back when called with nil.
---@alias kubestatus.PieceFilter fun(piece: string?): string

local M = { SIZE = 128 * 1024 }

---@param text string
---@return kubestatus.Pieces
function M.of_text(text)
    local given = 0
    return function()
        if given >= #text then return nil end
        given = given + M.SIZE
        return text:sub(given - M.SIZE + 1, given)
    end
end

---@param reason string?
---@return any never
function M.unreadable(reason)
    return failure.raise("input", "cannot read it: " .. reason)
end

---@param file file*
---@return kubestatus.Pieces
function M.of_file(file)
    return function()
        local piece, reason = file:read(M.SIZE)
        if reason then M.unreadable(reason) end
        return piece
    end
end

---Looks at the start without consuming it.
---@param more kubestatus.Pieces
---@return string head the whole input if it is shorter than `SIZE`
---@return kubestatus.Pieces all
---@return kubestatus.Failure? err one that ended the head; `all` raises it after the head
function M.peek(more)
    local head = ""
    local piece, err
    repeat
        piece, err = failure.try(more)
        head = head == "" and piece or head .. (piece or "")
    until not piece or #head >= M.SIZE
    local is_head_given = head == ""
    local function all()
        if not is_head_given then
            is_head_given = true
            return head
        end
        if err then error(err) end
        return piece and more()
    end
    return head, all, err
end

---@param more kubestatus.Pieces
---@param filter kubestatus.PieceFilter
---@return kubestatus.Pieces
function M.filtered(more, filter)
    local has_ended = false
    return function()
        if has_ended then return nil end
        local piece = more()
        has_ended = not piece
        return filter(piece)
    end
end

---@param more kubestatus.Pieces of gzip
---@return kubestatus.Pieces
function M.inflated(more)
    local inflater = core.inflater()
    return function()
        local piece, reason = inflater:read()
        if piece then return piece end
        if reason then failure.raise("input", "the gzip data is corrupt: " .. reason) end
        local packed = more()
        if packed then
            inflater:write(packed)
            return ""
        end
        if not inflater:is_whole() then failure.raise("input", "the gzip data is cut off") end
    end
end

---@param more kubestatus.Pieces
---@param max_mib? integer
---@return string
function M.joined(more, max_mib)
    local all, size = {}, 0
    for piece in more do
        all[#all + 1], size = piece, size + #piece
        if max_mib and size > max_mib * 2 ^ 20 then
            failure.raise("input", ("it is larger than the limit of %d MiB"):format(max_mib))
        end
    end
    return table.concat(all)
end

return M
