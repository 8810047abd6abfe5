---A rule's `message`: text that was copied from the output, or a Lua pattern.
local tables = require("kubestatus.tables")

---Lua reports a malformed pattern only when a match gets that far, so read it through.
---@param pattern string
---@return boolean
local function is_well_formed(pattern)
    local at, open, captures = 1, 0, 0
    while at <= #pattern do
        local token = pattern:match("^%%b..", at)
            or pattern:match("^%%f%f[%[]", at)
            or pattern:match("^%%[^bf]", at)
            or pattern:match("^[^%%]", at)
        if
            not token
            or (token:find("^%%%d") and (token == "%0" or tonumber(token:sub(2)) > captures))
        then
            return false
        end
        at = at + #token
        if token == "[" then
            at = pattern:match("^%^?()", at)
            repeat
                at = at + (pattern:sub(at, at) == "%" and 2 or 1)
                if at > #pattern then return false end
            until pattern:sub(at, at) == "]"
            at = at + 1
        elseif token == "(" then
            open = open + 1
        elseif token == ")" then
            open, captures = open - 1, captures + 1
        end
        if open < 0 or open + captures > 32 then return false end
    end
    return open == 0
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
    local is_pattern = is_well_formed(wanted)
    if not (is_pattern or is_phrase(wanted)) then
        return nil, "a valid Lua pattern; put % before each of ( ) [ % that stands for itself"
    end
    local function is_in(text)
        return text and (text:find(wanted, 1, true) or is_pattern and text:find(wanted))
    end
    return function(diagnosis)
        if is_in(diagnosis.message or "") or is_in(diagnosis.detail or "") then return true end
        return tables.any(diagnosis.evidence or {}, function(step)
            return is_in(step.message)
        end)
    end
end
