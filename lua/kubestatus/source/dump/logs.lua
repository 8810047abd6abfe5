---Removes the containers' logs that `kubectl cluster-info dump` prints among its lists. Neither
---JSON nor kubectl's YAML can have a line that starts as their heading does.
local failure = require("kubestatus.util.failure")

---Is told of a log as it starts, with no text, and then where each part of it lies.
---@alias kubestatus.LogKeeper fun(heading: string, text: string?, first: integer?, last: integer?)

local M = {}

local START, END = "==== START logs for ", "==== END logs for "
local LONGEST_HEADING = 1024

---@param text string
---@param from integer
---@return integer? last the position before the next heading
---@return string? heading such as "container main of pod shop/web"
---@return integer? first the position of its log
local function find_log(text, from)
    local start = text:find(START, from, true)
    while start do
        local starts_line = start > 1 and text:sub(start - 1, start - 1) == "\n"
        if starts_line then
            local heading, first = text:match("^([^\n]-) ====\r?\n()", start + #START)
            if heading then return start - 1, heading, first end
        end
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
---@param keep? kubestatus.LogKeeper
---@return kubestatus.PieceFilter
function M.filter(blank, keep)
    local held, heading, ending = "", "", nil -- `ending` is set within a log
    return function(piece)
        if not piece and ending then
            failure.raise("input", "the input is cut off within a container's log")
        end
        if not piece then return held end
        local text, parts, from = held .. piece, {}, 1
        while true do
            if ending then
                local start, last = text:find(ending, from, true)
                if not start then break end
                if keep then keep(heading, text, from, start - 1) end
                parts[#parts + 1], ending, from = blank(text:sub(from, last)), nil, last + 1
            else
                local last, found, first = find_log(text, from)
                if not (last and found and first) then break end
                parts[#parts + 1] = text:sub(from, last) .. blank(text:sub(last + 1, first - 1))
                heading, ending, from = found, END .. found .. " ====", first
                if keep then keep(heading) end
            end
        end
        local last = math.max(#text - (ending and #ending or undecided(text)), from - 1)
        held = text:sub(last + 1)
        local rest = last - from + 1 == #text and text or text:sub(from, last)
        if ending and keep then keep(heading, text, from, last) end
        if ending then rest = blank(rest) end
        return parts[1] and table.concat(parts) .. rest or rest
    end
end

return M
