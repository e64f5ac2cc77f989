"""A running `ebb serve` on loopback, with clients for its pages and its API, and small HMIS exports."""
import http.client
import io
import json
import re
import subprocess
import time
import urllib.parse
import zipfile

from harness import EbbTest, file_bytes

PASSWORD = "correct horse battery"
DELETE_RIGHTS = "delete-any-client,delete-agency-programs,delete-agency-services"
MADE, LATER = "2025-03-01 09:00:00", "2025-06-01 09:00:00"


def hmis_files(clients, deleted=(), more=()):
    """An export in which client Cn has the enrollment En. `more` are further lines of Client.csv."""
    stamps = "DateCreated,DateUpdated,DateDeleted,ExportID"
    return {
        "Export.csv": "ExportID,SourceID,ExportDate,ExportStartDate,ExportEndDate,ExportPeriodType,ExportDirective,HashStatus\n"
                      f"X,S1,{LATER if deleted else MADE},2025-01-01,2025-05-31,3,2,1\n",
        "Project.csv": f"ProjectID,OrganizationID,{stamps}\nP1,O1,{MADE},{MADE},,X\n",
        "Client.csv": f"PersonalID,{stamps}\n" + "".join(
            f"C{n},{MADE},{MADE},{LATER if n in deleted else ''},X\n" for n in clients) + "".join(f"{line}\n" for line in more),
        "Enrollment.csv": f"EnrollmentID,PersonalID,ProjectID,EntryDate,{stamps}\n" + "".join(
            f"E{n},C{n},P1,2025-02-01,{MADE},{MADE},,X\n" for n in clients),
    }


def zipped(files):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, content in files.items():
            archive.writestr(name, file_bytes(content))
    return buffer.getvalue()


def multipart(fields, files):
    """A form's Content-Type and body. `files` is a list of (name, content)."""
    parts = [f'name="{name}"\r\n\r\n{value}'.encode() for name, value in fields.items()]
    parts += [f'name="file"; filename="{name}"\r\n\r\n'.encode() + file_bytes(content) for name, content in files]
    body = b"".join(b"--EDGE\r\nContent-Disposition: form-data; " + part + b"\r\n" for part in parts)
    return {"Content-Type": "multipart/form-data; boundary=EDGE"}, body + b"--EDGE--\r\n"


def until(condition, what):
    """Polls for something that another process is about to do."""
    deadline = time.monotonic() + 90
    while not (value := condition()):
        if time.monotonic() > deadline:
            raise AssertionError(f"gave up waiting for {what}")
        time.sleep(0.03)
    return value


class Answer:
    def __init__(self, response):
        self.status, self.headers, self.text = response.status, response.headers, response.read().decode()

    @property
    def json(self):
        return json.loads(self.text)

    def field(self, name):
        return re.search(rf'name="{name}" value="([^"]*)"', self.text).group(1)


class Visitor:
    """Speaks to the API if it has a token, and otherwise keeps a cookie as a browser does."""

    def __init__(self, port, token=None, tls=None):
        self.port, self.token, self.tls, self.cookie, self.csrf = port, token, tls, None, ""

    def send(self, method, path, body=None, headers=None, status=None):
        own = {"Authorization": f"Bearer {self.token}"} if self.token else {"Cookie": self.cookie} if self.cookie else {}
        connection = (http.client.HTTPSConnection("127.0.0.1", self.port, timeout=100, context=self.tls) if self.tls
                      else http.client.HTTPConnection("127.0.0.1", self.port, timeout=100))
        try:
            connection.request(method, "/api" * bool(self.token) + path, body, {**own, **(headers or {})})
            answer = Answer(connection.getresponse())
        finally:
            connection.close()
        self.cookie = answer.headers.get("Set-Cookie", "").split(";")[0] or self.cookie
        if status is not None and answer.status != status:
            raise AssertionError(f"{method} {path} gave {answer.status}, expected {status}: {answer.text[-3000:]}")
        return answer

    def get(self, path, status=200, headers=None):
        return self.send("GET", path, headers=headers, status=status)

    def post(self, path, status=None, headers=None, **fields):
        body = urllib.parse.urlencode({"csrf": self.csrf, **fields})
        return self.send("POST", path, body, {"Content-Type": "application/x-www-form-urlencoded", **(headers or {})}, status)

    def sign_in(self, name, password=PASSWORD, status=303, **more):
        self.csrf = self.get("/sign-in").field("csrf")
        answer = self.post("/sign-in", status, name=name, password=password, **more)
        if answer.status == 303:
            self.csrf = self.get("/jobs").field("csrf")
        return answer

    def upload(self, files, query="", status=200):
        """Sends a zip to the API, and gives the job once it has left the queue."""
        return self.send("POST", f"/uploads?name=export.zip&wait=90&{query}", zipped(files), status=status).json

    def decide(self, job, decision, status=200):
        return self.post(f"/jobs/{job['id']}/{decision}", status, preview=job["preview"], wait=90).json


class ConsoleTest(EbbTest):
    def setUp(self):
        super().setUp()
        self.tokens = {}
        self.spool = self.folder / "warehouse.duckdb.uploads"

    def user(self, name, rights="none", source="north", password=False):
        self.ebb("user", "add", name, "--agency", "O1", "--source", source, "--rights", rights)
        self.tokens[name] = self.ebb("user", "token", name).out.strip()
        if password:
            self.set_password(name, PASSWORD)

    def set_password(self, name, password, status=0, says=()):
        with self.write("password.txt", f"{password}\n").open() as line:
            self.ebb("user", "password", name, stdin=line, status=status, says=says)

    def import_export(self, files, *flags, status=0):
        self.ebb("hmis", "import", self.deliver(files), *flags, status=status)

    def serve(self, *arguments):
        """The server must end cleanly when the test does, unless the test kills it."""
        self.log = self.folder / "serve.log"
        with self.log.open("wb") as log:
            self.server = self.start("serve", *arguments, "--listen", "127.0.0.1:0", stdout=log, stderr=subprocess.STDOUT)
        self.addCleanup(self.stop, self.server)
        until(lambda: "\n" in self.log.read_text() or self.server.poll() is not None, "the server to start")
        self.assertRegex(self.log.read_text(), r"^Listening on https?://127\.0\.0\.1:\d+/\n")
        self.port = int(re.search(r":(\d+)/", self.log.read_text()).group(1))

    def stop(self, server):
        if server.returncode is None:
            server.terminate()
            self.assertEqual(self.finish(server, status=None).status, 0, self.log.read_text()[-6000:])
            self.assertFalse(self.spool.exists())

    def api(self, name):
        return Visitor(self.port, self.tokens[name])

    def signed_in(self, name):
        visitor = Visitor(self.port)
        visitor.sign_in(name)
        return visitor

    def spooled(self):
        return sorted(path.name for path in self.spool.rglob("*"))
