-- Debian's nginx has none of these phases, so `ngx` is a stand-in.
local nginx = require("kubestatus.source.cluster.runtime.nginx")

describe("in a later nginx", function()
    for _, phase in ipairs({ "precontent", "proxy_ssl_cert", "proxy_ssl_verify" }) do
        it("a call yields in the phase " .. phase, function()
            local sleep = spy.new(function() end)
            rawset(_G, "ngx", {
                sleep = sleep,
                get_phase = function()
                    return phase
                end,
            })
            finally(function()
                rawset(_G, "ngx", nil)
            end)
            assert(nginx()).wait(nil, 1)
            assert.spy(sleep).was_called_with(1)
        end)
    end
end)
