---Puts a report's items worst first. `table.sort` would do, but a host cannot run during it.
local standing = require("kubestatus.report.standing")
local tables = require("kubestatus.tables")

local M = {}

local MOVES_PER_STEP = 32

---A stable merge sort, which is linear for what a server has already sorted. Names move with
---their items, since looking each up again would cost more than all the rest.
---@param items kubestatus.Diagnosis[]
---@param step fun()
local function sort_by_name(items, step)
    local names, spare_names, spare_items = {}, {}, {}
    for index, item in ipairs(items) do
        names[index] = item.name or ""
    end

    local function merge(first, right, last)
        local count, left, place = right - first, 1, first
        for index = 1, count do
            spare_names[index], spare_items[index] =
                names[first + index - 1], items[first + index - 1]
        end
        while left <= count do
            if right <= last and names[right] < spare_names[left] then
                names[place], items[place], right = names[right], items[right], right + 1
            else
                names[place], items[place], left = spare_names[left], spare_items[left], left + 1
            end
            place = place + 1
            if place % MOVES_PER_STEP == 0 then step() end
        end
    end

    local width, total = 1, #items
    while width < total do
        for right = width + 1, total, 2 * width do
            if names[right] < names[right - 1] then
                merge(right - width, right, math.min(right + width - 1, total))
            end
        end
        width = 2 * width
    end
end

---@param items kubestatus.Diagnosis[]
---@param step fun()
---@return kubestatus.Diagnosis[] ordered by rank, then by namespace and name
function M.worst_first(items, step)
    local ranks = {}
    for _, item in ipairs(items) do
        local rank, namespace = standing.rank(item), item.namespace or ""
        ranks[rank] = ranks[rank] or {}
        ranks[rank][namespace] = ranks[rank][namespace] or {}
        table.insert(ranks[rank][namespace], item)
        step()
    end
    local ordered = {}
    for _, rank in ipairs(tables.sorted_keys(ranks)) do
        for _, namespace in ipairs(tables.sorted_keys(ranks[rank])) do
            sort_by_name(ranks[rank][namespace], step)
            tables.extend(ordered, ranks[rank][namespace])
        end
    end
    return ordered
end

return M
