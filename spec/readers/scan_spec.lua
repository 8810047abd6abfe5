local core = require("kubestatus.core")
local ks = require("kubestatus")
local protobuf = require("spec.support.protobuf")
local refusal = require("spec.support.expect").refusal
local samples = require("spec.support.samples")
local spelling = require("spec.support.spelling")

local OPTIONS = { now = samples.NOW, labels = true }

local function json_list(pods, metadata)
    return spelling.json({ apiVersion = "v1", kind = "PodList", metadata = metadata, items = pods })
end

local function summaries_of(pods)
    local summaries = {}
    for index, pod in ipairs(pods) do
        summaries[index] = assert(ks.pod(pod, OPTIONS))
    end
    return summaries
end

local function scan_in_pieces(bytes, size)
    local scanner, summaries = ks.scanner(OPTIONS), {}
    for start = 1, #bytes, size do
        for _, summary in ipairs(scanner:feed(bytes:sub(start, start + size - 1)) or {}) do
            summaries[#summaries + 1] = summary
        end
    end
    local head, message, failure = scanner:finish()
    return head and summaries, message or head, failure
end

for name, encode in pairs({ JSON = json_list, protobuf = protobuf.pod_list }) do
    describe("a pod list in " .. name, function()
        local pods = samples.pods(100)

        it("gives the summaries that tables give", function()
            assert.same(summaries_of(pods), ks.scan(encode(pods), OPTIONS))
        end)

        it("gives them in pieces of any size", function()
            local bytes, expected = encode(pods), summaries_of(pods)
            for _, size in ipairs({ 1, 2, 63, 64, 65, 1000, #bytes }) do
                assert.same(expected, (scan_in_pieces(bytes, size)))
            end
        end)

        it("gives a pod before the list has ended", function()
            local bytes = encode({ pods[1], pods[2] })
            local cut = bytes:find("pod-2", 1, true)
            assert.same(summaries_of({ pods[1] }), ks.scanner(OPTIONS):feed(bytes:sub(1, cut)))
        end)

        it("has labels only on request", function()
            assert.is_nil(ks.scan(encode({ pods[1] }))[1].labels)
            assert.same({ app = "app-1" }, ks.scan(encode({ pods[1] }), OPTIONS)[1].labels)
        end)

        it("may be empty", function()
            assert.same({}, ks.scan(encode({})))
        end)

        it("tells its version and next page", function()
            local metadata = { resourceVersion = "7", continue = "more", remainingItemCount = 3 }
            local _, head = scan_in_pieces(encode({ pods[1] }, metadata), 5)
            assert.same(
                { "7", "more", 3 },
                { head.resource_version, head.next_page, head.remaining }
            )
        end)

        it("is an error with its offset when cut at any byte", function()
            local bytes = encode({ pods[1], pods[2] }, { resourceVersion = "7" })
            for size = 1, #bytes - 1 do
                local words, cut =
                    ("at byte %d: the input is cut off"):format(size), bytes:sub(1, size)
                refusal(words, ks.scan(cut))
                refusal(words, scan_in_pieces(cut, 97))
            end
            refusal("empty", ks.scan(""))
            refusal("empty", ks.scanner():finish())
        end)

        it("never raises, whichever byte is damaged", function()
            local bytes, random, refused = encode({ pods[4], pods[5] }), spelling.random(1), 0
            for at = 1, #bytes do
                local damaged = bytes:sub(1, at - 1)
                    .. string.char(random(256) - 1)
                    .. bytes:sub(at + 1)
                local summaries, _, failure = ks.scan(damaged, OPTIONS)
                if not summaries then
                    refused = refused + 1
                    assert.equal("input", failure.code)
                end
                assert.same(summaries, (scan_in_pieces(damaged, 50)))
            end
            assert.is_true(refused > 0)
        end)
    end)
end

describe("a scan", function()
    for _, case in ipairs({
        { '{"items":[{},]}', "at byte 13: expected an object" },
        { '{"items":[{} {}]}', "at byte 13: expected a comma" },
        { '{"items":[{"x":[}}]}', "at byte 16: brackets do not match" },
        { '{"items":[{"kind":"\\q"}]}', "at byte 19: a string has an invalid escape" },
        { '{"items":[{"x":01}]}', "at byte 15: expected a value" },
        { '{"items":[]}x', "at byte 12: expected an object or an array" },
        { '{"items":[],"items":[]}', "two items keys" },
        { '{"items":{"a":1}}', "items must be an array" },
        { '{"items":"none"}', "items must be an array" },
        { '{"kind":"PodList"}', "no items key" },
        { '{"metadata":{"continue":5},"items":[]}', "wrong type" },
        { '{"kind":"JobList","items":[]}', "expected a list of pods, got a JobList" },
        { '{"items":[{}],"kind":"JobList"}', "expected a list of pods, got a JobList" },
        { '[{"kind":"Job"}]', "expected a Pod, got Job" },
        { '{"message":"hello"}', "no items, kind or name" },
        { '{"kind":"Status","message":"pods is forbidden"}', "Status: pods is forbidden" },
        { protobuf.envelope("JobList", ""), "only for pods" },
        { protobuf.envelope("PodList", protobuf.field(2, "\10\5a")), "runs past" },
        { protobuf.envelope("PodList", protobuf.field(2, 7)), "wrong wire type" },
    }) do
        it("refuses with: " .. case[2], function()
            refusal(case[2], ks.scan(case[1]))
        end)
    end

    it("takes null and cjson's {} for no items", function()
        assert.same({}, ks.scan('{"items":null}'))
        assert.same({}, ks.scan('{"items":{ }}'))
    end)

    it("reads an item of some megabytes, and names its flaw once", function()
        local item = '[{"status":{"phase":%s},"x":"' .. ("x"):rep(2 ^ 21) .. '"}]'
        assert.equal("Pending", ks.scan(item:format('"Pending"'))[1].phase)
        refusal("status.phase must be a string", ks.scan(item:format("5")))
    end)

    it("keeps a scanner's first failure", function()
        local scanner = ks.scanner()
        local message = refusal("at byte 1", scanner:feed("[x "))
        refusal(message, scanner:feed("{}]"))
        refusal(message, scanner:finish())
    end)

    it("takes protobuf's generation 0 for none", function()
        local pod = samples.pods(1)[1]
        pod.metadata.generation = 1
        local expected = ks.status(pod, { compat = "kstatus", now = samples.NOW })
        pod.status.observedGeneration = 0
        local dump = assert(ks.snapshot({ text = protobuf.pod(pod), now = samples.NOW }))
        assert.same(expected, dump:status("pod/pod-1", { compat = "kstatus" }))
    end)
end)

describe("the skip paths", function()
    it("include the portable one, and no made-up one", function()
        assert.equal("portable", table.remove(core.skip_paths()))
        assert.has_error(function()
            core.use_skip_path("abacus")
        end)
    end)

    for _, path in ipairs(core.skip_paths()) do
        describe(path, function()
            before_each(function()
                core.use_skip_path(path)
            end)
            after_each(function()
                core.use_skip_path(core.skip_paths()[1])
            end)

            local function name_after(skipped, piece)
                local list = '[{"x":' .. skipped .. ',"metadata":{"name":"found"}}]'
                return assert(scan_in_pieces(list, piece or #list))[1].name
            end

            it("crosses any run of backslashes at any place in a block", function()
                for offset = 0, 130 do
                    for _, run in ipairs({ 1, 2, 3, 4, 63, 64, 65, 128, 129 }) do
                        local text = ("a"):rep(offset) .. ("\\"):rep(run) .. ('"]'):rep(run % 2)
                        assert.equal("found", name_after('["' .. text .. '",{}]'))
                    end
                end
            end)

            it("crosses misleading values, whole and in pieces", function()
                local random = spelling.random(2)
                for _ = 1, 500 do
                    local decoy = "["
                        .. spelling.decoy(random)
                        .. ","
                        .. spelling.decoy(random)
                        .. "]"
                    assert.equal("found", name_after(decoy))
                    assert.equal("found", name_after(decoy, random(70)))
                end
            end)

            it("gives the summaries that tables give", function()
                local pods = samples.pods(50)
                local text = spelling.json({ items = pods }, spelling.random(3))
                assert.same(summaries_of(pods), ks.scan(text, OPTIONS))
            end)

            it("stops at the same depth and byte", function()
                local function nested(depth)
                    return '{"kind":"Pod","x":' .. ("["):rep(depth) .. ("]"):rep(depth) .. "}"
                end
                assert(ks.pod(nested(9999)))
                refusal("at byte 10017: nesting is deeper", ks.pod(nested(10000)))
            end)
        end)
    end
end)

describe("a scanner's finish", function()
    it("gives what the list says of itself, and no more", function()
        local scanner = ks.scanner()
        local metadata = { resourceVersion = "7", continue = "next", remainingItemCount = 3 }
        assert(scanner:feed(json_list(samples.pods(1), metadata)))
        assert.same(
            { kind = "PodList", resource_version = "7", next_page = "next", remaining = 3 },
            scanner:finish()
        )
    end)
end)
