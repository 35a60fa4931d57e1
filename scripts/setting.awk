# Prints the value that a .env file gives the variable `wanted`, by Compose's rules for quotes,
# comments, $NAME, ${NAME} and ${NAME:-DEFAULT}.

function lookup(name) {
  return (name in ENVIRON) ? ENVIRON[name] : known[name]
}

# `reference` is what stands between the braces.
function braced(reference,    name, form, rest, value, set) {
  match(reference, /^[A-Za-z0-9_]*/)
  name = substr(reference, 1, RLENGTH)
  rest = substr(reference, RLENGTH + 1)
  set = (name in ENVIRON) || (name in assigned)
  value = lookup(name)
  if (sub(/^:/, "", rest)) set = value != ""
  form = substr(rest, 1, 1)
  if (form == "+") return set ? expanded(substr(rest, 2)) : ""
  return (form == "-" && !set) ? expanded(substr(rest, 2)) : value
}

function expanded(text,    done, at, depth) {
  while ((at = index(text, "$"))) {
    done = done substr(text, 1, at - 1)
    text = substr(text, at + 1)
    if (match(text, /^[A-Za-z_][A-Za-z0-9_]*/)) {
      at = RLENGTH
      done = done lookup(substr(text, 1, at))
    } else if (text ~ /^[{]/) {
      for (at = depth = 1; depth && at < length(text);) {
        at++
        depth += (substr(text, at, 1) == "{") - (substr(text, at, 1) == "}")
      }
      done = done braced(substr(text, 2, at - 2))
    } else {
      at = text ~ /^[$]/
      done = done "$"
    }
    text = substr(text, at + 1)
  }
  return done text
}

function unquoted(text,    quote, inside, at, char, next_char) {
  quote = substr(text, 1, 1)
  if (quote != "\"" && quote != "'") {
    sub(/ #.*/, "", text)
    sub(/[ \t]+$/, "", text)
    return expanded(text)
  }
  for (at = 2; at <= length(text) && (char = substr(text, at, 1)) != quote; at++) {
    next_char = substr(text, at + 1, 1)
    if (char == "\\" && (next_char == quote || (quote == "\"" && next_char ~ /[\\$]/))) {
      char = next_char == "$" ? "$$" : next_char
      at++
    }
    inside = inside char
  }
  return quote == "'" ? inside : expanded(inside)
}

{
  if (NR == 1) sub(/^\357\273\277/, "")
  sub(/\r$/, "")
  sub(/^[ \t]*(export[ \t]+)?/, "")
}

match($0, /^[A-Za-z_][A-Za-z0-9_]*[ \t]*[=:][ \t]*/) {
  text = substr($0, RLENGTH + 1)
  sub(/[ \t=:].*/, "")
  known[$0] = unquoted(text)
  assigned[$0]
}

END { print known[wanted] }
