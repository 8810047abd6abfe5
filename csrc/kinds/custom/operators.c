/* The table of known kinds. Each row's facts are from its operator's own API types or manual.
 * The first row that fits an object decides. */
#include "kinds/custom/known.h"

/* clang-format off */
const ks_known_kind ks_known_kinds[] = {
    /* Kubernetes' own. Where one of the first has a status, it is not about being done. */
    {"", "PodTemplate Binding", .has_no_status = true},
    {"admissionregistration.k8s.io", .has_no_status = true},
    {"certificates.k8s.io", "ClusterTrustBundle", .has_no_status = true},
    {"coordination.k8s.io", "Lease LeaseCandidate", .has_no_status = true},
    {"flowcontrol.apiserver.k8s.io", "FlowSchema PriorityLevelConfiguration", .has_no_status = true},
    {"networking.k8s.io", "IngressClass IPAddress", .has_no_status = true},
    {"node.k8s.io", "RuntimeClass", .has_no_status = true},
    {"policy", "PodSecurityPolicy", .has_no_status = true},
    {"rbac.authorization.k8s.io", .has_no_status = true},
    {"resource.k8s.io", "DeviceClass ResourceSlice", .has_no_status = true},
    {"resource.k8s.io", "ResourceClaim ResourceClaimTemplate", .has_no_status = true, .is_referred_to = true},
    {"scheduling.k8s.io", "PriorityClass", .has_no_status = true},
    {"storage.k8s.io", "StorageClass CSIDriver CSINode CSIStorageCapacity VolumeAttributesClass",
        .has_no_status = true},
    {"storage.k8s.io", "VolumeAttachment", .runs_no_pods = true,
        .fields = {{"attached", "True"}, {"attachError.message", .failed = "*"}}},
    {"networking.k8s.io", "ServiceCIDR", .required = "Ready", .runs_no_pods = true},
    {"storagemigration.k8s.io", "StorageVersionMigration", .required = "Succeeded", .failures = "Failed",
        .is_run = true},

    /* No server has this kind. It stands for one revision in Helm's record of a release. */
    {"helm.sh", "Release", .fields = {{"phase", "deployed|superseded", .failed = "failed|RolledBack|Replaced|Uninstalled|LeftPending"}},
        .is_run = true},

    /* Gateway API. A Gateway is not Programmed while it waits for an address, so its reason decides. */
    {"gateway.networking.k8s.io", "ReferenceGrant", .has_no_status = true},
    {"gateway.networking.k8s.io", "GatewayClass", .required = "Accepted", .false_is_failure = true},
    {"gateway.networking.k8s.io", "Gateway ListenerSet", .required = "Accepted Programmed",
        .optional = "ResolvedRefs", .failures = "Conflicted", .parts = "listeners"},
    {"gateway.networking.x-k8s.io", "XListenerSet", .required = "Accepted Programmed",
        .optional = "ResolvedRefs", .failures = "Conflicted", .parts = "listeners"},
    {"gateway.networking.k8s.io", "HTTPRoute GRPCRoute TLSRoute TCPRoute UDPRoute", .required = "Accepted",
        .optional = "ResolvedRefs Programmed", .failures = "PartiallyInvalid", .parts = "parents",
        .has_parents = true, .false_is_failure = true, .runs_no_pods = true},
    {"gateway.networking.k8s.io", "BackendTLSPolicy", .required = "Accepted", .optional = "ResolvedRefs",
        .parts = "ancestors", .false_is_failure = true, .runs_no_pods = true},

    /* cert-manager. Issuing takes its reason from whoever refused the request. */
    {"cert-manager.io", "Issuer ClusterIssuer", .required = "Ready", .false_is_failure = true, .runs_no_pods = true},
    {"cert-manager.io", "Certificate", .required = "Ready", .activities = "Issuing", .success_reason = "Issued",
        .child_kinds = "CertificateRequest", .child_version = "cert-manager.io/v1", .runs_no_pods = true},
    {"cert-manager.io", "CertificateRequest", .required = "Ready", .failures = "Denied InvalidRequest",
        .is_run = true, .child_kinds = "Order", .child_version = "acme.cert-manager.io/v1"},
    {"acme.cert-manager.io", "Order", .fields = {{"state", "valid", .failed = "invalid|expired|errored"}},
        .is_run = true, .child_kinds = "Challenge", .child_version = "acme.cert-manager.io/v1"},
    {"acme.cert-manager.io", "Challenge", .fields = {{"state", "valid", .failed = "invalid|expired|errored"}},
        .is_run = true},

    /* Flux. Only its older releases write a status for the first two. */
    {"notification.toolkit.fluxcd.io", "Alert Provider", .optional = "Ready", .false_is_failure = true,
        .runs_no_pods = true},
    {"source.toolkit.fluxcd.io", "HelmRepository", KS_OF_TYPE_OCI, .optional = "Ready", .false_is_failure = true,
        .runs_no_pods = true},
    {"*.toolkit.fluxcd.io", "GitRepository OCIRepository Bucket HelmRepository HelmChart ExternalArtifact "
        "Kustomization HelmRelease Receiver ImageRepository ImagePolicy ImageUpdateAutomation",
        .required = "Ready", .false_is_failure = true, .runs_no_pods = true,
        .wait_reasons = "DependencyNotReady SourceNotReady NoSourceArtifact",
        .wait_phrases = {"artifact not found", "' is not ready"}},

    /* Argo. A Suspended Application may hold half a rollout, so it is not merely paused. */
    {"argoproj.io", "AnalysisTemplate ClusterAnalysisTemplate WorkflowTemplate ClusterWorkflowTemplate "
        "WorkflowEventBinding AppProject", .has_no_status = true},
    {"argoproj.io", "Rollout", .fields = {{"phase", "Healthy", .failed = "Degraded", .paused = "Paused"}}},
    {"argoproj.io", "AnalysisRun Experiment",
        .fields = {{"phase", "Successful", .failed = "Failed|Error|Inconclusive"}}, .is_run = true},
    {"argoproj.io", "Workflow", .fields = {{"phase", "Succeeded", .failed = "Failed|Error"}}, .is_run = true},
    {"argoproj.io", "CronWorkflow", .failures = "SpecError SubmissionError"},
    {"argoproj.io", "Application", .failures = "InvalidSpecError ComparisonError SyncError UnknownError",
        .runs_no_pods = true,
        .fields = {{"health.status", "Healthy", .failed = "Degraded"}, {"sync.status", "Synced"},
                   {"operationState.phase", .failed = "Failed|Error", .busy = "Running|Terminating"}}},
    {"argoproj.io", "ApplicationSet", .required = "ResourcesUpToDate", .failures = "ErrorOccurred",
        .activities = "RolloutProgressing", .runs_no_pods = true,
        .delegates = true, .child_kinds = "Application", .child_version = "argoproj.io/"},

    /* Tekton */
    {"tekton.dev", "Task ClusterTask Pipeline StepAction VerificationPolicy", .has_no_status = true},
    {"triggers.tekton.dev", "Trigger TriggerBinding ClusterTriggerBinding TriggerTemplate", .has_no_status = true},
    {"tekton.dev", "PipelineRun", .required = "Succeeded", .false_is_failure = true, .is_run = true,
        .child_kinds = "TaskRun", .child_version = "tekton.dev/v1"},
    {"tekton.dev", "TaskRun CustomRun", .required = "Succeeded", .false_is_failure = true, .is_run = true},

    /* Knative */
    {"*.knative.dev", "Service Configuration Revision Route DomainMapping Broker Trigger Channel InMemoryChannel "
        "Subscription Sequence Parallel ApiServerSource ContainerSource PingSource SinkBinding "
        "KnativeServing KnativeEventing", .required = "Ready", .false_is_failure = true},

    /* Crossplane. Its providers' groups also hold configuration, which has no forProvider.
     * Nothing updates RuntimeHealthy once a revision is inactive. */
    {"apiextensions.crossplane.io", "Composition EnvironmentConfig", .has_no_status = true},
    {"apiextensions.crossplane.io", "CompositionRevision", .optional = "ValidPipeline", .runs_no_pods = true},
    {"apiextensions.crossplane.io", "CompositeResourceDefinition", .required = "Established", .optional = "Offered",
        .runs_no_pods = true},
    {"pkg.crossplane.io", "DeploymentRuntimeConfig ControllerConfig ImageConfig", .has_no_status = true},
    {"pkg.crossplane.io", "Provider Configuration Function", .required = "Installed Healthy"},
    {"pkg.crossplane.io", "ConfigurationRevision", .required = "RevisionHealthy|Healthy"},
    {"pkg.crossplane.io", "ProviderRevision FunctionRevision", KS_INACTIVE, .required = "RevisionHealthy|Healthy"},
    {"pkg.crossplane.io", "ProviderRevision FunctionRevision",
        .required = "RevisionHealthy|Healthy RuntimeHealthy|Healthy"},
    {"*.crossplane.io", NULL, KS_FOR_A_PROVIDER, .required = "Ready Synced",
        .optional = "LastAsyncOperation AsyncOperation", .pause_reasons = "ReconcilePaused", .runs_no_pods = true},
    {"*.upbound.io", NULL, KS_FOR_A_PROVIDER, .required = "Ready Synced",
        .optional = "LastAsyncOperation AsyncOperation", .pause_reasons = "ReconcilePaused", .runs_no_pods = true},
    /* A few providers check their credentials, and say so. */
    {"*.crossplane.io", "ProviderConfig ClusterProviderConfig ProviderConfigUsage", .optional = "Ready",
        .runs_no_pods = true},
    {"*.upbound.io", "ProviderConfig ClusterProviderConfig ProviderConfigUsage", .optional = "Ready",
        .runs_no_pods = true},

    /* Strimzi. A KafkaNodePool is never called Ready, so it has no row. A KafkaTopic stays Ready while
     * its replicas are changed, and when that fails. */
    {"kafka.strimzi.io", "Kafka KafkaConnect KafkaConnector KafkaMirrorMaker2 KafkaBridge KafkaUser",
        .required = "Ready", .failures = "NotReady", .pauses = "ReconciliationPaused"},
    {"kafka.strimzi.io", "KafkaTopic", .required = "Ready|Unmanaged", .failures = "NotReady",
        .pauses = "ReconciliationPaused", .false_is_failure = true,
        .fields = {{"replicasChange.state", .busy = "*"}, {"replicasChange.message", .failed = "*"}}},
    {"kafka.strimzi.io", "KafkaRebalance", KS_REBALANCE_TEMPLATE, .has_no_status = true},
    {"kafka.strimzi.io", "KafkaRebalance", .required = "Ready", .failures = "NotReady",
        .activities = "PendingProposal Rebalancing", .pauses = "ProposalReady Stopped ReconciliationPaused"},

    /* CloudNativePG. A Cluster that hibernates keeps its healthy phase. */
    {"postgresql.cnpg.io", "ImageCatalog ClusterImageCatalog ScheduledBackup", .has_no_status = true},
    {"postgresql.cnpg.io", "Cluster", .optional = "Ready", .hibernation = "cnpg.io/hibernation",
        .tally = {"readyInstances", "instances"},
        .fields = {{"phase", "Cluster in healthy state", .failed =
            "Cluster is unrecoverable and needs manual intervention|"
            "Cluster is in an unrecoverable state, needs manual intervention|"
            "Cluster cannot proceed to reconciliation due to an unknown plugin being required|"
            "Cluster cannot proceed to reconciliation due to an error while interacting with plugins|"
            "Cluster cannot execute instance online upgrade due to missing architecture binary|"
            "Cluster has incomplete or invalid image catalog|"
            "Unable to create required cluster objects"}}},
    {"postgresql.cnpg.io", "Backup", .fields = {{"phase", "completed", .failed = "failed"}}, .is_run = true},
    {"postgresql.cnpg.io", "Database Publication Subscription", .fields = {{"applied", "True", .failed = "False"}}},

    /* Spark. SUBMISSION_FAILED and FAILING may be retried. */
    {"sparkoperator.k8s.io", "SparkApplication", .is_run = true,
        .fields = {{"applicationState.state", "COMPLETED", .failed = "FAILED", .paused = "SUSPENDED"}}},
    {"sparkoperator.k8s.io", "ScheduledSparkApplication",
        .fields = {{"scheduleState", "Scheduled", .failed = "FailedValidation"}}},

    /* Kubeflow training */
    {"kubeflow.org", "TFJob PyTorchJob MPIJob XGBoostJob PaddleJob JAXJob MXJob", .required = "Succeeded",
        .failures = "Failed", .pauses = "Suspended", .is_run = true},
    {"trainer.kubeflow.org", "TrainingRuntime ClusterTrainingRuntime", .has_no_status = true},
    {"trainer.kubeflow.org", "TrainJob", .required = "Complete", .failures = "Failed", .pauses = "Suspended",
        .is_run = true},

    /* JobSet */
    {"jobset.x-k8s.io", "JobSet", .required = "Completed", .failures = "Failed", .pauses = "Suspended",
        .is_run = true},

    /* Ray. A FAILED job may be retried, and a STOPPED one is called Complete. A cluster stays ready
     * whatever becomes of its workers, and a service Running while any endpoint is left. */
    {"ray.io", "RayCluster", .optional = "HeadPodReady RayClusterProvisioned", .failures = "ReplicaFailure",
        .activities = "RayClusterSuspending", .hibernation = "RayClusterSuspended",
        .fields = {{"state", "ready", .failed = "failed", .paused = "suspended"}},
        .tally = {"readyWorkerReplicas|availableWorkerReplicas", "desiredWorkerReplicas", .sign = "conditions"}},
    {"ray.io", "RayJob", .is_run = true,
        .fields = {{"jobDeploymentStatus", "Complete", .failed = "Failed|ValidationFailed", .paused = "Suspended"},
                   {"jobStatus", .failed = "STOPPED", .busy = "FAILED"}}},
    {"ray.io", "RayService", .optional = "Ready", .activities = "UpgradeInProgress",
        .fields = {{"serviceStatus", "Running"},
                   {"status", .failed = "DEPLOY_FAILED|UNHEALTHY", .busy = "NOT_STARTED|DEPLOYING|DELETING",
                    .each = "activeServiceStatus.applicationStatuses"}}},

    /* KEDA. Active only says whether there is load. */
    {"keda.sh", "TriggerAuthentication ClusterTriggerAuthentication", .has_no_status = true},
    {"keda.sh", "ScaledObject ScaledJob", .required = "Ready", .failures = "Fallback", .pauses = "Paused",
        .false_is_failure = true, .wait_reasons = "HPAMetricsUnavailable"},

    /* External Secrets. One is called Ready while the Secret that it should merge into does not exist,
     * and after its deletionPolicy has removed that. */
    {"generators.external-secrets.io", .has_no_status = true},
    {"external-secrets.io", "ExternalSecret", .required = "Ready", .false_is_failure = true, .runs_no_pods = true,
        .fields = {{"reason", .busy = "SecretMissing|SecretDeleted", .each = "conditions"}}},
    {"external-secrets.io", "PushSecret SecretStore ClusterSecretStore", .required = "Ready",
        .false_is_failure = true, .runs_no_pods = true},
    {"external-secrets.io", "ClusterExternalSecret", .required = "Ready", .false_is_failure = true,
        .runs_no_pods = true, .delegates = true, .child_kinds = "ExternalSecret",
        .child_version = "external-secrets.io/"},
    {"external-secrets.io", "ClusterPushSecret", .required = "Ready", .false_is_failure = true,
        .runs_no_pods = true, .delegates = true, .child_kinds = "PushSecret",
        .child_version = "external-secrets.io/"},

    /* Prometheus operator. Only its newer releases may write a status for the first row. The spec counts
     * one shard's replicas, and the status those of all. */
    {"monitoring.coreos.com", "ServiceMonitor PodMonitor Probe ScrapeConfig PrometheusRule AlertmanagerConfig",
        .optional = "Accepted", .parts = "bindings", .false_is_failure = true, .runs_no_pods = true},
    {"monitoring.coreos.com", "PrometheusAgent", KS_AS_A_DAEMON_SET, .may_lack_status = true},
    {"monitoring.coreos.com", "Prometheus PrometheusAgent Alertmanager ThanosRuler", .required = "Available",
        .optional = "Reconciled", .counts_replicas = true, .tally = {"updatedReplicas", "replicas"}},

    /* Cluster API. What v1beta1 sums up as Ready, v1beta2 mostly calls Available. A Cluster is Provisioned
     * before it has any machines, and a MachinePool has no such condition in v1beta2. In v1beta1 a
     * MachineDeployment is Running once enough machines are ready, be they old or new. */
    {"bootstrap.cluster.x-k8s.io", "KubeadmConfigTemplate", .has_no_status = true},
    {"controlplane.cluster.x-k8s.io", "KubeadmControlPlaneTemplate", .has_no_status = true},
    {"cluster.x-k8s.io", "Cluster", .required = "Ready|Available", .optional = "TopologyReconciled",
        .delegates = true, .child_kinds = "MachineDeployment MachinePool Machine",
        .child_version = "cluster.x-k8s.io/",
        .activities = "RollingOut ScalingUp ScalingDown Remediating", .pauses = "Paused",
        .fields = {{"failureMessage", .failed = "*"}, {"phase", .failed = "Failed", .busy = "Pending|Provisioning"}}},
    {"cluster.x-k8s.io", "Machine", .optional = "Ready", .pauses = "Paused",
        .fields = {{"phase", "Running", .failed = "Failed"}}},
    {"cluster.x-k8s.io", "MachineDeployment", .optional = "Ready Available",
        .activities = "RollingOut ScalingUp ScalingDown Remediating", .pauses = "Paused",
        .fields = {{"phase", "Running", .failed = "Failed"}}, .counts_replicas = true,
        .tally = {"updatedReplicas|upToDateReplicas", "replicas"}},
    {"cluster.x-k8s.io", "MachinePool", .optional = "Ready Available",
        .activities = "RollingOut ScalingUp ScalingDown Remediating", .pauses = "Paused",
        .fields = {{"phase", "Running", .failed = "Failed"}}, .counts_replicas = true},
    {"controlplane.cluster.x-k8s.io", "KubeadmControlPlane", .required = "Ready|Available",
        .activities = "RollingOut ScalingUp ScalingDown Remediating", .pauses = "Paused",
        .fields = {{"failureMessage", .failed = "*"}}, .counts_replicas = true},
    {"cluster.x-k8s.io", "MachineSet", .required = "Ready|MachinesReady",
        .activities = "ScalingUp ScalingDown Remediating", .pauses = "Paused",
        .fields = {{"failureMessage", .failed = "*"}}, .counts_replicas = true},

    /* OLM. A failed ClusterServiceVersion is tried again. */
    {"operators.coreos.com", "OperatorGroup", .failures = "MultipleOperatorGroup OperatorGroupServiceAccount",
        .runs_no_pods = true},
    {"operators.coreos.com", "Subscription", .failures = "ResolutionFailed InstallPlanFailed BundleUnpackFailed",
        .activities = "InstallPlanPending BundleUnpacking", .delegates = true,
        .child_kinds = "ClusterServiceVersion", .child_version = "operators.coreos.com/", .child_name = "installedCSV",
        .fields = {{"state", "AtLatestKnown", .failed = "UpgradeFailed"}}},
    {"operators.coreos.com", "ClusterServiceVersion", .fields = {{"phase", "Succeeded", .failed = "Failed"}},
        .is_referred_to = true},
    {"operators.coreos.com", "InstallPlan", .is_run = true,
        .fields = {{"phase", "Complete", .failed = "Failed", .paused = "RequiresApproval"}}},
    {"operators.coreos.com", "CatalogSource", .fields = {{"connectionState.lastObservedState", "READY"},
        {"reason", .failed = "SpecInvalidError|ConfigMapError|RegistryServerError"}}},

    /* Elastic. One node is yellow for good, having nowhere to put replicas. The others start red, and
     * those with a Deployment are green while it is Available, as it is all through a rollout. */
    {"elasticsearch.k8s.elastic.co", "Elasticsearch",
        .fields = {{"phase", "Ready", .failed = "Invalid|Stalled"}, {"health", "green|yellow", .failed = "red"}}},
    {"*.k8s.elastic.co", "Kibana ApmServer EnterpriseSearch ElasticMapsServer Beat Agent",
        .fields = {{"health", "green"}, {"associationStatus", .failed = "Failed", .busy = "Pending"},
                   {"elasticsearchAssociationStatus", .failed = "Failed", .busy = "Pending"}},
        .tally = {"availableNodes", "count"}},

    /* Volume snapshots. Their controller retries after an error. */
    {"snapshot.storage.k8s.io", "VolumeSnapshotClass", .has_no_status = true},
    {"groupsnapshot.storage.k8s.io", "VolumeGroupSnapshotClass", .has_no_status = true},
    {"*.storage.k8s.io", "VolumeSnapshot VolumeSnapshotContent VolumeGroupSnapshot VolumeGroupSnapshotContent",
        .fields = {{"readyToUse", "True"}, {"error.message", .failed = "*"}}, .runs_no_pods = true},

    /* Configuration that gets a status only in special cases, or has a column for one that never comes. */
    {"networking.istio.io", .may_lack_status = true},
    {"security.istio.io", .may_lack_status = true},
    {"telemetry.istio.io", .may_lack_status = true},
    {"extensions.istio.io", .may_lack_status = true},
    {"configuration.konghq.com", "KongPlugin KongClusterPlugin", .may_lack_status = true},
    {0},
};
/* clang-format on */
