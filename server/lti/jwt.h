/* JSON Web Tokens, through libjose. Keys, headers and claims are JSON as text. The only algorithm
 * is RS256, which is the one that LTI requires. */
#ifndef SERVER_LTI_JWT_H
#define SERVER_LTI_JWT_H

#include "base/text.h"

/* Adds a new private key, whose "kid" is `id`. */
bool jwt_make_key(const char *id, Text *key);
bool jwt_public_key(const char *key, Text *out);

bool jwt_sign(const char *key, const char *claims, Text *token);

/* Takes a token apart without checking it. False if it is none. */
bool jwt_open(const char *token, Text *header, Text *claims);
/* Against the RSA key with this modulus and exponent, whatever the token's header asks for. */
bool jwt_verify(const char *token, const char *modulus, const char *exponent);

#endif
