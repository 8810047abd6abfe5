-- scripts/setup where there is no apt, no bash and no compiler.
local files = require("spec.support.files")
local process = require("spec.support.process")
local project = require("spec.support.project")

local function set_up(programs)
    local folder = files.temp_dir()
    for _, name in ipairs({ "cat", "dirname", "echo", "sed", "tr", "xargs" }) do
        process.output({ "ln", "-s", "/usr/bin/" .. name, folder })
    end
    for name, script in pairs(programs) do
        process.output({ "cp", files.temp_executable("#!/bin/sh\n" .. script, name), folder })
    end
    return process.run({ project.path("scripts/setup"), "build" }, { env = { PATH = folder } })
end

describe("scripts/setup without apt #once", function()
    for system, case in pairs({
        macOS = { { uname = "echo Darwin" }, "\n  brew install .*lua@5.4" },
        Alpine = { { uname = "echo Linux", apk = "exit 1" }, "\n  apk add .*lua5.4%-dev" },
        ["another system"] = { { uname = "echo FreeBSD" }, "^[^\n]*\n$" },
    }) do
        it("says what to install on " .. system, function()
            local result = set_up(case[1])
            assert.equal(1, result.code)
            assert.matches("^setup: there is no apt here.*: gcc libc6%-dev make ", result.stderr)
            assert.matches(case[2], result.stderr)
        end)
    end
end)
