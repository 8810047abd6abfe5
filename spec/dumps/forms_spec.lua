local core = require("kubestatus.core")
local files = require("spec.support.files")
local ks = require("kubestatus")
local process = require("spec.support.process")
local protobuf = require("spec.support.protobuf")
local refusal = require("spec.support.expect").refusal
local samples = require("spec.support.samples")
local spelling = require("spec.support.spelling")

local NOW = { now = samples.NOW }
local PIECE_SIZE = 128 * 1024
local HELM = "Pulled: oci.example/charts/web:1.0.0\nDigest: sha256:0123abcd\n"

local function joined(pods, spell, separator)
    local texts = {}
    for index, pod in ipairs(pods) do
        texts[index] = spell(pod)
    end
    return table.concat(texts, separator)
end

local function utf16(text, encoding)
    return process.output({ "iconv", "-f", "UTF-8", "-t", encoding }, { stdin = text })
end

local function gzip(bytes)
    return process.output({ "gzip" }, { stdin = bytes })
end

local function as_windows(text)
    return "\255\254" .. utf16((text:gsub("\n", "\r\n")), "UTF-16LE")
end

local function pods_from(options)
    options.now = samples.NOW
    local dump, message, failure = ks.snapshot(options)
    if not dump then return nil, message, failure end
    return dump:pods()
end

---Calls check(result...) for each way to read these bytes.
local function each_reading(bytes, check)
    local path = files.temp_file(bytes)
    check(ks.scan(bytes, NOW))
    for _, stream in ipairs({ false, true }) do
        check(pods_from({ text = bytes, stream = stream }))
        check(pods_from({ path = path, stream = stream }))
    end
end

local function log(pod, text)
    local subject = " logs for container main of pod default/" .. pod .. " ====\n"
    return "==== START" .. subject .. text .. "==== END" .. subject
end

describe("a dump", function()
    local pods = samples.pods(12)
    pods[1].status = { phase = "Failed", reason = "Evicted", message = "née 😀" }
    local list = { apiVersion = "v1", kind = "List", items = pods }
    local json, yaml = spelling.json(list), spelling.yaml(list)
    local expected = assert(ks.scan(json, NOW))

    for name, bytes in pairs({
        ["a bare array"] = spelling.json(pods),
        ["JSON Lines"] = joined(pods, spelling.json, "\n") .. "\n",
        ["objects with nothing between"] = joined(pods, spelling.json, ""),
        ["jq's output"] = process.output({ "jq", ".items[]" }, { stdin = json }),
        ["YAML"] = yaml,
        ["YAML in flow style"] = json:gsub('"(%w+)":', "%1: "),
        ["a YAML sequence"] = spelling.yaml(pods),
        ["YAML documents"] = "# top\n---\n" .. joined(pods, spelling.yaml, "---\n# none\n---\n"),
        ["JSON documents between dashes"] = joined(pods, spelling.json, "\n---\n"),
        ["protobuf"] = protobuf.pod_list(pods),
        ["JSON with a BOM and CRLF"] = "\239\187\191" .. json .. "\r\n",
        ["YAML with a BOM and CRLF"] = "\239\187\191" .. yaml:gsub("\n", "\r\n"),
        ["JSON in UTF-16LE"] = "\255\254" .. utf16(json .. "\r\n", "UTF-16LE"),
        ["YAML in UTF-16BE"] = "\254\255" .. utf16(yaml, "UTF-16BE"),
        ["UTF-16 with no mark"] = utf16(json, "UTF-16LE"),
        ["gzip of JSON"] = gzip(json),
        ["gzip of protobuf"] = gzip(protobuf.pod_list(pods)),
        ["gzip of YAML from PowerShell"] = gzip(as_windows(yaml)),
        ["gzip files that were joined"] = gzip(json:sub(1, 99)) .. gzip(json:sub(100)),
        ["what Helm prints for an OCI chart"] = HELM .. "---\n" .. yaml,
        ["that from PowerShell"] = as_windows(HELM .. "---\n" .. yaml),
        ["that for several charts"] = "# all\n"
            .. HELM
            .. joined(pods, spelling.yaml, "---\n" .. HELM .. "---\n"),
        ["that with a BOM"] = "\239\187\191" .. HELM .. yaml,
        ["a paste that ends with a prompt"] = yaml .. "ana@box:~$ ",
        ["a paste of several commands"] = "$ k get\n" .. joined(pods, spelling.yaml, "$ k get\n"),
    }) do
        it("may be " .. name, function()
            each_reading(bytes, function(summaries, message)
                assert.same(expected, summaries, message)
            end)
        end)
    end

    for _, prompt in ipairs({
        "$",
        "sh-5.1#",
        "ana@box:~/shop$",
        "(venv) ana@box:~$",
        "[root@node-1 ~]#",
        "ana@mac shop %",
        "ana@PC MINGW64 ~\n$",
        "PS C:\\Users\\Ana Lima>",
        "C:\\Users\\ana>",
        "➜  shop",
    }) do
        it("may be pasted with the prompt " .. prompt, function()
            for _, body in ipairs({ json .. "\n", yaml }) do
                local paste = ("\n%s kubectl get pods -o x\n%s%s "):format(prompt, body, prompt)
                for _, bytes in ipairs({ paste, as_windows(paste) }) do
                    each_reading(bytes, function(summaries, message)
                        assert.same(expected, summaries, message)
                    end)
                end
            end
        end)
    end

    it("keeps the places of faults in a paste", function()
        refusal("line 3, column 5", ks.scan("$ kubectl get\na: 1\nb: c: d\n$ "))
        refusal("at byte 10", ks.scan("$ k get\n[ ?]"))
    end)

    it("loses the same prompts wherever its pieces end", function()
        local long = '["' .. ("$ "):rep(2100) .. '"]'
        local text = "$ k\n" .. long .. "\n$ k get\n  $ kept\n$ "
        for _, cut in ipairs({ 1, 2, 3, 4, 5, 7, 4097, 4100, 4101, 4208, 4209, 4212, #text - 1 }) do
            local padding = ("\n"):rep(PIECE_SIZE - cut - #"$ k")
            local input = core.input({ text = "$ k" .. padding .. text }, { as_text = true })
            local kept = "   \n" .. long .. "\n---    \n  $ kept\n---"
            assert.equal("   " .. padding .. kept, input:rest(1))
        end
    end)

    it("may be one object", function()
        for _, bytes in ipairs({
            spelling.json(pods[1]),
            spelling.yaml(pods[1]),
            protobuf.pod(pods[1]),
        }) do
            each_reading(bytes, function(summaries)
                assert.same({ expected[1] }, summaries)
            end)
        end
    end)

    it("may repeat its pods, over many of the pieces that it is read in", function()
        local path = files.temp_file(json:rep(40))
        assert.same(expected, assert(pods_from({ path = path, stream = true })))
        local dump = assert(ks.snapshot({ path = path, stream = true }))
        assert.equal(#pods, assert(dump:tally()).total)
        assert.equal(40 * #pods, assert(dump:each_pod(nil, function() end)))
    end)

    it("may be that large in every form", function()
        local many = samples.pods(400)
        for _, pod in ipairs(many) do
            pod.status = { phase = "Failed", reason = "Evicted", message = ("😀"):rep(300) }
        end
        local large = spelling.yaml({ apiVersion = "v1", kind = "List", items = many })
        local summaries = assert(ks.scan(spelling.json(many), NOW))
        -- One of the two shifts puts the end of a piece within a surrogate pair.
        for _, bytes in ipairs({
            large,
            joined(many, spelling.yaml, "---\n"),
            gzip(large),
            as_windows(large),
            as_windows("#\n" .. large),
            "$ kubectl get pods\n" .. large .. "$ ",
        }) do
            each_reading(bytes, function(found, message)
                assert.same(summaries, found, message)
            end)
        end
        each_reading(large:match("^(.*\n)kind: "), function(...)
            refusal("the list is cut off", ...)
        end)
        each_reading(large .. "---\nwords\n", function(...)
            refusal("one of the YAML documents is plain text", ...)
        end)
    end)

    it("may be a folder, whose other files are passed over", function()
        local folder = files.temp_dir({
            ["a/pods.JSON"] = spelling.json(pods[1]),
            ["a/pod-1/logs.txt"] = "not a dump",
            ["b.yml"] = spelling.yaml(pods[2]),
            ["c.yaml"] = "# renders to nothing\n",
            [".hidden/x.json"] = "{",
        })
        assert.same({ expected[1], expected[2] }, pods_from({ path = folder .. "/" }))
    end)

    it("may have containers' logs among its lists", function()
        local noise = log("a", '{"kind":"Pod"}\n\0\255 no line break') .. log("b", "")
        local long = log("c", log("other", "[\n"):rep(3000))
        for _, text in ipairs({
            spelling.json(pods[1])
                .. "\n"
                .. noise
                .. long
                .. spelling.json(pods[2])
                .. "\n"
                .. noise,
            spelling.yaml(pods[1]) .. long .. noise .. "---\n" .. spelling.yaml(pods[2]),
        }) do
            assert.same({ expected[1], expected[2] }, pods_from({ text = text }))
            assert.same({ expected[1], expected[2] }, pods_from({ path = files.temp_file(text) }))
            refusal("cut off within a container's log", pods_from({ text = text:sub(1, 9000) }))
        end
    end)

    it("loses the same logs wherever its pieces end", function()
        local before, logs = '"==== START logs for x ====\n{}\n', { log("a", "=\n"), log("b", "z") }
        local text = before .. table.concat(logs) .. "[]\n="
        local kept = ("%s%s\n%s\n[]\n="):format(
            before,
            (" "):rep(#logs[1] - 1),
            (" "):rep(#logs[2] - 1)
        )
        for cut = 1, #text do
            local padding = "[]" .. ("\n"):rep(PIECE_SIZE - cut - #"[]")
            assert.equal(padding .. kept, core.input({ text = padding .. text }, {}):rest(1))
        end
    end)

    it("is never a short list when its YAML is cut", function()
        local text =
            spelling.yaml({ apiVersion = "v1", kind = "List", items = { pods[1], pods[2] } })
        for size = 1, text:find("\nkind: ") do
            refusal("", ks.scan(text:sub(1, size)))
        end
        refusal("the list is cut off", ks.scan(text:match("^(.*\n)kind: ")))
    end)

    for _, case in ipairs({
        { "NAME   READY   STATUS\nweb    1/1     Running\n", "kubectl's table output; save" },
        { "NAMESPACE   NAME\ndefault     web\n", "kubectl's table output; save" },
        { "\255\254" .. utf16("NAME   READY\r\n", "UTF-16LE"), "kubectl's table output; save" },
        { "Name:         web\nNamespace:    default\n", "kubectl describe" },
        { "<!DOCTYPE html>\n<title>502</title>", "an HTML or XML page" },
        { "Error from server (Forbidden): no\n", "an error from kubectl" },
        { "Warning: v1 Endpoints is deprecated\n" .. json, "without 2>&1" },
        { "// saved on Monday\n" .. json, "JSON with a comment" },
        { "```json\n" .. json, "Markdown" },
        { "NAME: app\nSTATUS: deployed\n", "helm get manifest" },
        { gzip(json):sub(1, -3), "the gzip data is cut off" },
        { gzip(json):sub(1, -9) .. ("\0"):rep(8), "the gzip data is corrupt" },
        { gzip(gzip(json)), "gzip-compressed data; unpack" },
        { process.output({ "tar", "cz", "LICENSE" }), "a tar archive; unpack it first" },
        { "$ kubectl get pods\nNAME   READY\n", "kubectl's table output" },
        { "λ kubectl get pods -o yaml\n" .. yaml, "starts with a shell prompt" },
        { "\255\254{\0\0\216}\0", "UTF-16 text: it has an invalid character" },
        { process.output({ "tar", "c", "LICENSE" }), "a tar archive" },
        { "\127ELF\2\1\1\0\0\0", "binary data" },
        { "web-1   1/1   Running   0   5m\n", "plain text; save" },
        { "", "empty; save" },
        { " \r\n", "empty; save" },
        { "\255\254{\0}", "UTF-16 text is cut off" },
        { "replicaCount: 1\n", "no items, kind or name" },
        { spelling.yaml(pods[1]) .. "---\na: 1\n", "document 2: expected a Kubernetes" },
        { spelling.yaml(pods[1]) .. "---\nwords\n", "one of the YAML documents is plain text" },
        { '{"kind":"Status","apiVersion":"v1","message":"Unauthorized"}', "Status: Unauthorized" },
    }) do
        it("is told from what gets: " .. case[2], function()
            each_reading(case[1], function(...)
                refusal(case[2], ...)
            end)
        end)
    end

    it("gives no byte offset for a fault in YAML", function()
        refusal("the dump: cannot read the YAML: items must", ks.snapshot({ text = "items: 5" }))
    end)

    it("names a path that cannot be read", function()
        local folder = files.temp_dir()
        refusal(
            folder .. "/x: cannot read it: No such file",
            ks.snapshot({ path = folder .. "/x" })
        )
        refusal("holds no JSON or YAML file", ks.snapshot({ path = folder }))
        refusal("cannot hold a NUL", ks.snapshot({ path = files.temp_file(json) .. "\0.json" }))
        refusal("binary data", ks.snapshot({ path = "/dev/zero" }))
    end)
end)
