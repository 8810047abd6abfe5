-- The program behind relay.lua: `lua relay.lua UPSTREAM_PORT`.
-- It prints the port that it relays and the port that takes commands, one for each connection.
local loop = require("spec.support.servers.loop")
local socket = require("socket")

local upstream_port = assert(tonumber(arg[1]))
local links, accepted = {}, 0
local next_allowance = math.huge

local function close(link)
    links[link] = nil
    link.client:close()
    link.upstream:close()
end

local function forward_requests(link)
    for data in loop.receive_some, link.client do
        if not link.silent then loop.send(link.upstream, data) end
    end
    close(link)
end

local function forward_responses(link)
    for data in loop.receive_some, link.upstream do
        if not link.silent then
            local passed = data:sub(1, math.min(#data, link.allowance))
            link.allowance = link.allowance - #passed
            loop.send(link.client, passed)
            if link.allowance == 0 then break end
        end
    end
    -- A dead peer does not announce its end either.
    if not link.silent then close(link) end
end

local function relay(client)
    accepted = accepted + 1
    local upstream = socket.connect("127.0.0.1", upstream_port)
    if not upstream then return client:close() end
    local link = { client = client, upstream = loop.prepare(upstream), allowance = next_allowance }
    links[link] = true
    loop.start(forward_requests, link)
    forward_responses(link)
end

local commands = {}

function commands.silence()
    for link in pairs(links) do
        link.silent = true
    end
end

function commands.drop()
    for link in pairs(links) do
        close(link)
    end
end

function commands.cut_after(bytes)
    next_allowance = bytes or math.huge
    for link in pairs(links) do
        link.allowance = next_allowance
    end
end

function commands.accepted()
    return accepted
end

function commands.open()
    local count = 0
    for _ in pairs(links) do
        count = count + 1
    end
    return count
end

local function obey(client)
    local name, argument = loop.receive(client, "*l"):match("^(%S+) ?(.*)$")
    loop.send(client, (commands[name](tonumber(argument)) or "done") .. "\n")
    client:close()
end

print(loop.listen(relay) .. " " .. loop.listen(obey))
io.stdout:flush()
loop.run()
