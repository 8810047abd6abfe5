local cli = require("spec.support.cli")
local files = require("spec.support.files")
local process = require("spec.support.process")
local project = require("spec.support.project")

local VERSION = require("kubestatus.version")
local OF_THE_SAME_SIZE = VERSION:gsub("%d", "9")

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

    local function rewrite_source(version, date)
        files.write(source, ("return %q\n"):format(version))
        process.output({ "touch", "-d", date, source })
    end

    local function printed_version()
        local options = { script = root .. "/bin/kubestatus", env = { KUBESTATUS_BUILD = "build" } }
        local result = cli.run({ "--version" }, options)
        assert.equal("", result.stderr)
        return result.stdout:match("(%S+)\n")
    end

    it("are used while their sources look as they did", function()
        rewrite_source(OF_THE_SAME_SIZE, "yesterday")
        assert.equal(VERSION, printed_version())
    end)

    it("give way to a source that is newer", function()
        rewrite_source(OF_THE_SAME_SIZE, "tomorrow")
        assert.equal(OF_THE_SAME_SIZE, printed_version())
    end)

    it("give way to a source of another size", function()
        rewrite_source(VERSION .. "-patched", "yesterday")
        assert.equal(VERSION .. "-patched", printed_version())
    end)

    it("are not needed", function()
        rewrite_source(OF_THE_SAME_SIZE, "yesterday")
        local index = files.read(compiled):match("^[^\n]*\n")
        for _, content in ipairs({ "", index, index .. ("\27Lua?"):rep(200000) }) do
            files.write(compiled, content)
            assert.equal(OF_THE_SAME_SIZE, printed_version())
        end
        assert(os.remove(compiled))
        assert.equal(OF_THE_SAME_SIZE, printed_version())
    end)
end)
