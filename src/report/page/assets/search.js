// Search. Two letters are one wherever the browser's collator says so: ł and l, ß and ss, ς and σ.

const { compare } = new Intl.Collator("en", { sensitivity: "base" });
const LETTERS = [..."abcdefghijklmnopqrstuvwxyz"];
// One spelling for each letter met so far, in the collator's order. Plain ones are there first.
const spellings = ["", ..."0123456789", ...LETTERS.flatMap((a) => [a, ...LETTERS.map((b) => a + b)])];
const spellingOf = new Map();

function matches(query) {
  const words = folded(query).split(/\s+/).filter(Boolean);
  return (doc) => words.every((word) => searchable(doc).includes(word));
}

function searchable(doc) {
  doc.searchable ??= folded([doc.id, doc.family, doc.text, ...doc.answers.flatMap(wordsOf)].join("\n"));
  return doc.searchable;
}

function wordsOf(answer) {
  if (!answer) return [];
  const { status, verdict, note, raw, remarks, fields } = answer;
  const ofField = (field) => [field.value, field.expected, field.reason, field.mistake];
  return [status, verdict, note, raw, ...remarks, ...fields.flatMap(ofField)];
}

/** The collator is slow, so it is asked about each letter once, and never about a whole text. */
function folded(text) {
  return text.normalize("NFKD").toUpperCase().toLowerCase().replace(/[^\0-\x7f]/gu, (letter) => {
    if (!spellingOf.has(letter)) spellingOf.set(letter, firstEqual(letter));
    return spellingOf.get(letter);
  });
}

function firstEqual(letter) {
  let [low, high] = [0, spellings.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    const order = compare(letter, spellings[middle]);
    if (order === 0) return spellings[middle];
    if (order < 0) high = middle;
    else low = middle + 1;
  }
  spellings.splice(low, 0, letter);
  return letter;
}
