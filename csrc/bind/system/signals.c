/* Lets the command finish its output when it is told to stop, and passes that on to a program that
 * it runs. The library never calls this. */
#include "bind/modules.h"
#include "bind/table.h"
#include "io/command.h"

#include <errno.h>
#include <signal.h>
#include <unistd.h>

/* For a command that is stuck, as on a pipe that nobody reads. */
enum { GRACE_SECONDS = 5 };

/* As a shell has it. */
enum { CANNOT_RUN = 127 };

static volatile struct {
    sig_atomic_t caught, seen; /* the last one, and a bit for each */
    sig_atomic_t recipient;    /* as kill takes it; 0 unless a program is running */
    sig_atomic_t is_patient;   /* from that program's start until its work has been judged */
    sig_atomic_t exit_code;
} signals = {.exit_code = -1};

static void die(int unused) {
    (void)unused;
    (void)signal(signals.caught, SIG_DFL);
    sigset_t none;
    sigemptyset(&none);
    sigprocmask(SIG_SETMASK, &none, NULL);
    (void)raise(signals.caught);
    /* A container's first process outlives that. */
    _exit(128 + signals.caught);
}

static void start_grace(void) {
    (void)signal(SIGALRM, die);
    alarm(GRACE_SECONDS);
}

static void note(int number, siginfo_t *origin, void *unused) {
    (void)unused;
    int saved = errno;
    /* Ctrl-C has reached a program in our own group already. */
    bool is_shared = signals.recipient > 0 && number == SIGINT && origin->si_code != SI_USER;
    if (signals.recipient && !is_shared) kill(signals.recipient, number);
    signals.caught = number;
    /* The same signal again ends the process. */
    if (signals.seen & 1 << number) die(0);
    signals.seen |= 1 << number;
    if (!signals.is_patient) start_grace();
    errno = saved;
}

/* core.catch_signals() */
static int catch_signals(lua_State *L) {
    (void)L;
    static const int numbers[] = {SIGHUP, SIGINT, SIGTERM};
    const struct sigaction action = {.sa_sigaction = note, .sa_flags = SA_SIGINFO | SA_RESTART};
    for (size_t i = 0; i < KS_COUNT(numbers); i++) {
        struct sigaction before;
        sigaction(numbers[i], NULL, &before);
        if (before.sa_handler != SIG_IGN) sigaction(numbers[i], &action, NULL);
    }
    return 0;
}

/* core.caught_signal() -> name? */
static int caught_signal(lua_State *L) {
    lua_pushstring(L, signals.caught == SIGHUP   ? "SIGHUP"
                      : signals.caught == SIGINT ? "SIGINT"
                                                 : "SIGTERM");
    return signals.caught != 0;
}

/* core.die_of_signal() */
static int die_of_signal(lua_State *L) {
    (void)L;
    if (signals.caught) die(0);
    return 0;
}

/* core.start_command(argv) -> message? why it could not start */
static int start_command(lua_State *L) {
    char **argv = ks_check_strings(L, 1);
    luaL_argcheck(L, argv[0] && !signals.recipient, 1, "one program expected");
    signals.is_patient = true;
    alarm(0);
    pid_t recipient;
    int error = ks_start_command(argv, &recipient);
    signals.exit_code = error ? CANNOT_RUN : -1;
    if (error) return ks_return_text(L, ks_text_of(strerror(error)));
    signals.recipient = recipient;
    if (signals.caught) kill(signals.recipient, signals.caught);
    return 0;
}

/* core.command_outcome(is_last?) -> exit_code? once it has ended. The last call waits for it. */
static int command_outcome(lua_State *L) {
    bool is_last = lua_toboolean(L, 1);
    if (signals.recipient && signals.exit_code < 0)
        signals.exit_code = ks_reap_command(signals.recipient, is_last);
    /* A script dies of a signal at once, while the helm that it ran is still rolling back. */
    if (signals.recipient && signals.exit_code >= 0 &&
        (!signals.caught || ks_reap_group(signals.recipient, is_last)))
        signals.recipient = 0;
    if (is_last) signals.is_patient = false;
    if (is_last && signals.caught) start_grace();
    return !signals.recipient && signals.exit_code >= 0
               ? ks_return_int(L, ks_int_of(signals.exit_code))
               : 0;
}

const luaL_Reg ks_signals_functions[] = {
    {"catch_signals", catch_signals},     {"caught_signal", caught_signal},
    {"die_of_signal", die_of_signal},     {"start_command", start_command},
    {"command_outcome", command_outcome}, {0},
};
