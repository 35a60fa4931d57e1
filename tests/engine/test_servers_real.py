"""A real Ollama, and a real llama.cpp router, each with SmolLM2-135M on one thread."""

import os
import socket
import subprocess
import tempfile
import unittest
from contextlib import contextmanager
from pathlib import Path
from types import SimpleNamespace

from src.engine.discovery import identify, wait_until_ready
from src.engine.http import Client
from src.extraction.reading.grounded import gives_next_tokens
from src.weights.store import obtain
from tests.helpers.other_servers import ServerCase, example_of
from tests.helpers.support import read_json, write_jsonl
from tests.helpers.task_files import closed

# Two conda environments, since the two packages' libraries clash in one.
PREFIXES = Path(os.environ.get("EXTRACTLAB_TEST_SERVERS", "")).resolve()
needs_servers = unittest.skipUnless(
    os.environ.get("EXTRACTLAB_TEST_SERVERS"),
    "needs Ollama in DIR/ollama and llama.cpp in DIR/llama: set EXTRACTLAB_TEST_SERVERS=DIR",
)
CONTEXT = 256
# A repetition penalty steers the answer away from copying this.
ECHO = {
    "schema": closed(word={"type": "string"}),
    "texts": ["la la la la la la"],
    "task": 'max_tokens = 12\ninstruction = "Copy."\n'
    + example_of("la la la la", word="la la la la"),
}
THINKING_TEMPLATE = """\
{%- for message in messages %}<|im_start|>{{ message.role }}
{% if message.reasoning_content %}<think>
{{ message.reasoning_content }}
</think>
{% endif %}{{ message.content }}<|im_end|>
{% endfor %}{% if add_generation_prompt %}<|im_start|>assistant
<think>
{% if enable_thinking is defined and not enable_thinking %}
</think>
{% endif %}{% endif %}"""


@contextmanager
def started(words, prepare):
    """A server on a free loopback port, with a home of its own that `prepare` fills."""
    with socket.socket() as sock:
        sock.bind(("127.0.0.1", 0))
        port = sock.getsockname()[1]
    model = obtain("smollm2-135m", PREFIXES / "llama/bin/llama-quantize").path
    with tempfile.TemporaryDirectory() as home:
        settings = {"HOME": home, "PATH": os.environ["PATH"], "LLAMA_ARG_PORT": str(port)}
        settings |= {"OLLAMA_HOST": f"127.0.0.1:{port}", "OLLAMA_NO_CLOUD": "1"}
        quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
        place = {"cwd": home, "env": settings, "stdin": subprocess.DEVNULL} | quiet
        commands = list(prepare(Path(home), model))
        with subprocess.Popen([PREFIXES / words[0], *words[1:]], **place) as process:
            try:
                url = f"http://127.0.0.1:{port}"
                wait_until_ready(Client(url, None, 10), to_listen=60, to_load=60)
                for command in commands:
                    subprocess.run([PREFIXES / words[0], *command], check=True, **place)
                yield SimpleNamespace(url=url)
            finally:
                process.terminate()  # Either then stops the processes that hold its models.


class RealCase(ServerCase):
    def ask(self, model, *more, **what):
        return self.generate(self.server, "--model", model, "--timeout", 300, *more, **what)

    def assert_the_penalty_changes_only_r4(self):
        def raw(model):
            self.answered(self.ask(model, **ECHO))
            return self.rows()[0]["raw"]

        self.assertEqual(raw("harsh"), raw("plain"))
        ran = self.r4("harsh")
        self.assertEqual(
            self.answered(ran)["identity"]["engine"]["sampling"], {"repeat_penalty": 1.5}
        )
        self.assertIn("not neutral: repeat_penalty 1.5", ran.err)

    def r4(self, model, texts=("Facture de 12 euros.",)):
        data = write_jsonl(self.folder / "r4.jsonl", [{"text": text} for text in texts])
        more = ("--model", model, "--modes", "constrained", "--timeout", 300, "--data", data)
        return self.tickets(self.server, *more, "--limit", len(texts))


@needs_servers
class Ollama(RealCase):
    @classmethod
    def setUpClass(cls):
        def prepare(home, model):
            for name, penalty in (("plain", 1), ("harsh", 1.5)):
                settings = {"num_thread": 1, "num_ctx": CONTEXT, "repeat_penalty": penalty}
                lines = (f"PARAMETER {key} {value}\n" for key, value in settings.items())
                (home / name).write_text(f"FROM {model}\n{''.join(lines)}")
                yield ("create", name, "-f", name)

        cls.server = cls.enterClassContext(started(["ollama/bin/ollama", "serve"], prepare))

    def test_a_cut_prompt_or_a_dropped_example_is_never_an_ordinary_row(self):
        # The second fits only without the example, and the third has few words but many tokens.
        texts = ["Total: 5", "word " * 150, "7" * 400]
        example = example_of("word " * 120, total=1)
        for style in ("chat", "completion"):
            task = f'style = "{style}"\nmax_tokens = 16\ninstruction = "Go."\n{example}'
            whole, *cut = self.errors(self.ask("plain", texts=texts, task=task))
            self.assertIsNone(whole)
            self.assertEqual(["too long" in str(error) for error in cut], [True, True])

    def test_nor_is_it_with_r4s_requests(self):
        whole, cut = self.errors(self.r4("plain", ["Facture de 12 euros.", "7" * 400]))
        self.assertEqual((whole, "too long" in str(cut)), (None, True))

    def test_its_own_penalty(self):
        self.assert_the_penalty_changes_only_r4()

    def test_a_model_is_known_by_its_listed_name_and_digest(self):
        server = identify(Client(self.server.url, None, 60), "Plain")
        self.assertEqual((server.answers_as, server.context), ("plain:latest", CONTEXT))
        self.assertRegex(server.model_digest, "^[0-9a-f]{64}$")
        self.stopped(self.ask("other"), 2, "no model other", "plain:latest")


@needs_servers
class Router(RealCase):
    @classmethod
    def setUpClass(cls):
        def prepare(home, model):
            (home / "thinking.jinja").write_text(THINKING_TEMPLATE)
            presets = {
                "plain": "parallel = 1",
                "harsh": "parallel = 1\nrepeat-penalty = 1.5",
                "thinker": "parallel = 1\nchat-template-file = thinking.jinja",
                "shared": "",
            }
            sections = (f"[{name}]\nmodel = {model}\n{more}\n" for name, more in presets.items())
            (home / "models.ini").write_text("".join(sections))
            return []

        words = ["llama/bin/llama-server", "--models-preset", "models.ini", "--host", "127.0.0.1"]
        words += ["-t", "1", "-c", str(CONTEXT), "--offline", "--models-max", "1"]
        cls.server = cls.enterClassContext(started(words, prepare))

    def test_each_model_has_its_own_run_with_the_grammar_and_a_pinned_prefix(self):
        for model in ("plain", "harsh"):
            manifest = self.answered(self.ask(model, **ECHO))
            self.assertEqual((manifest["model"]["name"], manifest["repeatable"]), (model, True))
        (earlier,) = self.out.glob("runs/*/manifest.json")
        self.assertEqual(read_json(earlier)["model"]["name"], "plain")
        self.assertIn("Nothing is missing", self.ask("harsh", **ECHO).err)
        self.assertTrue(gives_next_tokens(identify(Client(self.server.url, None, 300), "harsh")))
        self.stopped(self.ask("other"), 2, "no model other")

    def test_its_own_penalty(self):
        self.assert_the_penalty_changes_only_r4()

    def test_thinking_is_switched_off_except_in_r4(self):
        self.assertTrue(self.answered(self.ask("thinker", **ECHO))["repeatable"])
        self.assertRegex(self.rows()[0]["raw"], r'^\s*\{\s*"word"')
        self.stopped(self.r4("thinker"), 1, "spent its tokens on thinking", "--reasoning off")

    def test_documents_that_fit_alone_do_not_fail_together(self):
        texts = [f"{word} " * 130 for word in ("red", "green", "blue")]
        ran = self.ask("shared", "--concurrency", 3, texts=texts, task="max_tokens = 8")
        self.answered(ran)
        self.assertIn("too small for so many at once", ran.err)
