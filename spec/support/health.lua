-- Runs one health script, under the name example.com/Widget, on an object of that kind.
--   health.run("return { status = 'Healthy' }", { spec = { size = 3 } })   --> { status, message }
--   health.evaluate("6 / 2")                                               --> "3"
local health = require("kubestatus.health")
local objects = require("spec.support.objects")

local M = { NAME = "example.com/Widget" }

function M.widget(fields)
    local bare = { apiVersion = "example.com/v1", kind = "Widget", metadata = { name = "w" } }
    return objects.merge(bare, fields)
end

function M.checker(source)
    return assert(health.new({ scripts = { [M.NAME] = source } }))
end

function M.run(source, fields)
    return assert(M.checker(source):check(M.widget(fields)))
end

---What `tostring` makes of an expression, after any statements. Raises if the script fails.
function M.evaluate(expression, statements, fields)
    local source = "%s\nreturn { status = 'Healthy', message = tostring(%s) }"
    local result = M.run(source:format(statements or "", expression), fields)
    assert(result.status == "Healthy", result.message)
    return result.message
end

return M
