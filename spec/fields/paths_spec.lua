-- What a JSONPath selects, and how its values come to Lua.
local cjson = require("cjson")
local expect = require("spec.support.expect")
local ks = require("kubestatus")
local protobuf = require("spec.support.protobuf")
local samples = require("spec.support.samples")
local spelling = require("spec.support.spelling")

local function pod_with(members)
    return ('{"apiVersion":"v1","kind":"Pod","metadata":{"name":"p"},%s}'):format(members)
end

local function read(pod, path)
    local summary, message, failure = ks.pod(pod, { fields = { it = path } })
    if not summary then return nil, message, failure end
    return summary.fields.it
end

describe("a JSONPath", function()
    local POD = {
        kind = "Pod",
        metadata = { name = "p", labels = { ["app.example/name"] = "web" } },
        ports = {
            { name = "http", port = 80, open = true, target = 80 },
            { name = "a]b)=", port = 443, open = false, target = 8443 },
            { port = 9000 },
        },
        tree = { z = { id = 3 }, id = 1, a = { { id = 2, more = { id = 2.5 } } } },
    }
    local NOTHING = {}

    for text, value in pairs({
        ["{.ports[0].name}"] = "http",
        [".ports[0].name"] = "http",
        ["ports[0].name"] = "http",
        [".ports[].name"] = "http",
        ["{ $.ports[-1].port }"] = 9000,
        ["{.ports[-2].port}"] = 443,
        ["{.ports[1].open}"] = false,
        ["{.ports[2]}"] = { port = 9000 },
        ["{.ports[3]}"] = NOTHING,
        ["{.ports[-4]}"] = NOTHING,
        ["{.ports[0].name.length}"] = NOTHING,
        ["{.metadata[0]}"] = NOTHING,
        ["{.metadata.labels.app\\.example/name}"] = "web",
        ["{.metadata.labels['app.example/name']}"] = "web",
    }) do
        it("gives one value or none for " .. text, function()
            if value == NOTHING then return assert.same({}, { read(POD, text) }) end
            assert.same(value, read(POD, text))
        end)
    end

    for text, values in pairs({
        ["{.ports[-1:].port}"] = { 9000 },
        ["{.ports[:2].port}"] = { 80, 443 },
        ["{.ports[1:-1].port}"] = { 443 },
        ["{.ports[*].open}"] = { true, false },
        ["{.ports[9223372036854775807:]}"] = {},
        ["{.nothing[*]}"] = {},
        ["{.metadata.labels.*}"] = { "web" },
        ["{.tree.*.id}"] = { 3 },
        ["{.ports[0].*}"] = { "http", true, 80, 80 },
        ['{.ports[?(@.name=="http")].port}'] = { 80 },
        ["{.ports[?( @.name == 'a]b)=' )].port}"] = { 443 },
        ['{.ports[?(@.name!="http")].port}'] = { 443 },
        ['{.ports[?(@.name>"b")].port}'] = { 80 },
        ["{.ports[?(@.open==false)].port}"] = { 443 },
        ["{.ports[?(@.open!=false)].port}"] = { 80 },
        ["{.ports[?(@.open>false)].port}"] = {},
        ["{.ports[?(@.open)].port}"] = { 80, 443 },
        ["{.ports[?(@.port>=443)].port}"] = { 443, 9000 },
        ["{.ports[?(@.port<443)].port}"] = { 80 },
        ["{.ports[?(@.port<=4.43e2)].port}"] = { 80, 443 },
        ["{.ports[?(@.port>442.5)].port}"] = { 443, 9000 },
        ["{.ports[?(@.port==@.target)].port}"] = { 80 },
        ['{.ports[?(@.port=="80")].port}'] = {},
        ["{..port}"] = { 80, 443, 9000 },
        ["..id"] = { 1, 2, 2.5, 3 },
        [".tree.a..id"] = { 2, 2.5 },
        ["..[0].port"] = { 80 },
        ["..[?(@.more.id>2)].id"] = { 2 },
        [".tree.z..*"] = { 3 },
    }) do
        it("gives a list for " .. text, function()
            assert.same(values, read(POD, text))
        end)
    end

    for text, words in pairs({
        [""] = "position 1, expected the name of a field",
        ["{.status...phase}"] = "position 11, expected the name of a field",
        [".status.."] = "position 10, expected the name of a field",
        ["{.status.phase"] = "position 15, expected }",
        ["{.a}{.b}"] = "position 5, expected the end",
        [".a=b"] = "position 3, expected the end",
        ["{range .items[*]}"] = "position 7, expected }",
        ["{.a[0,1]}"] = "position 6, expected ]",
        ["{.a[0:4:2]}"] = "position 8, expected ]",
        ["{.a[b]}"] = "position 5, expected an index",
        ['{.a[?(@.b=~"c")]}'] = "position 10, expected ), ==",
        ["{.a[?(@.b==c)]}"] = "position 12, expected @, a quoted string",
        ['{.a[?(@.b=="c" && @.d)]}'] = "position 15, expected )",
        ['{.a[?(@.b=="c)]}'] = 'position 17, expected the closing "',
        [("[?(@"):rep(9)] = "position 36, filters are nested too deeply",
    }) do
        it("refuses " .. text, function()
            local message = ("field it: cannot use the JSONPath %s: at %s"):format(text, words)
            expect.refusal(message, read(POD, text))
        end)
    end

    it("gives up on an object in which it would find too much", function()
        local nested = ('{"a":'):rep(900) .. '"%s"' .. ("}"):rep(900)
        local deep = pod_with('"a":' .. nested:format("x"))
        assert.equal(901, #read(deep, "..a"))
        expect.refusal("more than the limit of 5000000 values", read(deep, "..a..a..a..b"))
        local wide = pod_with('"a":' .. nested:format(("x"):rep(50000)))
        expect.refusal("more than the limit of 32 MiB", read(wide, "..a"))
    end)
end)

describe("the value of a field", function()
    it("has no nulls, and the last of a repeated key, as a whole object has", function()
        local pod = pod_with('"a":{"k":1,"k":2,"gone":1,"gone":null,"list":[null,"x",null,"y"]}')
        assert.same({ k = 2, list = { "x", "y" } }, read(pod, ".a"))
        assert.same({ 2, { "x", "y" } }, read(pod, ".a.*"))
        assert.equal(2, read(pod, ".a.k"))
        assert.equal("y", read(pod, ".a.list[1]"))
        assert.is_nil(read(pod, ".a.gone"))
    end)

    it("has its escapes decoded, in keys too", function()
        assert.equal('é\0"\n', read(pod_with('"\\u0061":"\\u00e9\\u0000\\"\\n"'), ".a"))
    end)

    it("is an exact integer if it is whole", function()
        local pod = pod_with('"a":[3,3.0,-3e2,0.1,1e300,9007199254740993,9223372036854775807]')
        local numbers = read(pod, ".a")
        assert.same({ 0.1, 1e300 }, { numbers[4], numbers[5] })
        assert.equal("3 3 -300", table.concat(numbers, " ", 1, 3))
        if _VERSION == "Lua 5.1" then return end
        assert.equal("9007199254740993 9223372036854775807", table.concat(numbers, " ", 6))
    end)

    it("is sent back as an array if it was an empty one", function()
        local fields = { array = ".a", object = ".o", none = ".a[*]" }
        local summary = assert(ks.pod(pod_with('"a":[],"o":{}'), { fields = fields }))
        local text = require("kubestatus.util.json").encode(summary.fields)
        assert.equal('{"array":[],"none":[],"object":{}}', text)
    end)

    it("is refused if it is malformed or too deep, without being quoted", function()
        local _, message = read(pod_with('"a":{"key":hunter2}'), ".a.key")
        assert.equal("cannot read the JSON of the Pod p: expected a value", message)
        local deep = pod_with('"a":' .. ("["):rep(1000) .. ("]"):rep(1000))
        expect.refusal("deeper than the limit of 1000", read(deep, ".a"))
    end)
end)

describe("the option fields of a scan", function()
    local FIELDS = {
        kind = ".kind",
        metadata = ".metadata",
        phase = ".status.phase",
        names = ".spec.containers[*].name",
        first = ".spec.containers[0]",
        ready = '.status.conditions[?(@.type=="Ready")].status',
    }

    local function as_decoded(pod)
        local spec, status = pod.spec or {}, pod.status or {}
        local fields = { kind = "Pod", metadata = pod.metadata, names = {}, ready = {} }
        fields.phase, fields.first = status.phase, (spec.containers or {})[1]
        for index, container in ipairs(spec.containers or {}) do
            fields.names[index] = container.name
        end
        for _, condition in ipairs(status.conditions or {}) do
            if condition.type == "Ready" then table.insert(fields.ready, condition.status) end
        end
        return fields
    end

    it("agrees with the decoded objects, however the list is spelt or cut", function()
        local list = { apiVersion = "v1", kind = "PodList", items = samples.pods(40) }
        local text = spelling.json(list, spelling.random(1))
        local pods = assert(assert(ks.snapshot({ text = text })):list("pods"))
        local plain = assert(ks.scan(text, { now = 0 }))
        local whole = assert(ks.scan(text, { now = 0, fields = FIELDS }))
        local scanner, in_pieces = ks.scanner({ now = 0, fields = FIELDS }), {}
        for start = 1, #text, 97 do
            for _, summary in ipairs(assert(scanner:feed(text:sub(start, start + 96)))) do
                in_pieces[#in_pieces + 1] = summary
            end
        end
        assert.same(whole, in_pieces)
        assert.same({ #list.items, #list.items }, { #pods, #whole })
        for index, summary in ipairs(whole) do
            assert.same(as_decoded(pods[index]), summary.fields)
            summary.fields = nil
        end
        assert.same(plain, whole)
    end)

    it("finds members whose keys are many, long, escaped or repeated", function()
        local many, long = {}, ("k"):rep(300)
        for index = 1, 40 do
            many[index] = ('"m%d":%d'):format(index, index)
        end
        local pod = pod_with(
            ('"spec":{%s},"status":{"%s":1,"\\u0061":2},"x":{"y":3},"x" : {"y":4}'):format(
                table.concat(many, ","),
                long
            )
        )
        local fields = { m = ".spec.m40", long = ".status." .. long, a = ".status.a", y = ".x.y" }
        local pods = assert(ks.scan(("[%s,%s]"):format(pod, pod), { fields = fields }))
        local expected = { m = 40, long = 1, a = 2, y = 4 }
        assert.same({ expected, expected }, { pods[1].fields, pods[2].fields })
    end)

    it("reads a pod that lua-cjson has decoded", function()
        local pod = cjson.decode(pod_with('"spec":{"priority":7,"hostname":null}'))
        assert.same({ priority = 7 }, read(pod, ".spec"))
    end)

    it("is refused for protobuf, which has no names of fields", function()
        local bytes = protobuf.pod_list(samples.pods(1))
        expect.refusal("protobuf", ks.scan(bytes, { fields = FIELDS }))
        expect.refusal("protobuf", ks.scanner({ fields = FIELDS }):feed(bytes))
    end)

    it("names the field whose path is wrong, before anything is read", function()
        local options = { fields = { fine = ".a", ip = ".status[podIP]" } }
        local words = "field ip: cannot use the JSONPath .status[podIP]: at position 9"
        expect.refusal(words, ks.scanner(options))
        expect.refusal(words, ks.scan("", options))
    end)

    it("must be strings by name", function()
        for _, fields in ipairs({ ".a", true, { ".a" }, { a = 1 }, io.stdout }) do
            assert.error_matches(function()
                ks.scan("[]", { fields = fields })
            end, "option fields must be a table of JSONPaths by name")
        end
    end)
end)
