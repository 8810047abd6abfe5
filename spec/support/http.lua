-- A small keep-alive HTTP/1.1 client, independent of the code under test.
--   local connection = http.connection("https://127.0.0.1:6443", { ca_file = path })
--   local response = connection:request("GET", "/version")   --> { status, headers, body }
-- Options: ca_file, cert_file, key_file, timeout. A transport failure raises.
local process = require("spec.support.process")
local socket = require("socket")
local ssl = require("ssl")

local M = {}

local Connection = {}
Connection.__index = Connection

function M.connection(url, options)
    local scheme, host, port = url:match("^(https?)://([^:/]+):(%d+)")
    assert(scheme, "expected a URL with a port")
    local fields = { tls = scheme == "https", host = host, port = port, options = options or {} }
    return setmetatable(fields, Connection)
end

function Connection:close()
    if self.socket then self.socket:close() end
    self.socket = nil
end

local function connect(self)
    local options = self.options
    self.socket = assert(socket.tcp())
    self.socket:settimeout(options.timeout or process.PATIENCE)
    assert(self.socket:connect(self.host, self.port))
    self.socket:setoption("tcp-nodelay", true)
    if not self.tls then return end
    self.socket = assert(ssl.wrap(self.socket, {
        mode = "client",
        protocol = "any",
        verify = "peer",
        cafile = options.ca_file,
        certificate = options.cert_file,
        key = options.key_file,
    }))
    self.socket:settimeout(options.timeout or process.PATIENCE)
    assert(self.socket:dohandshake())
end

local function closing_on_error(step)
    return function(self, ...)
        local ok, result = pcall(step, self, ...)
        if ok then return result end
        self:close()
        error(result, 0)
    end
end

---Sends a request without waiting for the answer.
Connection.send = closing_on_error(function(self, method, path, headers, body)
    -- An idle connection is readable only when the server has closed it.
    if self.socket and socket.select({ self.socket }, nil, 0)[1] then self:close() end
    if not self.socket then connect(self) end
    local lines = { ("%s %s HTTP/1.1\r\nHost: %s:%s"):format(method, path, self.host, self.port) }
    for name, value in pairs(headers or {}) do
        lines[#lines + 1] = name .. ": " .. value
    end
    if body then lines[#lines + 1] = "Content-Length: " .. #body end
    assert(self.socket:send(table.concat(lines, "\r\n") .. "\r\n\r\n" .. (body or "")))
end)

---Reads up to the blank line. Names come back in lower case.
function M.read_headers(read_line)
    local headers = {}
    for line in read_line do
        if line == "" then break end
        local name, value = line:match("^([^:]+):%s*(.*)$")
        headers[name:lower()] = value
    end
    return headers
end

local function read_body(read, response)
    if response.status == 204 or response.status == 304 then return "" end
    if response.headers["transfer-encoding"] ~= "chunked" then
        local length = tonumber(response.headers["content-length"] or "")
        return length == 0 and "" or read(length or "*a")
    end
    local chunks = {}
    repeat
        local size = tonumber(read("*l"), 16)
        chunks[#chunks + 1] = read(size + 2):sub(1, size)
    until size == 0
    return table.concat(chunks)
end

Connection.receive = closing_on_error(function(self)
    local function read(what)
        return (assert(self.socket:receive(what or "*l")))
    end
    local response = { status = tonumber(read():match("^HTTP/1%.%d (%d+)")) }
    response.headers = M.read_headers(read)
    response.body = read_body(read, response)
    return response
end)

function Connection:request(method, path, headers, body)
    self:send(method, path, headers, body)
    return self:receive()
end

---One request on a connection of its own.
function M.get(url, options)
    local connection = M.connection(url, options)
    local response = connection:request("GET", url:match("^%a+://[^/]+(/.*)") or "/")
    connection:close()
    return response
end

return M
