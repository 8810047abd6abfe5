---GitHub's Markdown, for a CI summary or a pull request.
local View = require("kubestatus.render.view")
local core = require("kubestatus.core")
local describe = require("kubestatus.describe")
local words = require("kubestatus.render.words")

-- A comment on GitHub holds 65,536 characters, and nobody reads that far.
local MOST_ROWS, MOST_EXPLAINED = 200, 30

local ENTITIES = { ["&"] = "&amp;", ["<"] = "&lt;", [">"] = "&gt;" }

---Nothing in the result is markup, a link, an emoji, a mention or a reference to an issue.
---@param text string
---@return string
local function escape(text)
    local escaped = core.printable(text):gsub("[\\`*_%[%]|~$]", "\\%0"):gsub("[&<>]", ENTITIES)
    return (
        escaped
            :gsub("([@#])%f[%w]", "%1&#8203;")
            :gsub(":%f[/%a+]", ":&#8203;")
            :gsub("(www)%.", "%1\\.")
    )
end

---@param columns kubestatus.Column[]
---@param cell fun(column: kubestatus.Column): string
---@return string
local function table_row(columns, cell)
    local cells = {}
    for index, column in ipairs(columns) do
        cells[index] = cell(column)
    end
    return "| " .. table.concat(cells, " | ") .. " |\n"
end

---@param view kubestatus.View
---@param emit kubestatus.Emit
local function write_table(view, emit)
    local columns = words.columns(view)
    emit("\n" .. table_row(columns, function(column)
        return column.title
    end))
    emit(("|---"):rep(#columns) .. "|\n")
    for index = 1, math.min(#view.rows, MOST_ROWS) do
        emit(table_row(columns, function(column)
            return escape(column.cells[index])
        end))
    end
    if #view.rows > MOST_ROWS then
        emit(
            ("\nAnd %s, none of them worse.\n"):format(
                describe.counted(#view.rows - MOST_ROWS, "more row")
            )
        )
    end
end

---@param row kubestatus.Row
---@param emit kubestatus.Emit
local function write_details(row, emit)
    local lines, hint = words.details(row)
    if not lines[1] then return end
    local place = row.state.namespace and " in " .. row.state.namespace or ""
    emit(("\n### %s\n\n"):format(escape(words.subject(row) .. place)))
    for index, line in ipairs(lines) do
        -- The label keeps cluster text from the start of a line, where more of it would be markup.
        emit(("- **%s:** %s\n"):format(index == #lines and "Why" or "Pods", escape(line)))
    end
    if hint then emit(("- **Hint:** %s\n"):format(escape(describe.excerpt(hint)))) end
    local logs = describe.lines(row.state.logs or "")
    if not logs[1] then return end
    emit("\nLogs:\n\n")
    for _, line in ipairs(logs) do
        emit("    " .. core.printable(line) .. "\n")
    end
end

---@type kubestatus.Format
return function(value, emit)
    local view = View.of(value)
    emit(("## %s %s\n"):format(words.SYMBOLS[view.tone], escape(view:headline())))
    for _, note in ipairs(view:notes()) do
        emit("\n" .. escape(note) .. "\n")
    end
    if view.rows[1] then write_table(view, emit) end
    for index = 1, math.min(#view.rows, MOST_EXPLAINED) do
        write_details(view.rows[index], emit)
    end
end
