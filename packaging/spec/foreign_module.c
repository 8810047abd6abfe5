/* Stands for a name service module that was made for another glibc: loading it is fatal. */
__attribute__((constructor)) static void crash(void) { __builtin_trap(); }
