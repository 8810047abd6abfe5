-- The program behind relay.lua: `lua relay.lua UPSTREAM_PORT ROUND_TRIP PORT`.
-- It prints the port that it relays and the port that takes commands, one for each connection.
local loop = require("spec.support.servers.loop")
local socket = require("socket")

local upstream_port, round_trip = assert(tonumber(arg[1])), assert(tonumber(arg[2]))
local links, accepted, most_open, bytes_passed = {}, 0, 0, 0
local next_allowance = math.huge

local function close(link)
    links[link] = nil
    link.client:close()
    link.upstream:close()
end

-- Reads ahead, so that the delay is that of a long link and does not limit its throughput.
local function arrivals(connection, earliest)
    if round_trip == 0 then return loop.receive_some, connection end
    local queue = {}
    loop.start(function()
        repeat
            local data = loop.receive_some(connection)
            local due = math.max(socket.gettime(), earliest) + round_trip / 2
            table.insert(queue, { data = data, due = due })
        until not data
    end)
    return function()
        while not queue[1] do
            loop.sleep(round_trip / 4)
        end
        local first = table.remove(queue, 1)
        if first.due > socket.gettime() then loop.sleep(first.due - socket.gettime()) end
        return first.data
    end
end

local function forward_requests(link)
    -- TCP's own handshake takes a round trip.
    for data in arrivals(link.client, socket.gettime() + round_trip) do
        if not link.silent then loop.send(link.upstream, data) end
    end
    close(link)
end

local function forward_responses(link)
    for data in arrivals(link.upstream, 0) do
        if not link.silent then
            local passed = data:sub(1, math.min(#data, link.allowance))
            link.allowance, bytes_passed = link.allowance - #passed, bytes_passed + #passed
            loop.send(link.client, passed)
            if link.allowance == 0 then break end
        end
    end
    -- A dead peer does not announce its end either.
    if not link.silent then close(link) end
end

local function count_open(among_first)
    local count = 0
    for _, number in pairs(links) do
        if number <= (among_first or accepted) then count = count + 1 end
    end
    return count
end

-- A connection may be accepted before the end of the one that it replaces has been read.
local function note_most_open(number)
    loop.sleep(0)
    loop.sleep(0)
    most_open = math.max(most_open, count_open(number))
end

local function relay(client)
    accepted = accepted + 1
    local upstream = socket.connect("127.0.0.1", upstream_port)
    if not upstream then
        client:close()
        return
    end
    local link = { client = client, upstream = loop.prepare(upstream), allowance = next_allowance }
    links[link] = accepted
    loop.start(note_most_open, accepted)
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

commands.open = count_open

function commands.most_open()
    return most_open
end

function commands.bytes()
    return bytes_passed
end

local function obey(client)
    local name, argument = loop.receive(client, "*l"):match("^(%S+) ?(.*)$")
    loop.send(client, (commands[name](tonumber(argument)) or "done") .. "\n")
    client:close()
end

print(loop.listen(relay, tonumber(arg[3])) .. " " .. loop.listen(obey))
io.stdout:flush()
loop.run()
