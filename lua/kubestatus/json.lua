---JSON for programs that use the library: `encode` and `decode` return their failures.
local json = require("kubestatus.util.json")
local public = require("kubestatus.util.failure").public

return {
    null = json.null,
    array = json.array,
    is_array = json.is_array,
    encode = public(json.encode),
    decode = public(json.decode),
}
