-- What a cache of the pods costs its host: resident memory, and the longest pause in a list and in
-- each read. bench/cache_host.lua has the works. A scripted server sends the lists, so that each
-- run of a host gets the same ones, and a figure is the median of those runs.
local files = require("spec.support.files")
local json = require("spec.support.json")
local ks = require("kubestatus")
local nginx = require("spec.support.nginx")
local process = require("spec.support.process")
local project = require("spec.support.project")
local sample = require("bench.pods")
local server = require("spec.support.servers.http")

local RUNS, RELISTS, PAGES, ENDPOINTS, NOW = 3, 5, 20, 20, os.time()
local MOST_MEGABYTES, MOST_GROWTH, MOST_PAUSE_MS = 110, 1.3, 10

-- A file for each page of pods, with @ROUND@ for the number of the list that last changed it.
local function write_pages(pods)
    local pages = {}
    for number, pod in ipairs(pods) do
        local index, metadata = math.ceil(number * PAGES / #pods), pod.metadata
        metadata.labels = metadata.labels or {}
        metadata.namespace, metadata.resourceVersion, metadata.labels.round =
            "bench", "@ROUND@", "@ROUND@"
        pages[index] = pages[index] or {}
        table.insert(pages[index], json.encode(pod))
    end
    for index, texts in ipairs(pages) do
        pages[index] = { path = files.temp_file(table.concat(texts, ",")), count = #texts }
    end
    return pages
end

local function serve(pages, others)
    local round = 1
    local function list(items, next_page)
        local form = '{"kind":"List","metadata":{"resourceVersion":"%d"%s},"items":[%s]}'
        local token = next_page and (',"continue":"%d"'):format(next_page) or ""
        return { body = form:format(round, token, items) }
    end
    local function expire(count)
        round = round + 1
        for _, page in ipairs(pages) do
            if count > 0 then
                page.round, page.text = round, nil
            end
            count = count - page.count
        end
        return { body = "{}" }
    end
    local function watch(version)
        local function next_chunk(_, has_expired)
            if has_expired == true then return nil end
            if round == version then return 0, 0.02 end
            return true, { type = "ERROR", object = { kind = "Status", code = 410 } }
        end
        return { chunks = next_chunk }
    end
    require("spec.support.servers.http").run(function(request)
        local query, plural = request.query, request.path:match("%a+$")
        if plural == "expire" then return expire(tonumber(query.changed)) end
        if query.watch and plural == "pods" then return watch(tonumber(query.resourceVersion)) end
        if query.watch then return { chunks = { "\n" }, hang = true } end
        if plural ~= "pods" then return list(others[plural] or "") end
        local index = tonumber(query.continue or 1)
        local page = pages[index]
        page.text = page.text
            or require("spec.support.files").read(page.path):gsub("@ROUND@", page.round or 1)
        return list(page.text, pages[index + 1] and index + 1)
    end)
end

local IN_NGINX = [[
    lua_shared_dict kube 100m;
    init_worker_by_lua_block {
        local function spawn(body) assert(ngx.timer.at(0, body)) end
        app.run({ client = app.client, settings = settings, spawn = spawn, sleep = ngx.sleep,
            dictionary = ngx.shared.kube })
    }
]]

local function in_cqueues(settings)
    if settings.collector then collectgarbage(table.unpack(settings.collector)) end
    local cqueues = require("cqueues")
    local loop = cqueues.new()
    local function spawn(body)
        loop:wrap(body)
    end
    local client = assert(require("kubestatus").connect(settings.connect))
    local host = { client = client, settings = settings, spawn = spawn, sleep = cqueues.sleep }
    dofile(settings.script)(host)
    assert(loop:loop())
end

local function start_cqueues(settings)
    return process.spawn_function(in_cqueues, settings)
end

local HOSTS = {
    {
        name = "nginx",
        start = function(settings)
            local init = "app.client = assert(ks.connect(settings.connect)) "
                .. "app.run = dofile(settings.script)"
            return nginx.start({ settings = settings, init = init, http = IN_NGINX }).child
        end,
    },
    -- With the small steps that docs/embedding.md advises.
    {
        name = "cqueues",
        pause_limit = 15,
        start = start_cqueues,
        collector = { "incremental", 200, 4, 10 },
    },
    -- The lua5.4 program collects by generations, and a major collection is one step of any length.
    { name = "cqueues, generational", start = start_cqueues, is_unbounded = true },
}

local function run_once(host, settings, pages)
    local service, slice = sample.service_and_slice("bench", ENDPOINTS)
    local others = { services = json.encode(service), endpointslices = json.encode(slice) }
    local api = process.spawn_function(serve, pages, others)
    settings.connect = { server = "http://127.0.0.1:" .. server.port(api), namespace = "bench" }
    settings.collector = host.collector
    local child = host.start(settings)
    local line = child:await(function()
        return child:stdout():match("^(.-)\n") or child:stderr():find("%[error%]")
    end, 600, "the host had done its works")
    assert(type(line) == "string", child:stderr())
    child:stop()
    api:stop()
    local result = json.decode(line)
    return assert(not result.problem, result.problem) and result
end

local function longest_pause(result, name)
    local longest = 0
    for _, work in ipairs(result.pauses) do
        if work.name == name then longest = math.max(longest, work.milliseconds) end
    end
    return longest
end

local function report(context, host, results)
    local prefix = host.name .. ": "
    local function median(figure_of)
        local figures = {}
        for index, result in ipairs(results) do
            figures[index] = figure_of(result)
        end
        return context.median(figures)
    end
    local function megabytes(index)
        return median(function(result)
            return result.megabytes[index]
        end)
    end
    context.report(prefix .. "memory", ("%.1f MB"):format(megabytes(1)))
    context.at_most(prefix .. "after a report", megabytes(2), MOST_MEGABYTES, " MB")
    local growth = megabytes(RELISTS + 2) / megabytes(2)
    context.at_most(prefix .. "after five relists", growth, MOST_GROWTH, "x")
    local is_reported = {}
    for _, work in ipairs(results[1].pauses) do
        local label = prefix .. "pause in " .. work.name
        local pause = median(function(result)
            return longest_pause(result, work.name)
        end)
        if host.is_unbounded and not is_reported[label] then
            context.report(label, ("%.1f ms"):format(pause))
        elseif not is_reported[label] then
            context.at_most(label, pause, MOST_PAUSE_MS, " ms", host.pause_limit)
        end
        is_reported[label] = true
    end
end

return function(context)
    local pods = json.decode(files.read(context.input)).items
    local settings = { count = #pods, sample = pods[1].metadata.name, now = NOW }
    local pages = write_pages(pods)
    pods = nil -- luacheck: ignore 311
    settings.relists, settings.changed = RELISTS, pages[1].count + pages[2].count
    settings.endpoints, settings.script = ENDPOINTS, project.path("bench/cache_host.lua")
    local expected = assert(assert(ks.snapshot({ path = context.input, now = NOW })):report())
    for _, host in ipairs(HOSTS) do
        local results = {}
        for run = 1, host.is_unbounded and 1 or RUNS do
            results[run] = run_once(host, settings, pages)
            require("luassert").same(expected.by_status, results[run].by_status)
        end
        report(context, host, results)
    end
end
