/* A program that runs with no shell, and whose output is read without blocking. */
#ifndef KS_IO_CHILD_H
#define KS_IO_CHILD_H

#include "base/buffer.h"

#include <sys/types.h>

typedef struct {
    pid_t pid; /* 0 once it has been reaped */
    int pipe;  /* -1 once its output has ended */
    bool leads_group;
    int lifeline[2]; /* a pipe whose closing kills it, even if this process is killed */
    pid_t parent;
    ks_buffer output;
    int exit_code; /* 128 + N for signal N; -1 if the host reaped it first, as nginx does */
    int error;     /* an errno */
} ks_child;

typedef struct {
    char *const *argv;
    char *const *extra_environment; /* NAME=value; these win over the inherited ones */
    bool keeps_stdin;
} ks_command;

/* On failure `error` says why. */
bool ks_child_start(ks_child *child, const ks_command *command);

/* Reads what has come. True once the child is over, or `error` is set. */
bool ks_child_step(ks_child *child);

/* Repeatable. Kills a child that still runs and all that it started. */
void ks_child_close(ks_child *child);

typedef struct {
    char *const *argv;
    char *const *environment; /* NULL for our own */
    int output;               /* becomes its stdout */
    bool keeps_stdin, leads_group;
    bool is_isolated; /* from our other descriptors, and from how we handle signals */
} ks_process;

/* Only starts it. Returns 0, or an errno. */
int ks_spawn(pid_t *pid, const ks_process *process);

/* If so, a child in a group of its own would be stopped when it asked for a password there. */
bool ks_has_terminal(void);

/* From what waitpid gives, as a shell shows it. */
int ks_exit_code_of(int status);

#endif
