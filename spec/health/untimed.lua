-- Calls fn(health, ...) in a child Lua whose scripts have no limit on processor time, and returns
-- its result. Heavy work that must end in another way would meet that limit on a slow machine.
--   untimed(function(health, source) return health.run(source) end, "while true do end")
-- As with process.spawn_function, it can use no outer local, and values travel as JSON.
local builds = require("spec.support.builds")
local cli = require("spec.support.cli")
local files = require("spec.support.files")
local json = require("spec.support.json")
local process = require("spec.support.process")

local PROGRAM = [[
    local json, health = require("spec.support.json"), require("spec.support.health")
    local arguments = json.decode(arg[2])
    io.write(json.encode(assert(loadfile(arg[1]))(health, (table.unpack or unpack)(arguments))))
]]

return function(fn, ...)
    -- A sanitizer's runtime has to come first.
    local preload = (os.getenv("LD_PRELOAD") or "")
        .. " "
        .. builds.library("spec/health/untimed.c")
    local options = { script = files.temp_file(PROGRAM), env = { LD_PRELOAD = preload } }
    local result = cli.run({ process.save_function(fn), json.encode({ ... }) }, options)
    assert(result.code == 0, result.stderr)
    return json.decode(result.stdout)
end
