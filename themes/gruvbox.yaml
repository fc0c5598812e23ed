# The dark gruvbox palette: https://github.com/morhetz/gruvbox
text: "#ebdbb2 on #282828"
muted: "#a89984"
heading: bold
accent: "#fabd2f"
border: "#665c54"
bar: "on #3c3836"
selected: "on #504945"
related: bold
match: "#282828 on #fabd2f"
secret: "#d3869b"

waiting: "#a89984"
running: "#83a598"
passed: "#b8bb26"
failed: "bold #fb4934"
errored: "#fe8019"
skipped: "#a89984"
cancelled: "#d3869b"

dns: "#d3869b"
connect: "#fabd2f"
tls: "#fe8019"
ttfb: "#458588"
transfer: "#b8bb26"
critical: "bold #d3869b"

key: "#83a598"
string: "#b8bb26"
number: "#d3869b"
literal: "#fe8019"
