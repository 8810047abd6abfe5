local S = require("spec.rules.samples")
local ks = require("kubestatus")

local ABSENT, holds, fails = S.ABSENT, S.holds, S.fails

local function object(group, kind, status, ...)
    local version = group == "" and "v1" or group .. "/v1"
    return S.object(kind, "x", { apiVersion = version, status = status }, ...)
end

local function with(...)
    return { conditions = { ... } }
end

local function unknown(condition_type, reason)
    return { type = condition_type, status = "Unknown", reason = reason }
end

-- These make the statuses of something under way, failed and done.
local function by_condition(condition_type, failure_reason)
    return {
        with(unknown(condition_type, "Pending")),
        with(fails(condition_type, failure_reason)),
        with(holds(condition_type)),
    }
end

local function by_field(key, busy, failed, done)
    return { { [key] = busy }, failed and { [key] = failed } or false, { [key] = done } }
end

local function by_outcome(success)
    return { with(holds("Running")), with(holds("Failed", "Restarting")), with(holds(success)) }
end

local function within(wrap, statuses)
    return { wrap(statuses[1]), wrap(statuses[2]), wrap(statuses[3]) }
end

local function under(key, statuses)
    return within(function(status)
        return { [key] = status }
    end, statuses)
end

local function listed_in(key, statuses)
    return within(function(status)
        return { [key] = { status } }
    end, statuses)
end

local function gateway(...)
    return S.with(with(holds("Accepted"), holds("Programmed")), { listeners = { with(...) } })
end

local function application(health, sync, more)
    return S.with({ health = { status = health }, sync = { status = sync } }, more)
end

local GATEWAY, ARGO, CAPI = "gateway.networking.k8s.io", "argoproj.io", "cluster.x-k8s.io"
local CNPG, OLM, FLUX = "postgresql.cnpg.io", "operators.coreos.com", ".toolkit.fluxcd.io"
local READY = by_condition("Ready", "NotOwned")
local READY_BY_REASON = by_condition("Ready", "InternalError")
local ACME = by_field("state", "ready", "invalid", "valid")
local TEKTON = by_condition("Succeeded", "StoppedRunFinally")
local MANAGED = { spec = { forProvider = { region = "north" } } }
local OCI = { spec = { type = "oci" } }
local SYNCED = {
    with(fails("Ready", "Creating"), holds("Synced")),
    with(holds("Ready"), fails("Synced", "ReconcileError")),
    with(holds("Ready"), holds("Synced")),
}
local STRIMZI =
    { with(holds("NotReady", "Creating")), with(holds("NotReady", "KafkaException")), READY[3] }
local SNAPSHOT =
    { { readyToUse = false }, { error = { message = "no such class" } }, { readyToUse = true } }
local HEALTHY_POSTGRES = "Cluster in healthy state"

-- A group, its kinds, and their statuses. The second is false for a kind that cannot say it failed.
-- stylua: ignore
local KINDS = {
    { "storage.k8s.io", "VolumeAttachment",
        { { attached = false }, { attached = false, attachError = { message = "in use" } },
        { attached = true } } },
    { "networking.k8s.io", "ServiceCIDR", READY_BY_REASON },
    { "storagemigration.k8s.io", "StorageVersionMigration", by_outcome("Succeeded"), run = true },
    { GATEWAY, "GatewayClass", by_condition("Accepted", "InvalidParameters") },
    { GATEWAY, "Gateway ListenerSet", {
        with(holds("Accepted"), fails("Programmed", "AddressNotAssigned")),
        gateway(fails("ResolvedRefs", "InvalidCertificateRef")),
        gateway(holds("Programmed"), fails("Conflicted", "NoConflicts")) } },
    { "gateway.networking.x-k8s.io", "XListenerSet", {
        with(holds("Accepted"), unknown("Programmed", "Pending")),
        gateway(holds("Conflicted", "ListenerConflict")),
        gateway(holds("Programmed")) } },
    { GATEWAY, "HTTPRoute GRPCRoute TLSRoute TCPRoute UDPRoute",
        listed_in("parents", by_condition("Accepted", "NoMatchingParent")) },
    { GATEWAY, "BackendTLSPolicy", listed_in("ancestors", by_condition("Accepted", "Conflicted")) },
    { "cert-manager.io", "Issuer ClusterIssuer", READY },
    { "cert-manager.io", "Certificate", {
        with(fails("Ready", "DoesNotExist"), holds("Issuing", "DoesNotExist")),
        with(fails("Ready", "DoesNotExist"), fails("Issuing", "Failed")),
        READY[3] } },
    { "cert-manager.io", "CertificateRequest",
        { with(fails("Ready", "Pending")), with(holds("Denied")), READY[3] }, run = true },
    { "acme.cert-manager.io", "Order Challenge", ACME, run = true },
    { "source" .. FLUX, "GitRepository OCIRepository Bucket HelmRepository HelmChart", READY },
    { "kustomize" .. FLUX, "Kustomization",
        { with(fails("Ready", "DependencyNotReady")), READY[2], READY[3] } },
    { "helm" .. FLUX, "HelmRelease", READY },
    { "notification" .. FLUX, "Receiver", READY },
    { "image" .. FLUX, "ImageRepository ImagePolicy ImageUpdateAutomation", READY },
    { "notification" .. FLUX, "Alert Provider", READY, may_be_blank = true },
    { "source" .. FLUX, "HelmRepository", READY, more = OCI, may_be_blank = true },
    { ARGO, "Rollout", by_field("phase", "Progressing", "Degraded", "Healthy") },
    { ARGO, "AnalysisRun Experiment", by_field("phase", "Running", "Inconclusive", "Successful"),
        run = true },
    { ARGO, "Workflow", by_field("phase", "Running", "Error", "Succeeded"), run = true },
    { ARGO, "CronWorkflow", { false, with(holds("SpecError")), { lastScheduledTime = S.ago(60) } },
        may_be_blank = true },
    { ARGO, "Application", {
        application("Healthy", "OutOfSync"), application("Degraded", "Synced"),
        application("Healthy", "Synced") } },
    { ARGO, "ApplicationSet", {
        with(holds("ResourcesUpToDate"), holds("RolloutProgressing")),
        with(holds("ErrorOccurred")),
        with(holds("ResourcesUpToDate"), fails("ErrorOccurred")) } },
    { "tekton.dev", "PipelineRun TaskRun CustomRun", TEKTON, run = true },
    { "serving.knative.dev", "Service Configuration Revision Route DomainMapping", READY },
    { "eventing.knative.dev", "Broker Trigger", READY },
    { "operator.knative.dev", "KnativeServing KnativeEventing",
        { with(fails("Ready", "NotReady")), with(fails("Ready", "Error")), READY[3] } },
    { "apiextensions.crossplane.io", "CompositionRevision",
        by_condition("ValidPipeline", "MissingCapabilities"),
        may_be_blank = true },
    { "apiextensions.crossplane.io", "CompositeResourceDefinition",
        { with(holds("Established"), unknown("Offered")), false, with(holds("Established")) } },
    { "pkg.crossplane.io", "Provider Configuration Function", {
        with(fails("Installed", "UnpackingPackage")),
        with(holds("Installed"), fails("Healthy", "UnhealthyPackageRevision")),
        with(holds("Installed"), holds("Healthy")) } },
    { "pkg.crossplane.io", "ConfigurationRevision",
        by_condition("RevisionHealthy", "UnhealthyPackageRevision") },
    { "pkg.crossplane.io", "ProviderRevision FunctionRevision", {
        with(holds("RevisionHealthy")),
        with(holds("RevisionHealthy"), fails("RuntimeHealthy", "UnhealthyPackageRevision")),
        with(holds("RevisionHealthy"), holds("RuntimeHealthy")) } },
    { "pkg.crossplane.io", "FunctionRevision",
        by_condition("Healthy", "UnhealthyPackageRevision") },
    { "helm.crossplane.io", "Release", SYNCED, more = MANAGED },
    { "s3.aws.upbound.io", "Bucket", SYNCED, more = MANAGED },
    { "helm.crossplane.io", "ProviderConfig", READY_BY_REASON, may_be_blank = true },
    { "aws.upbound.io", "ProviderConfig", READY_BY_REASON, may_be_blank = true },
    { "kafka.strimzi.io", "Kafka KafkaConnect KafkaConnector KafkaTopic KafkaUser", STRIMZI },
    { "kafka.strimzi.io", "KafkaTopic", {
        S.with(with(holds("Ready")), { replicasChange = { state = "ongoing" } }),
        S.with(with(holds("Ready")), { replicasChange = { state = "pending", message = "no" } }),
        with(holds("Unmanaged")) } },
    { "kafka.strimzi.io", "KafkaTopic", by_condition("Ready", "TimeoutException") },
    { "kafka.strimzi.io", "KafkaRebalance",
        { with(holds("ProposalReady")), STRIMZI[2], STRIMZI[3] } },
    { CNPG, "Cluster",
        by_field("phase", "Failing over", "Unable to create required cluster objects",
        HEALTHY_POSTGRES) },
    { CNPG, "Backup", by_field("phase", "running", "failed", "completed"), run = true },
    { CNPG, "Database Publication Subscription",
        { false, { applied = false }, { applied = true } } },
    { "sparkoperator.k8s.io", "SparkApplication",
        under("applicationState", by_field("state", "SUBMISSION_FAILED", "FAILED", "COMPLETED")),
        run = true },
    { "sparkoperator.k8s.io", "ScheduledSparkApplication",
        by_field("scheduleState", "Validating", "FailedValidation", "Scheduled") },
    { "kubeflow.org", "TFJob PyTorchJob MPIJob XGBoostJob", by_outcome("Succeeded"), run = true },
    { "trainer.kubeflow.org", "TrainJob", by_outcome("Complete"), run = true },
    { "jobset.x-k8s.io", "JobSet", by_outcome("Completed"), run = true },
    { "ray.io", "RayCluster",
        { with(fails("HeadPodReady", "ContainersNotReady")), with(holds("ReplicaFailure")),
        { state = "ready" } } },
    { "ray.io", "RayJob", {
        { jobDeploymentStatus = "Retrying", jobStatus = "FAILED" },
        { jobDeploymentStatus = "Failed", jobStatus = "FAILED" },
        { jobDeploymentStatus = "Complete", jobStatus = "SUCCEEDED" } }, run = true },
    { "ray.io", "RayService", {
        S.with({ serviceStatus = "Running" }, with(holds("UpgradeInProgress"))),
        with(fails("Ready", "InitializingTimeout")),
        { serviceStatus = "Running" } } },
    { "keda.sh", "ScaledObject ScaledJob",
        { READY[1], READY[2], with(holds("Ready"), fails("Active")) } },
    { "external-secrets.io", "ExternalSecret PushSecret SecretStore ClusterSecretStore", READY },
    { "external-secrets.io", "ExternalSecret",
        { with(holds("Ready", "SecretMissing")), false, with(holds("Ready", "SecretSynced")) } },
    { "monitoring.coreos.com", "ServiceMonitor PodMonitor PrometheusRule",
        listed_in("bindings", by_condition("Accepted", "InvalidConfiguration")),
        may_be_blank = true },
    { "external-secrets.io", "ClusterExternalSecret ClusterPushSecret", by_condition("Ready") },
    { "monitoring.coreos.com", "Prometheus PrometheusAgent Alertmanager ThanosRuler", {
        with({ type = "Available", status = "Degraded", reason = "SomePodsNotReady" }),
        with(holds("Available"), fails("Reconciled", "ReconciliationFailed")),
        with(holds("Available"), holds("Reconciled")) } },
    { CAPI, "Cluster",
        { { phase = "Provisioned" }, { phase = "Failed" }, with(holds("Available")) } },
    { CAPI, "Cluster MachineSet", READY_BY_REASON },
    { CAPI, "Machine", by_field("phase", "Provisioned", "Failed", "Running") },
    { CAPI, "MachineDeployment MachinePool", by_field("phase", "ScalingUp", "Failed", "Running") },
    { CAPI, "MachineSet", by_condition("MachinesReady", "InternalError") },
    { "controlplane." .. CAPI, "KubeadmControlPlane",
        { with(holds("Available"), holds("RollingOut")), { failureMessage = "no etcd" },
        with(holds("Available")) } },
    { OLM, "OperatorGroup",
        { false, with(holds("MultipleOperatorGroup", "MultipleOperatorGroupsFound")),
        { namespaces = { "shop" } } }, may_be_blank = true },
    { OLM, "Subscription", by_field("state", "UpgradePending", "UpgradeFailed", "AtLatestKnown") },
    { OLM, "ClusterServiceVersion", by_field("phase", "InstallReady", "Failed", "Succeeded") },
    { OLM, "InstallPlan", by_field("phase", "RequiresApproval", "Failed", "Complete"), run = true },
    { OLM, "CatalogSource", {
        { connectionState = { lastObservedState = "CONNECTING" } },
        { reason = "SpecInvalidError" },
        { connectionState = { lastObservedState = "READY" } } } },
    { "elasticsearch.k8s.elastic.co", "Elasticsearch", {
        { phase = "ApplyingChanges", health = "green" },
        { phase = "Ready", health = "red" },
        { phase = "Ready", health = "yellow" } } },
    { "kibana.k8s.elastic.co", "Kibana", by_field("health", "red", false, "green") },
    { "snapshot.storage.k8s.io", "VolumeSnapshot VolumeSnapshotContent", SNAPSHOT },
    { "groupsnapshot.storage.k8s.io", "VolumeGroupSnapshot", SNAPSHOT },
}

local WITHOUT_STATUS = {
    { "", "PodTemplate" },
    { "admissionregistration.k8s.io", "MutatingWebhookConfiguration ValidatingAdmissionPolicy" },
    { "apps", "ControllerRevision" },
    { "certificates.k8s.io", "ClusterTrustBundle" },
    { "coordination.k8s.io", "Lease" },
    { "flowcontrol.apiserver.k8s.io", "FlowSchema PriorityLevelConfiguration" },
    { "networking.k8s.io", "IngressClass IPAddress" },
    { "node.k8s.io", "RuntimeClass" },
    { "policy", "PodSecurityPolicy" },
    { "rbac.authorization.k8s.io", "Role ClusterRole RoleBinding ClusterRoleBinding" },
    { "resource.k8s.io", "DeviceClass ResourceClaimTemplate" },
    { "scheduling.k8s.io", "PriorityClass" },
    { "storage.k8s.io", "StorageClass CSIDriver CSINode" },
    { GATEWAY, "ReferenceGrant" },
    { ARGO, "AnalysisTemplate WorkflowTemplate AppProject" },
    { "tekton.dev", "Task Pipeline" },
    { "triggers.tekton.dev", "TriggerBinding TriggerTemplate" },
    { "apiextensions.crossplane.io", "Composition EnvironmentConfig" },
    { "pkg.crossplane.io", "DeploymentRuntimeConfig" },
    { CNPG, "ImageCatalog ScheduledBackup" },
    { "trainer.kubeflow.org", "ClusterTrainingRuntime" },
    { "keda.sh", "TriggerAuthentication" },
    { "generators.external-secrets.io", "Password" },
    { "bootstrap." .. CAPI, "KubeadmConfigTemplate" },
    { "controlplane." .. CAPI, "KubeadmControlPlaneTemplate" },
    { "snapshot.storage.k8s.io", "VolumeSnapshotClass" },
    { "groupsnapshot.storage.k8s.io", "VolumeGroupSnapshotClass" },
}

local function verdict(status, final)
    return { status = status, final = final or false, basis = "rule", warnings = ABSENT }
end

local CURRENT, IN_PROGRESS, FAILED = verdict("Current"), verdict("InProgress"), verdict("Failed")

describe("a known kind", function()
    for _, row in ipairs(KINDS) do
        for kind in row[2]:gmatch("%S+") do
            local cases = {}
            local function add(title, status, wanted)
                if status == false then return end
                cases[#cases + 1] = { title, object(row[1], kind, status, row.more), wanted }
            end
            add("with no status", nil, row.may_be_blank and CURRENT or IN_PROGRESS)
            add("under way", row[3][1], IN_PROGRESS)
            add("failed", row[3][2], verdict("Failed", row.run))
            add("done", row[3][3], verdict("Current", row.run))
            describe(kind .. "." .. row[1], function()
                S.each(ks.status, cases)
            end)
        end
    end

    for _, row in ipairs(WITHOUT_STATUS) do
        for kind in row[2]:gmatch("%S+") do
            S.each(ks.status, { { kind .. " needs no status", object(row[1], kind), CURRENT } })
        end
    end

    local paused = fails("Synced", "ReconcilePaused")
    S.each(ks.status, {
        {
            "an Application's error, which has no status",
            object(
                ARGO,
                "Application",
                application("Healthy", "Unknown", with({ type = "ComparisonError", message = "?" }))
            ),
            { status = "Failed", message = "?" },
        },
        {
            "a suspended Application",
            object(ARGO, "Application", application("Suspended", "Synced")),
            IN_PROGRESS,
        },
        {
            "a Prometheus that is only Reconciled",
            object("monitoring.coreos.com", "Prometheus", with(holds("Reconciled"))),
            IN_PROGRESS,
        },
        {
            "a Subscription that has only looked at its catalogs",
            object(
                OLM,
                "Subscription",
                with(fails("CatalogSourcesUnhealthy", "AllCatalogSourcesHealthy"))
            ),
            IN_PROGRESS,
        },
        {
            "a route whose controller has yet to program it",
            object(
                GATEWAY,
                "HTTPRoute",
                { parents = { with(holds("Accepted"), fails("Programmed", "Pending")) } }
            ),
            IN_PROGRESS,
        },
        { "a paused Rollout", object(ARGO, "Rollout", { phase = "Paused" }), IN_PROGRESS },
        {
            "a RayJob that was stopped",
            object("ray.io", "RayJob", { jobDeploymentStatus = "Complete", jobStatus = "STOPPED" }),
            verdict("Failed", true),
        },
        {
            "a conflicted listener",
            object(GATEWAY, "Gateway", gateway(holds("Conflicted", "HostnameConflict"))),
            FAILED,
        },
        {
            "a database that is short of an instance",
            object(
                CNPG,
                "Cluster",
                { phase = HEALTHY_POSTGRES, instances = 3, readyInstances = 2 }
            ),
            IN_PROGRESS,
        },
        {
            "a managed resource that was paused once it was ready",
            object("s3.aws.upbound.io", "Bucket", with(holds("Ready"), paused), MANAGED),
            { status = "Current" },
        },
        {
            "a managed resource that was paused before then",
            object("s3.aws.upbound.io", "Bucket", with(paused), MANAGED),
            IN_PROGRESS,
        },
        {
            "what is not a managed resource, in a provider's group",
            object("aws.upbound.io", "StoreConfig"),
            { status = "Current", basis = "none" },
        },
    })

    describe("that calls itself well", function()
        local function issued(issuing, generation)
            local ready = S.with(holds("Ready"), { observedGeneration = 2 })
            local status = with(ready, S.with(issuing, { observedGeneration = generation }))
            return object(
                "cert-manager.io",
                "Certificate",
                status,
                { metadata = { generation = 2 } }
            )
        end
        local function postgres(...)
            return object(CNPG, "Cluster", S.with({ phase = HEALTHY_POSTGRES, instances = 3 }, ...))
        end
        local function ray(...)
            local status = S.with({ state = "ready", desiredWorkerReplicas = 2 }, ...)
            return object("ray.io", "RayCluster", status)
        end
        local function serving(state)
            local applications = { cart = { status = "RUNNING" }, till = { status = state } }
            return object("ray.io", "RayService", {
                serviceStatus = "Running",
                activeServiceStatus = { applicationStatuses = applications },
            })
        end
        local function sharded(updated)
            local counts = { replicas = 4, availableReplicas = 4, updatedReplicas = updated }
            local spec = { spec = { replicas = 2, shards = 2 } }
            local status = S.with(with(holds("Available")), counts)
            return object("monitoring.coreos.com", "Prometheus", status, spec)
        end
        local function machines(kind, counts)
            local status = S.with({ phase = "Running", readyReplicas = 3 }, counts)
            return object(CAPI, kind, status, { spec = { replicas = 3 } })
        end
        local function kibana(...)
            local status = S.with({ health = "green", count = 1, availableNodes = 1 }, ...)
            return object("kibana.k8s.elastic.co", "Kibana", status)
        end
        local hibernated = with(fails("Ready"), holds("cnpg.io/hibernation", "Hibernated"))
        local suspended =
            with(fails("HeadPodReady", "HeadPodNotFound"), holds("RayClusterSuspended"))

        -- stylua: ignore
        S.each(ks.status, {
            { "a renewal that an approver refused",
                issued(fails("Issuing", "example.com"), 2), FAILED },
            { "a renewal that went through", issued(fails("Issuing", "Issued"), 2), CURRENT },
            { "a Certificate whose bad edit was undone",
                issued(fails("Issuing", "Failed"), 1), CURRENT },
            { "a database with no instance ready", postgres(),
                { status = "InProgress", message = "readyInstances: 0/3" } },
            { "a database with every instance ready", postgres({ readyInstances = 3 }), CURRENT },
            { "a database on its way to hibernation",
                postgres(with(fails("cnpg.io/hibernation", "DeletingPods"))), IN_PROGRESS },
            { "a RayCluster that has lost its workers", ray(), IN_PROGRESS },
            { "a RayCluster with a worker that runs but is not ready",
                ray({ readyWorkerReplicas = 1, availableWorkerReplicas = 2 }), IN_PROGRESS },
            { "a RayCluster of a release that counts no ready workers",
                ray({ availableWorkerReplicas = 2 }), CURRENT },
            { "a RayCluster of a later one, with no worker ready",
                ray({ availableWorkerReplicas = 2, conditions = { holds("HeadPodReady") } }),
                IN_PROGRESS },
            { "a suspended RayCluster", ray({ state = "suspended" }, suspended), IN_PROGRESS },
            { "a RayService that is deploying an application", serving("DEPLOYING"), IN_PROGRESS },
            { "a RayService that could not deploy one", serving("DEPLOY_FAILED"), FAILED },
            { "a RayService whose applications run", serving("RUNNING"), CURRENT },
            { "a Prometheus with half its pods updated", sharded(2), IN_PROGRESS },
            { "a Prometheus with all its pods updated", sharded(4), CURRENT },
            { "a MachineDeployment with an old machine left",
                machines("MachineDeployment", { replicas = 4, updatedReplicas = 3 }), IN_PROGRESS },
            { "a MachineDeployment with none left",
                machines("MachineDeployment", { replicas = 3, updatedReplicas = 3 }), CURRENT },
            { "a MachineDeployment of v1beta2",
                machines("MachineDeployment", { replicas = 3, upToDateReplicas = 3 }), CURRENT },
            { "a MachinePool, which counts no updated machines",
                machines("MachinePool", { replicas = 3 }), CURRENT },
            { "a Kibana whose new pod is not ready", kibana({ count = 2 }), IN_PROGRESS },
            { "a Kibana that awaits its Elasticsearch",
                kibana({ elasticsearchAssociationStatus = "Pending" }), IN_PROGRESS },
            { "a Kibana that cannot have it", kibana({ associationStatus = "Failed" }), FAILED },
            { "a Kibana that has it", kibana({ associationStatus = "Established" }), CURRENT },
        })

        it("warns of a database that hibernates", function()
            local result = ks.status(postgres(hibernated))
            assert.equal("Current", result.status)
            assert.equal("Suspended", S.warnings(result))
        end)
    end)

    describe("whose status is not all there is to it", function()
        local function annotated(key, value)
            return { metadata = { annotations = { [key] = value } } }
        end
        local function rollout(generation, observed)
            local status = { phase = "Healthy", workloadObservedGeneration = observed }
            local note = annotated("rollout.argoproj.io/workload-generation", generation)
            return object(ARGO, "Rollout", status, note)
        end
        local function rebalance(value)
            local note = annotated("strimzi.io/rebalance-template", value)
            return object("kafka.strimzi.io", "KafkaRebalance", nil, note)
        end
        local function revision(state)
            local status = with(
                S.with(holds("RevisionHealthy"), { observedGeneration = 2 }),
                S.with(holds("RuntimeHealthy"), { observedGeneration = 1 })
            )
            local more = { metadata = { generation = 2 }, spec = { desiredState = state } }
            return object("pkg.crossplane.io", "ProviderRevision", status, more)
        end

        -- stylua: ignore
        S.each(ks.status, {
            { "a Rollout whose workload was edited", rollout("4", "3"), IN_PROGRESS },
            { "a Rollout whose workload was made anew", rollout("1", "3"), IN_PROGRESS },
            { "a Rollout that has seen its workload", rollout("4", "4"), CURRENT },
            { "a Rollout that no longer has one", rollout("4"), CURRENT },
            { "a Rollout with an annotation of the wrong type", rollout({ 4 }, "3"), CURRENT },
            { "a KafkaRebalance that is a template", rebalance("true"), CURRENT },
            { "a KafkaRebalance that is not", rebalance("false"), IN_PROGRESS },
            { "a revision that was retired", revision("Inactive"), CURRENT },
            { "a revision that was brought back", revision("Active"), IN_PROGRESS },
        })
    end)

    describe("that is a route", function()
        local function answer(ref, generation, condition)
            local accepted =
                S.with(condition or holds("Accepted"), { observedGeneration = generation or 2 })
            return S.with(with(accepted), { parentRef = ref, controllerName = "example.com/edge" })
        end
        local function route(refs, ...)
            local more = { metadata = { generation = 2 }, spec = { parentRefs = refs } }
            return object(GATEWAY, "HTTPRoute", { parents = { ... } }, more)
        end
        local function awaits(name)
            local message = "Its parent " .. name .. " has not answered yet"
            return { status = "InProgress", message = message }
        end
        local function listener(name)
            return { name = "inner", sectionName = name }
        end
        local inner, outer = { name = "inner" }, { name = "outer" }
        local full = { name = "inner", namespace = "edge", kind = "Gateway" }

        -- stylua: ignore
        S.each(ks.status, {
            { "no parent has answered", route({ inner }), awaits("inner") },
            { "one of two has", route({ inner, outer }, answer(inner)), awaits("outer") },
            { "both have", route({ inner, outer }, answer(outer), answer(inner)), CURRENT },
            { "one has only for an earlier spec",
                route({ inner, outer }, answer(inner), answer(outer, 1)), awaits("outer") },
            { "one that it dropped has",
                route({ inner }, answer(inner), answer(outer, 1)), CURRENT },
            { "one refuses it and one is silent",
                route({ inner, outer }, answer(inner, 2, fails("Accepted", "NoMatchingParent"))),
                FAILED },
            { "one answer serves two listeners",
                route({ listener("http"), listener("https") }, answer(inner)), CURRENT },
            { "the answer says more than the spec", route({ inner }, answer(full)), CURRENT },
            { "the answer says less", route({ full }, answer(inner)), CURRENT },
            { "the answer is from another namespace",
                route({ { name = "inner", namespace = "shop" } }, answer(full)), awaits("inner") },
            { "the answer is from another kind",
                route({ { name = "inner", kind = "Service" } }, answer(full)), awaits("inner") },
            { "the answer's parent is no object", route({ inner }, answer(7)), awaits("inner") },
            { "its parents are no list", route({ first = outer }, answer(inner)), CURRENT },
            { "its parents have no names", route({ 7, { name = 7 } }, answer(inner)), CURRENT },
        })
    end)

    it("leads from a Certificate down to its Challenge", function()
        local waiting = with(fails("Ready", "Pending"))
        local certificate = object("cert-manager.io", "Certificate", waiting)
        local request =
            object("cert-manager.io", "CertificateRequest", waiting, S.owned_by(certificate))
        local acme = "acme.cert-manager.io"
        local order = object(acme, "Order", { state = "pending" }, S.owned_by(request))
        local refused = { state = "invalid", reason = "The token was not served" }
        local challenge = object(acme, "Challenge", refused, S.owned_by(order))
        local diagnosis = S.explain(certificate, request, order, challenge)
        S.expect({ cause = "ReconcileFailed", detail = refused.reason }, diagnosis)
        assert.matches("Order/x Challenge/x", S.chain(diagnosis), 1, true)
    end)
end)
