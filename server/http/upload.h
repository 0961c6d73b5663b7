/* Finds the source in a request's body, which is either the source itself or a multipart form. */
#ifndef SERVER_HTTP_UPLOAD_H
#define SERVER_HTTP_UPLOAD_H

#include "server/http/request.h"

typedef struct {
  Text source;
  char file_name[256]; /* empty if none was given */
} Upload;

bool upload_read(Request *request, Upload *upload);

#endif
