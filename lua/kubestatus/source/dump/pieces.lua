---Bytes that come a piece at a time, and the steps that turn one such sequence into another.
local core = require("kubestatus.core")
local failure = require("kubestatus.util.failure")

---Gives the next piece, which may be empty; then nil, with the failure if there was one.
---@alias kubestatus.Pieces fun(): string?, string?, kubestatus.Failure?

---@class kubestatus.PieceFilter
---@field pass fun(self, piece: string): string?, string?, kubestatus.Failure?
---@field finish fun(self): string?, string?, kubestatus.Failure? gives what it has held back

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

---@param problem string?
---@return nil, string, kubestatus.Failure
function M.unreadable(problem)
    return failure.new("input", "cannot read it: " .. problem)
end

---@param file file*
---@return kubestatus.Pieces
function M.of_file(file)
    return function()
        local piece, problem = file:read(M.SIZE)
        if problem then return M.unreadable(problem) end
        return piece
    end
end

---Looks at the start without taking it. A failure that it meets is given again in its turn.
---@param more kubestatus.Pieces
---@return string head the whole input if it is shorter than `SIZE`
---@return kubestatus.Pieces all
---@return string? message
---@return kubestatus.Failure? failure
function M.peek(more)
    local head = ""
    local piece, message, err
    repeat
        piece, message, err = more()
        head = head == "" and piece or head .. (piece or "")
    until not piece or #head >= M.SIZE
    local has_ended, is_given = not piece, head == ""
    local function all()
        if is_given and has_ended then return nil, message, err end
        if is_given then return more() end
        is_given = true
        return head
    end
    return head, all, message, err
end

---@param more kubestatus.Pieces
---@param filter kubestatus.PieceFilter
---@return kubestatus.Pieces
function M.filtered(more, filter)
    local has_ended = false
    return function()
        if has_ended then return nil end
        local piece, message, err = more()
        if piece then return filter:pass(piece) end
        has_ended = true
        if err then return nil, message, err end
        return filter:finish()
    end
end

---@param more kubestatus.Pieces of gzip
---@return kubestatus.Pieces
function M.inflated(more)
    local inflater = core.inflater()
    return function()
        local piece, problem = inflater:read()
        if piece then return piece end
        if problem then return failure.new("input", "the gzip data is corrupt: " .. problem) end
        local packed, message, err = more()
        if packed then
            inflater:write(packed)
            return ""
        end
        if err or inflater:is_whole() then return nil, message, err end
        return failure.new("input", "the gzip data is cut off")
    end
end

---Gives the pieces to `take`, which returns true to go on, false to stop, or a failure.
---@param more kubestatus.Pieces
---@param take fun(piece: string): boolean?, string?, kubestatus.Failure?
---@return boolean? completed false when `take` stopped it
---@return string? message
---@return kubestatus.Failure? failure
function M.each(more, take)
    while true do
        local piece, message, err = more()
        if err then return nil, message, err end
        if not piece then return true end
        local goes_on, problem, cause = take(piece)
        if not goes_on then return goes_on, problem, cause end
    end
end

---@param more kubestatus.Pieces
---@param most_mebibytes? integer
---@return string?, string?, kubestatus.Failure?
function M.joined(more, most_mebibytes)
    local all, size = {}, 0
    local completed, message, err = M.each(more, function(piece)
        all[#all + 1], size = piece, size + #piece
        if size <= (most_mebibytes or math.huge) * 2 ^ 20 then return true end
        return failure.new(
            "input",
            ("it is larger than the limit of %d MiB"):format(most_mebibytes)
        )
    end)
    return completed and table.concat(all) or nil, message, err
end

return M
