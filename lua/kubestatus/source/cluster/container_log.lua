---One container's log, followed through its restarts and over any number of requests.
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
---@field package since? integer when to begin, if no earlier line is wanted
---@field package position kubestatus.LogPosition
---@field package lost? kubestatus.Failure what the kubelet said in place of the last answer
local ContainerLog = {}
ContainerLog.__index = ContainerLog

---@param state kubestatus.StartedContainer
---@param tail? integer
---@param unix integer the time
---@param with_previous? boolean the tail of the run before comes first
---@return kubestatus.ContainerLog
function ContainerLog.new(state, tail, unix, with_previous)
    local self = { state = state, tail = tail, last_read = 0, position = core.log_position() }
    self.earlier_runs = tail and not with_previous and state.restarts or 0
    self.since = tail == 0 and unix or nil
    return setmetatable(self, ContainerLog)
end

---Gives `emit` the lines that it has not given yet.
---@package
---@param call kubestatus.Call
---@param request kubestatus.Request
---@param emit fun(lines: string[])
---@param is_last boolean whether a line that has no end yet is to be given as it is
function ContainerLog:receive(call, request, emit, is_last)
    local function take(piece)
        local lines, unstamped = self.position:read(piece)
        if lines[1] then emit(lines) end
        for _, complaint in ipairs(unstamped) do
            self.lost = self.lost or Source.lost_log(complaint, self.state.pod)
        end
    end
    self.position:begin(request.query.tailLines ~= nil)
    local exchange = Exchange.open(call, request)
    for piece in exchange.read, exchange do
        self.last_read = clock.now()
        take(piece)
    end
    self.last_read = clock.now()
    -- After a failure this is not reached: the next request brings the cut line whole.
    if is_last then take("\n") end
end

---Reads what is new: first of the run before, if the container has restarted since.
---@param api kubestatus.Api
---@param call kubestatus.Call
---@param how "stream"|"poll"|"last" a stream stays until the container ends
---@param emit fun(lines: string[])
function ContainerLog:read(api, call, how, emit)
    local state = self.state
    local function read(query)
        query.container, query.timestamps = state.container, true
        local since = self.position:seconds() or self.since
        query.tailLines = not since and self.tail or nil
        query.sinceTime = since and os.date("!%Y-%m-%dT%H:%M:%SZ", since)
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
    if self.lost and not self.position:seconds() then error(self.lost) end
end

return ContainerLog
