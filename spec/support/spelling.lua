-- Writes one value in the many ways that JSON and YAML allow.
--   spelling.json(value)      spelling.yaml(value)      -- keys sorted, as kubectl has them
--   local random = spelling.random(seed);  spelling.json(value, random)
-- With `random`, JSON gets any key order, whitespace, escapes, number forms and unknown fields.
local json = require("spec.support.json")
local lists = require("spec.support.lists")

local M = {}

-- Decoding loses the difference between [] and {}, so an empty table goes by its key.
local ARRAYS = { items = true, conditions = true, containers = true, ownerReferences = true }
-- In these, a new key would be data.
local MAPS = { labels = true, limits = true }

---Returns random(n), from 1 to n: the same sequence on every Lua.
function M.random(seed)
    local state = seed * 7919 + 1
    return function(n)
        state = state * 48271 % 2147483647
        return state % n + 1
    end
end

function M.shuffle(list, random)
    for index = #list, 2, -1 do
        local other = random(index)
        list[index], list[other] = list[other], list[index]
    end
    return list
end

local function is_array(value, key)
    if next(value) then return value[1] ~= nil end
    return ARRAYS[key] or tostring(key):find("Statuses$") or key == "initContainers"
end

local function pick(random, choices)
    return choices[random and random(#choices) or 1]
end

local function space(random)
    return pick(random, { "", "", "", "", " ", "\n", "\r\n\t", (" "):rep(70) })
end

local function quoted(text, random)
    local escaped = text:gsub(random and "[%z\1-\127]" or '[%c"\\]', function(character)
        if character:find('[%c"\\]') or random(12) == 1 then
            local short = character:find('["\\/]') and "\\" .. character
            local long = ("\\u%04x"):format(character:byte())
            return pick(random, { short or long, long, "\\u" .. long:sub(3):upper() })
        end
    end)
    return '"' .. escaped .. '"'
end

---A value made of what could mislead a reader that skips it.
function M.decoy(random, depth)
    local choice = random((depth or 0) < 4 and 5 or 3)
    if choice == 1 then return pick(random, { "null", "true", "false", "-0.5e+3", "{}", "[]" }) end
    local parts = {}
    for index = 1, random(choice <= 3 and 40 or 4) - 1 do
        local key = choice == 5 and pick(random, { '"status":', '"items":', '"kind":' }) or ""
        parts[index] = choice <= 3
                and pick(
                    random,
                    { "\\\\", '\\"', "{", "}", "[", "]", "é", "\\\\\\\\\\\\", "text" }
                )
            or key .. M.decoy(random, (depth or 0) + 1)
    end
    if choice <= 3 then return '"' .. table.concat(parts) .. '"' end
    return (choice == 4 and "[%s]" or "{%s}"):format(table.concat(parts, ","))
end

function M.json(value, random, key, is_data)
    -- Any key of a pod template is compared.
    is_data = is_data or key == "template"
    if type(value) == "string" then return quoted(value, random) end
    if type(value) == "number" and value % 1 == 0 then
        return ("%d"):format(value) .. pick(random, { "", "", ".0", "e0", ".00E+0" })
    end
    if type(value) ~= "table" then return json.encode(value) end
    local parts = {}
    if is_array(value, key) then
        for index, item in ipairs(value) do
            parts[index] = space(random) .. M.json(item, random, nil, is_data) .. space(random)
        end
        return "[" .. table.concat(parts, ",") .. space(random) .. "]"
    end
    for index, name in ipairs(lists.sorted_keys(value)) do
        local colon = space(random) .. ":" .. space(random)
        parts[index] = quoted(name, random) .. colon .. M.json(value[name], random, name, is_data)
    end
    if random and not (MAPS[key] or is_data) and random(2) == 1 then
        local name = pick(random, { "", "Status", "nam", "names", "x", ("long"):rep(30) })
        parts[#parts + 1] = ('"%s":%s'):format(name, M.decoy(random))
    end
    if random then M.shuffle(parts, random) end
    return "{" .. space(random) .. table.concat(parts, space(random) .. ",") .. "}"
end

---Block style, with a line break at the end.
function M.yaml(value, key)
    if type(value) ~= "table" or not next(value) then return M.json(value, nil, key) .. "\n" end
    local lines = {}
    for index, name in ipairs(lists.sorted_keys(value)) do
        local item = M.yaml(value[name], name):gsub("\n(.)", "\n  %1")
        local is_nested = type(value[name]) == "table" and next(value[name])
        lines[index] = (value[1] and "- " or name .. (is_nested and ":\n  " or ": ")) .. item
    end
    return table.concat(lines)
end

return M
