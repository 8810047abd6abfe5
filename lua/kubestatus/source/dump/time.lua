---When a dump was saved, as far as that can be told before its objects are read.
local clock = require("kubestatus.util.clock")
local core = require("kubestatus.core")
local failure = require("kubestatus.util.failure")
local input = require("kubestatus.source.dump.input")
local tables = require("kubestatus.util.tables")

---The time to judge at.
---@class kubestatus.Time
---@field now integer that ages run to
---@field from? "capture"|"record"|"file"|"clock" where that comes from, unless it was given
---@field seen_until? integer nothing counts as having recovered after this

-- Reproducible builds and some archives date their files to 1970 or 1980.
local EARLIEST = 1e9

local FIRST_PIECE = { yields = "summaries", take = function() end }

---Whether a folder's file is read shows only when it is looked into.
---@param parts kubestatus.DumpParts
---@return integer? time of the newest file that is read
local function modified(parts)
    local by_time = tables.groups()
    for _, part in ipairs(parts) do
        table.insert(by_time[-(part.path and core.file_time(part.path) or 0)], part)
    end
    local times = tables.sorted_keys(by_time)
    for index, negated in ipairs(times) do
        for _, part in ipairs(by_time[negated]) do
            if times[index + 1] then failure.try(input.read, { part }, FIRST_PIECE, {}) end
            if not part.is_side_file then return -negated > EARLIEST and -negated or nil end
        end
    end
end

---@param parts kubestatus.DumpParts
---@return kubestatus.Time time with `seen_until` if the newest time in the objects is to raise it
return function(parts)
    local recorded = parts.folder and parts.folder.times or {}
    if recorded[1] then
        return { now = recorded[#recorded], from = "record", seen_until = recorded[1] }
    end
    local is_pipe = parts[1].is_pipe
    local saved = not is_pipe and modified(parts)
    local time = { now = saved or math.floor(clock.unix()), from = saved and "file" or "clock" }
    time.seen_until = not is_pipe and 0 or nil
    return time
end
