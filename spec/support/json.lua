-- JSON that reads the same on every Lua: whole numbers decode as integers and nulls as nil.
--   json.encode({ finalizers = json.null, conditions = json.empty_array })
local cjson = require("cjson").new()

-- cjson writes every empty table as an object, so an empty array travels as this string.
local M = { null = cjson.null, empty_array = "<empty array>" }

local function plain(value)
    if value == cjson.null then return nil end
    if type(value) == "number" and value % 1 == 0 then return math.floor(value) end
    if type(value) == "table" then
        for key, item in pairs(value) do
            value[key] = plain(item)
        end
    end
    return value
end

function M.decode(text)
    return plain(cjson.decode(text))
end

function M.encode(value)
    return (cjson.encode(value):gsub('"' .. M.empty_array .. '"', "[]"))
end

return M
