#!/usr/bin/env bash
# Sends a file that holds one XMLA command, or TMSL if its name ends in .json. Exits with 1 if the command fails.
# The server and the login come from CUBEKILN_URL, CUBEKILN_USER and CUBEKILN_PASSWORD.
set -euo pipefail

command=$(cat -- "$1")
[[ $1 != *.json ]] || command="<Statement>$(sed 's/&/\&amp;/g; s/</\&lt;/g; s/>/\&gt;/g' <<<"$command")</Statement>"

# In an argument, other users of this machine could read the password.
answer=$(curl --silent --show-error --fail --compressed --data-binary @- "$CUBEKILN_URL" \
  --header @<(echo "Authorization: Basic $(printf %s "$CUBEKILN_USER:$CUBEKILN_PASSWORD" | base64 -w0)") <<XML
<Envelope xmlns="http://schemas.xmlsoap.org/soap/envelope/"><Body>
  <Execute xmlns="urn:schemas-microsoft-com:xml-analysis"><Command>$command</Command></Execute>
</Body></Envelope>
XML
)

# A failure has status 200 too.
if grep -o '<Error ErrorCode="[^"]*" Description="[^"]*"' <<<"$answer" | cut -d'"' -f4 >&2; then exit 1; fi
