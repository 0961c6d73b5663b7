#!/bin/sh
# Serves ./data, or $ATTNJUDGE_DATA. The first start makes two users, and prints a line to try.
set -eu
program=$1
listen=${LISTEN:-127.0.0.1:8080}
export ATTNJUDGE_DATA="${ATTNJUDGE_DATA:-data}"

if [ -e "$ATTNJUDGE_DATA/attnjudge.db" ]; then
  echo "For a new token: $program user add NAME --data $ATTNJUDGE_DATA"
else
  "$program" init
  "$program" lab add all --open
  token=$("$program" user add demo)
  teacher=$("$program" user add teacher --role instructor)
  cat <<END

Open http://$listen/ and sign in with one of these tokens:

  a student      $token
  an instructor  $teacher

Or paste this into another terminal to get a solution graded:

  curl -sS -H 'Authorization: Bearer $token' -F source=@'$PWD/examples/attention.c' 'http://$listen/api/v1/submissions?wait=60&format=text'

And this to see it ranked:

  curl -sS 'http://$listen/api/v1/leaderboard?format=text'

The labs are open too. This grades one:

  curl -sS -H 'Authorization: Bearer $token' -F source=@'$PWD/examples/labs/matmul/plain.c' 'http://$listen/api/v1/submissions?assignment=matmul&wait=60&format=text'

END
fi
exec "$program" serve --listen "$listen"
