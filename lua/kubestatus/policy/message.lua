---A rule's `message`: text that was copied from the output, or a Lua pattern.
local describe = require("kubestatus.util.describe")
local tables = require("kubestatus.util.tables")

---Lua reports a malformed pattern only when a match gets that far, so read it through.
---@param pattern string
---@return string? hyphenated with each - within a word standing for itself; nil if malformed
local function read_pattern(pattern)
    local at, open, captures, escapes = 1, 0, 0, {}
    while at <= #pattern do
        local token = pattern:match("^%%b..", at)
            or pattern:match("^%%f%f[%[]", at)
            or pattern:match("^%%[^bf]", at)
            or pattern:match("^[^%%]", at)
        local capture = tonumber(token and token:match("^%%(%d)") or "")
        if not token or capture and (capture == 0 or capture > captures) then return nil end
        at = at + #token
        if token:find("^%w") and pattern:find("^%-%w", at) then escapes[at] = "%-" end
        if token == "[" then
            at = pattern:match("^%^?()", at)
            repeat
                at = at + (pattern:sub(at, at) == "%" and 2 or 1)
                if at > #pattern then return nil end
            until pattern:sub(at, at) == "]"
            at = at + 1
        elseif token == "(" then
            open = open + 1
        elseif token == ")" then
            open, captures = open - 1, captures + 1
        end
        if open < 0 or open + captures > 32 then return nil end
    end
    return open == 0 and pattern:gsub("()%-", escapes) or nil
end

---Copied words may hold a stray bracket or percent sign, and are then no broken pattern.
---@param text string
---@return boolean
local function is_phrase(text)
    return text:find(" ") ~= nil
        and not (text:find("%%%w") or text:find("^^") or text:find("%.[*+-]"))
end

---Gives a function that says whether a diagnosis has the message.
---@type kubestatus.Checker
return function(wanted)
    if type(wanted) ~= "string" then return nil, "a string" end
    local hyphenated = read_pattern(wanted)
    if not (hyphenated or is_phrase(wanted)) then
        return nil, "a valid Lua pattern; put % before each of ( ) [ % that stands for itself"
    end
    local function is_in(text)
        return text:find(wanted, 1, true)
            or hyphenated and (text:find(wanted) or text:find(hyphenated))
    end
    -- A word or a pattern would find too much in what is put around the cluster's own text.
    local has_space = wanted:find(" ")
    return function(diagnosis)
        if is_in(diagnosis.message or "") or is_in(diagnosis.detail or "") then return true end
        local state = has_space and diagnosis.status and describe.state(diagnosis)
        if state and state:find(wanted, 1, true) then return true end
        return tables.any(diagnosis.evidence or {}, function(step)
            if step.reason == wanted or step.message and is_in(step.message) then return true end
            local line = has_space and step.message and (step.reason or "") .. ": " .. step.message
            return line and line:find(wanted, 1, true)
        end)
    end
end
