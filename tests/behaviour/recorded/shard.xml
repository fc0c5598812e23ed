<?xml version="1.0" encoding="UTF-8"?>
<testsuites name="vero" tests="8" failures="1" errors="0" skipped="0" time="0.020">
  <testsuite name="plan" tests="8" failures="1" errors="0" skipped="0" time="0.008" timestamp="2027-01-02T11:59:43.966Z">
    <testcase name="first" classname="plan" file="plan.yaml" line="3" time="0.002"/>
    <testcase name="rows[1]" classname="plan" file="plan.yaml" line="16" time="0.000"/>
    <testcase name="rows[2]" classname="plan" file="plan.yaml" line="16" time="0.000">
      <failure type="failed" message="GET /b 200 in api.yaml: body.id = &quot;x&quot;: must be an integer, not a string (type)">FAIL  rows[2] › step 1 › openapi #1                               plan.yaml:19

  row     rows.csv:3

  GET http://127.0.0.1:39823/b                                    HTTP/1.1 200 OK  0.0ms
    &gt; accept-encoding: gzip
    &gt; user-agent: vero
    &lt; content-length: 10
    &lt; content-type: application/json
    &lt; {"id":"x"}

  openapi GET /b 200 in api.yaml    failed
          body.id = "x": must be an integer, not a string (type)
          plan.yaml:19

  timing  dns n/a  connect n/a  tls n/a  ttfb 0.0ms  total 0.0ms  (reused connection)</failure>
    </testcase>
    <testcase name="rows[3]" classname="plan" file="plan.yaml" line="16" time="0.000"/>
    <testcase name="alone" classname="plan" file="plan.yaml" line="38" time="0.002"/>
    <testcase name="later" classname="plan" file="plan.yaml" line="54" time="0.000"/>
    <testcase name="apart" classname="plan" file="plan.yaml" line="86" time="0.001"/>
    <testcase name="bare" classname="plan" file="plan.yaml" line="99" time="0.001"/>
  </testsuite>
</testsuites>
