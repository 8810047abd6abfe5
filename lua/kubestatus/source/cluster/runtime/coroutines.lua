---Lua's own coroutine functions. nginx replaces them with ones that tie a coroutine to the request
---that made it, and its worker crashes if another request resumes that. It keeps Lua's as `_name`.

---@type coroutinelib
local M = {}

for _, name in ipairs({ "create", "resume", "status", "yield" }) do
    M[name] = coroutine["_" .. name] or coroutine[name]
end

return M
