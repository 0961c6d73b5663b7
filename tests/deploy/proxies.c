#include "tests/deploy/proxies.h"

#include <netinet/in.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

/* A proxy cannot pick a port. While this socket is bound the kernel gives its port to nobody who
 * asks for a free one, and since it never listens, the proxy can share it. */
int reserve_port(void) {
  struct sockaddr_in address = {.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
  socklen_t size = sizeof address;
  const int fd = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);
  ck_assert(fd >= 0 && setsockopt(fd, SOL_SOCKET, SO_REUSEADDR, &(int){1}, sizeof(int)) == 0 &&
            bind(fd, (struct sockaddr *)&address, size) == 0 &&
            getsockname(fd, (struct sockaddr *)&address, &size) == 0);
  return ntohs(address.sin_port);
}

/* A shipped file, with only its ports and paths changed. */
static const char *adapted(const char *file, int port, int daemon_port) {
  return sh_ok(
      "sed -e 's/:8080/:%d/; s/listen 443/listen 127.0.0.1:%d/; /listen \\[/d; s/\\*:443/*:%d/' "
      "-e 's|/etc/ssl/.*/cert.pem|proxy.crt|; s|/etc/ssl/.*/key.pem|proxy.key|' "
      "-e 's|/etc/attnjudge/daemon|attnjudge|; s|/etc/attnjudge/||; s|/run/oauth2-proxy/|%s|' "
      "deploy/%s",
      daemon_port, port, port, temp("school-"), file);
}

const char *nginx_server_block(const char *root, int port, int daemon_port) {
  if (!*root) return adapted("nginx/site.conf", port, daemon_port);
  return str(
      "server { listen 127.0.0.1:%d ssl; ssl_certificate proxy.crt; ssl_certificate_key proxy.key;"
      "\n%s\n}",
      port, adapted("nginx/subpath.conf", port, daemon_port));
}

static Service start_proxy(int port, const char *line) {
  make_identity("proxy");
  const char *log = write_temp("proxy.log", "");
  const Service proxy = {.pid = start_background(line, log, log),
                         .url = str("https://127.0.0.1:%d", port),
                         .port = port};
  for (; access(temp("proxy.pid"), F_OK) != 0; pause_briefly()) /* written once it listens */
    ck_assert_msg(waitpid(proxy.pid, NULL, WNOHANG) == 0, "no proxy: %s", read_file(log));
  return proxy;
}

static Service start_nginx_with(int port, const char *servers) {
  const char *settings = write_temp(
      "nginx.conf",
      str("daemon off; master_process off; pid proxy.pid; error_log stderr; events {}\n"
          "http { access_log off; client_body_temp_path spool; proxy_temp_path spool;\n"
          "fastcgi_temp_path spool; uwsgi_temp_path spool; scgi_temp_path spool;\n%s\n}\n",
          servers));
  return start_proxy(port, str("/usr/sbin/nginx -e stderr -p %s -c %s", temp(""), settings));
}

Service start_nginx(const char *root, const Service *daemon) {
  const int port = reserve_port();
  return start_nginx_with(port, nginx_server_block(root, port, daemon->port));
}

const char *trusting_options(void) {
  const char *secret = write_temp("proxy-secret", PROXY_SECRET "\r\n");
  ck_assert_int_eq(chmod(secret, 0600), 0);
  return str("--proxy-secret %s --login-domain example.edu", secret);
}

const char *trusting_options_with_tls(void) {
  const Identity own = make_identity("attnjudge");
  return str("%s --tls-cert %s --tls-key %s", trusting_options(), own.certificate, own.key);
}

static const char *school_accounts(void) {
  const char *hash = sh_ok("openssl passwd -apr1 " SCHOOL_PASSWORD);
  const char *file = write_temp(
      "accounts",
      str("ada@example.edu:%s\nbo@example.edu:%s\neve@example.edu:%s\n", hash, hash, hash));
  ck_assert_int_eq(chmod(file, 0644), 0);
  return file;
}

/* Answers as oauth2-proxy does: 401, or the login in a header, with large cookies. */
static const char *school_server(void) {
  write_temp("welcome", "Welcome");
  return str(
      "server { listen unix:%s; auth_basic school; auth_basic_user_file %s; root %s;\n"
      "add_header X-Auth-Request-Email $remote_user; default_type text/plain; try_files /welcome "
      "=500;\n"
      "set $part %03000d; add_header Set-Cookie a=$part$part$part;\n"
      "location = /oauth2/start { return 302 "
      "https://school.test/?back=$http_x_auth_request_redirect; } }",
      temp("school-socket"), school_accounts(), temp(""), 0);
}

/* Makes the edits that sign-in.conf asks for. */
Service start_nginx_with_sign_in(const char *root, const Service *daemon) {
  const int port = reserve_port();
  write_temp("nginx-secret.conf", "proxy_set_header X-Attnjudge-Secret " PROXY_SECRET ";\n");
  write_temp("sign-in.conf", adapted("nginx/sign-in.conf", port, daemon->port));
  write_temp("sign-in-service.conf", adapted("nginx/sign-in-service.conf", port, daemon->port));
  write_temp("welcome.conf", /* where a browser gives its password */
             str("location = /welcome { proxy_pass http://unix:%s; }", temp("school-socket")));
  const char *site = sh_ok(
      "sed -e 's|proxy_pass http:|include sign-in.conf; proxy_pass https:|' "
      "-e 's|^server {|& include sign-in-service.conf; include welcome.conf;|' %s",
      write_temp("site.conf", nginx_server_block(root, port, daemon->port)));
  return start_nginx_with(port, str("%s\n%s", site, school_server()));
}

Service start_apache_with_sign_in(const Service *daemon) {
  static const char *const MODULES[] = {"mpm_event",  "authn_core", "authn_file", "authz_core",
                                        "authz_user", "auth_basic", "headers",    "proxy",
                                        "proxy_http", "ssl"};
  const int port = reserve_port();
  write_temp("apache-secret.conf", "RequestHeader set X-Attnjudge-Secret " PROXY_SECRET "\n");
  Text settings = {0};
  for (size_t i = 0; i < COUNT_OF(MODULES); ++i)
    text_printf(&settings, "LoadModule %s_module /usr/lib/apache2/modules/mod_%s.so\n", MODULES[i],
                MODULES[i]);
  text_printf(&settings,
              "ServerName localhost\nListen 127.0.0.1:%d https\nPidFile proxy.pid\nErrorLog "
              "proxy.log\nDefaultRuntimeDir .\n%s\n",
              port,
              sh_ok("sed -e 's|AuthType shibboleth|AuthType Basic\\nAuthName school|' "
                    "-e 's|ShibRequestSetting.*|AuthUserFile %s|' %s",
                    school_accounts(),
                    write_temp("site.conf", adapted("apache/site.conf", port, daemon->port))));
  return start_proxy(port, str("/usr/sbin/apache2 -X -d %s -f %s", temp(""),
                               write_temp("apache.conf", keep_text(&settings))));
}
