#include "trial.h"

struct block {
    struct block *next;
    char bytes[];
};

static void *new_block(void *owner, size_t size) {
    trial *t = owner;
    struct block *block = malloc(sizeof *block + size);
    REQUIRE(block);
    block->next = t->blocks;
    t->blocks = block;
    return block->bytes;
}

static void give_up(void *owner, ks_text problem) {
    (void)owner, (void)problem;
    abort();
}

void begin_trial(trial *t) {
    *t = (trial){.arena = {.source = new_block, .raise = give_up, .owner = t}};
}

uint64_t end_trial(trial *t) {
    while (t->blocks) {
        struct block *block = t->blocks;
        t->blocks = block->next;
        free(block);
    }
    return t->digest;
}

void note_number(trial *t, int64_t number) {
    const uint64_t fnv_prime = 0x100000001B3;
    t->digest = (t->digest ^ (uint64_t)number) * fnv_prime + 1;
}

void note_text(trial *t, ks_text text) {
    note_number(t, (int64_t)text.size);
    for (size_t i = 0; i < text.size; i++) note_number(t, (uint8_t)text.data[i]);
}
