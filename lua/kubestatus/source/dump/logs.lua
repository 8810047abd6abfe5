---Removes the containers' logs that `kubectl cluster-info dump` prints among its lists. Neither
---JSON nor kubectl's YAML can have a line that starts as their heading does.
local failure = require("kubestatus.util.failure")

local M = {}

local START, END = "==== START logs for ", "==== END logs for "
local LONGEST_HEADING = 1024

---@param text string
---@param from integer
---@return integer? last the position before the next heading
---@return string? ending the text that closes its log
local function find_log(text, from)
    local start = text:find(START, from, true)
    while start do
        local starts_line = start > 1 and text:sub(start - 1, start - 1) == "\n"
        local subject = starts_line and text:match("^([^\n]- ====)\r?\n", start + #START)
        if subject then return start - 1, END .. subject end
        start = text:find(START, start + 1, true)
    end
end

---How many of the last bytes could be a line break and the start of a heading.
---@param text string
---@return integer
local function undecided(text)
    local tail = text:sub(-LONGEST_HEADING)
    local heading = tail:find("\n=", 1, true) and tail:match("\n=[^\n]*$")
    return #(heading or tail:sub(-1):match("\n") or "")
end

---@param blank fun(log: string): string what takes the place of a part of a log
---@return kubestatus.PieceFilter
function M.filter(blank)
    local held, ending = "", nil -- `ending` is set within a log
    return function(piece)
        if not piece and ending then
            failure.raise("input", "the input is cut off within a container's log")
        end
        if not piece then return held end
        local text, parts, from = held .. piece, {}, 1
        while true do
            local last
            if ending then
                last = select(2, text:find(ending, from, true))
                if not last then break end
                parts[#parts + 1], ending = blank(text:sub(from, last)), nil
            else
                last, ending = find_log(text, from)
                if not last then break end
                parts[#parts + 1] = text:sub(from, last)
            end
            from = last + 1
        end
        local last = math.max(#text - (ending and #ending or undecided(text)), from - 1)
        held = text:sub(last + 1)
        local rest = last - from + 1 == #text and text or text:sub(from, last)
        if ending then rest = blank(rest) end
        return parts[1] and table.concat(parts) .. rest or rest
    end
end

return M
