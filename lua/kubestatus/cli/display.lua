---A wait's progress on stderr: a live line for each target on a terminal, a line for each change
---in a pipe. It never hides the cursor or sets a mode, so no exit can leave the terminal wrong.
local account = require("kubestatus.util.account")
local clock = require("kubestatus.util.clock")
local core = require("kubestatus.core")
local describe = require("kubestatus.util.describe")
local duration = require("kubestatus.util.duration")
local output = require("kubestatus.cli.output")
local tables = require("kubestatus.util.tables")

---@class kubestatus.DisplayLine
---@field label string
---@field status string
---@field text string
---@field is_done? boolean

---@class kubestatus.Display
---@field tick fun(): boolean for a wait's `abort`, which is called often
---@field package is_live boolean
---@field package started number
---@field package lines kubestatus.DisplayLine[]
---@field package by_key table<string, kubestatus.DisplayLine>
---@field package placeholders table<string, string> by the key of a selector's line, its kind
---@field package heard table<string, {ends: table, state: string?}> in a pipe, by a target's key
---@field package drawn? integer the second that is on the screen; nil after a change
local Display = {}
Display.__index = Display

---From here on, a signal only aborts the wait, so that its result so far can be written.
---@param is_shared? boolean a command writes to the terminal too, so nothing can be redrawn
---@return kubestatus.Display
function Display.new(is_shared)
    local self = setmetatable({ started = clock.now(), lines = {} }, Display)
    self.by_key, self.placeholders, self.heard = {}, {}, {}
    self.is_live = not is_shared and output.terminal(output.STDERR) ~= nil
    core.catch_signals()
    function self.tick()
        if self.is_live then self:draw() end
        return core.caught_signal() ~= nil
    end
    return self
end

---A line that wrapped would throw off the next redraw, so each is clipped.
function Display:draw()
    local second = math.floor(clock.now() - self.started)
    if second == self.drawn then return end
    self.drawn = second
    local columns, rows = output.terminal(output.STDERR)
    local width, room = (columns or 80) - 1, (rows or 24) - 3
    local paint, done, label_width = output.painter(output.STDERR), 0, 0
    for _, line in ipairs(self.lines) do
        done, label_width = done + (line.is_done and 1 or 0), math.max(label_width, #line.label)
    end
    local heading = ("Waiting for %s: %d of %d done"):format(core.age(second), done, #self.lines)
    local screen = { paint(core.clip(heading, width), "dim") }
    local spare = room - (#self.lines - done)
    for _, line in ipairs(self.lines) do
        spare = spare - (line.is_done and 1 or 0)
        if #screen <= room and (not line.is_done or spare >= 0) then
            local label = line.label .. (" "):rep(label_width - #line.label)
            local start = ("%s  %-11s  "):format(label, line.status)
            local reason = core.shorten(line.text, width - core.width(start))
            local text = core.clip(start .. reason, width)
            local style = line.is_done and "green" or output.STATUS_STYLES[line.status]
            screen[#screen + 1] = paint(text, style)
        end
    end
    output.show_progress(screen)
end

---@param key string
---@param line? kubestatus.DisplayLine nil takes it away
function Display:place(key, line)
    local previous = self.by_key[key]
    local position = previous and tables.index_of(self.lines, previous) or #self.lines + 1
    if line then
        self.lines[position] = line
    elseif previous then
        table.remove(self.lines, position)
    end
    self.by_key[key], self.drawn = line, nil
end

---@param key string
---@param line kubestatus.DisplayLine
function Display:show(key, line)
    if self.is_live then return self:place(key, line) end
    local elapsed = ("%6s"):format(duration.format(clock.now() - self.started))
    io.stderr:write(("%s  %s %s: %s\n"):format(elapsed, line.label, line.status, line.text))
end

---Each stage of a crash loop, or of a failing pull, comes with the same error.
---@param key string
---@param diagnosis kubestatus.Diagnosis
---@return string? text nil if there is nothing to add
function Display:news(key, diagnosis)
    local heard = self.heard[key] or { ends = {} }
    self.heard[key] = not diagnosis.left and heard or nil
    local detail = account.unsaid(diagnosis.detail, heard.ends) or false
    local state = diagnosis.status
        .. describe.progress(tables.merged(diagnosis, { detail = false }))
    local is_news = detail or state ~= heard.state
    heard.state = not diagnosis.done and state or nil
    -- The result names what is done, and would only repeat a line in the same log.
    if diagnosis.done or not is_news then return nil end
    return describe.progress(tables.merged(diagnosis, { detail = detail }))
end

---@param diagnosis kubestatus.Diagnosis
function Display:show_diagnosis(diagnosis)
    local label = core.printable(describe.label(diagnosis))
    local key = ("%s %s %s"):format(diagnosis.namespace, diagnosis.group, label)
    if self.is_live and diagnosis.uid and not self.by_key[key] then
        -- The line that says a selector matches too few is now stale. If still true, it is resent.
        for placeholder, kind in pairs(self.placeholders) do
            if kind == diagnosis.kind then self:place(placeholder, nil) end
        end
    end
    self.placeholders[key] = diagnosis.selector and diagnosis.kind
    if self.is_live and diagnosis.left then return self:place(key, nil) end
    local text = self.is_live and describe.progress(diagnosis) or self:news(key, diagnosis)
    local line = { label = label, status = diagnosis.status, text = text, is_done = diagnosis.done }
    if text then self:show(key, line) end
end

---@param lines string[]
---@param origin kubestatus.LogOrigin
---@param fd integer
function Display:show_log(lines, origin, fd)
    local label = core.printable(("[%s/%s]"):format(origin.pod, origin.container))
    local text = core.log_text(lines, output.painter(fd)(label, "dim") .. " ") .. "\n"
    output.end_progress()
    self.drawn = nil
    if fd == output.STDERR then return io.stderr:write(text) end
    output.write(text)
    output.flush()
end

return Display
