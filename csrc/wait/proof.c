/* Proves the promise: that there was one instant, during the wait, at which every goal held.
 *
 * Each scope showed its goals met before a round began. If a list that began after that finds the
 * scope no newer than its ordered stream has since shown, and the goals stayed met all along, then
 * they were met when the round began. */
#include "wait/proof.h"

#include "wait/count.h"

/* Without a watch, an object that changes between any two lists always may have skipped a state.
 * The wait must still end, so this many readings in a row that find it done are enough. */
enum { MOST_SAMPLES = 3 };

bool ks_is_confirmed(const ks_wait *wait, ks_arena *arena, const ks_scope *scope, double time) {
    if (scope->coverage != KS_LISTED) return scope->coverage == KS_REFUSED;
    return wait->freshness_of(arena, scope).confirmed >= time;
}

bool ks_has_tried(const ks_wait *wait, ks_arena *arena, const ks_scope *scope, double time) {
    return scope->coverage == KS_REFUSED || wait->freshness_of(arena, scope).tried >= time;
}

bool ks_shows_absence(const ks_wait *wait, ks_arena *arena, const ks_scope *scope) {
    double since = wait->final_list_time < KS_NEVER ? wait->final_list_time : 0;
    return ks_is_confirmed(wait, arena, scope, since);
}

void ks_relist_since(ks_round *round, ks_scopes scopes, double time, bool is_afresh) {
    *(ks_relist *)KS_ADD(round->arena, round->relists) = (ks_relist){scopes, time, is_afresh};
}

void ks_add_input(ks_inputs *inputs, ks_scope *scope, bool has_ended) {
    uint8_t mark = has_ended ? 2 : 1;
    if (!scope || inputs->listed[scope->link.row] & mark) return;
    inputs->listed[scope->link.row] |= mark;
    ks_scopes *scopes = has_ended ? &inputs->ended : &inputs->scopes;
    *(ks_scope **)ks_list_add(inputs->arena, scopes, sizeof(ks_scope *)) = scope;
}

static void add_inputs_of(ks_inputs *inputs, const ks_goal *goal) {
    if (!goal->scope || goal->terms.is_guard || goal->is_fatally_absent) return;
    const ks_goal_member *named = goal->terms.has_name ? ks_ring_next(&goal->members) : NULL;
    /* Criteria may be about what still changes after the end, such as an annotation. */
    bool has_finished = named && named->change.has_finished && !goal->terms.has_criteria;
    bool has_ended = has_finished || (named && named->is_concluded) || ks_has(goal->first_id);
    ks_add_input(inputs, ks_scope_of_goal(goal), has_ended);
    inputs->has_open_set |= !has_ended && !named;
    KS_EACH_IN_RING(const ks_goal_member, member, &goal->members, tracked.listed) {
        /* It was last diagnosed because of a relative, or of the time. */
        inputs->is_indirect |= !member->change.has_changed;
        for (size_t i = 0; !member->is_concluded && i < member->change.needs.count; i++) {
            ks_add_input(inputs, ks_serving_scope(member->change.needs.items[i]), false);
            inputs->is_indirect = true;
        }
    }
}

static ks_inputs inputs_of(const ks_wait *wait, ks_arena *arena) {
    size_t rows = wait->store->scopes.used;
    ks_inputs inputs = {arena, .listed = memset(ks_allocate(arena, rows), 0, rows)};
    KS_EACH_IN_RING(const ks_goal, goal, &wait->goals, tracked.listed) {
        if (goal->count) {
            ks_add_count_inputs(&inputs, goal->count);
        } else if (goal->terms.is_release) {
            /* A later revision can replace any, so its records are always read again. */
            ks_add_input(&inputs, goal->scope, false);
        } else {
            add_inputs_of(&inputs, goal);
        }
    }
    return inputs;
}

static bool are_confirmed(const ks_wait *wait, ks_arena *arena, ks_scopes scopes, double time) {
    for (size_t i = 0; i < scopes.count; i++) {
        if (!ks_is_confirmed(wait, arena, scopes.items[i], time)) return false;
    }
    return true;
}

static bool are_of_stream(const ks_wait *wait, ks_arena *arena, ks_scopes scopes,
                          const void *stream) {
    for (size_t i = 0; i < scopes.count; i++) {
        const ks_scope *scope = scopes.items[i];
        if (scope->coverage != KS_LISTED || wait->freshness_of(arena, scope).stream != stream)
            return false;
    }
    return true;
}

/* The states of one stream are in order, so each of them is an instant. */
static bool is_one_stream(const ks_wait *wait, const ks_inputs *inputs) {
    if (inputs->is_indirect || wait->depends_on_time) return false;
    const void *stream = wait->freshness_of(inputs->arena, inputs->scopes.items[0]).stream;
    return are_of_stream(wait, inputs->arena, inputs->scopes, stream) &&
           are_of_stream(wait, inputs->arena, inputs->ended, stream);
}

/* Returns whether a round is needed. */
static bool begin_round(ks_wait *wait, ks_round *round, const ks_inputs *inputs) {
    ks_keep_scopes(round->arena, &wait->proof.scopes, inputs->scopes);
    wait->proof.since = round->now;
    wait->proof.skips = wait->skips;
    if (inputs->scopes.count == 0 || is_one_stream(wait, inputs)) return false;
    ks_relist_since(round, inputs->scopes, round->now, false);
    return true;
}

/* A wider scope may have taken the place of one, and a missing one may have been listed. */
static bool has_round_ended(ks_wait *wait, ks_round *round) {
    ks_proof *proof = &wait->proof;
    for (size_t i = 0; i < proof->scopes.count; i++) {
        ks_scope **scope = &proof->scopes.items[i];
        if (!ks_is_followed(*scope)) *scope = ks_serving_scope(*scope);
    }
    if (proof->scopes.count == 0) return true;
    size_t size = proof->scopes.count * sizeof(ks_scope *);
    ks_scope **copy = memcpy(ks_allocate(round->arena, size), proof->scopes.items, size);
    ks_relist_since(round, (ks_scopes){copy, proof->scopes.count}, proof->since, false);
    return are_confirmed(wait, round->arena, proof->scopes, proof->since);
}

bool ks_advance_proof(ks_wait *wait, ks_round *round) {
    ks_proof *proof = &wait->proof;
    bool had_begun = proof->has_begun;
    if (had_begun && !has_round_ended(wait, round)) return false;
    ks_inputs inputs = inputs_of(wait, round->arena);
    proof->has_begun = are_confirmed(wait, round->arena, inputs.scopes, -KS_NEVER);
    if (!proof->has_begun) return false;
    if (had_begun) {
        proof->samples = wait->skips != proof->skips ? proof->samples + 1 : 0;
        proof->rounds_left -= proof->samples == 0;
    } else {
        /* A list can miss what came and went, so it shows only its own instant. A second round
         * shows that the other scopes held at that one. */
        proof->rounds_left = inputs.has_open_set ? 2 : 1;
        proof->samples = 0;
    }
    return proof->rounds_left == 0 || proof->samples == MOST_SAMPLES ||
           !begin_round(wait, round, &inputs);
}

bool ks_is_proof_under_way(const ks_wait *wait, const ks_round *round) {
    const ks_proof *proof = &wait->proof;
    if (!proof->has_begun) return !round->is_settled;
    for (size_t i = 0; i < proof->scopes.count; i++) {
        if (!ks_has_tried(wait, round->arena, proof->scopes.items[i], proof->since)) return true;
    }
    return false;
}
