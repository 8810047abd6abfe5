/* Preloaded into a host, to see or hold up what libcurl asks of the C library. It tells stderr. */
#include <dlfcn.h>
#include <netdb.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

/* No name is ever looked up. A lookup lasts until the file that SPY_RELEASE names exists. */
int getaddrinfo(const char *name, const char *service, const struct addrinfo *hints,
                struct addrinfo **found) {
    (void)service, (void)hints, (void)found;
    const char *release = getenv("SPY_RELEASE");
    fprintf(stderr, "spy: looking up %s\n", name);
    while (!release || access(release, F_OK) != 0) usleep(10000);
    fprintf(stderr, "spy: gave up on %s\n", name);
    return EAI_NONAME;
}

int sigaction(int signal, const struct sigaction *action, struct sigaction *previous) {
    int (*real)(int, const struct sigaction *, struct sigaction *);
    *(void **)&real = dlsym(RTLD_NEXT, "sigaction");
    if (signal == SIGPIPE && action) fputs("spy: SIGPIPE was set\n", stderr);
    return real(signal, action, previous);
}
