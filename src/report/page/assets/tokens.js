// An answer as it was generated, with each overruled token and what the model preferred.

const END = "⟨end⟩";

function tokensOf(answer, mode) {
  if (!answer.tokens.length) return [];
  const inValue = new Map(answer.overruled);
  const tokens = answer.tokens.map(([text, chance, top, topChance], index) => {
    // Only the last token can be the end. Any other with no text is part of the next one's.
    if (text === "") text = index === answer.tokens.length - 1 ? END : "⟨held back⟩";
    return { text, chance, top, topChance, field: inValue.get(index) };
  });
  const byCode = (token) => mode === "grounded" && token.chance == null;
  const overrides = tokens.filter((token) => token.top != null);
  const name = DATA.sampled.includes(mode) ? "not the first choice" : "overruled";
  return [
    el("h3", "Tokens"),
    el("pre.tokens", tokens.map((token) => tokenOf(token, byCode(token)))),
    el(
      "p.legend",
      overrides.length
        ? [
            el("span", el("span.token.overruled.inside", "boxed"), ` ${name}, in or ending a value`),
            el("span", el("span.token.overruled", "dashed"), ` ${name}, in a key or layout`),
            el("span", el("s", "above"), " what the model preferred"),
          ]
        : el("span", tokens.some((token) => token.chance != null)
          ? "Every token with a probability was the model's first choice."
          : "No token has a probability."),
      tokens.some(byCode) && el("span", el("span.token.code", "italic"), " written by code"),
    ),
    overrides.length && tokenTable(overrides),
    el("details", el("summary", "Every token's probability"), tokenTable(tokens)),
  ];
}

function tokenOf(token, byCode) {
  const title = token.chance == null ? null : `p ${probability(token.chance)}`;
  const { text } = token;
  if (token.top == null) return el(byCode ? "span.token.code" : "span.token", { title }, text);
  const kind = token.field == null ? "span.token.overruled" : "span.token.overruled.inside";
  const written = el(kind, { title }, text.replaceAll("\n", "↵"));
  return [el("ruby", written, el("rt", el("s", named(token.top)))), text.includes("\n") && "\n"];
}

function tokenTable(tokens) {
  const rows = tokens.map((token) => [
    el("code", named(token.text)),
    probability(token.chance),
    token.top != null && el("code", named(token.top)),
    probability(token.topChance),
    token.top != null && el("bdi", token.field ?? "key or layout"),
  ]);
  return grid(["Written", "p", "Preferred", "p", "Where"], rows);
}

const named = (text) => (text === "" ? END : text.replaceAll("\n", "↵").replaceAll(" ", "␣"));

function probability(logprob) {
  if (logprob == null) return "";
  const chance = Math.exp(logprob);
  return chance < 0.001 ? chance.toExponential(0) : chance.toFixed(3);
}
