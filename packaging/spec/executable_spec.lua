local cli = require("spec.support.cli")
local dist = require("packaging.spec.dist")
local files = require("spec.support.files")
local json = require("spec.support.json")
local lists = require("spec.support.lists")
local process = require("spec.support.process")
local project = require("spec.support.project")

local function from_checkout(arguments)
    local argv = lists.joined({ project.path("bin/kubestatus") }, arguments)
    return process.run(argv, { cwd = project.root })
end

describe("the executable", function()
    it("is static and position-independent, and has no path of the build in it", function()
        local headers = process.output({ "readelf", "--segments", "--dynamic", project.executable })
        assert.matches("Position%-Independent Executable", headers)
        assert.not_matches("INTERP", headers)
        assert.not_matches("NEEDED", headers)
        assert.is_nil(files.read(project.executable):find(project.root, 1, true))
    end)

    it("names its version, and then each library as that library does", function()
        local lines = cli.run({ "--version" }).stdout
        assert.equal("kubestatus " .. dist.VERSION, lines:match("[^\n]*"))
        local script = 'local it = require("kubestatus.core").libcurl() print(it.version, it.tls)'
        local curl, tls = cli.run({ "lua", "-" }, { stdin = script }).stdout:match("(%S+)%s+(%S+)")
        assert.matches("\nlibcurl " .. curl .. "-", lines, 1, true)
        assert.matches("\n" .. tls:gsub("/", " ") .. "-", lines, 1, true)
    end)

    it("uses its own modules, whatever Lua's variables say", function()
        local folder =
            files.temp_dir({ ["argparse.lua"] = "os.exit(9)", ["cjson.lua"] = "os.exit(9)" })
        local env = { LUA_PATH = folder .. "/?.lua", LUA_INIT = "os.exit(9)" }
        assert.equal(0, cli.run({ "lua", "-" }, { env = env }).code)
    end)

    it("says why a script cannot have a C module", function()
        local result = cli.run({ "lua", "-" }, { stdin = 'require("lfs")' })
        assert.equal(1, result.code)
        assert.matches("lfs.*can load only modules written in Lua", result.stderr)
    end)

    it("reads UTF-16 as the system's iconv does, faults included", function()
        math.randomseed(16)
        local UNITS = { 0x41, 0x7F, 0xE9, 0x7FF, 0x800, 0xD7FF, 0xE000, 0xFFFD }
        local outcomes = {}
        for round = 1, 40 do
            local format, parts = round % 2 == 0 and "<I2" or ">I2", {}
            local function add(...)
                for _, unit in ipairs({ ... }) do
                    parts[#parts + 1] = format:pack(unit)
                end
            end
            add(0xFEFF, ('{"apiVersion":"v1","kind":"Pod","metadata":{"name":"'):byte(1, -1))
            -- Long enough for a pair to lie across two pieces of the file.
            for _ = 1, round <= 6 and 90000 or 20 do
                if math.random(2) == 1 then add(UNITS[math.random(#UNITS)]) end
                add(math.random(0xD800, 0xDBFF), math.random(0xDC00, 0xDFFF))
            end
            if round % 5 == 0 then add(math.random(0xD800, 0xDFFF)) end
            add(('"}}'):byte(1, -1))
            local text = table.concat(parts)
            local path = files.temp_file(round % 7 == 0 and text:sub(1, -7 - round % 4) or text)
            local arguments = { "pods", "-o", "json", "--now", "0", "--from", path }
            local expected = from_checkout(arguments)
            assert.same(expected, cli.run(arguments))
            local fault = expected.stderr:match("invalid character")
            outcomes[fault or expected.stderr:match("cut off") or expected.code] = true
        end
        assert.same({ [0] = true, ["invalid character"] = true, ["cut off"] = true }, outcomes)
    end)

    for _, arch in ipairs(lists.joined({ dist.ARCH }, dist.foreign_arches())) do
        it("gives the checkout's reports, on " .. arch, function()
            local start = lists.joined(
                { arch ~= dist.ARCH and dist.EMULATORS[arch] or nil },
                { dist.executable(arch) }
            )
            for _, sample in ipairs({ "cluster", "outage" }) do
                local path = project.path("examples/sample/" .. sample .. ".json")
                local yaml = files.temp_file("---\n# in YAML's flow style\n" .. files.read(path))
                for format, dump in pairs({ json = path, table = yaml, html = path }) do
                    local arguments =
                        { "report", "-o", format, "--now", "2026-01-15T10:00:00Z", "--from", dump }
                    local result = process.run(lists.joined(start, arguments))
                    assert.same(from_checkout(arguments), result)
                    if format == "json" then
                        assert.is_true(json.decode(result.stdout).total > 0)
                    end
                end
            end
        end)
    end
end)
