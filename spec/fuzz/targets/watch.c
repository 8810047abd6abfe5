#include "../trial.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    compare_readings((ks_text){(const char *)data, size}, true);
    return 0;
}
