local cli = require("spec.support.cli")
local files = require("spec.support.files")
local mock_server = require("spec.support.mock_server")

local SCRIPT = [[
    local server, place = ...
    local client = require("kubestatus").connect({ server = server, request_timeout = 0 })
    local function wait() client:wait("job/migrate", { timeout = "1h" }) end
    if place == "coroutine" then wait = coroutine.wrap(wait) end
    wait()
]]

describe("Ctrl-C in a blocking script #smoke", function()
    local function interrupt(place)
        local mock = mock_server.start({ { raw = "", hang = true } })
        local child = cli.spawn({ mock.url, place }, { script = files.temp_file(SCRIPT) })
        child:await(function()
            return mock:requests()[1]
        end)
        child:signal("INT")
        local result = child:wait()
        mock:stop()
        assert.equal(1, result.code)
        assert.matches("interrupted!", result.stderr)
    end

    it("ends a wait", function()
        interrupt("main")
    end)

    it("ends a wait inside a coroutine", function()
        interrupt("coroutine")
    end)
end)
