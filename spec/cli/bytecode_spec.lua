local cli = require("spec.support.cli")
local files = require("spec.support.files")
local process = require("spec.support.process")
local project = require("spec.support.project")

local VERSION = require("kubestatus.version")
local MARKED, EDITED = VERSION:gsub("%d", "8"), (VERSION:gsub("%d", "9"))

describe("the command's compiled modules", function()
    local root, source, compiled

    before_each(function()
        root = files.temp_dir()
        source = root .. "/lua/kubestatus/version.lua"
        compiled = root .. "/build/kubestatus/modules.luac"
        process.output({ "cp", "-R", project.path("bin"), project.path("lua"), root })
        process.output({ "mkdir", root .. "/build" })
        process.output({
            "cp",
            "-R",
            project.path(project.build .. "/kubestatus"),
            root .. "/build",
        })
    end)

    local function printed_version()
        local options = { script = root .. "/bin/kubestatus", env = { KUBESTATUS_BUILD = "build" } }
        local result = cli.run({ "--version" }, options)
        assert.equal("", result.stderr)
        return result.stdout:match("(%S+)\n")
    end

    -- Changes the version in the compiled code alone, so that the output tells which one ran.
    local function mark_code()
        local unquoted = '([^"])' .. VERSION:gsub("%p", "%%%0")
        local marked, count = files.read(compiled):gsub(unquoted, "%1" .. MARKED)
        assert.is_true(count > 0)
        files.write(compiled, marked)
    end

    it("are used while their sources are the same, whatever their dates", function()
        mark_code()
        process.output({ "touch", "-d", "tomorrow", source })
        assert.equal(MARKED, printed_version())
    end)

    it("give way to a changed source, even an older one of the same size", function()
        files.write(source, ("return %q\n"):format(EDITED))
        process.output({ "touch", "-d", "yesterday", source })
        assert.equal(EDITED, printed_version())
    end)

    it("are not needed", function()
        local whole = files.read(compiled)
        local index = whole:match("^[^\n]*\n")
        local damaged = {
            "",
            index,
            index:sub(1, 17),
            index .. ("\27Lua?"):rep(200000),
            whole:sub(1, math.floor(#whole / 2)),
            (whole:gsub("\27L", "\27?")),
        }
        for _, content in ipairs(damaged) do
            files.write(compiled, content)
            assert.equal(VERSION, printed_version())
        end
        assert(os.remove(compiled))
        assert.equal(VERSION, printed_version())
    end)
end)
