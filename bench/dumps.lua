-- Large dumps in each form: memory, and the cost of YAML against one pass of its converter.
local files = require("spec.support.files")
local json = require("spec.support.json")
local pods = require("bench.pods")
local process = require("spec.support.process")
local spelling = require("spec.support.spelling")

local PODS_PER_FILE, FILES, MOST_MEGABYTES = 1000, 40, 50

local CONVERT = [[
    package.cpath = "build/lua5.4/?.so"
    local input = require("kubestatus.core").input({ path = arg[1] }, {})
    while input:next() do end
]]

-- The items of one namespace, to be written again for others.
local function items_in_yaml_and_json()
    local items = {}
    for number = 1, PODS_PER_FILE do
        local pod = pods.pod(number)
        pod.apiVersion, pod.kind = "v1", "Pod"
        pod.metadata.namespace, pod.metadata.uid = "@", "@-" .. number
        pod.metadata.resourceVersion = tostring(number)
        items[number] = pod
    end
    return spelling.yaml(items), spelling.json(items):sub(2, -2)
end

local function write_list(path, items, first, last, frame)
    local file = assert(io.open(path, "wb"))
    file:write(frame[1])
    for number = first, last do
        file:write(number > first and frame[2] or "", (items:gsub('"@', '"team-' .. number)))
    end
    file:write(frame[3])
    file:close()
    return path
end

local function write_inputs()
    local in_yaml, in_json = items_in_yaml_and_json()
    local yaml_frame = { "apiVersion: v1\nitems:\n", "", "kind: List\n" }
    local json_frame = { '{"apiVersion":"v1","items":[', ",", '],"kind":"List"}' }
    local root, folder = files.temp_dir(), files.temp_dir()
    for number = 1, FILES do
        write_list(("%s/%d.yaml"):format(folder, number), in_yaml, number, number, yaml_frame)
    end
    write_list(folder .. "/again.yaml", in_yaml, 1, 1, yaml_frame)
    local yaml = write_list(root .. "/pods.yaml", in_yaml, 1, FILES, yaml_frame)
    process.output({ "gzip", "-1k", yaml })
    process.output({ "iconv", "-f", "UTF-8", "-t", "UTF-16", "-o", root .. "/utf16.yaml", yaml })
    return {
        json = write_list(root .. "/pods.json", in_json, 1, FILES, json_frame),
        yaml = yaml,
        gzip = yaml .. ".gz",
        utf16 = root .. "/utf16.yaml",
        fourfold = write_list(root .. "/fourfold.yaml", in_yaml, 1, 4 * FILES, yaml_frame),
        folder = folder,
    }
end

local function race_small_files(context)
    local texts, count = {}, 10 * PODS_PER_FILE
    for number = 1, count do
        local pod = pods.pod(number)
        pod.apiVersion, pod.kind = "v1", "Pod"
        texts[number .. ".json"] = spelling.json(pod)
    end
    local folder = files.temp_dir(texts)
    local floor = { name = "cat", argv = { "sh", "-c", 'cat "$0"/* >/dev/null', folder } }
    local ours = {
        name = "pods --count, a file for each pod",
        argv = { "bin/kubestatus", "pods", "--count", "--from", folder, "-o", "json" },
    }
    context.race({ floor, ours }, 5)
    assert(json.decode(files.read(ours.output)).total == count)
    context.at_most("CPU for a file for each pod, over cat's", ours.cpu / floor.cpu, 3, "x")
end

return function(context)
    race_small_files(context)
    local paths, total = write_inputs(), PODS_PER_FILE * FILES
    local function command(words, form, path, count)
        local argv = { "bin/kubestatus", "--from", path, "-o", "json", table.unpack(words) }
        return { name = table.concat(words, " ") .. ", " .. form, argv = argv, count = count }
    end
    local count, report = { "pods", "--count" }, { "report" }
    local one_pass = {
        name = "the converter alone",
        argv = { "lua5.4", files.temp_file(CONVERT), paths.yaml },
    }
    local counts = {
        command(count, "YAML", paths.yaml),
        command(count, "gzip of YAML", paths.gzip),
        command(count, "YAML in UTF-16", paths.utf16),
        command(count, "a folder of YAML", paths.folder),
        command(count, "four times the YAML", paths.fourfold, 4 * total),
    }
    counts[4].megabytes_limit = 60
    local of_json, of_yaml =
        command(report, "JSON", paths.json), command(report, "YAML", paths.yaml)
    -- Only the first is timed; a peak of memory needs no second round.
    for index = 2, #counts do
        counts[index].rounds = 1
    end
    local size = process.output({ "stat", "-c", "%s", paths.yaml })
    context.report(("%d pods"):format(total), ("%.0f MB of YAML"):format(size / 1e6))
    context.race({ one_pass, of_json, of_yaml, table.unpack(counts) }, 3)
    assert(json.decode(files.read(of_yaml.output)).pods.total == total)
    for _, run in ipairs(counts) do
        assert(json.decode(files.read(run.output)).total == (run.count or total), run.name)
        context.at_most(
            "peak memory of " .. run.name,
            run.megabytes,
            MOST_MEGABYTES,
            " MB",
            run.megabytes_limit
        )
    end
    context.at_most(
        "CPU of pods --count over the converter's",
        counts[1].cpu / one_pass.cpu,
        1.5,
        "x"
    )
    local extra = (of_yaml.cpu - of_json.cpu) / one_pass.cpu
    context.at_most("a report's extra CPU for YAML, over the converter's", extra, 1.5, "x")
    context.at_most(
        "a report's memory, YAML over JSON",
        of_yaml.megabytes / of_json.megabytes,
        1.2,
        "x"
    )
end
