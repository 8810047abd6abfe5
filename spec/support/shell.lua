-- The little shell that the other helpers stand on. Specs should use process.run.
--   shell.output({ "mkdir", "-p", path })
local M = {}

---Joins words into a command line that gives each back unchanged.
function M.join(words)
    local quoted = {}
    for index, word in ipairs(words) do
        quoted[index] = "'" .. tostring(word):gsub("'", [['\'']]) .. "'"
    end
    return table.concat(quoted, " ")
end

---Like io.popen. A preloaded sanitizer is left out, since it would report the program's leaks.
function M.open(argv, mode)
    return assert(io.popen("unset LD_PRELOAD; exec 2>/dev/null " .. M.join(argv), mode))
end

---What the command prints, without the last newline.
function M.output(argv)
    local pipe = M.open(argv, "r")
    local text = pipe:read("*a")
    pipe:close()
    return (text:gsub("\n$", ""))
end

return M
