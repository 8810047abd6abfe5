---Durations as Go and kubectl write them.
local core = require("kubestatus.core")

return { parse = core.parse_duration, format = core.format_duration, age = core.age }
