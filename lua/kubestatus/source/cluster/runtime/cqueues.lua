---A coroutine of a cqueues controller.
local M = {}

---@type kubestatus.Runtime
local RUNTIME = {
    wait = function(fd, seconds)
        local cqueues = package.loaded.cqueues
        if not fd then return cqueues.sleep(seconds) end
        cqueues.poll({ pollfd = fd, events = "r" }, seconds)
    end,
    unwatch = function(fd)
        package.loaded.cqueues.cancel(fd)
    end,
    is_nested = function()
        return not select(2, package.loaded.cqueues.running())
    end,
}

---@return boolean
function M.is_host()
    local cqueues = package.loaded.cqueues
    return cqueues ~= nil and cqueues.running() ~= nil
end

---@return kubestatus.Runtime
function M.current()
    return RUNTIME
end

return M
