-- The HTTP server behind log_server.lua and mock_server.lua, which documents responses.
--   server.run(function(request) return { status = 200, body = "ok" } end, tls_files)
-- It prints its port, then each request as a line of JSON, and the end of each connection.
local files = require("spec.support.files")
local http = require("spec.support.http")
local json = require("spec.support.json")
local loop = require("spec.support.servers.loop")
local socket = require("socket")
local ssl = require("ssl")
local url = require("socket.url")

local M = {}

local function read_request(client)
    local function read_line()
        return loop.receive(client, "*l")
    end
    local method, target = (read_line() or ""):match("^(%u+) (%S+)")
    if not method then return nil end
    local request = { method = method, target = target, path = target:match("^[^?]*"), query = {} }
    for name, value in (target:match("%?(.*)") or ""):gmatch("([^&=]+)=?([^&]*)") do
        request.query[url.unescape(name)] = url.unescape((value:gsub("+", " ")))
    end
    request.headers = http.read_headers(read_line)
    if request.headers.expect then loop.send(client, "HTTP/1.1 100 Continue\r\n\r\n") end
    local length = tonumber(request.headers["content-length"] or "0")
    request.body = length > 0 and loop.receive(client, length) or ""
    request.time = socket.gettime()
    return request
end

local function text_of(body)
    return type(body) == "table" and json.encode(body) or body
end

local function head(response, framing)
    local headers = { ["content-type"] = "application/json" }
    for _, source in ipairs({ framing, response.headers or {} }) do
        for name, value in pairs(source) do
            headers[name:lower()] = value
        end
    end
    local lines = { ("HTTP/1.1 %d Scripted\r\n"):format(response.status or 200) }
    for name, value in pairs(headers) do
        lines[#lines + 1] = name .. ": " .. value .. "\r\n"
    end
    return table.concat(lines) .. "\r\n"
end

local function send_chunks(client, response)
    loop.send(client, head(response, { ["transfer-encoding"] = "chunked" }))
    local next_chunk = type(response.chunks) == "function" and response.chunks or ipairs({})
    for _, chunk in next_chunk, response.chunks, 0 do
        if type(chunk) == "number" then
            loop.sleep(chunk)
        else
            local text = type(chunk) == "table" and json.encode(chunk) .. "\n" or chunk
            loop.send(client, ("%x\r\n%s\r\n"):format(#text, text))
        end
    end
    return not (response.hang or response.cut) and loop.send(client, "0\r\n\r\n")
end

---Tells whether the response was whole, so that the connection can take another request.
local function send_response(client, response)
    if response.delay then loop.sleep(response.delay) end
    if response.chunks then return send_chunks(client, response) end
    if response.raw then
        loop.send(client, response.raw)
        return false
    end
    local body = response.file and assert(files.read(response.file)) or text_of(response.body or "")
    local framing = { ["content-length"] = #body }
    local sent = loop.send(client, head(response, framing) .. body:sub(1, response.cut or -1))
    return sent and not response.cut
end

local function converse(client, connection_number, respond)
    for request in read_request, client do
        request.connection = connection_number
        print(json.encode(request))
        local response = respond(request)
        if not send_response(client, response) then
            repeat
            until not (response.hang and loop.receive_some(client))
            return
        end
        if response.close == "unread" then loop.receive(client, 1) end
        if response.close then return end
    end
end

function M.run(respond, tls)
    local context = tls
        and assert(ssl.newcontext({
            mode = "server",
            protocol = "any",
            certificate = tls.cert_file,
            key = tls.key_file,
        }))
    local connections = 0
    io.stdout:setvbuf("line")
    print(loop.listen(function(client)
        connections = connections + 1
        local number = connections
        client = context and assert(ssl.wrap(client, context)) or client
        if not context or loop.handshake(client) then converse(client, number, respond) end
        client:close()
        print("closed " .. number)
    end))
    loop.run()
end

---The other end: the port and the requests that a child running `run` has printed.
function M.port(child)
    return tonumber(child:await_output("^(%d+)\n"))
end

function M.requests(child)
    local requests = {}
    for line in child:stdout():gmatch("([^\n]*)\n") do
        if line:find("^{") then requests[#requests + 1] = json.decode(line) end
    end
    return requests
end

return M
