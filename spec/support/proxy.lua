-- A forward proxy in its own process. Whatever host it is asked for, it connects to one server.
--   local gate = proxy.start(plane.server, { scheme = "socks5" })       -- or http, https
--   gate.url, gate:requests(), gate:stop()
-- Options: scheme, tls (cert_file and key_file, for https) and authorization, which an HTTP proxy
-- then demands. A request has the `target` that was asked for.
local process = require("spec.support.process")
local server = require("spec.support.servers.http")

local M = {}

local function serve(upstream_port, options)
    local loop = require("spec.support.servers.loop")

    local function greet_socks(client)
        loop.receive(client, loop.receive(client, 2):byte(2))
        loop.send(client, "\5\0")
        local is_name = loop.receive(client, 4):byte(4) == 3
        local host = is_name and loop.receive(client, loop.receive(client, 1):byte())
            or table.concat({ loop.receive(client, 4):byte(1, 4) }, ".")
        local high, low = loop.receive(client, 2):byte(1, 2)
        return host .. ":" .. (high * 256 + low), "\5\0\0\1\0\0\0\0\0\0"
    end

    local function greet_http(client)
        local function read_line()
            return loop.receive(client, "*l")
        end
        local target = read_line():match("^CONNECT (%S+)")
        local headers = require("spec.support.http").read_headers(read_line)
        if headers["proxy-authorization"] == options.authorization then
            return target, "HTTP/1.1 200 OK\r\n\r\n"
        end
        return target, "HTTP/1.1 407 Who Are You\r\nContent-Length: 0\r\n\r\n", true
    end

    local function pipe(from, to)
        for data in loop.receive_some, from do
            loop.send(to, data)
        end
        from:close()
        to:close()
    end

    local function converse(client)
        local greet = options.scheme == "socks5" and greet_socks or greet_http
        local target, reply, is_refused = greet(client)
        print(require("spec.support.json").encode({ target = target }))
        loop.send(client, reply)
        if is_refused then return end
        local upstream = loop.prepare(assert(require("socket").connect("127.0.0.1", upstream_port)))
        loop.start(pipe, client, upstream)
        pipe(upstream, client)
    end

    io.stdout:setvbuf("line")
    print(loop.listen(function(client)
        if options.tls then
            local tls = { mode = "server", protocol = "any" }
            tls.certificate, tls.key = options.tls.cert_file, options.tls.key_file
            client = assert(require("ssl").wrap(client, tls))
        end
        if not options.tls or loop.handshake(client) then converse(client) end
        client:close()
    end))
    loop.run()
end

local Proxy = {}
Proxy.__index = Proxy

function Proxy:requests()
    return server.requests(self.child)
end

function Proxy:stop()
    self.child:stop()
end

function M.start(upstream_url, options)
    options = options or {}
    local upstream_port = assert(tonumber(upstream_url:match("^%a+://127%.0%.0%.1:(%d+)")))
    local child = process.spawn_function(serve, upstream_port, options)
    local url = ("%s://127.0.0.1:%d"):format(options.scheme or "http", server.port(child))
    return setmetatable({ child = child, url = url }, Proxy)
end

return M
