local mock_server = require("spec.support.mock_server")
local process = require("spec.support.process")

describe("Ctrl-C in a blocking script #portable", function()
    local function interrupt(in_coroutine)
        local mock = mock_server.start({ { raw = "", hang = true } })
        local child = process.spawn_function(function(server, is_wrapped)
            local client = require("kubestatus").connect({ server = server, request_timeout = 0 })
            local function wait()
                client:wait("job/migrate", { timeout = "1h" })
            end
            if is_wrapped then wait = coroutine.wrap(wait) end
            wait()
        end, mock.url, in_coroutine)
        child:await(function()
            return mock:requests()[1]
        end)
        child:signal("INT")
        local result = child:wait(20)
        mock:stop()
        assert.equal(1, result.code)
        assert.matches("interrupted!", result.stderr)
    end

    it("ends a wait", function()
        interrupt(false)
    end)

    it("ends a wait inside a coroutine", function()
        interrupt(true)
    end)
end)
