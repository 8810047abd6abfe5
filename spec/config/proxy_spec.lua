local clients = require("spec.support.clients")
local endpoint = require("kubestatus.config.endpoint")
local failure = require("kubestatus.util.failure")
local keeper = require("spec.support.keeper")

describe("choosing a route", function()
    local keep = keeper()

    local function route(variables, cluster)
        local getenv = stub(os, "getenv", function(name)
            return variables[name]
        end)
        keep({
            stop = function()
                getenv:revert()
            end,
        })
        return failure.public(endpoint.from_cluster)(cluster, "https")
    end

    for _, case in ipairs({
        { "*", "any.test", true },
        { "example.test", "example.test", true },
        { "example.test", "API.Example.test", true },
        { "example.test", "badexample.test", false },
        { ".example.test", "example.test", false },
        { "*.example.test", "api.example.test", true },
        { "a.test, b.test:6443", "b.test:6443", true },
        { "b.test:6443", "b.test", false },
        { "10.0.0.0/9", "10.127.0.1", true },
        { "10.0.0.0/9", "10.128.0.1", false },
        { "0.1", "10.0.0.1", false },
        { "fd00::/8", "[fd12::1]", true },
        { "fd00::/8", "253.0.0.1", false },
        { "[fd00:0::1]:443", "[fd00::1]", true },
        { "0.0.0.0/0", "10.0.0.1", true },
        { "::/0", "10.0.0.1", false },
        { "10.0.0.1/33", "10.0.0.1", false },
        { "10.0.0.256/8", "10.0.0.1", false },
        { "10.0.0.0/8", "[::ffff:10.0.0.1]", true },
        { "::ffff:10.0.0.0/104", "10.9.0.1", true },
        { "fd00::2/127", "[fd00::3]", true },
        { "fd00::2/127", "[fd00::4]", false },
        { "10.0.0.1", "a.10.0.0.1", false },
        { "", "[::ffff:127.0.0.1]", true },
        { "", "127.9.9.9", true },
        { "", "[::1]", true },
        { "", "localhost", true },
    }) do
        local exempt, server, is_direct = case[1], case[2], case[3]
        local title = "with NO_PROXY=%s reaches %s %s"
        it(title:format(exempt, server, is_direct and "directly" or "by proxy"), function()
            local variables = { HTTPS_PROXY = "gate.test:3128", NO_PROXY = exempt }
            local chosen = route(variables, { server = server }).proxy
            assert.equal(is_direct and "" or "http://gate.test:3128", chosen)
        end)
    end

    it("follows the server's scheme, upper case first, and ignores ALL_PROXY", function()
        local variables = { HTTP_PROXY = "upper", http_proxy = "lower", ALL_PROXY = "all" }
        assert.equal("http://upper:80", route(variables, { server = "http://a.test" }).proxy)
        assert.equal("", route(variables, { server = "https://a.test" }).proxy)
    end)

    it("hands libcurl a proxy's user and password, and keeps them out of its name", function()
        for given, sent in pairs({
            ["u:p@s@s%2F"] = "u:p%40s%40s%2F",
            ["u;x:p:q"] = "u;x:p:q",
            [":p"] = ":p",
            ["u"] = "u",
        }) do
            local variables = { HTTPS_PROXY = "SOCKS5://" .. given .. "@gate.test/" }
            local chosen = route(variables, { server = "a.test" })
            assert.equal("socks5h://" .. sent .. "@gate.test:1080", chosen.proxy)
            assert.equal("socks5://gate.test (HTTPS_PROXY)", chosen.proxy_name)
        end
    end)

    it("takes a name or an address as tls-server-name, and nothing else", function()
        local function url_with(name)
            return (route({}, { server = "a.test:1", ["tls-server-name"] = name }) or {}).url
        end
        assert.equal("https://b.test:1", url_with("b.test"))
        assert.equal("https://[fd00::1]:1", url_with("fd00::1"))
        assert.equal("https://[fd00::1]:1", url_with("[fd00::1]"))
        for _, name in ipairs({ "b.test:2", "b.test/x", "u@b.test", "fd00:::1", "::1\0@b.test" }) do
            assert.is_nil(url_with(name))
        end
    end)

    it("names a bad proxy's variable, and not its password", function()
        local variables = { HTTPS_PROXY = "http://u:" .. clients.TOKEN .. "[@gate.test" }
        clients.assert_failure(
            "config",
            "^HTTPS_PROXY must",
            route(variables, { server = "a.test" })
        )
    end)

    it("asks for gzip only off loopback, and not under disable-compression", function()
        assert.is_true(route({}, { server = "a.test" }).gzip)
        assert.is_false(route({}, { server = "127.0.0.1" }).gzip)
        assert.is_false(route({}, { server = "a.test", ["disable-compression"] = true }).gzip)
    end)
end)
