---Puts a report's items worst first. `table.sort` would do, but a host cannot run during it.
local standing = require("kubestatus.report.standing")
local tables = require("kubestatus.tables")

local M = {}

local COMPARISONS_PER_STEP = 16

---@param a kubestatus.Diagnosis
---@param b kubestatus.Diagnosis
---@return boolean
local function precedes(a, b)
    if a.namespace ~= b.namespace then return (a.namespace or "") < (b.namespace or "") end
    if a.name ~= b.name then return (a.name or "") < (b.name or "") end
    return a.kind < b.kind
end

---A stable merge sort, which is linear for what a server has already sorted.
---@param items kubestatus.Diagnosis[]
---@param first integer
---@param last integer
---@param spare kubestatus.Diagnosis[]
---@param step fun()
local function sort(items, first, last, spare, step)
    if first >= last then return end
    local middle = math.floor((first + last) / 2)
    sort(items, first, middle, spare, step)
    sort(items, middle + 1, last, spare, step)
    step()
    if not precedes(items[middle + 1], items[middle]) then return end

    local count = middle - first + 1
    for index = 1, count do
        spare[index] = items[first + index - 1]
    end
    local left, right, place = 1, middle + 1, first
    while left <= count do
        if right <= last and precedes(items[right], spare[left]) then
            items[place], right = items[right], right + 1
        else
            items[place], left = spare[left], left + 1
        end
        place = place + 1
        if place % COMPARISONS_PER_STEP == 0 then step() end
    end
end

---@param items kubestatus.Diagnosis[]
---@param step fun()
---@return kubestatus.Diagnosis[] ordered by rank, then by namespace, name and kind
function M.worst_first(items, step)
    local by_rank = {}
    for _, item in ipairs(items) do
        local rank = standing.rank(item)
        by_rank[rank] = by_rank[rank] or {}
        table.insert(by_rank[rank], item)
        step()
    end
    local ordered = {}
    for _, rank in ipairs(tables.sorted_keys(by_rank)) do
        sort(by_rank[rank], 1, #by_rank[rank], {}, step)
        tables.extend(ordered, by_rank[rank])
    end
    return ordered
end

return M
