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

from src.plumbing.console import silence
from src.plumbing.errors import InputError, WorkError
from src.plumbing.paths import ROOT
from src.weights.convert import convert
from src.weights.gguf import Tensor, read_keys, write_gguf
from src.weights.lock import locked_models, recorded_name
from src.weights.store import describe, obtain
from src.weights.tensors import transposed
from tests.helpers.hub import Hub, bf16, checkpoint, lock_entry
from tests.helpers.programs import program

FIRST, SECOND = "m-00001-of-00002.gguf", "m-00002-of-00002.gguf"
QUANTISED = ["tiny-Q8_0.gguf", "tiny-Q8_0.json"]
UNQUANTISED = ["tiny-unquantised.gguf", "tiny-unquantised.json"]
BASE = {"general.architecture": "gpt2", "gpt2.context_length": 1024, "general.file_type": 15}


def sha256(data):
    return hashlib.sha256(data).hexdigest()


class WeightsCase(unittest.TestCase):
    def setUp(self):
        self.notes = self.enterContext(redirect_stderr(io.StringIO()))
        self.scratch = Path(self.enterContext(tempfile.TemporaryDirectory())).resolve()
        self.models = self.scratch / "mes modèles"
        self.shards = {
            FIRST: self.gguf(BASE).read_bytes(),
            SECOND: self.gguf({"n": 2}).read_bytes(),
        }
        self.hub = Hub(self.shards | checkpoint())
        self.addCleanup(self.hub.close)
        locked = {"ready": lock_entry("q4", self.shards), "tiny": lock_entry("t", checkpoint())}
        locked["tiny"]["embeddings"] = "F16"
        self.lock(locked)
        self.enterContext(mock.patch("src.weights.lock.LOCK_FILE", self.scratch / "lock.json"))
        settings = {"EXTRACTLAB_MODELS": str(self.models), "HF_ENDPOINT": f"{self.hub.url}/"}
        self.enterContext(mock.patch.dict(os.environ, settings | {"no_proxy": "*"}))

    def lock(self, models):
        (self.scratch / "lock.json").write_text(json.dumps({"models": models}))

    def publish(self, files):
        self.hub.files = dict(files)
        self.lock({"tiny": lock_entry("t", files)})

    def quantiser(self, first=""):
        """It copies its source, after running `first`."""
        return program(self.scratch, "llama-quantize", f"{first}\nshutil.copy(*args[-3:-1])")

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

    def test_a_rate_limit_is_waited_out_up_to_the_ceiling(self):
        slept = self.enterContext(mock.patch("src.plumbing.waiting.time")).sleep
        self.hub.faults = ["break", {"Retry-After": 86400}]
        with self.assertRaisesRegex(WorkError, "HTTP 429.*86400 s.*same command resumes"):
            obtain("ready", None)
        self.assertEqual((self.listing("q4"), slept.call_args_list), ([f"{FIRST}.part"], []))
        self.hub.faults = [{"RateLimit": '"resolvers";r=0;t=240'}]
        obtain("ready", None)
        self.assert_complete()
        slept.assert_called_once_with(240)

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

    def test_only_what_is_left_to_download_is_announced(self):
        entry = lock_entry("q4", self.shards)
        entry["files"][0]["bytes"] = 1_500_000_000
        self.lock({"ready": entry})
        self.leave(f"{FIRST}.part", b"")
        os.truncate(self.models / "q4" / f"{FIRST}.part", 300_000_000)
        self.hub.files.clear()
        with mock.patch("shutil.disk_usage", return_value=mock.Mock(free=10**10)):
            self.assertRaises(WorkError, obtain, "ready", None)
        said = "Downloading 1.2 GB for ready, which needs 1.2 GB of disk\n"
        self.assertTrue(self.notes.getvalue().endswith(said))

    def test_a_caller_that_wants_silence_is_still_told_of_a_download(self):
        with silence(), self.assertWarnsRegex(UserWarning, "Downloading 1 MB for tiny"):
            obtain("tiny", None)

    def test_a_hub_address_with_no_scheme(self):
        os.environ["HF_ENDPOINT"] = self.hub.url.removeprefix("http://")
        with self.assertRaisesRegex(InputError, "HF_ENDPOINT"):
            obtain("ready", None)

    def test_the_script_fails_with_a_message_not_a_traceback(self):
        command = [sys.executable, ROOT / "scripts" / "fetch_model.py", "smollm2-135m"]
        done = subprocess.run([*command, "--unquantised"], capture_output=True, text=True)
        self.assertEqual(done.returncode, 1)
        self.assertRegex(done.stderr, f"error: could not download {self.hub.url}/Hugg.*HTTP 404")
        size = "Downloading 272 MB for smollm2-135m, which needs 543 MB of disk until it is built"
        self.assertEqual(done.stderr.splitlines()[:-1], [size])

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
    def test_vectors_are_widened_and_heads_interleaved(self):
        weights = obtain("tiny", None)
        data = weights.path.read_bytes()
        self.assertEqual(data[-64:-56], struct.pack("<2f", 1.5, -2))
        self.assertEqual(data[-32:-16], bf16(0, 2, 1, 3, 4, 6, 5, 7))
        self.assertIn(b"blk.0.attn_q.weight", data)
        facts = (weights.sha256, weights.quantisation, weights.context, weights.chat)
        self.assertEqual(facts, (sha256(data), "unquantised BF16", 8192, True))

    def test_transposing(self):
        matrix = transposed(Tensor("m", (2, 3), "F32", lambda: struct.pack("<6f", *range(6))))
        self.assertEqual(matrix.shape, (3, 2))
        self.assertEqual(struct.unpack("<6f", matrix.load()), (0, 3, 1, 4, 2, 5))

    def test_a_damaged_file_or_receipt_is_built_again(self):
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

    def test_a_built_file_needs_no_folder_to_write_in(self):
        weights = obtain("tiny", None)
        (self.models / "t" / ".lock").unlink()
        self.assertEqual(obtain("tiny", None), weights)
        self.assertEqual(len(list((self.models / "t").iterdir())), 2)

    def test_shards_give_the_same_file_as_one_checkpoint(self):
        whole = obtain("tiny", None)
        self.publish(checkpoint(sharded=True))
        self.assertEqual(obtain("tiny", None), whole)
        self.assertEqual(len(self.hub.requests), 4 + 5)
        self.assertEqual(self.listing("t"), UNQUANTISED)

    def test_a_shard_that_fails_is_the_only_one_fetched_again(self):
        self.publish(files := checkpoint(sharded=True))
        last = "model-00001-of-00002.safetensors"
        del self.hub.files[last]
        with self.assertRaisesRegex(WorkError, f"{last}: HTTP 404"):
            obtain("tiny", None)
        self.hub.files, self.hub.requests = files, []
        obtain("tiny", None)
        self.assertEqual(self.hub.requests, [(last, 0)])

    def test_granite_keeps_its_four_scales(self):
        scales = {"attention_multiplier": 0.25, "embedding_multiplier": 12.0}
        scales |= {"residual_multiplier": 0.5, "logits_scaling": 8.0}
        self.publish(checkpoint(sharded=True, model_type="granite", **scales))
        keys = read_keys(obtain("tiny", None).path)
        names = ("attention.scale", "embedding_scale", "residual_scale", "logit_scale")
        self.assertEqual([keys[f"granite.{name}"] for name in names], [*scales.values()])


class LeftoverTest(WeightsCase):
    def setUp(self):
        super().setUp()
        self.converter = self.enterContext(mock.patch("src.weights.build.convert", wraps=convert))

    def test_only_the_served_file_and_its_receipt_stay(self):
        seen = self.scratch / "seen"
        obtain("tiny", self.quantiser("(here / 'seen').write_text(' '.join(sorted(os.listdir())))"))
        self.assertEqual(self.listing("t"), QUANTISED)
        # The disk that was announced counts on the download being gone by then.
        self.assertEqual(seen.read_text().split(), UNQUANTISED)

    def test_an_unquantised_file_is_quantised_as_it_is_and_kept(self):
        whole = obtain("tiny", None)
        self.hub.files.clear()
        self.assertEqual(obtain("tiny", self.quantiser()).sha256, whole.sha256)
        self.assertEqual(self.listing("t"), QUANTISED + UNQUANTISED)
        self.assertEqual(self.converter.call_count, 1)

    def test_another_quantisation_is_built_beside_the_default(self):
        obtain("tiny:unquantised", self.quantiser("sys.exit(1)"))
        obtain("tiny", self.quantiser())
        other = obtain("Tiny:q5_k_m", self.quantiser("assert args[-1] == 'Q5_K_M'"))
        self.assertEqual((other.name, other.path.name), ("tiny", "tiny-Q5_K_M.gguf"))
        self.assertEqual(self.converter.call_count, 1)
        self.assertEqual(obtain("tiny:Q5_K_M", None), other)
        self.assertEqual(describe(str(other.path)).name, "tiny")
        self.assertRaisesRegex(WorkError, "needs llama-quantize", obtain, "tiny:Q6_K", None)
        self.assertRaisesRegex(InputError, "comes as .*Q4_0", obtain, "tiny:Q9", None)
        self.assertRaisesRegex(InputError, "comes as Q8_0$", obtain, "ready:Q4_0", None)

    def test_a_record_names_the_quantisation_that_it_was_made_with(self):
        self.lock({"tiny": lock_entry("t", checkpoint()) | {"quantisation_if_unrecorded": "Q4_0"}})
        for facts, name in (
            ({"name": "tiny", "quantisation": "Q5_0"}, "tiny:Q5_0"),
            ({"name": "tiny", "quantisation": "unquantised BF16"}, "tiny:unquantised"),
            ({"name": "tiny"}, "tiny:Q4_0"),
            ({"name": "../own.gguf", "quantisation": "Q4_0"}, None),
        ):
            self.assertEqual(recorded_name(facts), name)

    def test_a_damaged_unquantised_file_is_not_quantised(self):
        whole = obtain("tiny", None)
        whole.path.write_bytes(whole.path.read_bytes()[:-1] + b"x")
        self.assertEqual(obtain("tiny", self.quantiser()).sha256, whole.sha256)

    def test_after_a_quantiser_fails_nothing_is_fetched_or_converted_again(self):
        for script, left in (
            ("assert (args[1], args[4]) == ('f16', 'Q8_0')", QUANTISED),
            ("", UNQUANTISED),
        ):
            shutil.rmtree(self.models, ignore_errors=True)
            with self.assertRaisesRegex(WorkError, "status 1:\nno room"):
                obtain("tiny", self.quantiser("open(args[3], 'w').close(); sys.exit('no room')"))
            self.assertEqual(self.listing("t/unfinished"), UNQUANTISED)
            obtain("tiny", self.quantiser(script) if script else None)
            self.assertEqual(self.listing("t"), left)
        self.assertEqual(len(self.hub.requests), 2 * len(checkpoint()))
        self.assertEqual(self.converter.call_count, 2)

    def test_an_interrupted_conversion_keeps_the_download_alone(self):
        def interrupted(name, files, target):
            target.write_bytes(b"GGUF")
            raise KeyboardInterrupt

        with mock.patch("src.weights.build.convert", interrupted):
            self.assertRaises(KeyboardInterrupt, obtain, "tiny", None)
        self.assertEqual(self.listing("t/unfinished"), sorted(checkpoint()))

    def test_files_that_a_user_put_there_are_used_and_kept(self):
        (folder := self.models / "t").mkdir(parents=True)
        own = {"model.safetensors": checkpoint()["model.safetensors"], "config.json": b"mine"}
        own["model-mine.safetensors"] = b"no part of the model"
        for name, data in own.items():
            (folder / name).write_bytes(data)
        obtain("tiny", self.quantiser())
        self.assertNotIn(("model.safetensors", 0), self.hub.requests)
        self.assertEqual(self.listing("t"), sorted(own) + QUANTISED)
        self.assertEqual({name: (folder / name).read_bytes() for name in own}, own)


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
