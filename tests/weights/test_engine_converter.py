"""Our GGUF files on a real engine, against what `transformers` gave for the publishers' files."""

import json
import unittest
import urllib.request

from src.plumbing.paths import models_dir
from src.weights.store import obtain
from tests.helpers.support import FIXTURES, needs_engine, real_server

REFERENCE = json.loads((FIXTURES / "reference_tokens.json").read_bytes())
# In log probability. The engine rounds activations, which the reference did not.
TOLERANCE = 0.1


def post(server, path, body):
    headers = {"Authorization": f"Bearer {server.key}", "Content-Type": "application/json"}
    request = urllib.request.Request(server.url + path, json.dumps(body).encode(), headers)
    opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    with opener.open(request, timeout=120) as response:
        return json.load(response)


@needs_engine
class ConverterTest(unittest.TestCase):
    def check(self, name, model, *, quantised):
        with real_server(str(model)) as server:
            for case in REFERENCE[name]:
                with self.subTest(model=str(model), prompt=case["prompt"]):
                    self.check_case(server, case, quantised)

    def check_case(self, server, case, quantised):
        split = post(server, "/tokenize", {"content": case["prompt"], "add_special": True})
        self.assertEqual(split["tokens"], case["ids"])
        asked = {"prompt": case["prompt"], "n_predict": 1, "n_probs": 1, "temperature": 0}
        [token] = post(server, "/completion", asked)["completion_probabilities"]
        (best, logprob), (second, next_logprob) = case["top"]
        tied = logprob - next_logprob < TOLERANCE
        self.assertIn(token["id"], (best, second) if tied else (best,))
        if not quantised:
            self.assertAlmostEqual(token["logprob"], logprob, delta=TOLERANCE)

    def test_the_conversion_gives_the_reference_tokens_and_probabilities(self):
        self.check("smollm2-135m", obtain("smollm2-135m", None).path, quantised=False)

    def test_the_served_files_give_the_reference_tokens(self):
        self.check("smollm2-135m", "smollm2-135m", quantised=True)
        # The others are too large to fetch for a test, so they are checked where they were built.
        for name in ("gpt2-medium", "granite-3.3-2b"):
            for path in sorted(models_dir().glob(f"{name}/*.gguf")):
                self.check(name, path, quantised="unquantised" not in path.name)
