# Turns the events of `go test -json` back into what `go test` prints. Unless verbose, only a failed test's output is shown.
function field(name) {
  return match($0, "\"" name "\":\"([^\"\\\\]|\\\\.)*\"") ? substr($0, RSTART + length(name) + 4, RLENGTH - length(name) - 5) : ""
}

function unescaped(text, plain, code) {
  while (match(text, /\\(u....|.)/)) {
    code = substr(text, RSTART + 1, RLENGTH - 1)
    plain = plain substr(text, 1, RSTART - 1) (code in escapes ? escapes[code] : length(code) == 1 ? code : "\\" code)
    text = substr(text, RSTART + RLENGTH)
  }
  return plain text
}

BEGIN {
  escapes["n"] = "\n"; escapes["t"] = "\t"; escapes["r"] = "\r"; escapes["u001b"] = "\033"
  escapes["u003c"] = "<"; escapes["u003e"] = ">"; escapes["u0026"] = "&"
}

!/^\{"(Time|ImportPath|Action)":/ { print; next }

{
  action = field("Action"); test = field("Test"); key = field("Package") " " test; text = unescaped(field("Output"))
  if (verbose || (test == "" && text != "PASS\n")) printf "%s", text
  else if (test != "" && text !~ /^=== /) held[key] = text ~ /^ *--- FAIL/ ? text held[key] : held[key] text
  if (action == "fail") printf "%s", held[key]
  if (action ~ /^(pass|fail|skip)$/) delete held[key]
}

END { for (key in held) printf "%s", held[key] }
