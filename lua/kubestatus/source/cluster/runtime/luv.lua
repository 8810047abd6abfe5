---A coroutine that libuv's loop resumes, as in Neovim.
local failure = require("kubestatus.util.failure")

---libuv allows one poll handle for a descriptor, so the coroutines that wait on it share one.
---@class kubestatus.LuvWatch
---@field handle table
---@field sleepers table<table, function> by its timer, what resumes a coroutine

local uv

---@type table<integer, kubestatus.LuvWatch>
local watches = {}

---Those that wake find the descriptor again, if they still need it.
---@param fd integer
local function unwatch(fd)
    local watch = watches[fd]
    if not watch then return end
    watches[fd] = nil
    watch.handle:close()
    for timer, resume in pairs(watch.sleepers) do
        timer:start(0, 0, resume)
    end
end

---@param fd integer
---@return kubestatus.LuvWatch
local function watch_of(fd)
    if not watches[fd] then
        watches[fd] = { handle = assert(uv.new_poll(fd)), sleepers = {} }
        watches[fd].handle:start("r", function()
            unwatch(fd)
        end)
    end
    return watches[fd]
end

---@param fd? integer
---@param seconds number
local function wait(fd, seconds)
    local thread, timer, watch = coroutine.running(), uv.new_timer(), fd and watch_of(fd)
    local function resume()
        timer:close()
        if fd and watch then
            watch.sleepers[timer] = nil
            if watches[fd] == watch and not next(watch.sleepers) then unwatch(fd) end
        end
        local resumed, err = coroutine.resume(thread)
        if not resumed then error(debug.traceback(thread, err), 0) end
    end
    if watch then watch.sleepers[timer] = resume end
    timer:start(math.ceil(seconds * 1000), 0, resume)
    coroutine.yield()
end

---@type kubestatus.Runtime
local RUNTIME = { wait = wait, unwatch = unwatch }

---@return kubestatus.Runtime
return function()
    local thread, is_main = coroutine.running()
    if not thread or is_main then
        failure.raise("config", 'with runtime = "luv", make the call from a coroutine')
    end
    uv = uv or require("luv")
    return RUNTIME
end
