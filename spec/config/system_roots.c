/* Preloaded, this makes any libcurl treat its CA folder as 8.21 and later do: the built-in one is
 * in use until another is named, and NULL brings it back. SYSTEM_ROOTS stands for that folder. */
#define CURL_DISABLE_TYPECHECK
#include <curl/curl.h>
#include <dlfcn.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stdlib.h>

#undef curl_easy_setopt

CURLcode curl_easy_setopt(CURL *easy, CURLoption option, ...) {
    CURLcode (*real)(CURL *, CURLoption, ...);
    *(void **)&real = dlsym(RTLD_NEXT, "curl_easy_setopt");
    va_list arguments;
    va_start(arguments, option);
    void *value = va_arg(arguments, void *);
    va_end(arguments);
    bool is_folder = option == CURLOPT_CAPATH || option == CURLOPT_PROXY_CAPATH;
    return real(easy, option, is_folder && !value ? getenv("SYSTEM_ROOTS") : value);
}

CURL *curl_easy_init(void) {
    CURL *(*real)(void);
    *(void **)&real = dlsym(RTLD_NEXT, "curl_easy_init");
    CURL *easy = real();
    curl_easy_setopt(easy, CURLOPT_CAPATH, NULL);
    curl_easy_setopt(easy, CURLOPT_PROXY_CAPATH, NULL);
    return easy;
}
