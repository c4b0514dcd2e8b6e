"""A consumer that mirrors a library's sentences. It needs nothing but Python.

earmark events --follow | python docs/examples/mirror.py
"""

import json
import sys
from collections import defaultdict


class Mirror:
    def __init__(self):
        self.sentences = {}  # what a search system would hold, by key and then by document id
        self._settled = defaultdict(int)  # each recording's last finished or deleted revision
        self._pending = defaultdict(dict)  # the sentences of revisions that are not finished yet

    def take(self, event):
        data = event["data"]
        key, revision = data["recording"]["key"], data["recording"]["revision"]
        if revision <= self._settled[key]:
            return  # It came late, or twice.
        match event["type"]:
            case "earmark.segment.indexed":
                self._pending[key, revision][event["subject"]] = data
            case "earmark.recording.finished" if len(self._pending[key, revision]) == data["segments"]:
                self.sentences[key] = self._pending[key, revision]
                self._settle(data["recording"], f"{len(self.sentences[key])} sentences")
            case "earmark.recording.deleted":
                self.sentences.pop(key, None)
                self._settle(data["recording"], "deleted")

    def _settle(self, recording, news):
        key, revision = recording["key"], recording["revision"]
        self._settled[key] = revision
        for older in [it for it in self._pending if it[0] == key and it[1] <= revision]:
            del self._pending[older]
        print(f"{recording['id']}, revision {revision}: {news}", flush=True)


if __name__ == "__main__":
    mirror = Mirror()
    for line in sys.stdin.buffer:
        mirror.take(json.loads(line))
