"""Getting a model: downloads from a hub on loopback, conversion, and files given by path."""

import hashlib
import io
import json
import os
import random
import shutil
import struct
import subprocess
import sys
import tempfile
import threading
import unittest
from concurrent.futures import ThreadPoolExecutor
from contextlib import redirect_stderr
from pathlib import Path
from unittest import mock

from hub import Hub, bf16, checkpoint, lock_entry

from src.errors import InputError, WorkError
from src.paths import ROOT
from src.weights.convert import convert
from src.weights.gguf import Tensor, read_keys, write_gguf
from src.weights.lock import locked_models
from src.weights.store import describe, obtain
from src.weights.tensors import transposed

FIRST, SECOND = "m-00001-of-00002.gguf", "m-00002-of-00002.gguf"
BASE = {"general.architecture": "gpt2", "gpt2.context_length": 1024, "general.file_type": 15}


def sha256(data):
    return hashlib.sha256(data).hexdigest()


class WeightsCase(unittest.TestCase):
    def setUp(self):
        self.notes = self.enterContext(redirect_stderr(io.StringIO()))
        self.scratch = Path(self.enterContext(tempfile.TemporaryDirectory())).resolve()
        self.models = self.scratch / "models"
        self.shards = {
            FIRST: self.gguf(BASE).read_bytes(),
            SECOND: self.gguf({"n": 2}).read_bytes(),
        }
        self.hub = Hub(self.shards | checkpoint())
        self.addCleanup(self.hub.close)
        locked = {"ready": lock_entry("q4", self.shards), "tiny": lock_entry("t", checkpoint())}
        locked["tiny"]["embeddings"] = "F16"
        (lock := self.scratch / "lock.json").write_text(json.dumps({"models": locked}))
        self.enterContext(mock.patch("src.weights.lock.LOCK_FILE", lock))
        settings = {"EXTRACTLAB_MODELS": str(self.models), "HF_ENDPOINT": f"{self.hub.url}/"}
        self.enterContext(mock.patch.dict(os.environ, settings | {"no_proxy": "*"}))

    def gguf(self, keys):
        write_gguf(path := self.scratch / "own.gguf", keys, [])
        return path

    def listing(self, folder):
        return sorted(path.name for path in (self.models / folder).glob("[!.]*"))


class DownloadTest(WeightsCase):
    def leave(self, name, data):
        (self.models / "q4").mkdir(parents=True, exist_ok=True)
        (self.models / "q4" / name).write_bytes(data)

    def assert_complete(self):
        kept = {name: (self.models / "q4" / name).read_bytes() for name in self.listing("q4")}
        self.assertEqual(kept, self.shards)

    def test_shards_are_fetched_once(self):
        weights = obtain("ready", None)
        self.assertEqual(obtain("READY", None), weights)
        self.assert_complete()
        self.assertEqual(self.hub.requests, [(FIRST, 0), (SECOND, 0)])
        self.assertEqual(weights.path, self.models / "q4" / FIRST)
        lines = "".join(f"{sha256(data)}\n" for data in self.shards.values())
        self.assertEqual(weights.sha256, sha256(lines.encode()))
        self.assertIn(f"Fetching {FIRST} [####", self.notes.getvalue())

    def test_a_broken_connection_resumes_now_and_in_the_next_command(self):
        self.hub.faults = ["break", "busy"]
        with self.assertRaisesRegex(WorkError, "HTTP 503.*same command to resume"):
            obtain("ready", None)
        self.assertEqual(self.listing("q4"), [f"{FIRST}.part"])
        obtain("ready", None)
        self.assert_complete()
        half = len(self.shards[FIRST]) // 2
        self.assertEqual(self.hub.requests[:3], [(FIRST, 0), (FIRST, half), (FIRST, half)])

    def test_a_hub_that_ignores_ranges(self):
        self.leave(f"{FIRST}.part", self.shards[FIRST][:9])
        self.hub.faults = ["no ranges"]
        obtain("ready", None)
        self.assert_complete()
        self.assertEqual(len(self.hub.requests), 2)

    def test_whatever_was_left_behind_the_result_is_the_locked_file(self):
        right = self.shards[SECOND]
        for name in (SECOND, f"{SECOND}.part"):
            for data in (b"", b"wrong", right[::-1], right + b"more", right):
                with self.subTest(name=name, size=len(data)):
                    shutil.rmtree(self.models, ignore_errors=True)
                    self.leave(name, data)
                    obtain("ready", None)
                    self.assert_complete()

    def test_other_bytes_never_get_the_name(self):
        right = self.shards[SECOND]
        for data, message in ((right[::-1], "locked SHA-256"), (right * 2, "not the locked 64")):
            self.hub.files[SECOND] = data
            with self.assertRaisesRegex(WorkError, message):
                obtain("ready", None)
            self.assertEqual(self.listing("q4"), [FIRST])

    def test_a_full_disk_is_found_before_anything_is_asked_for(self):
        with mock.patch("shutil.disk_usage", return_value=mock.Mock(free=5_000_000)):
            for name in ("ready", "tiny"):
                with self.assertRaisesRegex(WorkError, "has 5 MB free"):
                    obtain(name, None)
        self.assertEqual(self.hub.requests, [])

    def test_a_hub_address_with_no_scheme(self):
        os.environ["HF_ENDPOINT"] = self.hub.url.removeprefix("http://")
        with self.assertRaisesRegex(InputError, "HF_ENDPOINT"):
            obtain("ready", None)

    def test_the_script_fails_with_a_message_not_a_traceback(self):
        command = [sys.executable, ROOT / "scripts" / "fetch_model.py", "smollm2-135m"]
        done = subprocess.run([*command, "--unquantised"], capture_output=True, text=True)
        self.assertEqual(done.returncode, 1)
        self.assertRegex(done.stderr, f"^error: could not download {self.hub.url}/Hugg.*HTTP 404")

    def test_the_second_of_two_waits_and_fetches_nothing(self):
        self.hub.faults, waiting = ["hold"], threading.Event()
        self.enterContext(mock.patch("src.weights.disk.note", lambda _: waiting.set()))
        converter = self.enterContext(mock.patch("src.weights.build.convert", wraps=convert))
        with ThreadPoolExecutor() as pool:
            first = pool.submit(obtain, "tiny", None)
            self.assertTrue(self.hub.asked.wait(30))
            second = pool.submit(obtain, "tiny", None)
            self.assertTrue(waiting.wait(30))
            self.hub.released.set()
        self.assertEqual(first.result(), second.result())
        self.assertEqual(len(self.hub.requests), len(checkpoint()))
        converter.assert_called_once()


class ConversionTest(WeightsCase):
    def quantiser(self, script):
        (path := self.scratch / "llama-quantize").write_text(f"#!/bin/sh\n{script}\n")
        path.chmod(0o755)
        return path

    def test_vectors_are_widened_and_heads_interleaved(self):
        weights = obtain("tiny", None)
        data = weights.path.read_bytes()
        self.assertEqual(data[-64:-56], struct.pack("<2f", 1.5, -2))
        self.assertEqual(data[-32:-16], bf16(0, 2, 1, 3, 4, 6, 5, 7))
        self.assertIn(b"blk.0.attn_q.weight", data)
        facts = (weights.sha256, weights.quantisation, weights.context, weights.chat)
        self.assertEqual(facts, (sha256(data), "unquantised BF16", 4096, True))

    def test_transposing(self):
        matrix = transposed(Tensor("m", (2, 3), "F32", lambda: struct.pack("<6f", *range(6))))
        self.assertEqual(matrix.shape, (3, 2))
        self.assertEqual(struct.unpack("<6f", matrix.load()), (0, 3, 1, 4, 2, 5))

    def test_a_damaged_file_or_receipt_is_built_again_without_a_download(self):
        weights = obtain("tiny", None)
        data, receipt = weights.path.read_bytes(), weights.path.with_suffix(".json")
        for path, damage in (
            (weights.path, data[:-1] + b"x"),
            (weights.path, b""),
            (receipt, b"{"),
        ):
            path.write_bytes(damage)
            self.assertEqual(obtain("tiny", None), weights)
            self.assertEqual(weights.path.read_bytes(), data)
        self.assertEqual(self.notes.getvalue().count("building it again"), 3)
        self.assertEqual(len(self.hub.requests), len(checkpoint()))

    def test_a_built_file_needs_neither_its_sources_nor_a_folder_to_write_in(self):
        weights = obtain("tiny", None)
        for name in (*checkpoint(), ".lock"):
            (self.models / "t" / name).unlink()
        self.assertEqual(obtain("tiny", None), weights)
        self.assertEqual(len(list((self.models / "t").iterdir())), 2)

    def test_a_quantiser_that_fails_leaves_nothing_to_reuse(self):
        with self.assertRaisesRegex(WorkError, "status 3:\nno room"):
            obtain("tiny", self.quantiser('head -c 9 "$3" >"$4"; echo no room >&2; exit 3'))
        self.assertEqual(self.listing("t"), sorted(checkpoint()))
        weights = obtain("tiny", self.quantiser('[ "$2 $5" = "f16 Q8_0" ] && cp "$3" "$4"'))
        self.assertEqual(weights.path.name, "tiny-Q8_0.gguf")


class OwnFileTest(WeightsCase):
    def test_a_base_model_by_path(self):
        weights = obtain(str(path := self.gguf(BASE)), None)
        facts = (weights.name, weights.sha256, weights.quantisation, weights.context, weights.chat)
        self.assertEqual(facts, ("own", sha256(path.read_bytes()), "Q4_K_M", 1024, False))

    def test_any_shard_names_the_whole_model_and_a_missing_one_is_named(self):
        weights = obtain("ready", None)
        self.assertEqual(obtain(str(weights.path.with_name(SECOND)), None), weights)
        weights.path.with_name(SECOND).unlink()
        with self.assertRaisesRegex(InputError, f"{SECOND} is not beside it"):
            obtain(str(weights.path), None)

    def test_refusals_say_why(self):
        for name, message in (
            ("tinny", r"nor a locked model \(ready, tiny\)"),
            (self.scratch, "neither a GGUF file"),
            (self.scratch / "lock.json", "not a GGUF"),
            (self.gguf({"general.architecture": "clip"}), "not a language model"),
        ):
            with self.subTest(name), self.assertRaisesRegex(InputError, message):
                obtain(str(name), None)

    def test_a_mounted_file_is_described_as_it_was_obtained(self):
        self.assertEqual(obtain("ready", None), describe(f"/models/q4/{FIRST}"))
        self.assertEqual(obtain("tiny", None), describe("/srv/ai/t/tiny-unquantised.gguf"))
        self.assertIsNone(describe("/models/absent.gguf"))
        self.assertIsNone(describe("/../own.gguf"))

    def test_a_header_reads_back_and_any_damage_is_an_input_error_at_worst(self):
        keys = {"a": "é", "b": True, "c": 7, "d": 0.5, "e": ["x", "yz"], "f": [1, 2, 3], "g": 1}
        path, rng = self.gguf(keys), random.Random(2)
        self.assertEqual(read_keys(path), keys | {"e": 2, "f": 3})
        whole = path.read_bytes()
        for size in range(len(whole.rstrip(b"\0"))):
            path.write_bytes(whole[:size])
            self.assertRaises(InputError, read_keys, path)
        refused = 0
        for _ in range(500):
            at = rng.randrange(len(whole))
            path.write_bytes(whole[:at] + rng.randbytes(1) + whole[at + 1 :])
            try:
                read_keys(path)
            except InputError:
                refused += 1
        self.assertGreater(refused, 100)


class LockTest(unittest.TestCase):
    def test_every_file_is_pinned(self):
        models = locked_models()
        self.assertEqual(len(models), 8)
        self.assertEqual(models["qwen2.5-7b"].folder, "q4")
        for model in models.values():
            self.assertRegex(model.revision, "^[0-9a-f]{40}$")
            for file in model.files:
                self.assertRegex(file.sha256, "^[0-9a-f]{64}$")
