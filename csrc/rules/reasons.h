/* The reasons that kubestatus itself gives, so that a policy can refuse a mistyped one. */
#ifndef KS_RULES_REASONS_H
#define KS_RULES_REASONS_H

/* clang-format off */
#define KS_REASONS                                                                                 \
    /* of any kind */                                                                              \
    "LatestGenerationNotObserved NoStatus NotApplied Degraded "                                    \
    /* of pods and Jobs */                                                                         \
    "ContainerCrashLooping ContainerFailed ContainerRestarting PodFailed PodNotObserved "          \
    "PodNotScheduled PodPending PodRunningNotReady PodStopped PodUnknown PodUnschedulable "        \
    "ResizeInfeasible ResizeInProgress ResizePending JobFailed JobInProgress "                     \
    /* of kinds with replicas */                                                                   \
    "DeploymentNotAvailable ExtraPods LessAvailable LessCurrent LessLabelled LessReady "           \
    "LessReplicas LessUpdated NoDesiredNumber NoGeneration NoObservedGeneration "                  \
    "PartitionRollout PodRestarting ProgressDeadlineExceeded ReplicaFailure "                      \
    "ReplicaSetNotAvailable RevisionMismatch "                                                     \
    /* of other kinds */                                                                           \
    "Installing NoBackend NoIPAssigned NoIngress NoPodsSelected NoTargetPort NotApproved "         \
    "NotBound NotIssued UpdateRefused VolumeFailed VolumePending WorkloadFailed WorkloadNotDone "  \
    "SecretDeleted "                                                                               \
    /* of a wait */                                                                                \
    "ConditionNotMet ContainerExited Deleted JobNotFinished JustStarted LivenessFailing "          \
    "NotStable PodNotFinished "                                                                    \
    /* warnings */                                                                                 \
    "CannotRun Cordoned LastRunFailed NoAddress NoEndpoints NoMetrics NoPodsWanted NoSignal "      \
    "NodeLost NodePressure OldRevision Outweighed PartlyReady PortMismatch Restarting "            \
    "Kept LeftPending RollbackFailed RolledBack Suspended Unverified"
/* clang-format on */

#endif
