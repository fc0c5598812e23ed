# The Dracula palette, by Zeno Rocha: https://github.com/dracula/dracula-theme
text: "#f8f8f2 on #282a36"
muted: dim
heading: bold
accent: "#bd93f9"
border: "#6272a4"
bar: "on #44475a"
selected: "on #44475a"
related: bold
match: "#282a36 on #f1fa8c"
secret: "#ff79c6"

waiting: dim
running: "#8be9fd"
passed: "#50fa7b"
failed: "bold #ff5555"
errored: "#ffb86c"
skipped: dim
cancelled: "#ff79c6"

dns: "#ff79c6"
connect: "#ffb86c"
tls: "#8be9fd"
ttfb: "#bd93f9"
transfer: "#50fa7b"
critical: "bold #ff79c6"

key: "#8be9fd"
string: "#f1fa8c"
number: "#bd93f9"
literal: "#ff79c6"
