---The value itself, with sorted keys, one item at a time.
local json = require("kubestatus.util.json")
local tables = require("kubestatus.util.tables")

---@type kubestatus.Format
return function(value, emit)
    for position, key in ipairs(tables.sorted_keys(value)) do
        emit((position == 1 and "{\n  " or ",\n  ") .. json.encode(key) .. ": ")
        json.write(value[key], emit, "  ")
    end
    emit("\n}\n")
end
