-- Temporary files and folders. All go when this Lua process ends, even if it is killed.
--   local path = files.temp_file("text", "dump.json")
--   local folder = files.temp_dir({ ["nodes.json"] = "{}", ["default/pods.json"] = "{}" })
local lfs = require("lfs")
local project = require("spec.support.project")
local shell = require("spec.support.shell")

local M = {}

local scratch
local folders_made = 0

local function scratch_folder()
    if not scratch then
        local folder = shell.output({ "mktemp", "-d", "-t", "kubestatus-spec.XXXXXXXX" })
        assert(folder ~= "", "cannot create a temporary folder")
        -- Its own session hides the reaper from Ctrl-C. It acts when this pipe closes.
        local reaper = { "setsid", "bash", project.path("spec/support/reap.sh"), folder }
        -- In the registry, the pipe outlives anything that unloads this module.
        debug.getregistry()[folder] = shell.open(reaper, "w")
        scratch = folder
    end
    return scratch
end

---The file's bytes, or nil when it cannot be opened.
function M.read(path)
    local file = io.open(path, "rb")
    if not file then return nil end
    local content = file:read("*a")
    file:close()
    return content
end

function M.exists(path)
    local file = io.open(path, "rb")
    if file then file:close() end
    return file ~= nil
end

---Writes the file in one step, so that no reader sees half of it. Makes missing folders.
function M.write(path, content)
    local folder = path:match("^(.+)/")
    if folder and not M.exists(folder) then shell.output({ "mkdir", "-p", folder }) end
    local file = assert(io.open(path .. ".partial", "wb"))
    assert(file:write(content))
    assert(file:close())
    assert(os.rename(path .. ".partial", path))
    return path
end

---A new folder whose name starts with the prefix.
function M.named_temp_dir(prefix)
    folders_made = folders_made + 1
    local folder = ("%s/%s-%d"):format(scratch_folder(), prefix, folders_made)
    assert(lfs.mkdir(folder))
    return folder
end

---A new folder, holding `contents` (relative path to bytes) if given.
function M.temp_dir(contents)
    local folder = M.named_temp_dir("files")
    for path, content in pairs(contents or {}) do
        M.write(folder .. "/" .. path, content)
    end
    return folder
end

function M.temp_file(content, name)
    return M.write(M.temp_dir() .. "/" .. (name or "file"), content)
end

function M.temp_executable(script, name)
    local path = M.temp_file(script, name)
    shell.output({ "chmod", "+x", path })
    return path
end

return M
