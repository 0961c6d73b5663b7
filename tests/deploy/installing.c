#include "tests/deploy/installing.h"

#include <stdlib.h>
#include <unistd.h>

const char *make_line(const char *arguments) {
  return str("env -u MAKEFLAGS -u MAKELEVEL -u DESTDIR make -s -o " BUILD_FOLDER
             "/attnjudge BUILD=" BUILD_FOLDER " CC=false CXX=false %s",
             arguments);
}

const char *install_under(const char *name) {
  sh_ok("%s", make_line(str("install PREFIX=%s", temp(name))));
  return temp(name);
}

const char *as_ordinary_user(const char *line) {
  if (geteuid() != 0) return line;
  return str("setpriv --reuid 65534 --regid 65534 --clear-groups --pdeathsig keep %s", line);
}

/* Each step is an exec, so signals reach the program, and it keeps no capability. */
const char *call_with_mounts(const char *mounts, const char *path) {
  const char *script = write_temp(
      "mounts.sh",
      str("cd /\n%s\nexec setpriv --inh-caps -all --ambient-caps -all --pdeathsig KILL %s \"$@\"\n",
          mounts, path));
  return as_ordinary_user(str("unshare --mount --map-current-user --keep-caps sh -e %s", script));
}

Identity make_identity(const char *name) {
  const Identity made = {temp(str("%s.crt", name)), temp(str("%s.key", name))};
  sh_ok(
      "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=%s "
      "-addext subjectAltName=IP:127.0.0.1 -out %s -keyout %s && chmod 644 %s",
      name, made.certificate, made.key, made.key);
  ck_assert_int_eq(setenv("CURL_CA_BUNDLE", made.certificate, 1), 0);
  return made;
}
