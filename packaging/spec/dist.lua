-- What `make dist` left.
--   dist.path("SHA256SUMS"), dist.tarball(dist.ARCH), dist.executable("arm64")
local files = require("spec.support.files")
local lists = require("spec.support.lists")
local process = require("spec.support.process")
local project = require("spec.support.project")

local M = {}

M.VERSION = dofile(project.path("lua/kubestatus/version.lua"))
M.ARCH = process.output({ "dpkg", "--print-architecture" }):match("%S+")
M.EMULATORS = { amd64 = "qemu-x86_64", arm64 = "qemu-aarch64" }

---In the name, VERSION and ARCH stand for those.
function M.path(name, arch)
    return project.path("dist/" .. name:gsub("VERSION", M.VERSION):gsub("ARCH", arch or M.ARCH))
end

function M.tarball(arch)
    return M.path("kubestatus-VERSION-linux-ARCH.tar.gz", arch)
end

---Unpacks a tarball that has one folder, and returns that.
function M.unpack(path)
    local folder = files.temp_dir()
    process.output({ "tar", "-xf", path, "-C", folder })
    return folder .. "/" .. process.output({ "ls", folder }):match("^(%S+)\n$")
end

function M.executable(arch)
    return M.unpack(M.tarball(arch)) .. "/kubestatus"
end

function M.foreign_arches()
    return lists.filter(lists.sorted_keys(M.EMULATORS), function(arch)
        return arch ~= M.ARCH and files.exists(M.tarball(arch))
    end)
end

return M
