-- Usage: make bench [ONLY="PART..."] [INPUT=FILE]
-- Exits 1 if a required figure is missed. docs/performance.md has the method and the last figures.
package.path = "./?.lua;lua/?.lua;lua/?/init.lua;" .. package.path
package.cpath = "build/lua5.4/?.so;" .. package.cpath
io.stdout:setvbuf("line")

local context = require("bench.context")

local PARTS = {
    "scan",
    "list",
    "fields",
    "report",
    "queries",
    "formats",
    "cache",
    "cache_reads",
    "dumps",
    "wait",
    "events",
    "scaling",
    "growth",
    "latency",
    "writes",
    "logs",
    "luajit",
    "nginx",
    "stalls",
}

for _, part in ipairs(arg[1] and arg or PARTS) do
    print("== " .. part)
    require("bench." .. part)(context)
end
if rawget(context, "plane") then context.plane:stop() end
print(
    ("%d missed, and %d short of a target that is out of reach"):format(
        context.missed,
        context.short
    )
)
os.exit(context.missed == 0)
