-- Assertions about results of the form `value | nil, message, failure`.
--   expect.refusal("cut off", ks.scan("["))
local assert = require("luassert")

local M = {}

---An `input` failure whose message is one line and holds `words`. Returns the message.
function M.refusal(words, result, message, failure)
    assert.is_nil(result)
    assert.equal("input", failure.code)
    assert.matches(words, message, 1, true)
    assert.not_matches("\n", message)
    return message
end

return M
