local core = require("kubestatus.core")
local files = require("spec.support.files")
local ks = require("kubestatus")
local mock_server = require("spec.support.mock_server")
local process = require("spec.support.process")
local project = require("spec.support.project")
local protobuf = require("spec.support.protobuf")
local public = require("kubestatus.util.failure").public
local refusal = require("spec.support.expect").refusal

local MIB = 1024 * 1024
local TOO_LARGE = "an object is larger than the limit of 32 MiB"

local function pod_of_size(size)
    local frame = '{"kind":"Pod","x":"%s"}'
    return frame:format(("x"):rep(size - #frame + 2))
end

local function alias_bomb(levels)
    local lines = { "kind: Pod", "a0: &a0 laughter" }
    for level = 1, levels do
        local aliases = ("*a%d, "):format(level - 1):rep(9)
        lines[#lines + 1] = ("a%d: &a%d [%s]"):format(level, level, aliases)
    end
    return table.concat(lines, "\n") .. "\n"
end

local read_watch = public(function(bytes)
    return core.reader({ yields = "records", watch = true }):read(bytes)
end)

describe("the limits", function()
    it("let YAML nest 1000 levels, through aliases too", function()
        local function nested(depth, content)
            return ("["):rep(depth) .. content .. ("]"):rep(depth)
        end
        assert(core.yaml_to_json(nested(1000, "a")))
        refusal("limit of 1000 levels", public(core.yaml_to_json)(nested(1001, "a")))
        local anchored = "- &a " .. nested(500, "a") .. "\n- "
        assert(core.yaml_to_json(anchored .. nested(499, "*a")))
        refusal("limit of 1000 levels", public(core.yaml_to_json)(anchored .. nested(500, "*a")))
    end)

    it("let aliases grow to 100 times the input", function()
        assert(ks.status(alias_bomb(3)))
        refusal("limit of 100 times", ks.status(alias_bomb(4)))
    end)

    it("refuse a protobuf object or frame by its declared size", function()
        local item = protobuf.varint(2 * 8 + 2) .. protobuf.varint(32 * MIB + 1)
        refusal(TOO_LARGE, ks.scanner():feed(protobuf.envelope("PodList", item)))
        refusal(TOO_LARGE, read_watch("\2\0\0\1"))
    end)

    it("let an object be 32 MiB and no more #once", function()
        local largest, larger = pod_of_size(32 * MIB), pod_of_size(32 * MIB + 1)
        local function watch(text)
            return read_watch('{"type":"ADDED","object":' .. text .. "}")
        end
        local function in_list(text)
            return ks.snapshot({ text = '{"items":[' .. text .. "]}" })
        end
        for _, read in ipairs({ ks.status, ks.scan, in_list, watch }) do
            assert(read(largest))
            refusal(TOO_LARGE, read(larger))
        end
    end)

    it("do not bound a list, in JSON or YAML #once", function()
        local pod = pod_of_size(MIB)
        assert.equal(34, #assert(ks.scan("[" .. (pod .. ","):rep(33) .. pod .. "]")))
        assert.equal(34, #assert(ks.scan("items:\n" .. ("- " .. pod .. "\n"):rep(34))))
    end)
end)

describe("under a cap of 1 GB #once", function()
    local function capped(code, argument)
        local program = 'local ks = require("kubestatus"); print((select(2, ' .. code .. ")))"
        local script = files.temp_file(program)
        local shell = 'ulimit -v 1000000 && exec "$@"'
        return process.output(
            { "bash", "-c", shell, "-", project.interpreter, script, argument },
            { env = project.lua_env }
        )
    end

    local function crowded_list()
        return '{"items":[{"status":{"containerStatuses":[' .. ("{},"):rep(12 * MIB) .. "{}]}}]}"
    end

    local brackets = ("["):rep(5000000)
    for name, case in pairs({
        ["open brackets"] = { brackets, "limit of 10000 levels" },
        ["open brackets in an object"] = { '{"items":[{"x":' .. brackets, "limit of 10000 levels" },
        ["open brackets in YAML"] = { "a: " .. brackets, "limit of 1000 levels" },
        ["an alias bomb"] = { alias_bomb(30), "limit of 100 times" },
        ["a padded alias bomb"] = { ("# padding\n"):rep(2 * MIB) .. alias_bomb(30), TOO_LARGE },
        ["an object of very many containers"] = { crowded_list(), TOO_LARGE },
    }) do
        it("refuses by name " .. name, function()
            local path = files.temp_file(case[1])
            for _, code in ipairs({
                "ks.snapshot({ path = arg[1] })",
                'ks.scan(io.open(arg[1]):read("*a"))',
            }) do
                assert.matches(case[2], capped(code, path), 1, true)
            end
            os.remove(path)
        end)
    end

    for name, start in pairs({ JSON = '{"items":[{"x":"', YAML = "kind: Pod\nx: " }) do
        it("refuses by name 2 GB of one " .. name .. " object in a gzip file", function()
            local function gzip(text)
                return process.output({ "gzip" }, { stdin = text })
            end
            local path = files.temp_file(gzip(start) .. gzip(("x"):rep(MIB)):rep(2048))
            for _, code in ipairs({
                "ks.snapshot({ path = arg[1] })",
                'ks.scan(io.open(arg[1]):read("*a"))',
            }) do
                assert.matches(TOO_LARGE, capped(code, path), 1, true)
            end
        end)
    end

    it("refuses by name an oversized object that comes gzipped from a server", function()
        local path = files.temp_file("")
        local command =
            [[{ printf '{"items":[{"x":"'; head -c 64M /dev/zero | tr '\0' x; } | gzip -1 >"$0"]]
        process.output({ "sh", "-c", command, path })
        local server =
            mock_server.start({ { file = path, headers = { ["Content-Encoding"] = "gzip" } } })
        finally(function()
            server:stop()
        end)
        -- Gzip is asked for only off loopback or through a proxy, so the server is its own proxy.
        local kubeconfig = files.temp_file(([[
            current-context: c
            contexts: [{ name: c, context: { cluster: c } }]
            clusters: [{ name: c, cluster: { server: "%s", proxy-url: "%s" } }]
        ]]):format(server.url, server.url))
        for _, call in ipairs({
            "pods()",
            'list("jobs")',
            'get("pod/x")',
            'request({ path = "/x" })',
        }) do
            assert.matches(
                "32 MiB",
                capped("ks.connect({ kubeconfig = arg[1] }):" .. call, kubeconfig),
                1,
                true
            )
        end
    end)
end)
