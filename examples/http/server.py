"""A small question-answering service for a tool library. It needs only the standard library.

POST /ask answers with JSON, and POST /ask/stream with server-sent events. Both take {"query": ..., "top_k": ...}.
"""

import json
import math
import os
import re
import secrets
import sys
from collections import Counter
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

RULES: dict[str, str] = json.loads(Path(__file__).with_name("rules.json").read_text(encoding="utf-8"))


def words(text: str) -> set[str]:
    return {word.removesuffix("s") for word in re.findall(r"\w+", text.lower())}


SPREAD = Counter(word for rule in RULES.values() for word in words(rule))


def closeness(query: str, text: str) -> float:
    """Shared words, the rare ones counting most."""
    return sum(math.log(1 + len(RULES) / SPREAD[word]) for word in sorted(words(query) & words(text)))


def ask(query: str, top_k: int) -> tuple[str, list[dict[str, str]]]:
    best = sorted(RULES, key=lambda key: -closeness(query, RULES[key]))[:top_k]
    sentences = [sentence for key in best for sentence in re.split(r"(?<=\.) ", RULES[key])]
    said = max(sentences, key=lambda sentence: closeness(query, sentence), default="I don't know.")
    return said, [{"key": key, "body": RULES[key]} for key in best]


class Handler(BaseHTTPRequestHandler):
    def do_GET(self) -> None:
        self.reply(200 if self.path == "/health" else 404, "{}")

    def do_POST(self) -> None:
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        expected = f"Bearer {os.environ['LIBRARY_TOKEN']}"
        if not secrets.compare_digest(self.headers.get("Authorization", "").encode(), expected.encode()):
            return self.reply(401, '{"error": "wrong token"}')
        try:
            request = json.loads(body)
            said, hits = ask(request["query"], request.get("top_k", 2))
        except (ValueError, KeyError, TypeError):
            return self.reply(422, '{"error": "send JSON with a query"}')
        if self.path == "/ask/stream":
            events = [{"hits": hits}, *({"said": word} for word in re.findall(r"\S+\s*", said))]
            return self.reply(200, "".join(f"data: {json.dumps(event)}\n\n" for event in events), "text/event-stream")
        return self.reply(200, json.dumps({"said": said, "hits": hits}))

    def reply(self, status: int, body: str, kind: str = "application/json") -> None:
        self.send_response(status)
        self.send_header("Content-Type", kind)
        self.end_headers()
        self.wfile.write(body.encode())


class Server(ThreadingHTTPServer):
    request_queue_size = 64


if __name__ == "__main__":
    if not os.environ.get("LIBRARY_TOKEN"):
        raise SystemExit("Set LIBRARY_TOKEN to the token that clients must send.")
    server = Server(("127.0.0.1", int(sys.argv[1])), Handler)
    print(f"Listening on port {server.server_port}", flush=True)
    server.serve_forever()
