local cli = require("spec.support.cli")
local files = require("spec.support.files")
local json = require("spec.support.json")
local lists = require("spec.support.lists")
local live = require("spec.support.live")
local objects = require("spec.support.objects")

local function start(source, arguments, options)
    local path = files.temp_file(source, "mine.lua")
    return cli.spawn(lists.joined({ "lua", path }, arguments or {}), options), path
end

local function run(...)
    return start(...):wait()
end

describe("kubestatus lua", function()
    it("has kubestatus and cjson as globals, and as modules", function()
        local result = run([[
            assert(kubestatus == require("kubestatus") and cjson == require("cjson"))
            local dump = assert(kubestatus.snapshot({ path = "examples/sample/cluster.json" }))
            print(cjson.encode({ assert(dump:explain("job/migrate")).status }))
        ]])
        assert.same({ code = 0, stdout = '["Failed"]\n', stderr = "" }, result)
    end)

    it("gives a script every later argument as it was typed", function()
        local typed = { "--help", "-o=json", "--all=false", "", "--", "-n", "-1", "--version" }
        local child, path = start("print(cjson.encode({ arg[0], { ... }, #arg, arg[2] }))", typed)
        assert.same({ path, typed, #typed, "-o=json" }, json.decode(child:wait().stdout))
    end)

    it("reads a script from stdin, and one that starts with #!", function()
        assert.equal("x\n", cli.run({ "lua", "-", "x" }, { stdin = "print(...)" }).stdout)
        assert.equal("2\n", run("#!/usr/bin/env -S kubestatus lua\r\nprint(2)\r\n").stdout)
    end)

    it("finds the script's own modules on Lua's path", function()
        local folder = files.temp_dir({ ["helper.lua"] = "return 7" })
        assert.equal("7\n", run('print((require("helper")))', {}, { cwd = folder }).stdout)
    end)

    it("exits as the script says, and with 1 for an error, whose place it gives", function()
        assert.equal(75, run("os.exit(75)").code)
        local result = run('print("so far")\nassert(kubestatus.snapshot({ path = "absent.json" }))')
        assert.same({ 1, "so far\n" }, { result.code, result.stdout })
        assert.matches(
            "^kubestatus: [^\n]*absent.json.*mine.lua:2: in main chunk\n$",
            result.stderr
        )
    end)

    it("does not take an error that speaks of an interruption for Ctrl-C", function()
        local result = run('error("the deploy was interrupted!")')
        assert.equal(1, result.code)
        assert.matches("mine.lua:1: the deploy was interrupted!", result.stderr)
    end)

    it("runs the script's finalizers, so a program that it pipes to ends first", function()
        local script =
            'left_open = io.popen("cat; sleep 0.2; echo over", "w") left_open:write("a ")'
        assert.equal("a over\n", run(script).stdout)
    end)

    it("exits 2 if the script cannot start, and says why", function()
        for pattern, result in pairs({
            ["cannot open absent.lua"] = cli.run({ "lua", "absent.lua" }),
            ["mine.lua:2: "] = run("print(1)\nif then"),
            ["then a script"] = cli.run({ "lua" }),
            ["lua comes first"] = cli.run({ "-n", "shop", "lua", "x.lua" }),
            ["see kubestatus lua %-%-help"] = cli.run({ "lua", "-e", "print(1)" }),
        }) do
            assert.same({ 2, "" }, { result.code, result.stdout }, pattern)
            assert.matches(pattern, result.stderr)
        end
    end)

    it("has help, and a place in the overview and in completions", function()
        assert.matches("^Usage: kubestatus lua SCRIPT", cli.run({ "lua", "--help" }).stdout)
        assert.matches("^Usage: kubestatus lua SCRIPT", cli.run({ "help", "lua" }).stdout)
        assert.matches("\n  lua  ", cli.run({ "--help" }).stdout)
        assert.matches("seen_command lua", cli.run({ "completion", "fish" }).stdout)
    end)
end)

live.describe("kubestatus lua on a cluster", function(cluster)
    local WAIT = [[
        local client = assert(kubestatus.connect({ namespace = ... }))
        local _, _, failure = client:wait("job/migrate", { on_change = function()
            print("waiting")
            io.stdout:flush()
        end })
        print(failure.culprit.cause)
    ]]

    local function start_waiting()
        local job = objects.job(cluster.namespace, "migrate", { spec = { backoffLimit = 0 } })
        local pod = cluster.kubelet:await_pod(cluster.plane:create(job))
        local child = start(WAIT, { cluster.namespace }, { kubeconfig = cluster.plane.kubeconfig })
        child:await_output("waiting")
        return child, pod
    end

    it("waits, and learns the cause", function()
        local child, pod = start_waiting()
        cluster.kubelet:oom_killed(pod)
        assert.matches("\nOOM\n$", child:wait().stdout)
    end)

    it("exits 130 on Ctrl-C", function()
        local child = start_waiting()
        child:signal("INT")
        local result = child:wait()
        assert.same({ 130, "kubestatus: interrupted\n" }, { result.code, result.stderr })
    end)
end)
