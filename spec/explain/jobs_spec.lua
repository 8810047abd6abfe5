local S = require("spec.rules.samples")

local ABSENT, holds, conditions, event = S.ABSENT, S.holds, S.conditions, S.event
local NONE = { cause = ABSENT, pod = ABSENT, evidence = ABSENT }
local QUOTA = 'pods "x" is forbidden: exceeded quota: compute'

local explain, failed = S.explain, S.failed_pod
local looping, pulling, starting = S.looping_pod, S.pulling_pod, S.starting_pod

describe("explain, for a Job,", function()
    local job = S.object("Job", "j")
    local function ended(condition_type, reason)
        return S.with(job, conditions(holds(condition_type, reason, "the Job's words", 50)))
    end
    local gave_up, late =
        ended("Failed", "BackoffLimitExceeded"), ended("Failed", "DeadlineExceeded")
    local suspend, refusal = { spec = { suspend = true } }, event(job, "FailedCreate", QUOTA, 60)
    local first, last = failed("z", job, 1, 300, S.created(400)), failed("a", job, 2, 100)
    local rejected =
        S.pod("r", "Failed", nil, S.owned_by(job), { status = { reason = "OutOfcpu" } })
    local DEADLINE =
        { cause = "DeadlineExceeded", fault = "workload", pod = ABSENT, since = S.NOW - 50 }

    S.each(explain, {
        {
            "blames the last pod to finish",
            gave_up,
            last,
            first,
            { pod = "a", exit_code = 2, in_job = true },
        },
        {
            "dates a pod that never ran by its creation",
            gave_up,
            last,
            S.with(rejected, S.created(70)),
            { pod = "r" },
        },
        {
            "knows the cause from FailureTarget on",
            ended("FailureTarget", "PodFailurePolicy"),
            last,
            starting("b", job),
            { status = "InProgress", final = false, pod = "a" },
        },
        {
            "spares a pod that it stopped itself",
            gave_up,
            last,
            failed("b", job, 143, 40, S.DELETING),
            { pod = "a" },
        },
        {
            "blames a looping pod that it deleted",
            gave_up,
            looping("b", job, S.DELETING),
            { cause = "CrashLoop" },
        },
        {
            "says Unknown once the pods are gone",
            gave_up,
            { cause = "Unknown", detail = "the Job's words" },
        },
        {
            "ignores an earlier Job's pods",
            S.with(job, { metadata = { uid = "later" } }),
            last,
            NONE,
        },
        { "ignores a failure while a retry runs", job, last, starting("b", job), NONE },
        {
            "blames the retry that is in trouble",
            job,
            last,
            pulling("b", job),
            { cause = "ImagePull" },
        },
        {
            "blames the last failure between retries",
            job,
            first,
            last,
            { status = "InProgress", pod = "a" },
        },
        { "blames nothing once it has succeeded", ended("SuccessCriteriaMet"), last, NONE },
        { "puts a suspension first", S.with(job, suspend), last, refusal, { cause = "Suspended" } },
        {
            "ignores a suspension after the end",
            S.with(gave_up, suspend),
            last,
            { cause = "AppError" },
        },
        {
            "blames a deadline on a pod that never started",
            late,
            pulling("b", job),
            { cause = "ImagePull" },
        },
        {
            "does so while that pod is deleted",
            late,
            pulling("b", job, S.DELETING),
            { cause = "ImagePull" },
        },
        { "blames no pod that ran for the deadline", late, last, looping("b", job), DEADLINE },
        {
            "blames no replaced pod for it",
            late,
            rejected,
            starting("b", job, S.created(90)),
            DEADLINE,
        },
        {
            "blames a refusal after the newest pod",
            job,
            last,
            refusal,
            { cause = "QuotaExceeded", detail = QUOTA },
        },
        {
            "forgets a refusal before it",
            job,
            S.with(last, S.created(60)),
            refusal,
            { cause = "AppError" },
        },
        { "forgets a refusal when no pod is lacking", job, starting("b", job), refusal, NONE },
        {
            "wants as many pods as its parallelism",
            S.with(job, { spec = { parallelism = 2 } }),
            starting("b", job),
            refusal,
            { cause = "QuotaExceeded", fault = "configuration" },
        },
        {
            "wants no more pods than completions are left",
            S.with(
                job,
                { spec = { parallelism = 2, completions = 3 }, status = { succeeded = 2 } }
            ),
            starting("b", job),
            refusal,
            NONE,
        },
        {
            "does not take a pod's name for a quota",
            job,
            event(job, "FailedCreate", 'pods "quota-sync-x" is forbidden: violates PodSecurity'),
            { cause = "AdmissionDenied", fault = "configuration" },
        },
    })

    it("shows the refusal behind a deadline", function()
        local diagnosis = explain(late, refusal)
        S.expect(DEADLINE, diagnosis)
        assert.equal("Job/j Event/FailedCreate", S.chain(diagnosis))
    end)
end)

describe("explain, for a CronJob,", function()
    local cron = S.object("CronJob", "nightly")

    it("stays Current, and tells of the newest Job", function()
        local older = S.object("Job", "z", S.owned_by(cron), conditions(holds("Complete")))
        local newer =
            S.object("Job", "a", S.owned_by(cron), conditions(holds("Failed")), S.created(200))
        local diagnosis = explain(cron, newer, older, failed("p", newer, 3))
        S.expect({ status = "Current", cause = ABSENT }, diagnosis)
        S.expect(
            { name = "a", status = "Failed", cause = "AppError", pod = "p" },
            diagnosis.last_job
        )
        S.expect({ name = "z", status = "Current" }, explain(cron, older).last_job)
    end)

    it("has no last_job before the first", function()
        S.expect(
            { status = "Current", last_job = ABSENT },
            explain(cron, S.object("Job", "stranger"))
        )
    end)
end)
