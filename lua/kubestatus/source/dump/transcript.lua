---Removes what a terminal shows around objects: prompts, and Helm's lines on the chart it pulled.
local encoding = require("kubestatus.util.encoding")
local pieces = require("kubestatus.source.dump.pieces")

local M = {}

local LONGEST_LINE = 4096

local PROMPTS = {
    "^[%w._-]*%$%s", -- $, bash-5.2$
    "^[%w._-]+#%s", -- sh-5.1#; a # by itself starts a comment
    '^%[?[%w._-]+@[%w._-][^"]-[$#%%>]%s', -- user@box:~$, [root@box ~]#, user@mac ~ %
    "^[%w._-]+@[%w._-]+ MINGW", -- the upper line of Git Bash's
    "^PS [%u/][^>]*>",
    "^%u:\\[^>]*>",
    "^➜%s",
    "^❯%s",
}

---@param line string
---@return boolean
local function is_prompt(line)
    if line:find("^%S+:%s") then return false end
    -- A virtual environment puts its name first.
    local bare = (line:match("^%b() (.*)") or line) .. "\n"
    for _, pattern in ipairs(PROMPTS) do
        if bare:find(pattern) then return true end
    end
    return false
end

---@param line string
---@return boolean
local function is_from_helm(line)
    return (line:find("^Pulled: %S+%s*$") or line:find("^Digest: %w+:%x+%s*$")) ~= nil
end

---Whether it has Helm's lines, or starts or ends with a prompt. Only then is each line looked at.
---@param head string
---@return boolean
function M.is_transcript(head)
    local first = encoding.without_mark(head:sub(1, LONGEST_LINE)):match("^%s*([^\n]*)")
    if is_prompt(first) or is_from_helm(first) or head:find("\nPulled: ", 1, true) then
        return true
    end
    local last = #head < pieces.SIZE and head:sub(-LONGEST_LINE):reverse():match("^%s*([^\n]*)")
    return last and is_prompt(last:reverse())
end

---Lines keep their place and size, so that messages still point into the input as it was saved.
---@return kubestatus.PieceFilter
function M.filter()
    local held, is_within_line, has_output = "", false, false
    local function cleaned(line)
        if #line > LONGEST_LINE or (has_output and line:find("^%s")) then
            has_output = true
            return line
        end
        local bare = encoding.without_mark(line)
        if is_from_helm(bare) then return (" "):rep(#line) end
        if is_prompt(bare) then
            -- What the next command prints is another document.
            local separator = has_output and "---" or ""
            return separator .. (" "):rep(#line - #separator)
        end
        has_output = has_output or bare:find("%S") ~= nil
        return line
    end
    return function(piece)
        if not piece then return cleaned(held) end
        local text = held .. piece
        local first = is_within_line and (text:find("\n", 1, true) or #text) + 1 or 1
        local last = #text + 1 - (text:reverse():find("\n", 1, true) or #text + 1)
        local lines = text:sub(first, last):gsub("[^\n]+", cleaned)
        local rest = text:sub(math.max(first, last + 1))
        is_within_line = #rest > LONGEST_LINE or (is_within_line and last == 0)
        has_output = has_output or is_within_line
        held = is_within_line and "" or rest
        return text:sub(1, first - 1) .. lines .. (is_within_line and rest or "")
    end
end

return M
