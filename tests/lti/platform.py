#!/usr/bin/python3
"""A small LTI 1.3 platform on loopback, which signs and verifies with PyJWT.

It prints its address. A test reads its state at /state, and changes it with a POST there.
"""
import base64
import html
import json
import sys
import threading
import time
import urllib.parse
import urllib.request
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import jwt
from cryptography.hazmat.primitives.asymmetric import rsa

CLAIM = "https://purl.imsglobal.org/spec/lti/claim/"
LINKING = "https://purl.imsglobal.org/spec/lti-dl/claim/"
ROLE = "http://purl.imsglobal.org/vocab/lis/v2/membership"
CLIENT = "client-1"
PAGE_SIZE = 2

state = {
    "tool": "",  # its address, once it has registered
    "key": "first",  # the one that is published and signs
    "members": [],
    "columns": [],
    "grades": {},  # by user, out of the only column's maximum
    "overridden": [],  # users whose scores are accepted and change nothing, as in Moodle
    "scores": 0,  # how many were posted
    "key_fetches": 0,
    "refuses": False,  # scores
    "stalls": False,  # every service, until this is false again
    "stalled": 0,
    "next_origin": "",  # of the links to further pages
    "picked": None,
}
changed = threading.Condition()
keys = {}


def key(name):
    if name not in keys:
        keys[name] = rsa.generate_private_key(65537, 2048)
    return keys[name]


def verified(token, audience):
    """The claims of a token that the tool has signed."""
    opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    with opener.open(state["tool"] + "/api/v1/lti/keys") as reply:
        published = {each["kid"]: each for each in json.load(reply)["keys"]}
    public = jwt.PyJWK(published[jwt.get_unverified_header(token)["kid"]]).key
    return jwt.decode(token, public, ["RS256"], audience=audience, issuer=CLIENT)


def launch_claims(user, role, nonce):
    now = int(time.time())
    return {
        "iss": ORIGIN, "aud": CLIENT, "sub": "id-" + user, "iat": now, "exp": now + 60, "nonce": nonce,
        "name": user.title(), "email": user + "@example.org",
        CLAIM + "version": "1.3.0",
        CLAIM + "message_type": "LtiResourceLinkRequest",
        CLAIM + "deployment_id": "deployment-1",
        CLAIM + "context": {"id": "course-1", "title": "Kernels"},
        CLAIM + "roles": [ROLE + each for each in role.split()],
        CLAIM + "custom": {"assignment": "lab"},
        LINKING + "deep_linking_settings": {"deep_link_return_url": ORIGIN + "/picked", "data": "ours"},
        "https://purl.imsglobal.org/spec/lti-nrps/claim/namesroleservice":
            {"context_memberships_url": ORIGIN + "/members"},
        "https://purl.imsglobal.org/spec/lti-ags/claim/endpoint": {"lineitems": ORIGIN + "/columns?type=1"},
    }


def signed(claims, forgery):
    header = {"kid": state["key"]}
    if forgery == "none":
        return jwt.encode(claims, None, "none", header)
    if forgery == "hmac":
        return jwt.encode(claims, "secret", "HS256", header)
    return jwt.encode(claims, key(forgery or state["key"]), "RS256", header)


def posting(action, fields):
    inputs = "".join(f'<input name="{name}" value="{html.escape(value)}">' for name, value in fields.items())
    return f'<form method=post action="{action}">{inputs}</form><script>document.forms[0].submit()</script>'


class Platform(BaseHTTPRequestHandler):
    def log_message(self, *arguments):
        pass

    def answer(self, value, status=200, headers=()):
        is_page = isinstance(value, str)
        body = (value if is_page else json.dumps(value)).encode()
        self.send_response(status)
        self.send_header("Content-Type", "text/html" if is_page else "application/json")
        self.send_header("Content-Length", str(len(body)))
        for header in headers:
            self.send_header(*header)
        self.end_headers()
        self.wfile.write(body)

    def answer_in_pages(self, items, wrap=lambda page: page):
        start = int(self.query.get("start", 0))
        url = f'{state["next_origin"] or ORIGIN}{self.path.split("?")[0]}?start={start + PAGE_SIZE}'
        links = [("Link", f'<{ORIGIN}/nothing>; rel="first", <{url}>; rel="next"')]
        self.answer(wrap(items[start:start + PAGE_SIZE]), 200, links if start + PAGE_SIZE < len(items) else [])

    def serve_state(self):
        with changed:
            state.update(json.loads(self.body or "{}"))
            changed.notify_all()
        self.answer(state)

    def serve_course(self):
        """A page that frames the tool. The hint is that of serve_auth."""
        self.answer(f'<iframe src="/frame?{urllib.parse.urlencode(self.query)}"></iframe>')

    def serve_frame(self):
        target = state["tool"] + ("/lti?pick" if "pick" in self.query else "/lti")
        self.answer(posting(state["tool"] + "/lti", {
            "iss": ORIGIN, "target_link_uri": target, "login_hint": self.query["hint"]}))

    def serve_auth(self):
        """The hint is JSON in base64: a user, a role, claims to replace, and a way to forge the signature."""
        assert self.query["client_id"] == CLIENT and self.query["redirect_uri"] == state["tool"] + "/lti"
        hint = json.loads(base64.b64decode(self.query["login_hint"]))
        claims = launch_claims(hint["user"], hint["role"], self.query["nonce"])
        claims.update({name.replace("lti:", CLAIM): value for name, value in hint.get("claims", {}).items()})
        fields = {"id_token": signed(claims, hint.get("forgery")), "state": self.query["state"]}
        is_browser = "text/html" in self.headers["Accept"]
        self.answer(posting(self.query["redirect_uri"], fields) if is_browser else fields)

    def serve_picked(self):
        claims = verified(dict(urllib.parse.parse_qsl(self.body))["JWT"], ORIGIN)
        assert claims[LINKING + "data"] == "ours" and claims[CLAIM + "deployment_id"] == "deployment-1"
        state["picked"] = claims[LINKING + "content_items"][0]
        self.answer("Picked")

    def serve_keys(self):
        state["key_fetches"] += 1
        public = json.loads(jwt.algorithms.RSAAlgorithm.to_jwk(key(state["key"]).public_key()))
        self.answer({"keys": [{**public, "kid": state["key"]}]})

    def serve_configuration(self):
        self.answer({
            "issuer": ORIGIN, "authorization_endpoint": ORIGIN + "/auth", "token_endpoint": ORIGIN + "/token",
            "jwks_uri": ORIGIN + "/keys", "registration_endpoint": ORIGIN + "/register"})

    def serve_register(self):
        assert self.headers["Authorization"] == "Bearer registering"
        tool = json.loads(self.body)
        state["tool"] = tool["initiate_login_uri"].removesuffix("/lti")
        domain = tool["https://purl.imsglobal.org/spec/lti-tool-configuration"]["domain"]
        assert "http://" + domain == state["tool"]  # as Moodle checks
        self.answer({"client_id": CLIENT})

    def serve_token(self):
        with changed:
            state["stalled"] += state["stalls"]
            changed.wait_for(lambda: not state["stalls"])
        form = dict(urllib.parse.parse_qsl(self.body))
        assert verified(form["client_assertion"], ORIGIN + "/token")["sub"] == CLIENT
        self.answer({"access_token": "for-" + ("members" if "nrps" in form["scope"] else "grades")})

    def serve_members(self):
        assert self.headers["Authorization"] == "Bearer for-members"
        rows = [{"user_id": "id-" + user, "name": user.title(), "email": user + "@example.org",
                 "roles": [ROLE + role], "status": status} for user, role, status in state["members"]]
        self.answer_in_pages(rows, lambda page: {"members": page})

    def serve_columns(self):
        assert self.headers["Authorization"] == "Bearer for-grades"
        if not self.body:
            return self.answer(state["columns"])
        state["columns"].append({**json.loads(self.body), "id": ORIGIN + "/column?type=1"})
        return self.answer(state["columns"][-1], 201)

    def serve_column_results(self):
        self.answer_in_pages([
            {"userId": user, "resultScore": points, "resultMaximum": state["columns"][0]["scoreMaximum"]}
            for user, points in state["grades"].items()])

    def serve_column_scores(self):
        assert self.headers["Content-Type"] == "application/vnd.ims.lis.v1.score+json" and self.query["type"]
        if state["refuses"]:
            return self.answer({"error": "down"}, 500)
        score = json.loads(self.body)
        scale = state["columns"][0]["scoreMaximum"] / score["scoreMaximum"]
        if score["userId"] not in state["overridden"]:
            state["grades"][score["userId"]] = score["scoreGiven"] * scale if "scoreGiven" in score else None
        state["scores"] += 1
        return self.answer({})

    def serve(self):
        path, _, query = self.path.partition("?")
        self.query = dict(urllib.parse.parse_qsl(query))
        self.body = self.rfile.read(int(self.headers.get("Content-Length", 0))).decode()
        getattr(self, "serve" + path.replace("/", "_"), lambda: self.answer(""))()

    do_GET = do_POST = serve


# Another address than the tool's, so that a browser takes the two for different sites.
server = ThreadingHTTPServer(("127.0.0.2", 0), Platform)
ORIGIN = f"http://127.0.0.2:{server.server_port}"
print(ORIGIN)
sys.stdout.flush()
server.serve_forever()
