-- Builds for hosts, which bring a Lua of their own whichever one runs the specs.
--   builds.make({ "install", "PREFIX=" .. folder })
--   process.spawn(argv, { env = builds.environment("luajit") })
--   builds.compile("spec/hosts/threads.c", { "-pthread" })      --> the program's path
local files = require("spec.support.files")
local lists = require("spec.support.lists")
local process = require("spec.support.process")
local project = require("spec.support.project")

local M = {}

local BUILD_TIMEOUT = 600

-- What a make that runs the specs would pass down.
M.OUTER_MAKE = { MAKEFLAGS = false, MFLAGS = false, MAKELEVEL = false, LUA = false, BUILD = false }

---Runs make, which must succeed, in the project or in `folder`.
function M.make(arguments, folder)
    local argv =
        lists.joined({ "make", "--silent", "--jobs=2", "-C", folder or project.root }, arguments)
    return process.output(argv, { env = M.OUTER_MAKE, timeout = BUILD_TIMEOUT })
end

local built = {}

---The variables through which a host finds the module, built for `lua`. A server that starts as
---root cannot read by these paths once it has dropped its rights.
function M.environment(lua)
    if not built[lua] then
        M.make({ "LUA=" .. lua })
        built[lua] = files.temp_dir()
        process.output({ "ln", "-s", project.path("lua"), project.path("build"), built[lua] })
    end
    return {
        LUA_PATH = ("%s/lua/?.lua;%s/lua/?/init.lua;;"):format(built[lua], built[lua]),
        LUA_CPATH = ("%s/build/%s/?.so;;"):format(built[lua], lua),
    }
end

---Compiles one C file. `flags` are words, and `packages` are names for pkg-config.
function M.compile(source, flags, packages)
    local output = files.temp_dir() .. "/program"
    local found = packages and process.output({ "pkg-config", "--cflags", "--libs", packages })
    local cc = { "cc", "-std=c11", "-D_GNU_SOURCE", "-Wall", "-Werror", "-o" .. output }
    process.output(lists.joined(cc, { project.path(source) }, flags, lists.words(found or "")))
    return output
end

local libraries = {}

---Compiles one C file, once, into a library to preload.
function M.library(source)
    libraries[source] = libraries[source] or M.compile(source, { "-shared", "-fPIC", "-ldl" })
    return libraries[source]
end

---The path of a server, which may lie outside a user's PATH.
function M.server_program(name)
    return process.which(name) or "/usr/sbin/" .. name
end

return M
