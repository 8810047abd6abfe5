-- A record shares parts with one that came before it, in its file or an earlier one, and may have
-- to wait for its list's kind.
local cli = require("spec.support.cli")
local files = require("spec.support.files")
local json = require("spec.support.json")
local ks = require("kubestatus")
local spelling = require("spec.support.spelling")

-- Two of one length are equal, or differ in a byte or two.
local function text_of(size)
    local place = math.random(2) == 1 and math.random(size) or size + 1
    return (("a"):rep(place - 1) .. "b" .. ("a"):rep(size)):sub(1, size)
end

local function list_of(most, make)
    local list = {}
    for index = 1, math.random(0, most) do
        list[index] = make(index)
    end
    return list[1] and list
end

-- It has only fields that a capture gives as they were.
local function random_pod(number)
    local owner = "job-" .. math.floor(number / 20)
    return {
        apiVersion = "v1",
        kind = "Pod",
        metadata = {
            name = ("pod-%03d"):format(number),
            namespace = "shop",
            uid = "uid-" .. number,
            finalizers = list_of(100, text_of),
            ownerReferences = { { kind = "Job", name = owner, uid = owner, controller = true } },
        },
        spec = {
            containers = list_of(2, function(index)
                local probe = { tcpSocket = { port = math.random(2), host = text_of(1) } }
                return { name = "c" .. index, livenessProbe = math.random(2) == 1 and probe or nil }
            end),
            nodeName = text_of(2),
        },
        status = {
            phase = "Pending",
            conditions = list_of(2, function(index)
                return { type = "t" .. index, status = "True", reason = text_of(index) }
            end),
        },
    }
end

local function captured_pods(path)
    local capture = files.temp_file("")
    local result = cli.run({ "report", "--from", path, "--capture", capture })
    assert(result.code == 0, result.stderr)
    local items = json.decode(files.read(capture)).items
    assert.equal("Capture", table.remove(items, 1).kind)
    return items
end

describe("a dump's records", function()
    for seed = 1, 3 do
        it("each keep their own fields among siblings, with seed " .. seed, function()
            math.randomseed(seed)
            local pods, texts = {}, {}
            for number = 1, 100 do
                pods[number] = random_pod(number)
                texts[pods[number].metadata.name .. ".json"] = spelling.json(pods[number])
            end
            assert.same(pods, captured_pods(files.temp_file(spelling.json(pods))))
            assert.same(pods, captured_pods(files.temp_dir(texts)))
        end)
    end

    local function late_list(names)
        local items = {}
        for index, name in ipairs(names) do
            local kind = name:find("^typed") and '"apiVersion":"apps/v1","kind":"Deployment",' or ""
            local padding = ("x"):rep(50000)
            items[index] = ('{%s"metadata":{"name":"%s"},"spec":{"replicas":7},"x":"%s"}'):format(
                kind,
                name,
                padding
            )
        end
        return ('{"items":[%s],"kind":"DeploymentList","apiVersion":"apps/v1"}'):format(
            table.concat(items, ",")
        )
    end

    it(
        "stay in order, and get their own fields, when their list's kind comes pieces later",
        function()
            local text = late_list({ "typed-1", "z", "typed-2", "a" }) .. late_list({ "m" })
            for _, stream in ipairs({ false, true }) do
                local dump, found = assert(ks.snapshot({ text = text, stream = stream })), {}
                assert(dump:each("deployments", {}, function(object)
                    found[#found + 1] = object.metadata.name
                end))
                assert.same({ "typed-1", "z", "typed-2", "a", "m" }, found)
                assert.same(dump:status("deploy/typed-1").message, dump:status("deploy/a").message)
                assert.matches("0/7", dump:status("deploy/a").message)
            end
        end
    )

    it("take neither a kind nor a position from the file before", function()
        local function refusal(second)
            local folder = files.temp_dir({ ["a.json"] = late_list({ "a" }), ["b.json"] = second })
            local _, message = ks.snapshot({ path = folder })
            local _, alone = ks.snapshot({ path = folder .. "/b.json" })
            assert.equal(alone, message)
            return message
        end
        assert.matches("has no kind", refusal('[{"metadata":{"name":"b","uid":"b"}}]'))
        assert.matches("at byte 2%d:", refusal('{"kind":"Job","metadata":?}'))
    end)
end)
