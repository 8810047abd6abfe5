-- What a rollout changed, and what still serves.
local S = require("spec.rules.samples")
local json = require("spec.support.json")
local ks = require("kubestatus")

local APP = {
    name = "app",
    image = "shop/web:1",
    args = { "--port", "80" },
    env = { { name = "A", value = "1" }, { name = "B", value = "2" } },
    ports = { { containerPort = 80 }, { containerPort = 81 } },
    resources = { limits = { memory = "1Gi" } },
    readinessProbe = { httpGet = { path = "/", port = 80 } },
}
local PROXY = { name = "proxy", image = "proxy:1" }
local BEFORE = { spec = { containers = { APP, PROXY } } }

local function with_app(fields, ...)
    return S.with({ spec = { containers = { S.with(APP, fields), PROXY } } }, ...)
end

local function with_pod(spec)
    return S.with(BEFORE, { spec = spec })
end

local web = S.object("Deployment", "web", { spec = { replicas = 2 } })

local function set(revision, template, ready)
    local annotations = { ["deployment.kubernetes.io/revision"] = tostring(revision) }
    return S.object("ReplicaSet", "web-" .. revision, S.owned_by(web), {
        metadata = { annotations = annotations },
        spec = {
            template = S.with(template, S.labelled({ ["pod-template-hash"] = "h" .. revision })),
        },
        status = { readyReplicas = ready },
    })
end

---From tables and from indented JSON, which must agree. `told` has a text for each change.
local function explain(object, ...)
    local diagnosis = S.explain(object, ...)
    local text = json.encode({ kind = "List", apiVersion = "v1", items = { object, ... } })
    local dump = assert(ks.snapshot({ text = (text:gsub('":{', '": {\r\n\t ')), now = S.NOW }))
    local target = { kind = object.kind, namespace = "shop", name = object.metadata.name }
    assert.same(diagnosis.changes, assert(dump:explain(target)).changes)
    local told = {}
    for index, change in ipairs(diagnosis.changes or {}) do
        local sign = change.added and "+" or change.removed and "-" or ""
        local values = (change.from or change.to) and " %s>%s" or ""
        told[index] = sign .. change.path .. values:format(change.from or "", change.to or "")
    end
    diagnosis.told = table.concat(told, "; ")
    return diagnosis
end

describe("the changes of a template", function()
    local function deep(value)
        local selector = { matchExpressions = { { key = "app", values = { value } } } }
        local terms = { { podAffinityTerm = { labelSelector = selector } } }
        return with_pod({ affinity = { podAffinity = { preferred = terms } } })
    end
    local function secret(name)
        return { name = "A", valueFrom = { secretKeyRef = { name = name, key = "k" } } }
    end
    local DEFAULTS = {
        imagePullPolicy = "IfNotPresent",
        ports = { { containerPort = 80, protocol = "TCP" }, { containerPort = 81 } },
        readinessProbe = { periodSeconds = 10, httpGet = { scheme = "HTTP" } },
        securityContext = {},
    }
    for _, row in ipairs({
        { "have a value", with_app({ image = "w:2" }), "containers[app].image shop/web:1>w:2" },
        {
            "have a number",
            with_app({ readinessProbe = { httpGet = { port = 90 } } }),
            "containers[app].readinessProbe.httpGet.port 80>90",
        },
        { "have a new key", with_pod({ nodeSelector = { a = "b" } }), "+nodeSelector.a >b" },
        {
            "whatever its name and value",
            with_pod({ nodeSelector = { env = "a", infra = "" } }),
            "+nodeSelector.env >a; +nodeSelector.infra",
        },
        {
            "have a new item with no name as one",
            with_pod({ tolerations = { { key = "a", effect = "NoSchedule" } } }),
            "+tolerations[0] >key: a; effect: NoSchedule",
        },
        {
            "name a container that has gone, and nothing in it",
            { spec = { containers = { APP } } },
            "-containers[proxy]",
        },
        {
            "name a variable by itself",
            with_app({ env = { { name = "B", value = "3" }, { name = "C", value = "4" } } }),
            "-containers[app].env[A]; containers[app].env[B]; +containers[app].env[C]",
        },
        {
            "show what a variable refers to",
            with_app({ env = { secret("db-2") } }),
            "containers[app].env[A].valueFrom.secretKeyRef.name db>db-2",
            with_app({ env = { secret("db") } }),
        },
        {
            "pair the items that have no name",
            with_app({ ports = { { containerPort = 81 }, { containerPort = 90 } } }),
            "containers[app].ports[1].containerPort 80>90",
        },
        {
            "reach the deepest list",
            deep("b"),
            "affinity.podAffinity.preferred[0].podAffinityTerm.labelSelector"
                .. ".matchExpressions[0].values a>b",
            deep("a"),
        },
        {
            "have the order of arguments",
            with_app({ args = { "80", "--port" } }),
            "containers[app].args",
        },
        {
            "have a sidecar's policy, which has no default",
            with_pod({ initContainers = { { name = "i", restartPolicy = "Always" } } }),
            "+initContainers[i].restartPolicy >Always",
            with_pod({ initContainers = { { name = "i" } } }),
        },
        {
            "have labels and annotations last",
            with_app(
                { image = "w" },
                { metadata = { labels = { v = "2" }, annotations = { a = "x" } } }
            ),
            "containers[app].image shop/web:1>w; +metadata.labels.v >2; +metadata.annotations.a",
        },
        { "lack the order of containers", { spec = { containers = { PROXY, APP } } }, "" },
        { "lack that of variables", with_app({ env = { APP.env[2], APP.env[1] } }), "" },
        { "lack that of ports", with_app({ ports = { APP.ports[2], APP.ports[1] } }), "" },
        {
            "lack defaults",
            with_app(DEFAULTS, { spec = { restartPolicy = "Always", hostNetwork = false } }),
            "",
        },
        { "lack a new spelling", with_app({ resources = { limits = { memory = "1024Mi" } } }), "" },
        { "are none without a template to compare", with_app({ image = "w" }), "", {} },
        { "survive a wrong type", with_pod({ containers = "none" }), "containers" },
    }) do
        it(row[1], function()
            assert.equal(row[3], explain(web, set(1, row[4] or BEFORE), set(2, row[2])).told)
        end)
    end

    it("hold no value that can be a secret", function()
        local function template(word)
            local request =
                { path = "/?k=" .. word, httpHeaders = { { name = "X", value = word } } }
            local hook = { postStart = { exec = { command = { word } } } }
            return with_app({
                command = { word },
                args = { word },
                env = { { name = "A", value = word }, { value = word } },
                readinessProbe = { httpGet = request },
                lifecycle = hook,
            }, {
                metadata = { annotations = { a = word } },
                spec = { volumes = { { name = "v", csi = { volumeAttributes = { k = word } } } } },
            })
        end
        for _, before in ipairs({ template("hunter1"), BEFORE }) do
            local diagnosis = explain(web, set(1, before), set(2, template("hunter2")))
            assert.is_true(#diagnosis.changes >= 9)
            assert.not_matches("hunter", json.encode(diagnosis))
        end
    end)

    it("begin with those that bear on the cause", function()
        local after = with_app({ image = "w:2", resources = { limits = { memory = "1Mi" } } })
        after.spec.containers[2] = S.with(PROXY, { image = "proxy:2" })
        local old, new = set(1, BEFORE), set(2, after)
        local function first(status)
            local pod = S.pod("p", "Running", { status }, S.owned_by(new), after)
            return explain(web, old, new, pod).changes[1].path
        end
        local memory = "containers[app].resources.limits.memory"
        assert.equal(memory, first(S.looping("app", 137, "OOMKilled")))
        assert.equal("containers[app].image", first(S.looping("app", 1)))
        assert.equal("containers[proxy].image", first(S.looping("proxy", 1)))
    end)
end)

local function image(tag)
    return with_app({ image = tag })
end

local function compared(revision, previous, serving, from, to)
    local told = ("containers[app].image %s>%s"):format(from, to)
    return { revision = revision, previous_revision = previous, serving = serving, told = told }
end

local NOTHING = { revision = S.ABSENT, serving = S.ABSENT, told = "" }

describe("a Deployment's revision", function()
    local a, b, c = set(1, image("a"), 2), set(2, image("b")), set(10, image("c"))
    local done = S.with(web, S.conditions(S.holds("Available")), {
        status = { replicas = 2, updatedReplicas = 2, readyReplicas = 2, availableReplicas = 2 },
    })
    local unseen =
        S.with(web, { metadata = { generation = 2 }, status = { observedGeneration = 1 } })
    S.each(explain, {
        { "is compared with the last that serves", web, a, b, c, compared(10, 1, 2, "a", "c") },
        { "or else the one before", web, set(1, image("a")), b, c, compared(10, 2, 0, "b", "c") },
        { "may be the first", web, c, S.with(NOTHING, { revision = 10 }) },
        { "is not given once it is done", done, a, b, NOTHING },
        { "is not given before its controller has seen the spec", unseen, a, b, NOTHING },
    })

    describe("whose volume is held", function()
        local function hint(holder, ...)
            local pod = S.pod(
                "web-2-x",
                "Pending",
                { S.waiting("main", "ContainerCreating") },
                S.owned_by(b)
            )
            local words = 'Multi-Attach error for volume "v" Volume is already used by pod(s) '
            local event = S.event(pod, "FailedAttachVolume", words .. holder)
            return explain(S.with(web, ...), a, b, pod, event).hint
        end

        it("by an old pod is told to recreate", function()
            assert.matches("to Recreate", hint("web-1-y"))
        end)

        it("by any other is not", function()
            assert.not_matches("Recreate", hint("web-2-y"))
            assert.not_matches("Recreate", hint("backup-y"))
        end)
    end)

    it("does not say that all serve the previous one, unless they do", function()
        local objects = { web, a, set(2, image("b"), 1), c }
        local dump = assert(ks.snapshot({ text = json.encode(objects), now = S.NOW }))
        local report = assert(ks.render(assert(dump:report()), "table"))
        assert.matches("revision 10; 3 older pods still serve", report)
    end)

    it("clears a probe's port on which the older one is ready", function()
        local function field(before)
            local after = with_app({ image = "b", readinessProbe = { httpGet = { port = 90 } } })
            local new = set(2, after)
            local pod = S.pod("p", "Running", { S.running("app") }, S.owned_by(new), after)
            local words = "Readiness probe failed: connection refused"
            local event = S.event(pod, "Unhealthy", words, 5, "app")
            return explain(web, set(1, with_app(before), 2), new, pod, event).field
        end
        assert.equal("90", field({}).value)
        assert.is_nil(field({ readinessProbe = { httpGet = { port = 90 } } }))
    end)
end)

describe("the revision of", function()
    local function revision(owner, number, hash, tag, ...)
        local data = { spec = { template = S.with(image(tag), { ["$patch"] = "replace" }) } }
        local fields = { apiVersion = "apps/v1", revision = number, data = data }
        return S.object("ControllerRevision", "db-" .. hash, S.owned_by(owner), fields, ...)
    end
    local function hashed(hash)
        return S.labelled({ ["controller-revision-hash"] = hash })
    end
    local function ready(owner, name, hash)
        return S.starting_pod(name, owner, hashed(hash), S.conditions(S.holds("Ready")))
    end
    local SEEN = { metadata = { generation = 3 }, status = { observedGeneration = 3 } }
    local db = S.object("StatefulSet", "db", SEEN, { status = { updateRevision = "db-c" } })
    local agent = S.object("DaemonSet", "db", SEEN, { status = { desiredNumberScheduled = 2 } })
    S.each(explain, {
        {
            "a StatefulSet is that which its status names",
            db,
            revision(db, 1, "a", "a"),
            revision(db, 2, "b", "b"),
            revision(db, 3, "c", "c"),
            ready(db, "db-0", "db-a"),
            ready(db, "db-1", "db-c"),
            compared(3, 1, 1, "a", "c"),
        },
        {
            "a StatefulSet is unknown without ControllerRevisions, but what serves is not",
            db,
            ready(db, "db-0", "db-a"),
            S.with(NOTHING, { serving = 1 }),
        },
        {
            "a DaemonSet is its highest, also after a rollback",
            agent,
            revision(agent, 3, "a", "a", hashed("a")),
            revision(agent, 2, "b", "b", hashed("b")),
            ready(agent, "db-x", "b"),
            S.pulling_pod("db-y", agent, hashed("a")),
            compared(3, 2, 1, "b", "a"),
        },
    })
end)
