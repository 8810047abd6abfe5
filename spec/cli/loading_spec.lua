-- The command loads a module only when it needs it. The library loads them all at once.
local cli = require("spec.support.cli")
local clients = require("spec.support.clients")
local files = require("spec.support.files")
local json = require("spec.support.json")
local keeper = require("spec.support.keeper")
local mock_server = require("spec.support.mock_server")
local objects = require("spec.support.objects")
local process = require("spec.support.process")
local project = require("spec.support.project")

local function modules_loaded_by(code, arguments)
    local script = files.temp_file(code .. " for name in pairs(package.loaded) do print(name) end")
    local result, loaded = cli.run(arguments or {}, { script = script }), {}
    assert.equal(0, result.code, result.stderr)
    for name in result.stdout:gmatch("kubestatus%.(%S+)") do
        loaded[name] = true
    end
    return loaded
end

describe("loading modules", function()
    local keep = keeper()

    it("leaves none for later in the library, whose host may drop its rights", function()
        local loaded = modules_loaded_by('require("kubestatus")')
        local paths = process.output({ "find", project.path("lua/kubestatus"), "-name", "*.lua" })
        for path in paths:gmatch("lua/kubestatus/([%w_/]+)%.lua\n") do
            local name = path:gsub("/init$", ""):gsub("/", ".")
            local is_for_command = name:find("^cli%f[^%w]") ~= nil or name == "health.tests"
            assert.is_true(name == "init" or is_for_command or loaded[name], name)
        end
    end)

    it("leaves out of a status what only other commands use", function()
        local job = objects.merge({ apiVersion = "batch/v1" }, objects.job("default", "x"))
        local server = keep(mock_server.start({ { body = job } }))
        local loaded = modules_loaded_by(
            'assert(require("kubestatus.cli").main(arg) == 0)',
            { "status", "job/x", "--server", server.url, "--token", clients.TOKEN }
        )
        assert.is_true(loaded["cli.commands.status"])
        local unused = "capture cli.help cli.commands.wait client.writes config.exec_plugin "
            .. "source.cluster.write wait report render"
        for name in unused:gmatch("%S+") do
            assert.is_nil(loaded[name], name)
        end
    end)

    it("leaves Helm out of a report that has no release", function()
        local job = objects.merge({ apiVersion = "batch/v1" }, objects.job("default", "x"))
        local loaded = modules_loaded_by(
            'assert(require("kubestatus.cli").main(arg) == 0)',
            { "report", "--from", files.temp_file(json.encode(job)) }
        )
        assert.same({ true }, { loaded.report, loaded.helm })
    end)
end)
