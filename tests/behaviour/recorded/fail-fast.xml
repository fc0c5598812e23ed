<?xml version="1.0" encoding="UTF-8"?>
<testsuites name="vero" tests="2" failures="1" errors="0" skipped="1" time="0.004">
  <testsuite name="plan" tests="2" failures="1" errors="0" skipped="1" time="0.003" timestamp="2027-01-02T11:57:31.285Z">
    <testcase name="many" classname="plan" file="plan.yaml" line="3" time="0.003">
      <failure type="failed" message="responses all (it.status == 200): responses = [500 200 200 200 200 200 200 200 200 200 200 200 200 200 200 200 200 200 200 200 200 200 200 200 200 200 200 200 200 200 …] (65 responses, by status); responses element 0 fails: it.status = 500">FAIL  many › step 1 › assert #1                                   plan.yaml:11

  responses  500 200 200 200 200 200 200 200 200 200 200 200 200 200 200 200 200 200 200 200 200 200 200 200 200 200 200 200 200 200 200 200 200 200 200 200 200 200 200 200 200 200 200 200 200 200 200 200 200 200 200 200 200 200 200 200 200 200 200 200 200 200 200 200 200  (serial, in send order, 65 sent)

  GET http://127.0.0.1:36529/many                                 HTTP/1.1 200 OK  0.0ms
    &gt; accept-encoding: gzip
    &gt; user-agent: vero
    &lt; content-length: 0

  assert  responses all (it.status == 200)    failed
          responses = [500 200 200 200 200 200 200 200 200 200 200 200 200 200 200 200 200 200 200 200 200 200 200 200 200 200 200 200 200 200 …] (65 responses, by status)
          responses element 0 fails: it.status = 500
          plan.yaml:11

  timing  dns n/a  connect n/a  tls n/a  ttfb 0.0ms  total 0.0ms  (reused connection)</failure>
    </testcase>
    <testcase name="after" classname="plan" file="plan.yaml" line="20" time="0.000">
      <skipped type="skipped" message="--fail-fast after many">--fail-fast after many</skipped>
    </testcase>
  </testsuite>
</testsuites>
