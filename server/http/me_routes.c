/* A user's own standing and nickname. */
#include "server/course/nicknames.h"
#include "server/course/standing.h"
#include "server/http/routes.h"

bool get_me(Request *request) {
  AUTO_JSON cJSON *json = cJSON_CreateObject();
  store_begin_reading(request->store);
  view_user(request->store, &request->user, request->user.is_ta, json);
  store_end_reading(request->store);
  return reply_json(request, json);
}

bool put_nickname(Request *request) {
  AUTO_JSON cJSON *json = json_parse(text_bytes(&request->body));
  const char *given = json ? json_string(json, "nickname") : text_string(&request->body);
  const Phrase nickname = phrase("%.*s", (int)strcspn(given, "\r\n"), given);
  Error error;
  store_begin(request->store);
  /* Read again, so that what a TA has changed since the request began is not undone. */
  if (!users_find_by_id(request->store, request->user.id, &request->user) ||
      !nickname_change(request->store, &request->user, nickname.text, &request->refusal)) {
    store_rollback(request->store);
    return false;
  }
  return store_commit(request->store, &error) ? get_me(request)
                                              : reply_unavailable(request, error.text);
}
