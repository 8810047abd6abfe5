#include "io/libcurl.h"

#include <curl/curl.h>
#include <pthread.h>

/* Never undone: other Lua states, and the host, may be using libcurl too. */
static void start(void) { curl_global_init(CURL_GLOBAL_DEFAULT); }

void ks_libcurl_start(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, start);
}

/* With no memory to ask in, it says yes, and a request reports whatever is wrong. */
static bool takes_ca(void) {
    CURL *easy = curl_easy_init();
    CURLcode result = easy ? curl_easy_setopt(easy, CURLOPT_CAINFO_BLOB, NULL) : CURLE_OK;
    curl_easy_cleanup(easy);
    return result != CURLE_NOT_BUILT_IN && result != CURLE_UNKNOWN_OPTION;
}

const char *ks_system_roots(void) { return NULL; }

ks_libcurl ks_libcurl_in_use(void) {
    ks_libcurl_start();
    const curl_version_info_data *about = curl_version_info(CURLVERSION_NOW);
    return (ks_libcurl){about->version, about->ssl_version, takes_ca()};
}
