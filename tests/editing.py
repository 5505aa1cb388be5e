"""A client of the Language Server Protocol, which talks to `copyfrom lsp` as an editor does."""

import itertools
import json
import os
import subprocess
import sys
import tempfile
import threading
import uuid
from pathlib import Path

CAPABILITIES = {"workspace": {"applyEdit": True, "codeLens": {"refreshSupport": True}}}
SECONDS = 90


def units(text):
    return len(text.encode("utf-16-le")) // 2


class Editor:
    """Files are named by their paths from `root`. Positions count in units of UTF-16."""

    def __init__(self, root, *arguments, options=None, env=None):
        self.root, self.mark = Path(root), f"EDITOR_{uuid.uuid4().hex}"
        self.texts, self.versions, self.published, self.messages = {}, {}, {}, []
        self._replies, self._ids, self._news = {}, itertools.count(1), threading.Condition()
        self._writing = threading.Lock()
        self._log = tempfile.TemporaryFile()  # noqa: SIM115
        self.process = subprocess.Popen(
            [sys.executable, "-P", "-m", "sphinx_copyfrom", "lsp", *arguments],
            cwd=tempfile.gettempdir(),
            env={**os.environ, **(env or {}), self.mark: "1"},
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=self._log,
        )
        threading.Thread(target=self._listen, daemon=True).start()
        start = {"rootUri": self.root.as_uri(), "initializationOptions": options}
        self.request("initialize", processId=os.getpid(), capabilities=CAPABILITIES, **start)
        self.notify("initialized")

    def stop(self):
        if self.process.poll() is None:
            self.request("shutdown")
            self.notify("exit")
            assert self.process.wait(SECONDS) == 0
        assert "Traceback" not in self.log(), self.log()

    def log(self):
        self._log.seek(0)
        return self._log.read().decode()

    def notify(self, method, **params):
        self._send({"method": method, "params": params})

    def request(self, method, **params):
        number = next(self._ids)
        self._send({"id": number, "method": method, **({"params": params} if params else {})})
        self.wait(lambda: number in self._replies)
        reply = self._replies.pop(number)
        assert "error" not in reply, reply
        return reply.get("result")

    def wait(self, condition):
        with self._news:
            assert self._news.wait_for(condition, SECONDS), (
                self.published,
                self.messages,
                self.log(),
            )

    def uri(self, name):
        return (self.root / name).as_uri()

    def open(self, name):
        uri, text = self.uri(name), (self.root / name).read_bytes().decode(errors="replace")
        self.texts[uri], self.versions[uri] = text, 1
        document = {"uri": uri, "languageId": "", "version": 1, "text": text}
        self.notify("textDocument/didOpen", textDocument=document)

    def type(self, name, text):
        self._change(self.uri(name), text)

    def text(self, name):
        return self.texts[self.uri(name)]

    def save(self, name):
        (self.root / name).write_bytes(self.text(name).encode())
        self.notify("textDocument/didSave", textDocument={"uri": self.uri(name)})

    def diagnostics(self, name, rules=None):
        """Those of the present text. With `rules`, it waits until they are just these."""
        uri = self.uri(name)

        def are_there():
            last = self.published.get(uri)
            is_current = last and last.get("version") == self.versions.get(uri)
            return is_current and rules in (None, [own["code"] for own in last["diagnostics"]])

        self.wait(are_there)
        return self.published[uri]["diagnostics"]

    def covered(self, name, place):
        text = self.texts.get(self.uri(name)) or (self.root / name).read_text("utf-8")
        return text[_offset(text, place["start"]) : _offset(text, place["end"])]

    def at(self, method, name, after, **more):
        """Ask with the cursor just behind some text."""
        where = {"textDocument": {"uri": self.uri(name)}, "position": self._position(name, after)}
        return self.request(f"textDocument/{method}", **where, **more)

    def actions(self, name, after, **context):
        cursor = self._position(name, after)
        found = self.request(
            "textDocument/codeAction",
            textDocument={"uri": self.uri(name)},
            range={"start": cursor, "end": cursor},
            context={"diagnostics": [], **context},
        )
        return {action["title"]: action for action in found}

    def lenses(self, name):
        return self.request("textDocument/codeLens", textDocument={"uri": self.uri(name)})

    def take(self, action):
        if "edit" in action:
            self._apply(action["edit"])
        if command := action.get("command"):
            self.request(
                "workspace/executeCommand",
                command=command["command"],
                arguments=command["arguments"],
            )

    def _position(self, name, after):
        text = self.text(name)
        lines = text[: text.index(after) + len(after)].split("\n")
        return {"line": len(lines) - 1, "character": units(lines[-1])}

    def _change(self, uri, text):
        self.texts[uri], self.versions[uri] = text, self.versions[uri] + 1
        document = {"uri": uri, "version": self.versions[uri]}
        self.notify(
            "textDocument/didChange", textDocument=document, contentChanges=[{"text": text}]
        )

    def _apply(self, edit):
        for uri, edits in edit["changes"].items():
            text = self.texts[uri]
            spans = [
                (*(_offset(text, own["range"][end]) for end in ("start", "end")), own["newText"])
                for own in edits
            ]
            for start, end, new in sorted(spans, reverse=True):
                text = text[:start] + new + text[end:]
            self._change(uri, text)

    def _send(self, message):
        body = json.dumps({"jsonrpc": "2.0", **message}).encode()
        with self._writing:
            self.process.stdin.write(b"Content-Length: %d\r\n\r\n%s" % (len(body), body))
            self.process.stdin.flush()

    def _listen(self):
        stream = self.process.stdout
        while header := stream.readline():
            while stream.readline().strip():
                pass
            message = json.loads(stream.read(int(header.split(b":")[1])))
            with self._news:
                self._hear(message.get("method"), message.get("params"), message)
                self._news.notify_all()

    def _hear(self, method, params, message):
        if method is None:
            self._replies[message["id"]] = message
        elif method == "textDocument/publishDiagnostics":
            self.published[params["uri"]] = params
        elif method == "window/showMessage":
            self.messages.append(params["message"])
        elif method == "workspace/applyEdit":
            self._apply(params["edit"])
            self._send({"id": message["id"], "result": {"applied": True}})
        elif "id" in message:
            self._send({"id": message["id"], "result": None})


def _offset(text, position):
    lines = text.split("\n")
    before = lines[position["line"]].encode("utf-16-le")[: 2 * position["character"]]
    return sum(len(line) + 1 for line in lines[: position["line"]]) + len(
        before.decode("utf-16-le")
    )
