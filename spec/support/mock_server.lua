-- A scripted HTTP server in its own process, for faults that a real API server cannot produce.
--   local mock = mock_server.start({ { status = 502, body = "Bad Gateway" }, { body = list } })
--   mock.url, mock:requests(), mock:stop()      -- with { tls = true }, also mock.ca_file
-- A request gets the first unused response that it matches; once all of those are used, the
-- last repeats. With no match it gets 404. A response has any of:
--   match    a Lua pattern for the path and query     status, headers, delay (seconds)
--   body     text, or a table to send as JSON         file   a path to send instead
--   gzip     true to compress the body or file        raw    bytes in place of a response
--   chunks   texts, tables (JSON lines) and pauses in seconds, sent as a stream
--   cut      close after this many body bytes; true for a stream that lacks its end
--   hang     after raw, cut or chunks, stay open and silent
--   close    after a whole response, "idle" closes at once, and "unread" as the next request comes
local certificates = require("spec.support.certificates")
local files = require("spec.support.files")
local json = require("spec.support.json")
local objects = require("spec.support.objects")
local process = require("spec.support.process")
local server = require("spec.support.servers.http")

local M = {}

local function serve(script_file, tls)
    local script_text, script
    require("spec.support.servers.http").run(function(request)
        local text = require("spec.support.files").read(script_file)
        if text ~= script_text then
            script_text, script = text, require("spec.support.json").decode(text)
        end
        local chosen = { status = 404, body = "no scripted response" }
        for _, response in ipairs(script.responses) do
            if request.target:find(response.match or "") then
                chosen = response
                if not response.used then break end
            end
        end
        chosen.used = true
        return chosen
    end, tls)
end

local function compressed(response)
    local body = type(response.body) == "table" and json.encode(response.body) or response.body
    local gzipped = process.output({ "gzip", "-c", response.file or files.temp_file(body) })
    local changes = { file = files.temp_file(gzipped), headers = { ["Content-Encoding"] = "gzip" } }
    return objects.merge(response, changes)
end

local Mock = {}
Mock.__index = Mock

---Replaces the responses, and starts again from the first.
function Mock:script(responses)
    local prepared = {}
    for index, response in ipairs(responses) do
        prepared[index] = response.gzip and compressed(response) or response
    end
    -- The count makes a repeated script differ from the one before.
    self.scripts = self.scripts + 1
    files.write(self.script_file, json.encode({ count = self.scripts, responses = prepared }))
end

---Each has method, target, path, query, headers (in lower case), body, time and connection.
function Mock:requests()
    return server.requests(self.child)
end

---@param connection integer as in a request
function Mock:await_close(connection)
    self.child:await_output("\nclosed " .. connection .. "\n")
end

function Mock:stop()
    self.child:stop()
end

function M.start(responses, options)
    local mock = setmetatable({ script_file = files.temp_file(""), scripts = 0 }, Mock)
    local authority = options and options.tls and certificates.authority() or nil
    mock:script(responses)
    mock.child = process.spawn_function(serve, mock.script_file, authority and authority:server())
    mock.port = server.port(mock.child)
    mock.url = ("%s://127.0.0.1:%d"):format(authority and "https" or "http", mock.port)
    mock.ca_file = authority and authority.cert_file
    return mock
end

return M
