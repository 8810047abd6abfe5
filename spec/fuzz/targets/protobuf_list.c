#include "../trial.h"

#include "decode/protobuf.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    ks_text bytes = {(const char *)data, size};
    if (ks_starts_with(bytes, KS_PROTOBUF_MAGIC)) compare_readings(bytes, false);
    return 0;
}
