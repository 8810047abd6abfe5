---Colours for a terminal.

local CODES = { red = "31", green = "32", yellow = "33", cyan = "36", bold = "1", dim = "2" }

---@param text string
---@param style? string
---@return string
return function(text, style)
    if not CODES[style] or text == "" then return text end
    return ("\27[%sm%s\27[0m"):format(CODES[style], text)
end
