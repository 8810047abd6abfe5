/* An exec credential plugin that needs no shell. It gives the token in its argument. */
#include <stdio.h>

int main(int count, char **arguments) {
    if (count != 2 || getchar() != EOF || ferror(stdin)) return 1;
    printf("{\"apiVersion\": \"client.authentication.k8s.io/v1\", \"kind\": \"ExecCredential\","
           "\"status\": {\"token\": \"%s\"}}",
           arguments[1]);
    return 0;
}
