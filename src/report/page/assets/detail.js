// One document, opened: the text and its evidence, every mode's values, and one answer in full.

// What follows a field's name beside each kind of mark. Where marks overlap, the first kind shows.
const MARKS = { given: ": given?", rival: ": rival", missed: ": missed?", evidence: "" };

function drawDetail(view, doc) {
  const asked = DATA.columns.indexOf(view.mode);
  const column = doc.answers[asked] ? asked : likeliestColumn(view, doc);
  const answer = doc.answers[column];
  fill(byId("name"), el("bdi", doc.id), el("small", doc.family));
  fill(
    byId("opened"),
    el("div.source", el("h3", "Text"), markedText(doc.text, answer?.fields ?? []), sideBySide(doc)),
    el("div.response", modeTabs(view, doc, column), answer ? answerOf(answer) : "No answer yet."),
  );
}

/** The mode that the last filter is about, else a silent error, else one with evidence to mark. */
function likeliestColumn(view, doc) {
  const filtered = view.only.map((key) => DATA.columns.indexOf(key.split(".")[0])).reverse();
  const silent = DATA.queue ? 0 : doc.answers.findIndex((answer) => answer?.status === "silent");
  const evidenced = doc.answers.findIndex((answer) => answer?.fields.some((field) => field.marks?.length));
  return [...filtered, silent, evidenced, ...doc.answers.keys()].find((column) => doc.answers[column]);
}

function modeTabs(view, doc, chosen) {
  const tabs = doc.answers.map((answer, column) => {
    const mode = DATA.columns[column];
    const attributes = { href: address({ ...view, mode }), "aria-current": column === chosen || null };
    return answer && el("a", attributes, el("b", mode), badge(answer.status));
  });
  return el("div.tabs", tabs);
}

function markedText(text, fields) {
  if (text == null) return el("p.quiet", "The text was not saved with these rows.");
  const marks = fields.flatMap(({ path, marks = [] }) => marks.map(([start, end, kind]) => ({ path, start, end, kind })));
  const parts = piecesOf([...text], marks).map(({ words, over, ending }) => {
    if (!over.length) return words;
    const strongest = Object.keys(MARKS).find((name) => over.some(({ kind }) => kind === name));
    return [
      el(`mark.${strongest}`, words),
      ending.map(({ path, kind }) => el(`span.cites.${kind}`, el("bdi", path), MARKS[kind])),
    ];
  });
  return el("div.text", { dir: "auto" }, parts);
}

function sideBySide(doc) {
  if (DATA.columns.length === 1) return [];
  const answers = doc.answers.map((answer) => new Map(answer?.fields.map((f) => [f.path, f])));
  const compared = doc.answers.flatMap((answer) => answer?.fields ?? []).filter((field) => !field.size);
  const paths = [...new Set(compared.map((field) => field.path))];
  // In a list whose order does not count, each mode may have another of the label's items at a path.
  const labels = (path) => answers.map((fields) => fields.get(path)?.expected).filter(Boolean);
  const expected = (path) => [...new Set(labels(path))].join(" / ") || undefined;
  const labelled = paths.some(expected);
  const rows = paths.map((path) => [
    el("bdi", path),
    ...(labelled ? [expected(path) && el("code", expected(path))] : []),
    ...answers.map((fields) => fields.has(path) && valueOf(fields.get(path))),
  ]);
  const header = ["Field", ...(labelled ? ["Label"] : []), ...DATA.columns];
  return rows.length ? [el("h3", "Side by side"), grid(header, rows), unreadNote(compared)] : [];
}

function unreadNote(fields) {
  const note = "Italics: found in an answer that failed as a whole, so it does not count.";
  return fields.some((field) => field.unread) && el("p.footnote", note);
}

function valueOf(field) {
  if (field.unread) return el("code.unread", field.unread);
  const value = field.value == null ? el("span.quiet", field.size ?? "missing") : el("code", field.value);
  return field.right === false ? el("span.wrong", { title: "wrong" }, value) : value;
}

function answerOf(answer) {
  const took = answer.ms != null && ` Took ${spelled(Math.round(answer.ms))} ms.`;
  return [
    answer.remarks.map((remark) => el("p.notice", remark)),
    answer.checks && el("ol.checks", answer.checks.map((check) => el("li", check))),
    answer.fields.length && fieldTable(answer.fields),
    answer.fields.filter((field) => field.mistake).map((field) =>
      el("p.mistake", el("b", el("bdi", field.path)), " ", field.mistake),
    ),
    el("p.quiet", answer.verdict && ["Verdict, with no label used: ", badge(answer.verdict), "."], took),
    answer.raw != null && [el("h3", "Raw answer, untouched"), el("pre.raw", answer.raw)],
    answer.second != null && [el("h3", "The second reading"), el("pre", answer.second)],
    answer.derived != null && [el("h3", answer.checks ? "Derived" : "Values"), el("pre", answer.derived)],
    tokensOf(answer),
  ];
}

function fieldTable(fields) {
  const labelled = fields.some((field) => field.expected);
  const checked = fields.some((field) => field.reason);
  const weighed = fields.some((field) => field.confidence != null);
  const rows = fields.map((field) => [
    el("bdi", field.path),
    ...(labelled ? [field.expected && el("code", field.expected)] : []),
    valueOf(field),
    ...(weighed ? [confidenceOf(field)] : []),
    ...(checked ? [field.reason && reasonOf(field)] : []),
  ]);
  const values = labelled ? ["Label", "Answer"] : ["Value"];
  const header = ["Field", ...values, weighed && "Confidence", checked && "Check"];
  return [grid(header.filter(Boolean), rows), unreadNote(fields)];
}

/** Rounded down, so that a value just under a threshold never shows as reaching it. */
const confidenceOf = ({ confidence }) => confidence?.toFixed(6).slice(0, -3);

function reasonOf({ reason, doubtful }) {
  const meaning = Object.hasOwn(DATA.reasons, reason) ? DATA.reasons[reason] : null;
  if (reason === "unchecked") return el("span.badge.unjudged", { title: meaning }, reason);
  if (!doubtful) return el("span.badge.accept", { title: meaning }, reason);
  return [el("span.badge.review", reason), el("small", meaning)];
}
