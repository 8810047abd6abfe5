#include "io/child.h"

#include <errno.h>
#include <fcntl.h>
#include <glob.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

extern char **environ; /* NOLINT(readability-redundant-declaration): only glibc declares it */

enum { READ_SIZE = 4096, MOST_OUTPUT = 1 << 20 };

static size_t length_of(char *const *strings) {
    size_t count = 0;
    while (strings && strings[count]) count++;
    return count;
}

static bool is_overridden(const char *entry, char *const *overrides) {
    size_t name_size = strcspn(entry, "=") + 1;
    while (*overrides && strncmp(entry, *overrides, name_size) != 0) overrides++;
    return *overrides != NULL;
}

static char **merged_environment(char *const *extra) {
    size_t count = length_of(extra), inherited = length_of(environ);
    char **merged = calloc(count + inherited + 1, sizeof *merged);
    if (!merged) return NULL;
    memcpy(merged, extra, count * sizeof *merged);
    for (size_t i = 0; i < inherited; i++) {
        if (!is_overridden(environ[i], extra)) merged[count++] = environ[i];
    }
    return merged;
}

/* A server's sockets, blocked signals and ignored SIGPIPE must not reach the child. */
static int isolate(posix_spawn_file_actions_t *files, posix_spawnattr_t *attributes, int flags) {
    sigset_t all, none;
    sigfillset(&all);
    sigemptyset(&none);
    int error = 0;
#if defined(__GLIBC__) && (__GLIBC__ > 2 || __GLIBC_MINOR__ >= 34)
    error = posix_spawn_file_actions_addclosefrom_np(files, STDERR_FILENO + 1);
#else
    long open_max = sysconf(_SC_OPEN_MAX);
    for (int fd = STDERR_FILENO + 1; !error && fd < open_max && fd < 1 << 16; fd++) {
        if (fcntl(fd, F_GETFD) == 0) error = posix_spawn_file_actions_addclose(files, fd);
    }
#endif
    posix_spawnattr_setsigdefault(attributes, &all);
    posix_spawnattr_setsigmask(attributes, &none);
    flags |= POSIX_SPAWN_SETSIGDEF | POSIX_SPAWN_SETSIGMASK;
    return error ? error : posix_spawnattr_setflags(attributes, (short)flags);
}

static bool open_pipe(int ends[2]) {
    if (pipe(ends) != 0) return false;
    fcntl(ends[0], F_SETFD, FD_CLOEXEC);
    fcntl(ends[1], F_SETFD, FD_CLOEXEC);
    return true;
}

static void close_end(int *end) {
    if (*end >= 0) close(*end);
    *end = -1;
}

/* A pipe that nobody writes to, since a bare chroot has no /dev/null. */
static int add_empty_stdin(posix_spawn_file_actions_t *files, int ends[2]) {
    if (!open_pipe(ends)) return errno;
    close_end(&ends[1]);
    return posix_spawn_file_actions_adddup2(files, ends[0], STDIN_FILENO);
}

int ks_spawn(pid_t *pid, const ks_process *process) {
    posix_spawn_file_actions_t files;
    posix_spawnattr_t attributes;
    int error = posix_spawn_file_actions_init(&files);
    if (error) return error;
    error = posix_spawnattr_init(&attributes);
    if (!error) {
        error = posix_spawn_file_actions_adddup2(&files, process->output, STDOUT_FILENO);
        int empty[2] = {-1, -1};
        if (!error && !process->keeps_stdin) error = add_empty_stdin(&files, empty);
        short flags = process->leads_group ? POSIX_SPAWN_SETPGROUP : 0;
        if (!error) {
            error = process->is_isolated ? isolate(&files, &attributes, flags)
                                         : posix_spawnattr_setflags(&attributes, flags);
        }
        if (!error) {
            error = posix_spawnp(pid, process->argv[0], &files, &attributes, process->argv,
                                 process->environment ? process->environment : environ);
        }
        close_end(&empty[0]);
        posix_spawnattr_destroy(&attributes);
    }
    posix_spawn_file_actions_destroy(&files);
    return error;
}

bool ks_has_terminal(void) {
    int terminal = open("/dev/tty", O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    if (terminal >= 0) close(terminal);
    return terminal >= 0;
}

static pid_t kill_target(const ks_child *child) {
    return child->leads_group ? -child->pid : child->pid;
}

/* Linux can signal the owner of one end of a pipe when the other closes, as both do however this
 * process ends. So it takes no signal handler, which a library may not install. */
static void set_lifeline(const ks_child *child, bool is_armed) {
#ifdef F_SETSIG
    for (int i = 0; i < 2; i++) {
        fcntl(child->lifeline[i], F_SETSIG, SIGKILL);
        if (is_armed) fcntl(child->lifeline[i], F_SETOWN, kill_target(child));
        fcntl(child->lifeline[i], F_SETFL, is_armed ? O_ASYNC : 0);
    }
#else
    (void)child, (void)is_armed;
#endif
}

bool ks_child_start(ks_child *child, const ks_command *command) {
    *child = (ks_child){.pipe = -1, .lifeline = {-1, -1}, .parent = getpid(), .exit_code = -1};
    child->leads_group = !command->keeps_stdin && !ks_has_terminal();
    int ends[2] = {-1, -1};
    if (!open_pipe(ends) || !open_pipe(child->lifeline)) child->error = errno;
    child->pipe = ends[0];
    if (!child->error) {
        fcntl(child->pipe, F_SETFL, O_NONBLOCK);
        char **environment = merged_environment(command->extra_environment);
        const ks_process process = {command->argv,
                                    environment,
                                    .output = ends[1],
                                    .keeps_stdin = command->keeps_stdin,
                                    .leads_group = child->leads_group,
                                    .is_isolated = true};
        child->error = environment ? ks_spawn(&child->pid, &process) : ENOMEM;
        free(environment);
    }
    close_end(&ends[1]);
    if (child->error) child->pid = 0;
    if (child->pid) set_lifeline(child, true);
    return !child->error;
}

static void read_output(ks_child *child) {
    while (child->pipe >= 0 && !child->error) {
        char bytes[READ_SIZE];
        ssize_t size = read(child->pipe, bytes, sizeof bytes);
        if (size < 0) {
            if (errno != EAGAIN && errno != EINTR) child->error = errno;
            return;
        }
        if (size == 0) close_end(&child->pipe);
        if (!ks_buffer_append(&child->output, (ks_text){bytes, (size_t)size}))
            child->error = ENOMEM;
        if (child->output.size > MOST_OUTPUT) child->error = EFBIG;
    }
}

int ks_exit_code_of(int status) {
    return WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
}

static void reap(ks_child *child) {
    int status = 0;
    pid_t reaped = child->pid ? waitpid(child->pid, &status, WNOHANG) : 0;
    if (reaped > 0) child->exit_code = ks_exit_code_of(status);
    if (reaped != 0) child->pid = 0;
}

/* Waits for its exit and not for the pipe's end: a daemon that it started may hold that open. */
bool ks_child_step(ks_child *child) {
    reap(child);
    read_output(child);
    return child->error || child->pid == 0;
}

/* For a child that leads no group. Only Linux lists a process's children. */
static void kill_descendants(pid_t pid) { /* NOLINT(misc-no-recursion) */
    char pattern[64];
    glob_t threads;
    snprintf(pattern, sizeof pattern, "/proc/%ld/task/*/children", (long)pid);
    if (kill(pid, SIGSTOP) != 0 || glob(pattern, 0, NULL, &threads) != 0) return;
    for (size_t i = 0; i < threads.gl_pathc; i++) {
        FILE *list = fopen(threads.gl_pathv[i], "re");
        for (char word[16]; list && fscanf(list, "%15s", word) == 1;) {
            pid_t descendant = (pid_t)strtol(word, NULL, 10);
            if (descendant <= 0) break;
            kill_descendants(descendant);
            kill(descendant, SIGKILL);
        }
        if (list) fclose(list);
    }
    globfree(&threads);
}

void ks_child_close(ks_child *child) {
    close_end(&child->pipe);
    reap(child);
    if (child->pid && !child->leads_group) kill_descendants(child->pid);
    if (child->pid && kill(kill_target(child), SIGKILL) == 0) {
        while (waitpid(child->pid, NULL, 0) < 0 && errno == EINTR) continue;
    }
    child->pid = 0;
    /* A daemon that a finished child has started may live on. */
    if (child->lifeline[0] >= 0 && child->parent == getpid()) set_lifeline(child, false);
    close_end(&child->lifeline[0]);
    close_end(&child->lifeline[1]);
    ks_buffer_free(&child->output);
}
