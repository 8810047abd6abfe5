-- Lists, mostly of a command's arguments.
--   lists.joined({ "make", "-s" }, lists.words("install LUA=luajit"))
local M = {}

---A new list with the items of each in turn.
function M.joined(...)
    local joined = {}
    for _, list in ipairs({ ... }) do
        for _, item in ipairs(list) do
            joined[#joined + 1] = item
        end
    end
    return joined
end

function M.any(list, holds)
    for _, item in ipairs(list or {}) do
        if holds(item) then return true end
    end
    return false
end

function M.filter(list, holds)
    local kept = {}
    for _, item in ipairs(list) do
        kept[#kept + 1] = holds(item) and item or nil
    end
    return kept
end

function M.words(text)
    local words = {}
    for word in text:gmatch("%S+") do
        words[#words + 1] = word
    end
    return words
end

function M.sorted_keys(map)
    local keys = {}
    for key in pairs(map) do
        keys[#keys + 1] = key
    end
    table.sort(keys)
    return keys
end

return M
