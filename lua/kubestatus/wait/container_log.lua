---One container whose log is being followed, through its restarts.
local Cursor = require("kubestatus.source.cluster.log_cursor")
local failure = require("kubestatus.util.failure")

---@class kubestatus.LogOrigin
---@field namespace string
---@field pod string
---@field container string

---@class kubestatus.ContainerLog
---@field state kubestatus.StartedContainer the latest that is known
---@field due number when to read it next, on the monotonic clock
---@field task? kubestatus.Task that is reading it
---@field is_wanted? boolean its pod is still one of a member's
---@field is_gone? boolean the server no longer has its pod
---@field failure? kubestatus.Failure of the last reading
---@field cursor kubestatus.LogCursor
---@field package tail? integer how many of its earlier lines to begin with; nil for all
---@field package earlier_runs integer how many have been read, or passed over
---@field package last_lines string[]
---@field package last_size integer their bytes
local ContainerLog = {}
ContainerLog.__index = ContainerLog

local MOST_BYTES_KEPT = 64 * 1024

---@param state kubestatus.StartedContainer
---@param tail? integer
---@param unix integer the time
---@return kubestatus.ContainerLog
function ContainerLog.new(state, tail, unix)
    return setmetatable({
        state = state,
        due = 0,
        cursor = Cursor.new(tail == 0 and unix or nil),
        tail = tail,
        earlier_runs = tail and state.restarts or 0,
        last_lines = {},
        last_size = 0,
    }, ContainerLog)
end

---@param state kubestatus.StartedContainer
function ContainerLog:update(state)
    local known = self.state
    if state.restarts == known.restarts and state.is_running == known.is_running then return end
    -- A stream should have ended with its run, and may be dead.
    if self.task and state.restarts ~= known.restarts then self.task:cancel() end
    self.state, self.due = state, 0
end

---@param line string
---@param most integer how many lines to keep
function ContainerLog:keep(line, most)
    local lines = self.last_lines
    lines[#lines + 1], self.last_size = line, self.last_size + #line + 1
    while #lines > most or (lines[2] and self.last_size > MOST_BYTES_KEPT) do
        self.last_size = self.last_size - #table.remove(lines, 1) - 1
    end
end

function ContainerLog:drop_kept()
    self.last_lines, self.last_size = {}, 0
end

---@return string?
function ContainerLog:kept_text()
    return self.last_lines[1] and table.concat(self.last_lines, "\n") .. "\n"
end

---Reads what is new: first of the run before, if the container has restarted since.
---@param api kubestatus.Api
---@param call kubestatus.Call
---@param how "stream"|"poll"|"last" a stream stays until the container ends
---@param emit fun(line: string)
function ContainerLog:read(api, call, how, emit)
    local state = self.state
    local function read(query)
        query.container = state.container
        local request = api:log_request(state.namespace, state.pod, query)
        request.once, request.timeout = true, query.follow and math.huge
        local is_last = query.previous or how ~= "poll" or not state.is_running
        local _, err =
            failure.try(call.scoped, call, Cursor.read, self.cursor, call, request, emit, is_last)
        self.is_gone = err and err.absent == "object"
        -- The run, or the pod, is no longer there.
        local has_left = err and (err.http_status == 400 or err.http_status == 404)
        if err and not has_left then error(err) end
    end
    if state.restarts > self.earlier_runs then
        read({ previous = true })
        self.earlier_runs = state.restarts
    end
    local tail = not self.cursor:has_begun() and self.tail or nil
    read({ follow = how == "stream" or nil, tailLines = tail })
end

return ContainerLog
