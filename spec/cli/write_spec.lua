local cli = require("spec.support.cli")
local files = require("spec.support.files")
local json = require("spec.support.json")
local lists = require("spec.support.lists")
local live = require("spec.support.live")
local outputs = require("spec.render.outputs")
local process = require("spec.support.process")
local project = require("spec.support.project")
local scene_of = require("spec.explain.scene")

local SAMPLE = project.path("examples/sample/cluster.json")
local FAILS, SUCCEEDS = "wait job/migrate deploy/catalog", "wait deploy/storefront"

describe("--write", function()
    local folder
    before_each(function()
        folder = files.temp_dir({ old = "an earlier result" })
    end)

    local function run(line, env)
        local arguments = lists.joined(lists.words(line), { "--from", SAMPLE })
        return cli.run(arguments, { cwd = folder, env = env })
    end

    local function read(name)
        return files.read(folder .. "/" .. name)
    end

    ---In the script, `ks` is the command on the sample.
    local function shell(script)
        local command = ('from=$0; ks() { %s "$@" --from "$from"; }; '):format(
            require("spec.support.shell").join(project.command)
        )
        local argv = { "bash", "-c", command .. script, SAMPLE }
        local env = { KUBESTATUS_BUILD = project.build, LD_PRELOAD = os.getenv("LD_PRELOAD") }
        return process.run(argv, { cwd = folder, env = env })
    end

    for line, code in pairs({ [FAILS] = 1, [SUCCEEDS] = 0, report = 0 }) do
        it(("gives each format of one %s, as -o and render do"):format(line), function()
            local all = lists.joined(outputs.FORMATS, line ~= "report" and { "name" } or {})
            local flags = ""
            for _, format in ipairs(all) do
                flags = ("%s --write %s=%s"):format(flags, format, format)
            end
            for _, format in ipairs(all) do
                local result = run(line .. flags .. " -o " .. format)
                assert.same({ code, result.stdout }, { result.code, read(format) })
                local rendered = cli.run({ "render", folder .. "/json", "-o", format })
                assert.same({ 0, result.stdout }, { rendered.code, rendered.stdout })
            end
            assert.matches("deployment/", read("table"))
        end)
    end

    it("replaces an earlier result, even if the wait cannot start", function()
        assert.equal(2, run("wait deploy --write json=old --write table=a=b").code)
        assert.equal("input", json.decode(read("old")).code)
        assert.matches("^Wait failed: name one", read("a=b"))
    end)

    it("leaves an empty file if there is no report", function()
        assert.equal(4, run("report -n typo --strict --write junit=old").code)
        assert.equal("", read("old"))
    end)

    for flag, problem in pairs({
        ["yaml=x"] = "--write yaml=x: give FORMAT=FILE, with one of table, json",
        ["json"] = "give FORMAT=FILE",
        ["json="] = "give FORMAT=FILE",
        ["json=absent/x"] = "--write json=absent/x: No such file or directory",
        ["json=."] = "Is a directory",
        ["json=x --write junit=./x"] = "--write junit=./x: this command uses that file already",
        ["json=x --capture x"] = "uses that file already",
    }) do
        it(("refuses %s before the wait, and says so in the other files"):format(flag), function()
            local result = run(FAILS .. " --write " .. flag .. " --write junit=old")
            assert.same({ 2, "" }, { result.code, result.stdout })
            assert.matches(problem, result.stderr, 1, true)
            assert.equal("input", outputs.xpath(read("old"), "string(//failure/@type)"))
        end)
    end

    it("does not write over an input", function()
        for _, script in ipairs({
            "ln -s old link; from=link; ks report --write json=old",
            "from=-; ks report --write json=old <old",
            "ks report --policy old --write json=old",
            "ks wait -f old --write json=old",
        }) do
            local result = shell(script)
            assert.same({ 2, "an earlier result" }, { result.code, read("old") })
            assert.matches("uses that file already", result.stderr)
        end
    end)

    it("adds to GitHub's summary of the step", function()
        run(FAILS .. " --write markdown=old", { GITHUB_STEP_SUMMARY = folder .. "/old" })
        assert.matches("^an earlier result## ✗ Wait failed", read("old"))
    end)

    it("shares stdout and stderr with what else goes there", function()
        shell(("ks %s --write name=/dev/stdout --write name=- >>old"):format(SUCCEEDS))
        local name = "deployment/storefront"
        assert.matches(
            ("^an earlier result%s\n%s\n%s Current"):format(name, name, name),
            read("old")
        )
        shell(("ks %s --write junit=/dev/stderr 2>log"):format(FAILS))
        assert.matches("</testsuites>\nkubestatus: job/migrate failed", read("log"))
    end)

    it("writes to a FIFO", function()
        shell(("mkfifo pipe; cat pipe >got & ks %s --write json=pipe; wait"):format(FAILS))
        assert.equal("failed", json.decode(read("got")).code)
    end)

    it("reports a late error, which turns only success into 2", function()
        for line, code in pairs({ [FAILS] = 1, [SUCCEEDS] = 2, report = 2 }) do
            local result = run(line .. " --write json=/dev/full --write junit=old")
            assert.equal(code, result.code)
            assert.matches("cannot write /dev/full: No space left on device", result.stderr)
            assert.matches("</testsuites>", read("old"))
        end
    end)

    it("keeps the wait's exit code when a pipe's reader has gone", function()
        local script = "mkfifo pipe; { : <pipe; cat %q; } | { from=-; ks %s --write json=pipe; }"
        local result = shell(script:format(SAMPLE, FAILS))
        assert.equal(1, result.code)
        assert.matches("cannot write pipe: Broken pipe", result.stderr)
    end)

    it("puts no colour or width of a terminal in a file #once", function()
        for _, line in ipairs({ FAILS, "report" }) do
            local script = "export -f ks; export from; unset NO_COLOR; TERM=xterm "
                .. "SHELL=$BASH script -qc 'stty cols 50; ks %s --write table=old' /dev/null"
            assert.matches("\27%[3", shell(script:format(line)).stdout)
            assert.equal(run(line).stdout, read("old"))
        end
    end)
end)

live.describe("--write on a cluster", function(cluster)
    local scene = scene_of(cluster)

    it("writes when a signal ends the wait, even if the file was removed meanwhile", function()
        cluster.kubelet:waiting(scene.create("pod", "p"), "ImagePullBackOff")
        local path = files.temp_file("an earlier result")
        local arguments = { "wait", "pod/p", "-n", cluster.namespace, "--write", "json=" .. path }
        local child = cli.spawn(arguments, { kubeconfig = cluster.plane.kubeconfig })
        child:await_output("ImagePull")
        assert.equal("", files.read(path))
        assert(os.remove(path))
        child:signal("TERM")
        local result = child:wait()
        local saved = json.decode(files.read(path))
        assert.same(
            { 143, "aborted", "ImagePull" },
            { result.code, saved.code, saved.targets[1].cause }
        )
        assert.equal(result.stdout, cli.run({ "render", path }).stdout)
    end)
end)
