local cli = require("spec.support.cli")
local clients = require("spec.support.clients")
local files = require("spec.support.files")
local keeper = require("spec.support.keeper")
local ks = require("kubestatus")
local lists = require("spec.support.lists")
local live = require("spec.support.live")
local objects = require("spec.support.objects")
local plugin = require("spec.support.plugin")
local process = require("spec.support.process")
local project = require("spec.support.project")
local shell = require("spec.support.shell")

local assert_failure = clients.assert_failure

local function name_of(client)
    return assert(clients.user_of(client)).username
end

live.describe("credentials in files #smoke", function(cluster)
    local keep = keeper()

    local function connect(user)
        return keep(ks.connect({ kubeconfig = cluster.plane:write_kubeconfig({ user = user }) }))
    end

    it("are read again after 50 s, and the last good token outlives its file", function()
        local tokens = cluster.plane.tokens
        local path = files.temp_file(tokens.alice)
        local client = connect({ tokenFile = path })
        files.write(path, tokens.bob .. "\n")
        assert.equal("alice", name_of(client))
        keep(clients.skip_time(51))
        assert.equal("bob", name_of(client))
        files.write(path, "")
        keep(clients.skip_time(51))
        assert.equal("bob", name_of(client))
        os.remove(path)
        keep(clients.skip_time(51))
        assert.equal("bob", name_of(client))
    end)

    it("are read again at once after a 401", function()
        local path = files.temp_file(clients.TOKEN)
        local client = connect({ tokenFile = path })
        assert_failure("unauthorized", "HTTP 401", clients.user_of(client))
        files.write(path, cluster.plane.tokens.bob)
        assert.equal("bob", name_of(client))
    end)

    it("include certificates, and a new one gets a new connection", function()
        local authority = cluster.plane.authority
        local old, new = authority:client("old"), authority:client("new")
        local client =
            connect({ ["client-certificate"] = old.cert_file, ["client-key"] = old.key_file })
        assert_failure("forbidden", 'User "old"', client:pods())
        -- Half of a rotation is not used for longer than it lasts.
        files.write(old.cert_file, files.read(new.cert_file))
        keep(clients.skip_time(51))
        assert_failure("config", "key matches", client:pods())
        files.write(old.key_file, files.read(new.key_file))
        assert_failure("forbidden", 'User "new"', client:pods())
    end)

    it("do not prompt for an encrypted key", function()
        local pair = cluster.plane.authority:client("locked")
        local argv = { "openssl", "pkey", "-aes128", "-passout", "pass:word", "-in", pair.key_file }
        local key = files.temp_file(process.output(argv))
        local client = connect({ ["client-certificate"] = pair.cert_file, ["client-key"] = key })
        assert_failure("config", "pass phrase", client:pods())
    end)
end)

live.describe("an exec plugin", function(cluster)
    local keep = keeper()

    local function connect(login, options)
        local path = cluster.plane:write_kubeconfig({ user = { exec = login:exec() } })
        return keep(ks.connect(objects.merge({ kubeconfig = path }, options)))
    end

    it("gets the same arguments, variables and input as from kubectl #once", function()
        local plane = cluster.plane
        local login = plugin.new({ { token = plane.token } }, "echo 'a word to the user' >&2")
        local extension = { name = "client.authentication.k8s.io/exec", extension = { zone = "a" } }
        local changes = { args = { "$HOME; `id` *", "", "a b" }, provideClusterInfo = true }
        changes.interactiveMode = "IfAvailable"
        local path = plane:write_kubeconfig({
            user = { exec = login:exec(changes) },
            cluster = { ["tls-server-name"] = "localhost", extensions = { extension } },
        })
        local options = { kubeconfig = path, stdin = "private", env = { GREETING = "inherited" } }
        assert.equal(0, plane:kubectl({ "auth", "whoami" }, options).code)
        options.script = files.temp_file('assert(require("kubestatus").connect():pods())')
        local result = cli.run({}, options)
        assert.same({ code = 0, stdout = "", stderr = "a word to the user\n" }, result)

        local runs = login:runs()
        assert.equal(2, #runs)
        assert.same(runs[1], runs[2])
        assert.same({ "<$HOME; `id` *><><a b>", "hello" }, { runs[2].arguments, runs[2].greeting })
        assert.same({ zone = "a" }, runs[2].info.spec.cluster.config)
    end)

    it("runs at the first call, and again only when its token expires", function()
        local tokens = cluster.plane.tokens
        local expiring = { token = tokens.alice, expirationTimestamp = objects.ago(-3600) }
        local login = plugin.new({ expiring, { token = tokens.bob }, { token = tokens.carol } })
        local client = connect(login)
        assert.equal(0, #login:runs())
        assert.equal("alice", name_of(client))
        keep(clients.skip_time(3000))
        assert.equal("alice", name_of(client))
        keep(clients.skip_time(601))
        assert.equal("bob", name_of(client))
        keep(clients.skip_time(1e6))
        assert.equal("bob", name_of(client))
    end)

    it("is asked once more after a 401, and no more", function()
        local login =
            plugin.new({ { token = "one" }, { token = clients.TOKEN }, { token = "three" } })
        assert_failure("unauthorized", "log in again", connect(login):pods())
        assert.equal(2, #login:runs())
    end)

    it("has its own failure reported when it cannot renew", function()
        local login = plugin.new({ { token = clients.TOKEN } }, '[ "$run" = 1 ] || exit 7')
        assert_failure("config", "login failed with exit code 7", connect(login):pods())
    end)

    it("blocks no other coroutine, and serves all that wait with one run", function()
        local until_told = 'while [ ! -e "$here/go" ]; do sleep 0.01; done'
        local login = plugin.new({ { token = cluster.plane.tokens.bob } }, until_told)
        local client = connect(login, { runtime = coroutine.yield })
        local names, tasks = {}, {}
        for index = 1, 3 do
            tasks[index] = coroutine.create(function()
                names[index] = name_of(client)
            end)
            assert(coroutine.resume(tasks[index]))
        end
        files.write(login.folder .. "/go", "")
        process.eventually(function()
            for _, task in ipairs(tasks) do
                coroutine.resume(task)
            end
            return names[1] and names[2] and names[3]
        end)
        assert.same({ "bob", "bob", "bob" }, names)
        assert.equal(1, #login:runs())
    end)

    for name, ending in pairs({ ["at the timeout"] = "config", ["on close"] = "aborted" }) do
        it("is killed " .. name, function()
            local login = plugin.new({}, 'echo "$$" >"$here/pid"; exec sleep 600')
            local client = connect(login, { runtime = coroutine.yield })
            local step = coroutine.wrap(function()
                return "ended", client:pods()
            end)
            step()
            local pid = process.eventually(function()
                return files.read(login.folder .. "/pid"):match("^(%d+)\n")
            end)
            if ending == "aborted" then client:close() end
            keep(clients.skip_time(ending == "config" and 61 or 0))
            local outcome = process.eventually(function()
                local values = { step() }
                return values[1] == "ended" and values
            end)
            assert.equal(ending, outcome[4].code)
            assert.is_false(files.exists("/proc/" .. pid))
        end)
    end

    local HANG = 'sleep 600 & echo "$$ $!" >"$here/pids"; wait'

    local function await_pids(login)
        return lists.words(process.eventually(function()
            return files.read(login.folder .. "/pids"):match("^%d+ %d+\n")
        end))
    end

    local function await_death(pids)
        process.eventually(function()
            return not lists.any(pids, function(pid)
                return (files.read(("/proc/%s/stat"):format(pid)) or ""):find("%) [^Z]")
            end)
        end, 20, "the end of the plugin and its child")
    end

    it("is killed with its children when the last call times out", function()
        local login = plugin.new({}, HANG)
        local client = connect(login, { runtime = coroutine.yield })
        local step = coroutine.wrap(function()
            return "ended", client:wait("job/x", { timeout = 10 })
        end)
        process.eventually(function()
            return step() ~= "ended" and files.exists(login.folder .. "/pids")
        end)
        local pids = await_pids(login)
        repeat
            keep(clients.skip_time(5))
        until step() == "ended"
        await_death(pids)
    end)

    for line, signal in pairs({ pods = "TERM", ["wait job/x"] = "TERM", report = "KILL" }) do
        it(("dies with its children when %s gets SIG%s"):format(line, signal), function()
            local login = plugin.new({}, HANG)
            local path = cluster.plane:write_kubeconfig({ user = { exec = login:exec() } })
            local command = cli.spawn(lists.words(line), { kubeconfig = path })
            local pids = await_pids(login)
            command:signal(signal)
            command:wait()
            await_death(pids)
        end)
    end

    it("is killed with its children on a terminal too #once", function()
        local login = plugin.new({}, HANG)
        local path = cluster.plane:write_kubeconfig({ user = { exec = login:exec() } })
        local command = project.command
        -- The shell stays, since its end would hang up on whatever is left.
        local line = shell.join(command) .. " wait job/x --timeout 1s; sleep 600"
        local env = { KUBECONFIG = path, KUBESTATUS_BUILD = project.build }
        keep(process.spawn({ "script", "-qc", line, "/dev/null" }, { env = env }))
        await_death(await_pids(login))
    end)

    it("may leave a daemon behind", function()
        local login = plugin.new({ { token = cluster.plane.token } }, (HANG:gsub("wait", ":")))
        local client = connect(login)
        assert(client:pods())
        client:close()
        local daemon = await_pids(login)[2]
        assert.matches("%) [RS]", files.read(("/proc/%s/stat"):format(daemon)))
        process.output({ "sh", "-c", "kill " .. daemon })
    end)

    it("that fails for a moment does not end a wait", function()
        local plane = cluster.plane
        local expired = { token = plane.token, expirationTimestamp = objects.ago(1) }
        local login =
            plugin.new({ expired }, '[ ! -e "$here/down" ] || { rm "$here/down"; exit 7; }')
        local job = plane:create(objects.job(cluster.namespace, "x"))
        local pod = cluster.kubelet:await_pod(job)
        local client = connect(login, { namespace = cluster.namespace })
        local has_begun
        local result, message = client:wait({ "job/x", "pod/" .. pod.metadata.name }, {
            on_change = function()
                if has_begun then return end
                has_begun = files.write(login.folder .. "/down", "")
                cluster.kubelet:succeeded(pod)
            end,
        })
        assert(result, message)
        assert.is_false(files.exists(login.folder .. "/down"))
    end)

    it("may not print without end", function()
        assert_failure("config", "more than 1 MiB", connect(plugin.new({}, "exec yes")):pods())
    end)
end)
