# Dark ink on white, whatever the terminal's own colours are.
text: 235 on 231
muted: 242
heading: bold
accent: 25
border: 250
bar: on 254
selected: on 153
related: bold
match: 16 on 222
secret: 91

waiting: 242
running: 25
passed: 28
failed: bold 160
errored: 130
skipped: 242
cancelled: 91

dns: 133
connect: 172
tls: 37
ttfb: 32
transfer: 71
critical: bold 162

key: 25
string: 28
number: 130
literal: 91
