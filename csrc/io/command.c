#include "io/command.h"

#include "io/child.h"

#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

#ifdef __linux__
#include <sys/prctl.h>
#endif

/* It keeps our descriptors, since an argument may be a shell's <(...). */
int ks_start_command(char *const *argv, pid_t *id) {
    bool leads_group = !ks_has_terminal();
    /* Its exit code would be lost if our own parent had us ignore this. */
    (void)signal(SIGCHLD, SIG_DFL);
#ifdef PR_SET_CHILD_SUBREAPER
    /* What a script leaves behind becomes ours to wait for. */
    prctl(PR_SET_CHILD_SUBREAPER, 1);
#endif
    const ks_process process = {argv, .output = STDERR_FILENO, .keeps_stdin = true,
                                .leads_group = leads_group};
    int error = ks_spawn(id, &process);
    if (!error && leads_group) *id = -*id;
    return error;
}

int ks_reap_command(pid_t id, bool blocks) {
    int status = 0;
    pid_t reaped;
    do reaped = waitpid(abs(id), &status, blocks ? 0 : WNOHANG);
    while (reaped < 0 && errno == EINTR);
    if (reaped == 0) return -1;
    return reaped < 0 ? 1 : ks_exit_code_of(status);
}

bool ks_reap_group(pid_t id, bool blocks) {
    pid_t reaped;
    do reaped = id < 0 ? waitpid(id, NULL, blocks ? 0 : WNOHANG) : -1;
    while (reaped > 0 || (reaped < 0 && id < 0 && errno == EINTR));
    return reaped < 0;
}
