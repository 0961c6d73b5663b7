# Turns one command's --help, with its hyphens and backslashes escaped, into a subsection.
NR == 1 {
  sub(/^usage: /, "")
  sub(/ \[OPTION\.\.\.\]$/, "")
  print ".SS " $0
  next
}
/^$/ || /^  \\-\\-help / { next }
/^  \\-/ {
  match($0, /^  [a-z0-9\\-]+( [^ ]+)?/)
  help = substr($0, RLENGTH + 1)
  form = substr($0, 3, RLENGTH - 2)
  sub(/^ +/, "", help)
  print ".TP\n.B " form "\n\\&" help
  next
}
{ print "\\&" $0 }
