#include "server/lti/jwt.h"

#include <glib.h>
#include <jose/jose.h>
#include <stdlib.h>

enum { HEADER, CLAIMS, SIGNATURE, PART_COUNT };

static bool add_json(const json_t *json, Text *out) {
  char *text = json ? json_dumps(json, JSON_COMPACT) : NULL;
  if (!text) return false;
  text_add_string(out, text);
  free(text);
  return !out->failed;
}

bool jwt_make_key(const char *id, Text *key) {
  json_auto_t *jwk = json_pack("{s:s, s:s, s:s}", "alg", "RS256", "use", "sig", "kid", id);
  return jwk && jose_jwk_gen(NULL, jwk) && add_json(jwk, key);
}

bool jwt_public_key(const char *key, Text *out) {
  json_auto_t *jwk = json_loads(key, 0, NULL);
  return jwk && jose_jwk_pub(NULL, jwk) && add_json(jwk, out);
}

bool jwt_sign(const char *key, const char *claims, Text *token) {
  json_auto_t *jwk = json_loads(key, 0, NULL);
  json_auto_t *jws = json_pack("{s:o}", "payload", jose_b64_enc(claims, strlen(claims)));
  json_auto_t *signature = json_pack("{s:{s:s, s:s, s:O}}", "protected", "alg", "RS256", "typ",
                                     "JWT", "kid", json_object_get(jwk, "kid"));
  const char *parts[PART_COUNT];
  if (!jws || !signature || !jose_jws_sig(NULL, jws, signature, jwk) ||
      json_unpack(jws, "{s:s, s:s, s:s}", "protected", &parts[HEADER], "payload", &parts[CLAIMS],
                  "signature", &parts[SIGNATURE]) != 0)
    return false;
  text_printf(token, "%s.%s.%s", parts[HEADER], parts[CLAIMS], parts[SIGNATURE]);
  return !token->failed;
}

/* NULL unless it has three parts. */
static json_t *as_jws(const char *token) {
  g_auto(GStrv) parts = g_strsplit(token, ".", PART_COUNT + 1);
  if (g_strv_length(parts) != PART_COUNT) return NULL;
  return json_pack("{s:s, s:s, s:s}", "protected", parts[HEADER], "payload", parts[CLAIMS],
                   "signature", parts[SIGNATURE]);
}

static bool add_decoded(const json_t *part, Text *out) {
  json_auto_t *json = part ? jose_b64_dec_load(part) : NULL;
  return add_json(json, out);
}

bool jwt_open(const char *token, Text *header, Text *claims) {
  json_auto_t *jws = as_jws(token);
  return add_decoded(json_object_get(jws, "protected"), header) &&
         add_decoded(json_object_get(jws, "payload"), claims);
}

bool jwt_verify(const char *token, const char *modulus, const char *exponent) {
  json_auto_t *jws = as_jws(token);
  json_auto_t *jwk =
      json_pack("{s:s, s:s, s:s, s:s}", "kty", "RSA", "alg", "RS256", "n", modulus, "e", exponent);
  return jws && jwk && jose_jws_ver(NULL, jws, NULL, jwk, true);
}
