---The columns of the terminal's tables and of Markdown's.
local words = require("kubestatus.render.words")

---@class kubestatus.Column
---@field title string
---@field cells string[] one for each row

local TITLES =
    { "Namespace", "Workload", "Status", "Cause", "Pods", "For", "Action", "Warning", "Basis" }

---@param view kubestatus.ReportView
---@param row kubestatus.Row
---@return table<string, string?> by title
local function cells_of(view, row)
    local item = row.item
    local pods = item.cause and (item.kind == "Pod" and #row.members or item.affected_pods)
    return {
        Namespace = item.namespace,
        Workload = words.subject(row),
        Status = words.SYMBOLS[row.state] .. " " .. item.status,
        Cause = item.cause,
        Pods = pods and ("%d"):format(pods),
        For = view:age(item),
        Action = item.action,
        Warning = row.shown_warnings,
        Basis = row.basis,
    }
end

---@param view kubestatus.ReportView
---@param rows kubestatus.Row[]
---@param count integer how many of them are shown
---@return kubestatus.Column[] without those that would be empty
return function(view, rows, count)
    local cells, columns = {}, {}
    for index = 1, count do
        cells[index] = cells_of(view, rows[index])
    end
    for _, title in ipairs(TITLES) do
        local column, is_used = { title = title, cells = {} }, false
        for index = 1, count do
            column.cells[index] = cells[index][title] or ""
            is_used = is_used or column.cells[index] ~= ""
        end
        if is_used then columns[#columns + 1] = column end
    end
    return columns
end
