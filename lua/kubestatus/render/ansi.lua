---Colours for a terminal.

---@alias kubestatus.Paint fun(text: string, style: string?): string

local CODES = { red = "31", green = "32", yellow = "33", cyan = "36", bold = "1", dim = "2" }

---@param has_color? boolean without, text stays as it is
---@return kubestatus.Paint
return function(has_color)
    return function(text, style)
        if not (has_color and CODES[style]) or text == "" then return text end
        return ("\27[%sm%s\27[0m"):format(CODES[style], text)
    end
end
