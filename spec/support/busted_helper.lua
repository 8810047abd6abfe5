-- Busted loads this before any spec; see .busted. With `-Xhelper smoke` it leaves out #live
-- and #once specs that are not also #smoke. It writes "passed failed skipped" to the file
-- that KUBESTATUS_SPEC_COUNTS names.
local busted = require("busted")
local project = require("spec.support.project")

package.path = project.lua_path .. ";" .. package.path
package.cpath = project.lua_cpath .. ";" .. package.cpath

-- Busted unloads whatever a spec file required. Loaded here, these last for the whole run.
require("spec.support.control_plane")
local files = require("spec.support.files")

local function observe(channel, observer)
    busted.subscribe(channel, function(...)
        observer(...)
        return nil, true
    end, { priority = 1 })
end

local function select_smoke_specs()
    local blocks = {}
    observe({ "describe", "start" }, function(block)
        blocks[#blocks + 1] = block.name
    end)
    observe({ "describe", "end" }, function()
        blocks[#blocks] = nil
    end)
    for _, descriptor in ipairs({ "it", "pending" }) do
        busted.subscribe({ "register", descriptor }, function(name)
            local title = table.concat(blocks, " ") .. " " .. name
            local slow = title:find("#live") or title:find("#once")
            return nil, not slow or title:find("#smoke") ~= nil
        end, { priority = 1 })
    end
end

if arg[1] == "smoke" then select_smoke_specs() end

local passed, failed, skipped = 0, 0, 0

observe({ "test", "end" }, function(_, _, status)
    if status == "success" then
        passed = passed + 1
    elseif status == "pending" then
        skipped = skipped + 1
    else
        failed = failed + 1
    end
end)

for _, channel in ipairs({ "error", "failure" }) do
    observe({ channel }, function(element, _, message)
        -- Lua turns Ctrl-C into an error, which would end only the current spec.
        if tostring(message):find("interrupted!") then os.exit(130, true) end
        if element.descriptor ~= "it" then failed = failed + 1 end
    end)
end

observe({ "exit" }, function()
    local path = os.getenv("KUBESTATUS_SPEC_COUNTS")
    if path then files.write(path, ("%d %d %d\n"):format(passed, failed, skipped)) end
end)
