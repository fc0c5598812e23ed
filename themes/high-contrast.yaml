# Bright colours on black, and nothing dimmed.
text: 231 on 16
muted: 253
heading: bold
accent: bold 51
border: 231
bar: on 16
selected: bold reverse
related: bold
match: bold 16 on 226
secret: bold 219

waiting: 253
running: bold 51
passed: bold 46
failed: bold 210
errored: bold 226
skipped: 253
cancelled: bold 219

dns: 219
connect: 226
tls: 51
ttfb: 111
transfer: 46
critical: bold 219

key: 123
string: 120
number: 228
literal: 219
