---A coroutine of a cqueues controller.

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

---@return kubestatus.Runtime? runtime nil outside a controller
return function()
    local cqueues = package.loaded.cqueues
    return cqueues and cqueues.running() and RUNTIME
end
