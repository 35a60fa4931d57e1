"""Two real llama.cpp servers behind nginx, one of which is killed midway."""

import os
import shutil
import signal
import socket
import subprocess
import threading
import time
import unittest

from tests.helpers.support import FolderCase, needs_engine, read_json, real_server

CONFIGURATION = """
daemon off; master_process off; pid nginx.pid; error_log error.log;
events {{}}
http {{
  access_log access.log; client_body_temp_path tmp; proxy_temp_path tmp;
  fastcgi_temp_path tmp; uwsgi_temp_path tmp; scgi_temp_path tmp;
  upstream pool {{ least_conn; server {first}; server {second}; }}
  server {{
    listen 127.0.0.1:{port};
    location / {{ proxy_pass http://pool; }}
  }}
}}
"""


@needs_engine
@unittest.skipUnless(shutil.which("nginx"), "needs nginx")
class BehindNginx(FolderCase):
    def balancer(self, first, second):
        with socket.socket() as free:
            free.bind(("127.0.0.1", 0))
            port = free.getsockname()[1]
        hosts = {"first": first.url.split("//")[1], "second": second.url.split("//")[1]}
        (self.folder / "nginx.conf").write_text(CONFIGURATION.format(port=port, **hosts))
        command = ["nginx", "-p", self.folder, "-c", "nginx.conf", "-e", "error.log"]
        self.addCleanup(self.enterContext(subprocess.Popen(command)).kill)
        return f"http://127.0.0.1:{port}"

    def test_no_row_is_lost_or_doubled(self):
        os.environ["EXTRACTLAB_API_KEY"] = key = "one-key-for-both"
        first, second = (self.enterContext(real_server(key=key)) for _ in range(2))
        words = ("generate", "--endpoint", self.balancer(first, second), "--concurrency", 3)
        words += ("--modes", "constrained", "--limit", 12, "--timeout", 120)
        journal, killed = self.out / "journal.jsonl", threading.Event()

        def kill_midway():
            for _ in range(6000):
                if journal.exists() and journal.read_bytes().count(b"\n") >= 4:
                    os.kill(second.pid, signal.SIGKILL)
                    return killed.set()
                time.sleep(0.02)
            return None

        threading.Thread(target=kill_midway, daemon=True).start()
        self.succeed(*words)
        self.assertTrue(killed.is_set())
        failed = [row["id"] for row in self.rows() if row["error"]]
        self.succeed(*words, "--retry-errors")

        ids = [row["id"] for row in self.rows()]
        self.assertEqual((len(ids), ids), (12, sorted(set(ids))))
        self.assertEqual([row["error"] for row in self.rows()], [None] * 12)
        self.assertEqual([row["id"] for row in self.rows() if row.get("earlier")], failed)
        self.assertFalse(read_json(self.out / "manifest.json")["repeatable"])
        self.assertIn("upstream", (self.folder / "error.log").read_text())
