/* The user's own program, run as a shell would run it, but with its output on stderr. */
#ifndef KS_IO_COMMAND_H
#define KS_IO_COMMAND_H

#include <stdbool.h>
#include <sys/types.h>

/* Returns 0, or an errno. `id` is as kill takes it: without a terminal the program leads a group,
 * so that a signal reaches all that a script has started. */
int ks_start_command(char *const *argv, pid_t *id);

/* Its exit code, with 128 + N for signal N; or -1 while it runs. */
int ks_reap_command(pid_t id, bool blocks);

/* Once it has been reaped: whether the rest of the group that it led, if any, has ended too. */
bool ks_reap_group(pid_t id, bool blocks);

#endif
