---One container's log, followed through its restarts and over any number of requests. The kubelet
---stamps each line, and a line that is no later than the last one given is not given again.
local Exchange = require("kubestatus.source.cluster.exchange")
local Source = require("kubestatus.source")
local clock = require("kubestatus.util.clock")
local core = require("kubestatus.core")

---@class kubestatus.ContainerLog
---@field state kubestatus.StartedContainer the latest that is known
---@field is_gone? boolean the server no longer has its pod
---@field last_read number when bytes last came, new or not, on the monotonic clock
---@field package tail? integer how many of its earlier lines to begin with; nil for all
---@field package earlier_runs integer how many have been read, or passed over
---@field package seconds? integer of the latest line, from which a request can go on
---@field package latest string its time, in a form that sorts
---@field package lost? kubestatus.Failure what the kubelet said in place of the last answer
---@field package count number how many lines have had that very time
local ContainerLog = {}
ContainerLog.__index = ContainerLog

local LONGEST_LINE = 64 * 1024

---@param state kubestatus.StartedContainer
---@param tail? integer
---@param unix integer the time
---@param with_previous? boolean the tail of the run before comes first
---@return kubestatus.ContainerLog
function ContainerLog.new(state, tail, unix, with_previous)
    local self = { state = state, tail = tail, last_read = 0, latest = "", count = 0 }
    self.earlier_runs = tail and not with_previous and state.restarts or 0
    self.seconds = tail == 0 and unix or nil
    return setmetatable(self, ContainerLog)
end

---@package
---@param emit fun(line: string)
---@param is_tail boolean the answer may leave out lines that have the time of its first
---@return fun(stamped: string) take for the lines of one answer
function ContainerLog:filter(emit, is_tail)
    local to_skip, is_replay = self.count, true
    return function(stamped)
        local stamp, line = stamped:match("^(%S+) (.-)\r?$")
        local seconds = stamp and core.parse_time(stamp)
        -- What has no stamp is the kubelet's own complaint.
        if not seconds then
            self.lost = self.lost or Source.lost_log(stamped, self.state.pod)
            return
        end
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
---@package
---@param call kubestatus.Call
---@param request kubestatus.Request
---@param emit fun(line: string)
---@param is_last boolean whether a line that has no end yet is to be given as it is
function ContainerLog:receive(call, request, emit, is_last)
    local take, partial = self:filter(emit, request.query.tailLines ~= nil), ""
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
    self.last_read = clock.now()
    -- After a failure this is not reached: the next request brings the cut line whole.
    if is_last then take(partial) end
end

---Reads what is new: first of the run before, if the container has restarted since.
---@param api kubestatus.Api
---@param call kubestatus.Call
---@param how "stream"|"poll"|"last" a stream stays until the container ends
---@param emit fun(line: string)
function ContainerLog:read(api, call, how, emit)
    local state = self.state
    local function read(query)
        query.container, query.timestamps = state.container, true
        query.tailLines = not self.seconds and self.tail or nil
        query.sinceTime = self.seconds and os.date("!%Y-%m-%dT%H:%M:%SZ", self.seconds)
        local request = api:log_request(state.namespace, state.pod, query)
        request.once, request.timeout = true, query.follow and math.huge
        local is_last = query.previous or how ~= "poll" or not state.is_running
        local err
        for _ = 1, 2 do
            self.lost = nil
            err = select(2, call:try(self.receive, self, call, request, emit, is_last))
            if not self.lost then break end
        end
        self.is_gone = err and err.absent == "object"
        -- With these, the run or the pod is no longer there.
        if err and err.http_status ~= 400 and err.http_status ~= 404 then error(err) end
    end
    if state.restarts > self.earlier_runs then
        read({ previous = true })
        self.earlier_runs = state.restarts
    end
    read({ follow = how == "stream" or nil })
    -- After some lines, it only means that the container has been cleaned up since.
    if self.lost and self.latest == "" then error(self.lost) end
end

return ContainerLog
