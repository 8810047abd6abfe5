-- Renders a value, and has each format's own tool read the result.
local assert = require("luassert")
local process = require("spec.support.process")

local M =
    { FORMATS = require("kubestatus.render").FORMATS, FOR_PEOPLE = { "table", "markdown", "html" } }

function M.render(value, format, options)
    return assert(require("kubestatus.render").render(value, format, options))
end

function M.count(text, pattern)
    return select(2, text:gsub(pattern, ""))
end

function M.xpath(xml, expression)
    local result = process.run({ "xmllint", "--xpath", expression, "-" }, { stdin = xml })
    assert.same({ 0, "" }, { result.code, result.stderr })
    return (result.stdout:gsub("\n$", ""))
end

function M.metrics(value)
    local text = M.render(value, "prometheus")
    local result = process.run({ "promtool", "check", "metrics" }, { stdin = text })
    assert.same({ 0, "" }, { result.code, result.stdout .. result.stderr })
    return text
end

return M
