// One document, opened: the text and its evidence, one answer in full, and every mode's values.

function drawDetail(view, doc) {
  const asked = DATA.columns.indexOf(view.mode);
  const column = doc.answers[asked] ? asked : likeliestColumn(view, doc);
  const answer = doc.answers[column];
  fill(byId("name"), el("bdi", doc.id), el("small", doc.family));
  fill(
    byId("opened"),
    el("div.source", el("div.passage", el("h3", "Text"), markedText(doc.text, answer.fields)), sideBySide(doc)),
    el("div.response", modeTabs(view, doc, column), answerOf(answer, DATA.columns[column])),
  );
}

/** The mode that the last filter is about, else the stored result, a silent error, or any answer. */
function likeliestColumn(view, doc) {
  const filtered = view.only.map((key) => DATA.columns.indexOf(key.split(".")[0])).reverse();
  const silent = doc.answers.findIndex((answer) => answer?.status === "silent");
  const candidates = [...filtered, DATA.columns.indexOf(RESULT), silent, ...doc.answers.keys()];
  return candidates.find((column) => doc.answers[column]);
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
  const marks = fields.filter((field) => field.evidence).map((field) => ({ ...field.evidence, field }));
  const parts = piecesOf([...text], marks).map(({ words, over, ending }) => {
    if (!over.length) return words;
    const doubted = over.some(({ field }) => field.doubtful);
    return [el(doubted ? "mark.doubt" : "mark.evidence", words), ending.map(({ field }) => markLabel(field))];
  });
  const key = el(
    "p.legend",
    marks.some(({ field }) => !field.doubtful) && el("span", el("span.evidence", "underlined"), " evidence for the field named beside it"),
    marks.some(({ field }) => field.doubtful) && el("span", el("span.doubt", "framed"), " what puts the field beside it in doubt"),
  );
  return [el("div.text", { dir: "auto" }, parts), marks.length && key];
}

function markLabel({ path, doubtful }) {
  return doubtful ? el("span.cites.doubted", el("bdi", path), "?") : el("span.cites", el("bdi", path));
}

function sideBySide(doc) {
  const answered = [...doc.answers.entries()].filter(([column, answer]) => answer && DATA.columns[column] !== RESULT);
  if (answered.length < 2) return [];
  const fields = answered.flatMap(([, answer]) => answer.fields);
  const paths = [...new Set(fields.map((field) => field.path))];
  // In a list whose order does not count, each mode may have another of the label's items at a path.
  const labels = paths.map((path) => [...new Set(fields.filter((f) => f.path === path && f.expected).map((f) => f.expected))]);
  const rows = answered.map(([column, answer]) => {
    const byPath = new Map(answer.fields.map((field) => [field.path, field]));
    return [DATA.columns[column], ...paths.map((path) => byPath.has(path) && valueOf(byPath.get(path)))];
  });
  if (fields.some((field) => field.expected)) rows.unshift([el("b", "Label"), ...labels.map((each) => el("code", each.join(" / ")))]);
  let table = [["", ...paths], ...rows];
  // The longer side goes down the page.
  if (paths.length > rows.length) table = table[0].map((_, column) => table.map((row) => row[column]));
  return el("div.beside", el("h3", "Side by side"), grid(table[0], table.slice(1)), unreadNote(fields));
}

function unreadNote(fields) {
  const note = "Italics: found in an answer that failed as a whole, so it does not count.";
  return fields.some((field) => field.unread) && el("p.footnote", note);
}

function valueOf(field) {
  if (field.unread) return el("code.unread", field.value);
  const value = field.value == null ? el("span.quiet", "no key") : el("code", field.value);
  return field.right === false ? el("span.wrong", { title: "wrong" }, value) : value;
}

function answerOf(answer, mode) {
  const took = answer.ms != null && ` Took ${spelled(Math.round(answer.ms))} ms.`;
  return [
    answer.checks.length && el("ol.checks", answer.checks.map((check) => el("li", check))),
    answer.remarks.map((remark) => el("p.notice", remark)),
    answer.fields.filter((field) => field.mistake).map((field) =>
      el("p.mistake", el("b", el("bdi", field.path)), " ", field.mistake),
    ),
    answer.fields.length && fieldTable(answer.fields),
    el("p.quiet", answer.verdict && ["Verdict, with no label used: ", badge(answer.verdict), "."], took),
    answer.raw != null && [el("h3", "Raw answer, untouched"), el("pre.raw", answer.raw)],
    answer.texts.map(([heading, text]) => [el("h3", heading), el("pre", text)]),
    tokensOf(answer, mode),
  ];
}

function fieldTable(fields) {
  const columns = [
    ["Field", (field) => el("bdi", field.path)],
    ["Label", (field) => field.expected && el("code", field.expected)],
    ["Answer", valueOf],
    ["Confidence", confidenceOf],
    ["Check", (field) => field.reason && reasonOf(field)],
  ].filter(([, cell]) => fields.some(cell));
  const rows = fields.map((field) => columns.map(([, cell]) => cell(field)));
  return [grid(columns.map(([heading]) => heading), rows), unreadNote(fields)];
}

/** Rounded down, so that a value just under a threshold never shows as reaching it. */
const confidenceOf = ({ confidence }) => confidence?.toFixed(6).slice(0, -3);

function reasonOf({ reason, doubtful }) {
  const meaning = Object.hasOwn(DATA.reasons, reason) ? DATA.reasons[reason] : null;
  if (reason === "unchecked") return el("span.badge.unjudged", { title: meaning }, reason);
  if (!doubtful) return el("span.badge.accept", { title: meaning }, reason);
  return [el("span.badge.review", reason), el("small", meaning)];
}
