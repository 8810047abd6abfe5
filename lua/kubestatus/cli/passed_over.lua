---The line on stderr about the files of a folder that were not read.
local describe = require("kubestatus.util.describe")
local output = require("kubestatus.cli.output")

local MOST_NAMED = 3

---@param folder string
---@return fun(paths: string[])
return function(folder)
    return function(paths)
        local is_archive = require("kubestatus.source.dump.folder").is_archive
        local names, advice, start = {}, nil, #folder:gsub("(.)/+$", "%1") + #"/" + 1
        for index, path in ipairs(paths) do
            names[index] = path:sub(start)
            advice = advice or (is_archive(path) and "; unpack " .. names[index] .. " to read it")
        end
        local message = "passed over %s with no Kubernetes objects to read in %s: %s%s"
        local count, some = describe.counted(#paths, "file"), describe.some_of(names, MOST_NAMED)
        output.complain(message:format(count, folder, some, advice or ""))
    end
end
