---The only clocks that the Lua layer reads, so that specs can replace them.
local core = require("kubestatus.core")

return { now = core.monotonic_time, unix = core.unix_time }
