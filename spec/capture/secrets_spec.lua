-- Plants a secret in every place that can hold one, and searches captures and outputs for each.
local captures = require("spec.support.captures")
local cli = require("spec.support.cli")
local files = require("spec.support.files")
local json = require("spec.support.json")
local ks = require("kubestatus")
local live = require("spec.support.live")
local mime = require("mime")
local objects = require("spec.support.objects")
local render = require("kubestatus.render")

local planted = {}

local function secret(place)
    planted[place] = "Planted" .. place:gsub("%W", "") .. "Secret"
    return planted[place]
end

-- Within a longer text, base64 spells a word in one of three ways.
local function spellings(word)
    local all = { word }
    for skipped = 0, 2 do
        local rest = word:sub(1 + skipped)
        all[#all + 1] = (mime.b64(rest:sub(1, #rest - #rest % 3)))
    end
    return all
end

local function leaks_in(text, secrets)
    local leaks = {}
    for place, word in pairs(secrets or planted) do
        for _, spelling in ipairs(spellings(word)) do
            if text:find(spelling, 1, true) then leaks[place] = true end
        end
    end
    return leaks
end

local function annotations(of)
    local applied = json.encode({ data = { key = secret(of .. " last applied") } })
    return {
        ["example.com/token"] = secret(of .. " annotation"),
        ["kubectl.kubernetes.io/last-applied-configuration"] = applied,
    }
end

local function request(of)
    local headers = { { name = "Authorization", value = secret(of .. " header") } }
    return { port = 80, path = "/health?token=" .. secret(of .. " query"), httpHeaders = headers }
end

local function template(of)
    local container = {
        name = "main",
        image = "user@example.com:" .. secret(of .. " login") .. "@registry.example/app:1",
        command = { "sh", "-c", secret(of .. " script") },
        args = { secret(of .. " argument") },
        env = { { name = "PASSWORD", value = secret(of .. " variable") } },
        readinessProbe = { httpGet = request(of .. " probe") },
        livenessProbe = { exec = { command = { secret(of .. " check"), "-p" } } },
        lifecycle = {
            postStart = { exec = { command = { secret(of .. " hook") } } },
            preStop = { httpGet = request(of .. " hook") },
        },
    }
    local setup = { name = "setup", image = "setup:1", command = { secret(of .. " program") } }
    local csi = { driver = "example.com", volumeAttributes = { name = secret(of .. " attribute") } }
    local flex = { driver = "example.com/x", options = { key = secret(of .. " option") } }
    return {
        metadata = { labels = { app = "web" }, annotations = annotations(of .. " template") },
        spec = {
            containers = { container },
            initContainers = { setup },
            volumes = { { name = "a", csi = csi }, { name = "b", flexVolume = flex } },
        },
    }
end

local function workload(build, namespace, name, revision)
    local spec = { selector = { matchLabels = { app = "web" } }, template = template(revision) }
    return build(namespace, name, { metadata = { annotations = annotations(name) }, spec = spec })
end

local function holder(kind, namespace, data)
    local metadata = { namespace = namespace, name = "settings", annotations = annotations(kind) }
    return { apiVersion = "v1", kind = kind, metadata = metadata, data = data }
end

local function holders(namespace)
    return holder("Secret", namespace, { key = (mime.b64(secret("Secret data"))) }),
        holder("ConfigMap", namespace, { key = secret("ConfigMap data") })
end

local WIDGET = objects.crd("Widget", { group = "captures.example.com" })

local function widget(namespace)
    local spec = { password = secret("spec"), forProvider = { key = secret("provider") } }
    spec.parentRefs = { { name = "gate", token = secret("parent") } }
    local metadata = { annotations = annotations("Widget") }
    local object = objects.custom(WIDGET, namespace, "w", { spec = spec, metadata = metadata })
    object.status = {
        conditions = { { type = "Synced", status = "True", token = secret("condition") } },
        connection = { url = "postgres://app:" .. secret("url") .. "@db/app" },
        outputs = { { name = secret("output name"), value = secret("output") } },
        tokens = { [secret("status key")] = true },
        terraform = { state = secret("state"), message = secret("unread message") },
        password = secret("status"),
        database = { phase = "Failed", message = "the disk is full" },
    }
    return object
end

---Runs a command with a capture, and in every format. Returns the capture's path.
local function search(arguments, formats, options, secrets)
    local path = captures.path()
    for _, format in ipairs(formats) do
        local all = { "-o", format, "--capture", path }
        for index, argument in ipairs(arguments) do
            table.insert(all, index, argument)
        end
        local result = cli.run(all, options)
        assert.not_equal("", result.stdout, result.stderr)
        assert.same({}, leaks_in(result.stdout .. result.stderr, secrets), format)
        assert.same({}, leaks_in(files.read(path), secrets))
    end
    return path
end

describe("a capture of a dump that is full of secrets", function()
    local items = { widget("shop"), holders("shop") }
    local function add(object, owner, status)
        object.metadata.uid, object.metadata.generation = object.metadata.name .. "-uid", 2
        object.metadata.ownerReferences = owner and objects.owned_by(owner).ownerReferences
        object.status, items[#items + 1] = status, object
        return object
    end
    local rolling = { observedGeneration = 2, replicas = 1, updatedReplicas = 1 }
    local web = add(workload(objects.deployment, "shop", "web", "new"), nil, rolling)
    local db = add(workload(objects.statefulset, "shop", "db", "new"), nil, rolling)
    local set
    for number, revision in ipairs({ "old", "new" }) do
        set = add(workload(objects.replicaset, "shop", "web-" .. revision, revision), web, rolling)
        set.metadata.annotations["deployment.kubernetes.io/revision"] = tostring(number)
        local past = { apiVersion = "apps/v1", kind = "ControllerRevision", revision = number }
        past.metadata = { namespace = "shop", name = "db-" .. revision }
        past.data = { spec = { template = template(revision) } }
        add(past, db)
    end
    local pod = objects.merge(objects.pod("shop", "web-new-a"), template("new"))
    local ending = { terminated = { exitCode = 127, reason = "Error" } }
    local looping = { name = "main", restartCount = 3, lastState = ending }
    looping.state = { waiting = { reason = "CrashLoopBackOff" } }
    pod.spec.restartPolicy = "Always"
    add(pod, set, { phase = "Running", containerStatuses = { looping } })
    local text = captures.dump_of(items)
    local dump = files.temp_file(text)

    it("is searched in a way that finds each of them in the dump", function()
        local leaks = leaks_in(text)
        for place in pairs(planted) do
            assert.is_true(leaks[place], place)
        end
    end)

    it("has none of them, and nor has any format", function()
        search({ "report", "--kinds", "all", "--from", dump }, render.FORMATS)
        search({ "wait", "deploy/web", "sts/db", "widget/w", "--from", dump }, render.FORMATS)
        search({ "explain", "-f", dump, "--from", dump }, { "table", "json" })
    end)

    it("does not show the login in an image that has not been applied", function()
        local manifest = json.encode(workload(objects.deployment, "shop", "web", "other"))
        manifest = files.temp_file((manifest:gsub("app:1", "app:2")))
        local path = search({ "explain", "-f", manifest, "--from", dump }, { "table", "json" })
        assert.matches("...@registry.example/app:2", files.read(path), 1, true)
    end)

    it("still names each that has changed, the script to mend, and the part that failed", function()
        local path = captures.path()
        assert.equal(#items, captures.round_trip({ text = text, now = 1768471200 }))
        assert(assert(ks.snapshot({ text = text })):report(nil, { capture = path }))
        local capture = captures.open(path)
        for _, target in ipairs({ "deploy/web", "sts/db" }) do
            assert.equal(15, #assert(capture:explain(target)).changes)
        end
        assert.equal("containers[main].command", capture:explain("deploy/web").field.path)
        assert.equal("the disk is full", capture:explain("widget/w").message)
    end)
end)

describe("a placeholder", function()
    local function capture_of(...)
        local path, dump =
            captures.path(), ks.snapshot({ text = captures.dump_of({ ... }), now = 9 })
        assert(assert(dump):explain({ kind = "Pod", selector = "" }, { capture = path }))
        return files.read(path)
    end
    local function pod(name, ...)
        return objects.pod("shop", name, { container = { args = { ... } } })
    end

    it("does not depend on the secret", function()
        assert.equal(capture_of(pod("a", "1234")), capture_of(pod("a", "a much longer one")))
    end)

    it("is the same for equal values of one pod, and tests no guess in another", function()
        local items = json.decode(capture_of(pod("a", "x", "y", "x"), pod("guess", "x"))).items
        assert.same({ "hidden-1", "hidden-2", "hidden-1" }, items[2].spec.containers[1].args)
        assert.same({ "hidden-3" }, items[3].spec.containers[1].args)
    end)
end)

live.describe("a capture of a cluster that is full of secrets", function(cluster)
    it("has none of them, nor the token, and nor has any format", function()
        local plane, namespace = cluster.plane, cluster.namespace
        plane:install_crd(WIDGET)
        for _, object in ipairs({ holders(namespace) }) do
            plane:create(object)
        end
        plane:patch_status(plane:create(widget(namespace)), widget(namespace).status)
        local web = plane:create(workload(objects.deployment, namespace, "web", "old"))
        cluster.kubelet:await_pod(web)
        plane:patch(web, { spec = { template = template("new") } })
        cluster.kubelet:await_pods(web, 2)
        plane:await(web, function(object)
            return object.status.observedGeneration == 2 and object.status.replicas == 2
        end)

        local options = { kubeconfig = plane:write_kubeconfig({ namespace = namespace }) }
        local secrets = objects.merge(planted, { token = plane.token })
        local targets = { "deploy/web", "widget.captures/w", "secret/settings", "cm/settings" }
        local unpack = table.unpack or unpack
        search({ "report", "--kinds", "deploy,widget.captures" }, render.FORMATS, options, secrets)
        search({ "wait", "--timeout", "0.3s", unpack(targets) }, render.FORMATS, options, secrets)
        local path = search({ "explain", unpack(targets) }, { "table", "json" }, options, secrets)

        assert.equal(15, #assert(captures.open(path):explain("deploy/web")).changes)
        assert.equal("Current", assert(captures.open(path):explain("secret/settings")).status)
    end)
end)
