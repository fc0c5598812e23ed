# The terminal's own palette and background. A theme that leaves a role out takes it from here.
text: default
muted: dim
heading: bold
accent: cyan
border: dim
bar: default
selected: reverse
related: bold
match: black on yellow
secret: magenta

waiting: dim
running: cyan
passed: green
failed: bold red
errored: yellow
skipped: dim
cancelled: magenta

dns: magenta
connect: yellow
tls: cyan
ttfb: blue
transfer: green
critical: bold magenta

key: blue
string: green
number: cyan
literal: magenta
