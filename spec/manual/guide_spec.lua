-- Follows docs/guide.md as a reader would: saves its files, types its commands into a shell, and
-- compares all that they print with the page. The spec only plays the kubelet.
local control_plane = require("spec.support.control_plane")
local files = require("spec.support.files")
local helm = require("spec.support.helm")
local keeper = require("spec.support.keeper")
local live = require("spec.support.live")
local log_server = require("spec.support.log_server")
local nginx = require("spec.support.nginx")
local objects = require("spec.support.objects")
local process = require("spec.support.process")
local project = require("spec.support.project")

local PAGE = files.read(project.path("docs/guide.md"))

---A listing whose first line is a comment with a file's name is that file.
local FILES = {}
for text in PAGE:gmatch("```%a+\n(.-)```") do
    local name = text:match("^[#-]+ ([%w_]+%.%a+)\n")
    if name then FILES[name] = text end
end

---The console blocks under a heading, each as a script and what the page says that it prints.
local function sessions_under(heading, count)
    local sessions = {}
    local section = (PAGE .. "\n## "):match("\n## " .. heading .. "\n(.-)\n## ")
    for block in section:gmatch("```console\n(.-)```") do
        local typed, shown = { "exec 2>&1\n" }, {}
        for line in block:gmatch("[^\n]*\n") do
            local command = line:match("^%$ (.*)")
            table.insert(command and typed or shown, command or line)
        end
        table.insert(sessions, { script = table.concat(typed), shown = table.concat(shown) })
    end
    assert.equal(count, #sessions)
    return sessions
end

local function start(session, cwd, kubeconfig)
    local programs = { kubestatus = { project.interpreter, project.path("bin/kubestatus") } }
    if kubeconfig then
        programs.kubectl = { control_plane.program("kubectl"), "--kubeconfig", kubeconfig }
        programs.helm = { helm.PROGRAM, "--kubeconfig", kubeconfig }
    end
    local env = objects.merge(project.lua_env, {
        HOME = files.temp_dir(),
        KUBECONFIG = kubeconfig,
        KUBESTATUS_BUILD = project.build,
        PATH = process.path_with(programs),
    })
    return process.spawn({ "bash", "-c", session.script }, { cwd = cwd, env = env })
end

local function without_generated(text)
    text = text:gsub("migrate%-" .. ("%w"):rep(5) .. "%f[%W]", "migrate-POD")
    return (text:gsub(", for %d[%dms]*\n", "\n"))
end

local function assert_prints(session, shell)
    assert.equal(without_generated(session.shown), without_generated(shell:wait().stdout))
end

describe("the guide #once", function()
    it("finds what is broken", function()
        local session = sessions_under("Find what is broken", 1)[1]
        assert.equal(session.shown, start(session, project.root):wait().stdout)
    end)

    it("tests a deploy script with no cluster", function()
        local session = sessions_under("Script a deploy and test it", 2)[1]
        assert_prints(session, start(session, files.temp_dir(FILES)))
    end)
end)

live.describe("the guide #once", { private = true }, function(cluster)
    local keep = keeper()
    local kubeconfig, logs, folder

    lazy_setup(function()
        cluster.plane:create({ kind = "Namespace", metadata = { name = "shop" } })
        kubeconfig = cluster.plane:write_kubeconfig({ namespace = "shop" })
        logs = log_server.start(cluster.plane)
    end)

    lazy_teardown(function()
        if logs then logs.child:stop() end
    end)

    before_each(function()
        folder = files.temp_dir(FILES)
    end)

    after_each(function()
        cluster.plane:kubectl({ "delete", "jobs,deployments", "--all", "-n", "shop" })
    end)

    local function type_in(session)
        return keep(start(session, folder, kubeconfig))
    end

    local function new_pod(kind, name)
        return process.eventually(function()
            local pod = cluster.kubelet:pods(cluster.plane:get(kind, "shop", name))[1]
            return not pod.status.containerStatuses and pod
        end, nil, "a new pod of " .. name)
    end

    ---Runs the Job's pod, which ends only once something has asked for its log.
    local function migrate(lines, ending)
        local pod, asked = new_pod("Job", "migrate"), #logs:requests()
        logs:write(pod, lines)
        cluster.kubelet:ready(pod)
        process.eventually(function()
            return #logs:requests() > asked
        end, nil, "a request for the log")
        logs:finish(pod)
        cluster.kubelet[ending](cluster.kubelet, pod)
    end

    local BEGUN = "applying 0042_add_invoices"

    it("gates a Helm release", function()
        local hook = objects.job(nil, "migrate", { spec = { backoffLimit = 0 } })
        local chart = helm.chart({
            objects.deployment(nil, "web"),
            helm.hook(hook, "pre-install,pre-upgrade", "hook-failed,hook-succeeded"),
        })
        process.output({ "cp", "-r", chart, folder .. "/chart" })
        local sessions = sessions_under("Gate a Helm release", 2)

        local shell = type_in(sessions[1])
        migrate({ BEGUN }, "succeeded")
        cluster.kubelet:ready(new_pod("Deployment", "web"))
        assert_prints(sessions[1], shell)
        assert.equal(0, shell:code())

        shell = type_in(sessions[2])
        migrate({ "applying 0043_add_tax", 'ERROR: column "tax" already exists' }, "failed")
        assert_prints(sessions[2], shell)
        assert.is_nil(cluster.plane:get("Job", "shop", "migrate"))
    end)

    it("runs a migration", function()
        local session = sessions_under("Run a migration", 1)[1]
        local shell = type_in(session)
        migrate({ BEGUN }, "oom_killed")
        assert_prints(session, shell)
        assert.equal(1, shell:code())
    end)

    it("deploys with the script", function()
        local session = sessions_under("Script a deploy and test it", 2)[2]
        local shell = type_in(session)
        cluster.kubelet:succeeded(new_pod("Job", "migrate"))
        assert_prints(session, shell)
    end)

    it("serves from nginx", function()
        local web = cluster.plane:create(objects.deployment("shop", "web"))
        cluster.plane:create(objects.deployment("shop", "payments"))
        cluster.kubelet:ready(new_pod("Deployment", "web"))
        cluster.kubelet:crash_looping(new_pod("Deployment", "payments"))
        cluster.plane:await_condition(web, "Available")

        local server = nginx.with_configuration(FILES["nginx.conf"], { KUBECONFIG = kubeconfig })
        keep(server.child)
        local session = sessions_under("Serve from OpenResty", 1)[1]
        session.script = session.script:gsub("http://127%.0%.0%.1:8080", server.url)
        assert_prints(session, type_in(session))
        assert.is_nil(server:complaint())
    end)
end)
