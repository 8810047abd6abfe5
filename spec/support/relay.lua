-- A TCP relay in its own process that breaks connections on request. TLS passes through.
--   local link = relay.start(plane.server)      -- connect to link.url instead
--   link:silence(); link:drop(); link:cut_after(4096); link:connections(); link:stop()
--   relay.start(plane.server, { round_trip = 0.1 })             -- a slow link, in seconds
--   relay.start(plane.server, { port = process.free_port() })   -- a server that comes up late
local process = require("spec.support.process")
local project = require("spec.support.project")
local socket = require("socket")

local M = {}

local Relay = {}
Relay.__index = Relay

local function command(self, line)
    local connection = assert(socket.connect("127.0.0.1", self.control_port))
    connection:settimeout(process.PATIENCE)
    assert(connection:send(line .. "\n"))
    local reply = assert(connection:receive("*l"))
    connection:close()
    return tonumber(reply)
end

---Connections that are open now stay open and carry nothing more. New ones work.
function Relay:silence()
    command(self, "silence")
end

---Closes the connections that are open now.
function Relay:drop()
    command(self, "drop")
end

---Closes each connection, open or new, after this many more bytes from the server. Nil undoes it.
function Relay:cut_after(bytes)
    command(self, "cut_after " .. (bytes or ""))
end

---How many connections were ever accepted.
function Relay:connections()
    return command(self, "accepted")
end

function Relay:open_connections()
    return command(self, "open")
end

---The most connections that were ever open at once.
function Relay:most_connections()
    return command(self, "most_open")
end

---How many bytes have come from the server.
function Relay:bytes()
    return command(self, "bytes")
end

function Relay:stop()
    self.child:stop()
end

function M.start(upstream_url, options)
    local scheme, upstream_port = upstream_url:match("^(%a+)://127%.0%.0%.1:(%d+)")
    assert(scheme, "the relay only reaches 127.0.0.1")
    local program = project.path("spec/support/servers/relay.lua")
    options = options or {}
    local child =
        process.spawn_lua({ program, upstream_port, options.round_trip or 0, options.port or 0 })
    local port, control_port = child:await_output("^%d+ %d+\n"):match("(%d+) (%d+)")
    local url = scheme .. "://127.0.0.1:" .. port
    return setmetatable({ child = child, url = url, control_port = control_port }, Relay)
end

return M
