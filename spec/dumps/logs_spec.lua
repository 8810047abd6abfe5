local S = require("spec.rules.samples")
local cli = require("spec.support.cli")
local files = require("spec.support.files")
local json = require("spec.support.json")
local ks = require("kubestatus")
local process = require("spec.support.process")
local spelling = require("spec.support.spelling")

local ABSENT = S.ABSENT
local NONE = { logs = ABSENT, logs_error = ABSENT }
local LOST = "unable to retrieve container logs for containerd://4f"

local function list(...)
    return { apiVersion = "v1", kind = "List", items = { ... } }
end

local function section(pod, container, text)
    local subject = (" logs for container %s of pod %s ====\n"):format(container, pod)
    return "==== START" .. subject .. text .. "==== END" .. subject
end

local function initializing(name, status, ...)
    return S.pod(name, "Pending", { S.waiting("main", "PodInitializing") }, S.init(status), ...)
end

local function open(options)
    return assert(ks.snapshot(S.with({ now = S.NOW }, options)))
end

local failed = S.pod("p", "Failed", { S.exited("main", 3) }, S.NEVER_RESTARTED)
local looping = S.pod("p", "Running", { S.looping("main", 1) })

describe("the logs among a dump's lists", function()
    local sections = section("other/p", "main", "namesake\n")
        .. section("shop/p", "proxy", "bystander\n")
        .. section("shop/p", "main", "one\n\ntwo\nno line break")
    local text = json.encode(list(failed)) .. "\n" .. sections

    local function logs_of(dump, lines)
        return assert(dump:explain("pod/p", { logs = lines })).logs
    end

    it("are read from JSON, YAML and gzip, for as many lines as each call asks", function()
        local packed = files.temp_file(text)
        process.output({ "gzip", packed })
        local yaml = files.temp_file(spelling.yaml(list(failed)) .. sections)
        local folder = files.temp_dir({ ["dump.json"] = text })
        for _, path in ipairs({ files.temp_file(text), yaml, packed .. ".gz", folder }) do
            for _, stream in ipairs({ false, true }) do
                local dump = open({ path = path, stream = stream })
                assert.is_nil(logs_of(dump, 0))
                assert.equal("two\nno line break", logs_of(dump, 2))
                assert.equal("one\n\ntwo\nno line break", logs_of(dump, 9))
                assert.equal("no line break", logs_of(dump, 1))
            end
        end
    end)

    it("are kept from a text only on request", function()
        assert.equal("no line break", logs_of(open({ text = text, logs = 2 }), 1))
        assert.equal("no line break", logs_of(open({ text = text, stream = true }), 1))
        for _, pod in ipairs({ failed, looping }) do
            local dump = open({ text = json.encode(list(pod)) .. "\n" .. sections })
            assert.matches("option logs = 3", dump:explain("pod/p", { logs = 3 }).logs_error)
        end
        assert.error_matches(function()
            open({ text = text, logs = -1 })
        end, "logs")
    end)

    it("are cut to their end, however long they or their lines are", function()
        local function tail(log)
            local long = json.encode(list(failed)) .. "\n" .. section("shop/p", "main", log)
            return logs_of(open({ text = long, stream = true }), 2)
        end
        assert.equal("line\nlast\n", tail(("line\n"):rep(100000) .. "last\n"))
        assert.equal(2 ^ 20, #tail(("x"):rep(1500000)))
        assert.equal("", tail(""))
    end)

    it("come through a pipe, for each command #once", function()
        for command, key in pairs({ explain = false, wait = "targets", report = "items" }) do
            local arguments = { command, "--from", "-", "--logs", "1", "-o", "json" }
            arguments[#arguments + 1] = command ~= "report" and "pod/p" or nil
            local answer = json.decode(cli.run(arguments, { stdin = text }).stdout)
            assert.equal("no line break", (key and answer[key] or answer)[1].logs, command)
        end
        local refused = cli.run({ "report", "--from", "-", "--logs", "many" }, { stdin = text })
        assert.equal(2, refused.code)
        assert.matches("--logs", refused.stderr, 1, true)
    end)
end)

describe("the logs in a dump's folder", function()
    local GATHERED = "image/namespaces/shop/pods/p/main/main/logs/"
    local BUNDLED = "cluster-resources/pods/logs/shop/p/"

    local function explain(pod, contents)
        contents["pods.json"] = json.encode(list(pod))
        return assert(open({ path = files.temp_dir(contents) }):explain("pod/p", { logs = 1 }))
    end

    for _, names in ipairs({
        { GATHERED .. "current.log", GATHERED .. "previous.log" },
        { BUNDLED .. "main.log", BUNDLED .. "main-previous.log" },
    }) do
        it("are those of the run to blame, or else the other, as in " .. names[1], function()
            local both = { [names[1]] = "a\nnow\n", [names[2]] = "a\nbefore\n" }
            S.expect({ logs = "now\n", logs_run = ABSENT }, explain(failed, both))
            S.expect({ logs = "before\n", logs_run = ABSENT }, explain(looping, both))
            both[names[2]] = LOST
            S.expect({ logs = "now\n", logs_run = "current" }, explain(looping, both))
        end)
    end

    it("are read from kubectl's logs.txt", function()
        local text = section("shop/p", "main", "a\npanic\n") .. section("shop/p", "proxy", "b\n")
        S.expect({ logs = "panic\n" }, explain(looping, { ["shop/p/logs.txt"] = text }))
        local cut = explain(failed, { ["shop/p/logs.txt"] = text:sub(1, 62) })
        assert.matches("logs.txt: the input is cut off", cut.logs_error)
    end)

    it("are not those of a namesake, and may be absent", function()
        S.expect(NONE, explain(failed, { ["logs/other/p/main.log"] = "namesake\n" }))
    end)

    it("are never what the kubelet or kubectl said in their place", function()
        for _, line in ipairs({
            LOST,
            'failed to try resolving symlinks in path "/var/log/pods/shop_p_1/main/0.log": lstat',
            'failed to open log file "/var/log/pods/shop_p_1/main/0.log": no such file',
            "Request log error: the server rejected our request\n",
        }) do
            local diagnosis =
                explain(failed, { ["shop/p/logs.txt"] = section("shop/p", "main", line) })
            assert.is_nil(diagnosis.logs)
            assert.matches(line:sub(1, 24), diagnosis.logs_error, 1, true)
        end
        for _, own in ipairs({ 'failed to open log file "/app/x.log"\n', LOST .. "\nbye\n" }) do
            local diagnosis = explain(failed, { [BUNDLED .. "main.log"] = own })
            assert.equal(own:match("[^\n]*\n$"), diagnosis.logs)
        end
    end)
end)

describe("the option logs", function()
    local function dump_of(...)
        local text = json.encode(list(...)) .. "\n"
        for _, container in ipairs({ "prepare", "sidecar", "main" }) do
            text = text .. section("shop/p", container, container .. " waits\n")
        end
        return open({ text = text, logs = 1 })
    end

    it("reads an init container or a sidecar that runs, and names it only then", function()
        for _, name in ipairs({ "prepare", "sidecar" }) do
            local dump = dump_of(initializing("p", S.running(name)))
            local wanted =
                { cause = ABSENT, pod = "p", container = name, logs = name .. " waits\n" }
            S.expect(wanted, dump:explain("pod/p", { logs = 1 }))
            S.expect({ container = ABSENT, logs = ABSENT }, dump:explain("pod/p"))
        end
    end)

    it("reads no container that has not started, or is no init container", function()
        local unstarted = initializing("p", S.waiting("prepare", "PodInitializing"))
        for _, pod in ipairs({ unstarted, S.pod("p", "Running", { S.running("main") }) }) do
            S.expect(NONE, dump_of(pod):explain("pod/p", { logs = 1 }))
        end
    end)

    it("finds that container below a rollout that has missed its deadline", function()
        local missed = S.conditions(S.fails("Progressing", "ProgressDeadlineExceeded"))
        local web = S.object("Deployment", "web", missed)
        local set = S.object("ReplicaSet", "web-1", S.owned_by(web))
        local dump = dump_of(web, set, initializing("p", S.running("prepare"), S.owned_by(set)))
        local wanted = { cause = "ProgressDeadline", logs = "prepare waits\n" }
        S.expect(wanted, dump:explain("deploy/web", { logs = 1 }))
    end)

    it("gives a report's troubled items theirs, and does not change what a policy says", function()
        local dump = dump_of(initializing("p", S.running("prepare")))
        local policy = { { container = "prepare", action = "fail" } }
        local item = dump:report({}, { logs = 1, policy = policy }).items[1]
        assert.equal("prepare waits\n", item.logs)
        assert.not_equal("fail", item.action)
        S.expect(NONE, dump:report().items[1])
        local ended = S.pod("p", "Succeeded", { S.exited("main", 0) }, S.NEVER_RESTARTED)
        S.expect(NONE, dump_of(ended):report({}, { logs = 1 }).items[1])
        assert.error_matches(function()
            dump:report({}, { logs = "all" })
        end, "logs")
    end)
end)
