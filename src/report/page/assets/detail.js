// One document, opened: the text and its evidence, every mode's values, and one answer in full.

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
  const evidenced = doc.answers.findIndex((answer) => answer?.fields.some((field) => field.span));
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
  // Offsets count characters, as Python does; a string's own indexes count UTF-16 units.
  const characters = Array.from(text);
  const cited = fields.filter((field) => field.span);
  const cuts = [...new Set([0, characters.length, ...cited.flatMap((field) => field.span)])];
  cuts.sort((a, b) => a - b);
  const parts = cuts.slice(1).map((end, index) => {
    const piece = characters.slice(cuts[index], end).join("");
    const over = cited.filter(({ span }) => span[0] < end && end <= span[1]);
    if (!over.length) return piece;
    const ending = over.filter(({ span }) => span[1] === end);
    return [
      el(over.some((field) => field.doubtful) ? "mark.doubtful" : "mark", piece),
      ending.map((field) => el("bdi.cites", field.path, field.doubtful && " ?")),
    ];
  });
  return el("div.text", { dir: "auto" }, parts);
}

function sideBySide(doc) {
  if (DATA.columns.length === 1) return [];
  const answers = doc.answers.map((answer) => new Map(answer?.fields.map((f) => [f.path, f])));
  const paths = [...new Set(answers.flatMap((fields) => [...fields.keys()]))];
  // In a list whose order does not count, each mode may have another of the label's items at a path.
  const labels = (path) => answers.map((fields) => fields.get(path)?.expected).filter(Boolean);
  const expected = (path) => [...new Set(labels(path))].join(" / ") || undefined;
  const labelled = paths.some(expected);
  const rows = paths.map((path) => [
    el("bdi", path),
    ...(labelled ? [el("code", expected(path))] : []),
    ...answers.map((fields) => fields.has(path) && valueOf(fields.get(path))),
  ]);
  const header = ["Field", ...(labelled ? ["Expected"] : []), ...DATA.columns];
  const note = unreadNote(doc.answers.flatMap((answer) => answer?.fields ?? []));
  return rows.length ? [el("h3", "Side by side"), grid(header, rows), note] : [];
}

function unreadNote(fields) {
  const note = "Italics: as written in an unreadable answer, in which every field counts as wrong.";
  return fields.some((field) => field.unread) && el("p.footnote", note);
}

function valueOf(field) {
  if (field.unread) return el("code.unread", shortened(field.unread, 120));
  const value = field.value == null ? el("span.quiet", "missing") : el("code", field.value);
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
    answer.derived != null && [el("h3", answer.checks ? "Derived" : "Values"), el("pre", answer.derived)],
    tokensOf(answer),
  ];
}

function fieldTable(fields) {
  const labelled = fields.some((field) => field.expected);
  const checked = fields.some((field) => field.reason);
  const rows = fields.map((field) => [
    el("bdi", field.path),
    ...(labelled ? [el("code", field.expected)] : []),
    valueOf(field),
    ...(checked ? [field.reason && reasonOf(field)] : []),
  ]);
  const header = ["Field", labelled && "Expected", labelled ? "Actual" : "Value", checked && "By the text"];
  return [grid(header.filter(Boolean), rows), unreadNote(fields)];
}

function reasonOf({ reason, doubtful }) {
  const meaning = Object.hasOwn(DATA.reasons, reason) ? DATA.reasons[reason] : null;
  if (reason === "unchecked") return el("span.badge.unjudged", { title: meaning }, reason);
  if (!doubtful) return el("span.badge.accept", { title: meaning }, reason);
  return [el("span.badge.review", reason), el("small", meaning)];
}
