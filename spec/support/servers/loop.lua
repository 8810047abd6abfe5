-- Coroutines over select, for the server programs in this folder.
--   print(loop.listen(function(client) loop.send(client, "hello") end)); loop.run()
local socket = require("socket")

local M = {}

-- Each waiting coroutine, to { socket, writing } or { deadline }.
local waits = {}

local function resume(task, ...)
    local ok, wait = coroutine.resume(task, ...)
    if not ok then io.stderr:write(debug.traceback(task, tostring(wait)), "\n") end
    waits[task] = ok and wait or nil
end

function M.start(fn, ...)
    resume(coroutine.create(fn), ...)
end

function M.sleep(seconds)
    coroutine.yield({ deadline = socket.gettime() + seconds })
end

---Waits if `problem` only means "not yet", and tells whether it did.
local function retry(connection, problem, writing)
    if problem ~= "timeout" and problem ~= "wantread" and problem ~= "wantwrite" then
        return false
    end
    writing = problem == "wantwrite" or (writing and problem == "timeout")
    coroutine.yield({ socket = connection, writing = writing })
    return true
end

function M.handshake(connection)
    connection:settimeout(0)
    while true do
        local done, problem = connection:dohandshake()
        if done or not retry(connection, problem) then return done end
    end
end

---A line ("*l") or that many bytes; nil if the connection ends first.
function M.receive(connection, what)
    local data, problem, partial
    repeat
        data, problem, partial = connection:receive(what, partial)
    until data or not retry(connection, problem)
    return data
end

---Whatever has arrived; nil when the connection has ended.
function M.receive_some(connection)
    while true do
        local data, problem, partial = connection:receive(65536)
        data = data or partial
        if data and data ~= "" then return data end
        if not retry(connection, problem) then return nil end
    end
end

---Tells whether all of it was sent.
function M.send(connection, data)
    local sent = 0
    while sent < #data do
        local last, problem, partial = connection:send(data, sent + 1)
        sent = last or partial
        if not last and not retry(connection, problem, true) then return false end
    end
    return true
end

function M.prepare(connection)
    connection:settimeout(0)
    connection:setoption("tcp-nodelay", true)
    return connection
end

---Calls `serve` in a new coroutine for each connection to a free loopback port, and returns it.
function M.listen(serve, port)
    local listener = assert(socket.bind("127.0.0.1", port or 0, 512))
    listener:settimeout(0)
    M.start(function()
        while true do
            local client = listener:accept()
            if client then
                M.start(serve, M.prepare(client))
            else
                retry(listener, "timeout")
            end
        end
    end)
    return tonumber((select(2, listener:getsockname())))
end

local function is_due(wait, now)
    if wait.deadline then return wait.deadline <= now end
    return wait.socket:getfd() < 0 -- closed by another coroutine
end

function M.run()
    while true do
        local readers, writers, timeout, now = {}, {}, 60, socket.gettime()
        for _, wait in pairs(waits) do
            if is_due(wait, now) then
                timeout = 0
            elseif wait.deadline then
                timeout = math.min(timeout, wait.deadline - now)
            else
                table.insert(wait.writing and writers or readers, wait.socket)
            end
        end
        local readable, writable = socket.select(readers, writers, timeout)
        local runnable = {}
        for task, wait in pairs(waits) do
            local ready = wait.socket and (wait.writing and writable or readable)[wait.socket]
            if ready or is_due(wait, socket.gettime()) then runnable[#runnable + 1] = task end
        end
        for _, task in ipairs(runnable) do
            resume(task)
        end
    end
end

return M
