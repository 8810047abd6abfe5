/* The user's own program, run as a shell would run it, but with its output on stderr. */
#ifndef KS_IO_COMMAND_H
#define KS_IO_COMMAND_H

#include <stdbool.h>
#include <sys/types.h>

typedef struct {
    pid_t pid;
    bool leads_group; /* so a signal can reach all that a script has started */
} ks_running_command;

/* Returns 0, or an errno. */
int ks_start_command(ks_running_command *command, char *const *argv);

/* Its exit code, with 128 + N for signal N; or -1 while it runs. */
int ks_reap_command(const ks_running_command *command, bool blocks);

#endif
