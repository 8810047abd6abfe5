-- Counts each spec once, however many builds it ran on. One that failed on any has failed.
--   local totals = Totals.new(); totals:add(lines); print(totals:summary())
local Totals = {}
Totals.__index = Totals

local SEVERITY = { skipped = 1, passed = 2, failed = 3 }

function Totals.new()
    return setmetatable({ outcomes = {} }, Totals)
end

---Takes the lines "OUTCOME NAME" that busted_helper.lua wrote in one run.
function Totals:add(lines)
    local namesakes = {}
    for outcome, name in lines:gmatch("(%a+) ([^\n]*)\n") do
        namesakes[name] = (namesakes[name] or 0) + 1
        local key = name .. " " .. namesakes[name]
        if SEVERITY[outcome] > (SEVERITY[self.outcomes[key]] or 0) then
            self.outcomes[key] = outcome
        end
    end
    return self
end

function Totals:count(wanted)
    local count = 0
    for _, outcome in pairs(self.outcomes) do
        if outcome == wanted then count = count + 1 end
    end
    return count
end

function Totals:summary()
    local summary = ("%d passed, %d failed"):format(self:count("passed"), self:count("failed"))
    local skipped = self:count("skipped")
    return skipped > 0 and ("%s, %d skipped"):format(summary, skipped) or summary
end

return Totals
