---The value itself, with sorted keys, one item at a time.
local json = require("kubestatus.util.json")
local tables = require("kubestatus.util.tables")

---@type kubestatus.Format
return function(value, emit)
    for position, key in ipairs(tables.sorted_keys(value)) do
        local field = value[key]
        emit((position == 1 and "{\n  " or ",\n  ") .. json.encode(key) .. ": ")
        if type(field) == "table" and field[1] ~= nil then
            for index, item in ipairs(field) do
                emit(index == 1 and "[\n    " or ",\n    ")
                emit(json.encode(item, "    "))
            end
            emit("\n  ]")
        else
            emit(json.encode(field, "  "))
        end
    end
    emit("\n}\n")
end
