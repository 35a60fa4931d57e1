import random
import re
from dataclasses import replace

from src import structure
from src.tasks.task import Example
from src.tasks.taskfile import BUNDLED, load_task, task_from_schema
from tests.helpers.support import run_cli
from tests.helpers.task_files import GENERATED, FileCase, closed

SCHEMA = closed(total={"type": ["number", "null"]}, buyer=closed(city={"type": "string"}))


class TaskFile(FileCase):
    def load(self, text):
        self.write("sub/s.json", SCHEMA)
        return load_task(str(self.write("sub/mine.toml", f'schema = "s.json"\n{text}')))

    def test_a_bare_file_is_the_schemas_own_task(self):
        task = self.load("")
        self.assertEqual(task, replace(task_from_schema(self.folder / "sub/s.json"), name="mine"))

    def test_settings_paths_and_examples(self):
        task = self.load(
            'corpus = "../d.csv"\nmodel = "m.gguf"\nmodes = ["rules", "free"]\nstop = ["\\n"]\n'
            "[[examples]]\ntext = 'Lyon'\n"
            """json = '{"total": null, "buyer": {"city": "Lyon"}}'"""
        )
        self.assertEqual(task.corpus, (self.folder / "d.csv").resolve())
        self.assertEqual(task.model, str((self.folder / "sub/m.gguf").resolve()))
        self.assertEqual((task.modes, task.stop), (("free", "rules"), ("\n",)))
        values = {"total": None, "buyer": {"city": "Lyon"}}
        self.assertEqual(task.examples, (Example("Lyon", values),))

    def test_as_windows_saves_it(self):
        clean = self.load('instruction = """\nun\ndeux"""\n')
        path = self.folder / "sub/mine.toml"
        self.write(path, b"\xef\xbb\xbf" + path.read_bytes().replace(b"\n", b"\r\n"))
        self.assertEqual(load_task(str(path)), clean)

    def test_both_spellings_of_a_nested_field(self):
        for header in ('[fields."buyer.city"]', "[fields.buyer.city]"):
            self.assertEqual(self.load(f"{header}\ncues = []").fields, {"buyer.city": {"cues": []}})

    def test_refusals_name_their_cause(self):
        for text, *causes in [
            ("max_token = 5", "did you mean `max_tokens`"),
            ('max_tokens = "5"', "`max_tokens` must be a whole number"),
            ("max_tokens = true", "`max_tokens`"),
            ("temperature = nan", "`temperature`"),
            ("seed = -1", "`seed`"),
            ('style = "base"', '"chat" or "completion"'),
            ('stop = "x"', "`stop` must be a list"),
            ('modes = ["constraind"]', "did you mean `constrained`"),
            ("modes = []", "`modes`"),
            ("format = 2\nnew = 1", "upgrade"),
            ('checker = "r4"', "r4's own schema"),
            ("\nname = x", "line 3"),
            ("[fields.totl]", "did you mean `total`"),
            ("[fields.buyer]\ncues = []", "[fields.buyer.cues]: no such field"),
            ('[fields.buyer.city]\n[fields."buyer.city"]', "twice"),
            ("[[examples]]\ntext = 'a'", "example 1", "`json` is missing"),
            ("[[examples]]\ntext = 'a'\njson = '{}'", "example 1", "total: this key is missing"),
            ("[[examples]]\ntext = 'a'\njson = '{'", "example 1", "not JSON"),
            ("[[examples]]\nlocale = 'fr'", "belongs at the top"),
        ]:
            with self.subTest(text), self.refused("mine.toml", *causes):
                self.load(text)

    def test_a_wrong_name_or_file(self):
        with self.refused("did you mean `tickets`"):
            load_task("ticket")
        with self.refused("--schema"):
            load_task("order.schema.json")
        with self.refused("gone.toml", "No such file"):
            load_task(str(self.folder / "gone.toml"))

    def test_bundled_tasks_load(self):
        tasks = {path.stem: load_task(path.stem) for path in BUNDLED.glob("*.toml")}
        self.assertEqual(tasks["tickets"].schema, structure.SCHEMA)


class Init(FileCase):
    def init(self, *words):
        return run_cli("init", "--out", self.folder / "new", *words).status

    def switched_on(self, path):
        """The starter with every setting that it suggests taken out of its comment."""
        text = re.sub(r"(?m)^# (?=\[|[a-z_]+ = )", "", path.read_text("utf-8"))
        return load_task(str(self.write(path, text)))

    def test_the_starter_is_the_schemas_task_and_moves_with_its_files(self):
        schema, data = self.write("order.json", SCHEMA), self.write("d.csv", "text\nLyon\n")
        self.assertEqual(self.init("--schema", schema, "--data", data, "--locale", "fr"), 0)
        path = self.folder / "new/order.toml"
        wanted = replace(task_from_schema(schema), corpus=data.resolve(), locale="fr")
        self.assertEqual(load_task(str(path)), wanted)
        self.assertNotIn(str(self.folder), path.read_text("utf-8"))
        self.assertEqual(list(self.switched_on(path).fields), ["total", "buyer.city"])

    def test_it_never_overwrites(self):
        mine = self.write("new/order.toml", "mine")
        self.assertEqual(self.init("--schema", self.write("order.json", SCHEMA)), 2)
        self.assertEqual(mine.read_text(), "mine")

    def test_bad_input_writes_nothing(self):
        schema = self.write("order.json", SCHEMA)
        self.assertEqual(self.init(), 2)
        self.assertEqual(self.init("--schema", schema, "--data", self.write("d.csv", "")), 2)
        self.assertEqual(self.init("--schema", schema, "--locale", "British"), 2)
        self.assertFalse((self.folder / "new").exists())

    def test_generated_schemas(self):
        for schema in GENERATED:
            self.assertEqual(self.init("--schema", schema), 0)
            task = load_task(str(self.folder / "new" / f"{schema.stem}.toml"))
            self.assertEqual(task.instruction, task_from_schema(schema).instruction)

    def test_names_and_descriptions_stay_text(self):
        rng = random.Random(17)
        pieces = ['"', '"""', "'''", "\\", "\n", "\r", "\x7f", "\x1b", "#", "]", "{0}", "é", "a"]
        for number in range(25):
            name, about, choice = ("".join(rng.choices(pieces, k=5)) for _ in range(3))
            field = {"enum": [choice], "description": about}
            schema = self.write(f"s{number}.json", closed(**{name: field}))
            self.assertEqual(self.init("--schema", schema), 0)
            path = self.folder / f"new/s{number}.toml"
            self.assertEqual(load_task(str(path)), task_from_schema(schema))
            task = self.switched_on(path)
            self.assertEqual((list(task.fields), task.examples[0].values), ([name], {name: choice}))
