local cli = require("spec.support.cli")
local files = require("spec.support.files")
local json = require("spec.support.json")
local lists = require("spec.support.lists")

local KINDS = 2000

-- Lua runs this before the command.
local NOTE_OPENINGS = [[
    local require_module = require
    function require(name)
        local core = require_module(name)
        if name ~= "kubestatus.core" then return core end
        local open = core.input
        function core.input(part, options)
            io.stderr:write("opened ", part.path, "\n")
            return open(part, options)
        end
        require = require_module
        return core
    end
]]

describe("a report on a dump with 2,000 custom kinds #once", function()
    local path

    lazy_setup(function()
        local items = {}
        for index = 1, KINDS do
            items[index] = {
                apiVersion = "example.com/v1",
                kind = "Widget" .. index,
                metadata = { namespace = "shop", name = "one", uid = "uid-" .. index },
                status = { conditions = { { type = "Ready", status = "True" } } },
            }
        end
        path = files.temp_file(json.encode({ apiVersion = "v1", kind = "List", items = items }))
    end)

    local function assert_opened_once(by_status, flags)
        local arguments = lists.joined({ "report", "--from", path, "-o", "json" }, flags)
        local result = cli.run(arguments, { env = { LUA_INIT = NOTE_OPENINGS } })
        assert.equal(0, result.code, result.stderr:sub(-500))
        assert.same(by_status, json.decode(result.stdout).by_status)
        local openings = lists.filter(lists.words(result.stderr), function(word)
            return word == path
        end)
        assert.equal(1, #openings)
    end

    it("opens it once for all kinds", function()
        assert_opened_once({ Current = KINDS }, { "--kinds", "all" })
    end)

    for name, flags in pairs({ ["by default"] = {}, ["for all kinds"] = { "--kinds", "all" } }) do
        it("opens it once with a script for each, " .. name, function()
            local script = 'return { status = "Progressing" }'
            local scripts =
                { "--scripts", files.temp_dir({ ["example.com/_/health.lua"] = script }) }
            assert_opened_once({ InProgress = KINDS }, lists.joined(scripts, flags))
        end)
    end
end)
