---Removes the containers' logs that `kubectl cluster-info dump` prints among its lists. Neither
---JSON nor kubectl's YAML can have a line that starts as their heading does.
local failure = require("kubestatus.util.failure")

local M = {}

local START, END = "==== START logs for ", "==== END logs for "
local LONGEST_HEADING = 1024

---@param text string
---@param from integer
---@return integer? start of the next heading
---@return string? ending the text that closes its log
local function find_log(text, from)
    local start = text:find(START, from, true)
    while start do
        local starts_line = start > 1 and text:sub(start - 1, start - 1) == "\n"
        local subject = starts_line and text:match("^([^\n]- ====)\r?\n", start + #START)
        if subject then return start, END .. subject end
        start = text:find(START, start + 1, true)
    end
    return nil
end

---How many of the last bytes could be a line break and the start of a heading.
---@param text string
---@return integer
local function undecided(text)
    local tail = text:sub(-LONGEST_HEADING)
    local heading = tail:find("\n=", 1, true) and tail:match("\n=[^\n]*$")
    return #(heading or tail:sub(-1):match("\n") or "")
end

---@class kubestatus.LogFilter: kubestatus.PieceFilter
---@field package blank fun(log: string): string
---@field package held string
---@field package ending? string set within a log
local Filter = {}
Filter.__index = Filter

---@param blank fun(log: string): string what takes the place of a part of a log
---@return kubestatus.LogFilter
function M.filter(blank)
    return setmetatable({ blank = blank, held = "" }, Filter)
end

---@param piece string
---@return string decided what is known of the text so far, with its logs blanked
function Filter:pass(piece)
    local text, parts, from = self.held .. piece, {}, 1
    while true do
        local last
        if self.ending then
            last = select(2, text:find(self.ending, from, true))
            if not last then break end
            parts[#parts + 1], self.ending = self.blank(text:sub(from, last)), nil
        else
            local start, ending = find_log(text, from)
            if not start then break end
            last = start - 1
            parts[#parts + 1], self.ending = text:sub(from, last), ending
        end
        from = last + 1
    end
    local last = math.max(#text - (self.ending and #self.ending or undecided(text)), from - 1)
    self.held = text:sub(last + 1)
    local rest = last - from + 1 == #text and text or text:sub(from, last)
    if self.ending then rest = self.blank(rest) end
    return parts[1] and table.concat(parts) .. rest or rest
end

---@return string? rest what `pass` has held back
---@return string? message
---@return kubestatus.Failure? failure
function Filter:finish()
    if not self.ending then return self.held end
    return failure.new("input", "the input is cut off within a container's log")
end

return M
