---The entries of NO_PROXY, with Go's meaning.
local core = require("kubestatus.core")

---@param ip string bytes
---@param network string
---@param length number of the network's prefix, in bits
---@return boolean
local function is_in_network(ip, network, length)
    local base = core.parse_ip(network) or ""
    local host_bits = (network:find(":") and 128 or 32) - length
    if #base ~= #ip or host_bits < 0 then return false end
    for index = #ip, 1, -1 do
        local unit = 2 ^ math.max(0, host_bits - 8 * (#ip - index))
        local differs = math.floor(ip:byte(index) / unit) ~= math.floor(base:byte(index) / unit)
        if differs then return false end
    end
    return true
end

---@param entry string one of NO_PROXY
---@param server kubestatus.Address
---@return boolean
local function exempts(entry, server)
    if entry == "*" then return true end
    local network, length = entry:match("^(.*)/(%d+)$")
    if network then return server.ip ~= nil and is_in_network(server.ip, network, length + 0) end
    local name, port = entry:match("^%[(.*)%]:(%d+)$")
    if not name then
        name, port = entry:match("^([^:]+):(%d+)$")
    end
    name = name or entry
    if port and port ~= server.port then return false end
    if server.ip or core.parse_ip(name) then return server.ip == core.parse_ip(name) end
    -- "example.com" covers itself and what is under it; ".example.com" only what is under it.
    local host, suffix = server.host:lower(), name:match("^%*?(%..*)$") or ("." .. name)
    return host == name or host:sub(-#suffix) == suffix
end

---@param list string the variable's value
---@param server kubestatus.Address
---@return boolean is_exempt
return function(list, server)
    for entry in list:lower():gmatch("[^,%s]+") do
        if exempts(entry, server) then return true end
    end
    return false
end
