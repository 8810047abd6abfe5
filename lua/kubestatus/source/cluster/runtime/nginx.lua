---nginx with the Lua module, as in OpenResty. It cannot watch a foreign descriptor, so calls poll.
local failure = require("kubestatus.util.failure")

-- ngx.sleep rounds down to milliseconds, and a sleep of none starves stock nginx.
local SHORTEST_SLEEP = 0.001

local ADVICE = {
    ["the credential plugin "] = "nginx hides PATH, HOME and other variables from a plugin "
        .. "unless an env directive names them",
}

---@type kubestatus.Runtime
local YIELDING = {
    wait = function(_, seconds)
        ngx.sleep(math.max(seconds, SHORTEST_SLEEP))
    end,
    new_semaphore = function()
        return assert(require("ngx.semaphore").new())
    end,
    exiting = function()
        return ngx.worker.exiting()
    end,
    advice = ADVICE,
}

---@type table<string, kubestatus.Runtime>
local BY_PHASE = {
    -- Nothing is being served yet. Workers would inherit the master's sockets.
    init = { closes_connections = true },
    init_worker = { advice = ADVICE },

    timer = YIELDING,
    server_rewrite = YIELDING,
    rewrite = YIELDING,
    access = YIELDING,
    precontent = YIELDING,
    content = YIELDING,
    preread = YIELDING,
    ssl_client_hello = YIELDING,
    ssl_cert = YIELDING,
    ssl_session_fetch = YIELDING,
    proxy_ssl_cert = YIELDING,
    proxy_ssl_verify = YIELDING,
}

---@return kubestatus.Runtime? runtime nil outside nginx
return function()
    local api = rawget(_G, "ngx")
    if not (type(api) == "table" and api.get_phase) then return nil end
    local phase = ngx.get_phase()
    if BY_PHASE[phase] then return BY_PHASE[phase] end
    local message = "cannot wait for the API server in nginx's %s phase, which cannot yield; "
        .. "make the call from ngx.timer.at, or read from a cache"
    return failure.raise("config", message:format(phase))
end
