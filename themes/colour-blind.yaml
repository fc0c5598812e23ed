# Blue against orange in place of green against red, on the terminal's own background. The colours
# are those of Okabe and Ito: http://jfly.iam.u-tokyo.ac.jp/color/
accent: "#56b4e9"
match: "black on #f0e442"
secret: "#cc79a7"

running: bold
passed: "#56b4e9"
failed: "bold #d55e00"
errored: "#e69f00"
cancelled: "#cc79a7"

dns: "#cc79a7"
connect: "#e69f00"
tls: "#009e73"
ttfb: "#0072b2"
transfer: "#56b4e9"
critical: "bold #e69f00"

key: "#56b4e9"
string: default
number: "#e69f00"
literal: "#cc79a7"
