---Finds the word that a mistyped one was meant to be.
local M = {}

---Edits that turn one word into the other; swapping two neighbours counts as one.
---@param a string
---@param b string
---@return integer
function M.distance(a, b)
    local rows = {}
    for i = 0, #a do
        local row = { [0] = i }
        rows[i] = row
        for j = 1, #b do
            if i == 0 then
                row[j] = j
            else
                local replace = rows[i - 1][j - 1] + (a:byte(i) == b:byte(j) and 0 or 1)
                row[j] = math.min(replace, rows[i - 1][j] + 1, row[j - 1] + 1)
                if i > 1 and j > 1 and a:sub(i - 1, i) == b:sub(j - 1, j):reverse() then
                    row[j] = math.min(row[j], rows[i - 2][j - 2] + 1)
                end
            end
        end
    end
    return rows[#a][#b]
end

---@param word string
---@param candidates string[]
---@param most_edits? integer
---@return string "; did you mean X?", or nothing when none is close
function M.nearest(word, candidates, most_edits)
    local best, fewest = nil, 1 + (most_edits or #word > 4 and 2 or 1)
    for _, candidate in ipairs(candidates) do
        if math.abs(#candidate - #word) < fewest then
            local edits = M.distance(word:lower(), candidate:lower())
            if edits < fewest then
                best, fewest = candidate, edits
            end
        end
    end
    return best and ("; did you mean %s?"):format(best) or ""
end

return M
