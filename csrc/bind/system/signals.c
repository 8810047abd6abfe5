/* Lets the command finish its output when it is told to stop. The library never calls this. */
#include "bind/modules.h"

#include <signal.h>
#include <unistd.h>

/* For a command that is stuck, as on a pipe that nobody reads. */
enum { GRACE_SECONDS = 5 };

static volatile sig_atomic_t caught;

static void die(int unused) {
    (void)unused;
    (void)signal(caught, SIG_DFL);
    (void)raise(caught);
}

static void note(int number) {
    caught = number;
    (void)signal(SIGALRM, die);
    alarm(GRACE_SECONDS);
}

/* core.catch_signals() */
static int catch_signals(lua_State *L) {
    (void)L;
    static const int numbers[] = {SIGHUP, SIGINT, SIGTERM};
    /* The same signal again ends the process. */
    const struct sigaction action = {.sa_handler = note,
                                     .sa_flags = (int)SA_RESETHAND | SA_RESTART};
    for (size_t i = 0; i < KS_COUNT(numbers); i++) {
        struct sigaction before;
        sigaction(numbers[i], NULL, &before);
        if (before.sa_handler != SIG_IGN) sigaction(numbers[i], &action, NULL);
    }
    return 0;
}

/* core.caught_signal() -> name? */
static int caught_signal(lua_State *L) {
    lua_pushstring(L, caught == SIGHUP ? "SIGHUP" : caught == SIGINT ? "SIGINT" : "SIGTERM");
    return caught != 0;
}

/* core.die_of_signal() */
static int die_of_signal(lua_State *L) {
    (void)L;
    if (caught) die(0);
    return 0;
}

const luaL_Reg ks_signals_functions[] = {
    {"catch_signals", catch_signals},
    {"caught_signal", caught_signal},
    {"die_of_signal", die_of_signal},
    {0},
};
