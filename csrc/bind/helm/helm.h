/* What the bindings of Helm's releases share, and what a capture needs of them. */
#ifndef KS_BIND_HELM_HELM_H
#define KS_BIND_HELM_HELM_H

#include "bind/call.h"
#include "helm/history.h"

#define KS_STANDING_TYPE "kubestatus.Standing"

/* Pushes what owns the reader's stages, which must stay on the stack while it is used. */
ks_helm_reader ks_push_helm_reader(ks_call *call);

ks_helm_history *ks_check_history(lua_State *L, int index);

/* Says so in the table on top. */
void ks_set_in_release(lua_State *L, ks_text name, int64_t revision);

#endif
