-- Ends whatever has `stop` or `close` after the current spec, last first, even if the spec fails.
--   local keep = keeper()       -- in a describe
--   local link = keep(relay.start(url))
local busted = require("busted")

return function()
    local kept = {}
    busted.after_each(function()
        while kept[1] do
            local last = table.remove(kept)
            local finish = last.stop or last.close
            finish(last)
        end
    end)
    return function(thing, problem)
        kept[#kept + 1] = thing or error(problem, 2)
        return thing
    end
end
