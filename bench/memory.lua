-- Ten times the pods, streamed from a file.
local files = require("spec.support.files")
local json = require("spec.support.json")

return function(context)
    local few, many = context.count, context.count * 10
    local function command(words, count, path)
        local argv = { "bin/kubestatus", "--from", path, "-o", "json", table.unpack(words) }
        return {
            name = ("kubestatus %s, %d pods"):format(table.concat(words, " "), count),
            argv = argv,
        }
    end
    local count = command({ "pods", "--count" }, many, context.tenfold_input)
    local small = command({ "report" }, few, context.input)
    local large = command({ "report" }, many, context.tenfold_input)
    context.race({ count, small, large }, 3)
    assert(json.decode(files.read(count.output)).total == many)
    assert(json.decode(files.read(large.output)).pods.total == many)
    context.at_most("peak memory of pods --count", count.megabytes, 20, " MB")
    context.at_most("time of the report, ten times the pods", large.wall / small.wall, 12, "x")
    context.at_most("peak memory of the report", large.megabytes, 150, " MB")
end
