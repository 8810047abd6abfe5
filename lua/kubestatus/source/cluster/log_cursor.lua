---How far one container's log has been read, over all of its runs and over any number of requests.
---The kubelet stamps each line, and a line that is no later than the last one given is not given
---again.
local Exchange = require("kubestatus.source.cluster.exchange")
local clock = require("kubestatus.util.clock")
local core = require("kubestatus.core")
local tables = require("kubestatus.util.tables")

---@class kubestatus.LogCursor
---@field last_read? number when bytes last came, new or not, on the monotonic clock
---@field package seconds? integer of the latest line, from which a request can go on
---@field package latest string its time, in a form that sorts
---@field package count number how many lines have had that very time
local Cursor = {}
Cursor.__index = Cursor

local LONGEST_LINE = 64 * 1024

---@param seconds? integer lines from before this time are not wanted
---@return kubestatus.LogCursor
function Cursor.new(seconds)
    return setmetatable({ seconds = seconds, latest = "", count = 0 }, Cursor)
end

---@return boolean whether a request would go on from a time
function Cursor:has_begun()
    return self.seconds ~= nil
end

---@package
---@param emit fun(line: string)
---@param is_tail boolean the answer may leave out lines that have the time of its first
---@return fun(stamped: string) take for the lines of one answer
function Cursor:filter(emit, is_tail)
    local to_skip, is_replay = self.count, true
    return function(stamped)
        local stamp, line = stamped:match("^(%S+) (.-)\r?$")
        local seconds = stamp and core.parse_time(stamp)
        -- What has no stamp is the kubelet's own complaint.
        if not seconds then return end
        local fraction = (stamp:match("%.(%d+)") or "") .. "000000000"
        local time = ("%012d%s"):format(seconds, fraction:sub(1, 9))
        if is_replay and time == self.latest then to_skip = to_skip - 1 end
        is_replay = is_replay and (time < self.latest or time == self.latest and to_skip >= 0)
        if is_replay then return end
        if time > self.latest then
            self.seconds, self.latest, self.count = seconds, time, is_tail and math.huge or 0
            is_tail = false
        end
        if time == self.latest then self.count = self.count + 1 end
        emit(line)
    end
end

---Gives `emit` the lines that it has not given yet.
---@param call kubestatus.Call
---@param request kubestatus.Request for the log
---@param emit fun(line: string)
---@param is_last boolean whether a line that has no end yet is to be given as it is
function Cursor:read(call, request, emit, is_last)
    local since = self.seconds and os.date("!%Y-%m-%dT%H:%M:%SZ", self.seconds)
    request.query = tables.merged(request.query, { timestamps = true, sinceTime = since })
    local take, partial = self:filter(emit, request.query.tailLines ~= nil), ""
    call:scoped(function()
        local exchange = Exchange.open(call, request)
        for piece in exchange.read, exchange do
            self.last_read = clock.now()
            local text, from = tostring(piece), 1
            for line_end in text:gmatch("()\n") do
                take((partial .. text:sub(from, line_end - 1)):sub(1, LONGEST_LINE))
                partial, from = "", line_end + 1
                call:give_turn()
            end
            partial = (partial .. text:sub(from)):sub(1, LONGEST_LINE)
        end
    end)
    self.last_read = clock.now()
    -- After a failure this is not reached: the next request brings the cut line whole.
    if is_last then take(partial) end
end

return Cursor
