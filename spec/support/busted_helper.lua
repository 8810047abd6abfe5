-- Busted loads this before any spec; see .busted. With `-Xhelper smoke` it leaves out #live
-- and #once specs that are not also #smoke. It writes a line "passed|failed|skipped NAME" for
-- each spec to the file that KUBESTATUS_SPEC_RESULTS names.
local busted = require("busted")
local project = require("spec.support.project")

package.path = project.lua_path .. ";" .. package.path
package.cpath = project.lua_cpath .. ";" .. package.cpath

-- Busted unloads whatever a spec file required. Loaded here, these last for the whole run.
require("spec.support.control_plane")

local function observe(channel, observer)
    busted.subscribe(channel, function(...)
        observer(...)
        return nil, true
    end, { priority = 1 })
end

local blocks = {}
for _, descriptor in ipairs({ "file", "describe" }) do
    observe({ descriptor, "start" }, function(block)
        blocks[#blocks + 1] = block.name
    end)
    observe({ descriptor, "end" }, function()
        blocks[#blocks] = nil
    end)
end

local function full_name(name)
    return table.concat(blocks, " ") .. " " .. tostring(name)
end

for _, descriptor in ipairs(arg[1] == "smoke" and { "it", "pending" } or {}) do
    busted.subscribe({ "register", descriptor }, function(name)
        local title = full_name(name)
        local slow = title:find("#live") or title:find("#once")
        return nil, not slow or title:find("#smoke") ~= nil
    end, { priority = 1 })
end

local OUTCOMES = { success = "passed", pending = "skipped" }

local function note(outcome, element)
    local path = os.getenv("KUBESTATUS_SPEC_RESULTS")
    if not path then return end
    local results = assert(io.open(path, "a"))
    results:write(outcome, " ", (full_name(element.name):gsub("\n", " ")), "\n")
    results:close()
end

observe({ "test", "end" }, function(element, _, status)
    note(OUTCOMES[status] or "failed", element)
end)

for _, channel in ipairs({ "error", "failure" }) do
    observe({ channel }, function(element, _, message)
        -- Lua turns Ctrl-C into an error, which would end only the current spec.
        if tostring(message):find("interrupted!") then os.exit(130, true) end
        if element.descriptor ~= "it" then note("failed", element) end
    end)
end
