---Reading files and the environment, and the little that is needed of paths.
local M = {}

---@param name string
---@return string? value nil if it is unset or empty
function M.variable(name)
    local value = os.getenv(name)
    return value ~= "" and value or nil
end

---@param path string
---@return string? content
---@return string? problem names the path
function M.read(path)
    local file, problem = io.open(path, "rb")
    if not file then return nil, problem end
    local content, read_problem = file:read("*a")
    file:close()
    if not content then return nil, ("%s: %s"):format(path, read_problem) end
    return content
end

---Resolves a path that was written in the file `origin`.
---@param path string
---@param origin string
---@return string
function M.beside(path, origin)
    if path:sub(1, 1) == "/" then return path end
    return (origin:match("^(.*/)") or "./") .. path
end

return M
