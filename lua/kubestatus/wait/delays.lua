---How many seconds a wait allows for what the cluster is about to do. The only others are for a
---new container, and are in C.
return {
    -- A custom resource with no status yet looks Current only because no controller has seen it.
    first_status = 10,
    -- After a rollback, a missed deadline briefly outlives the ReplicaSet that it was about.
    stale_failure = 1,
    -- A controller takes a moment to replace what has gone, and the rest must not pass for all.
    replacement = 1,
    -- A looping container has no cause while it runs. If it crashes again by then, it is one loop.
    next_crash = 60,
}
