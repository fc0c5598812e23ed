<?xml version="1.0" encoding="UTF-8"?>
<testsuites name="vero" tests="13" failures="4" errors="0" skipped="0" time="0.220">
  <testsuite name="commands" tests="2" failures="1" errors="0" skipped="0" time="0.101" timestamp="2027-01-02T15:12:15.602Z">
    <testcase name="worker" classname="commands" file="commands.yaml" line="5" time="0.010"/>
    <testcase name="job-id-is-one-line" classname="commands" file="commands.yaml" line="10" time="0.091">
      <failure type="failed" message="exitCode == 0: exitCode = 1">FAIL  commands/job-id-is-one-line › step 3 › assert #1            commands.yaml:22

  exec grep -F "no such id"                                       exit 1  19.2ms
    &gt; [stdin at 0.0ms]
    &gt; 14375778
    &lt; [stdout at 0.0ms]

  assert  exitCode == 0    failed
          exitCode = 1
          commands.yaml:22

  timing  total 19.2ms

  exec sh -c "while echo waiting for jobs; do sleep 1; done"      in the background  9.3ms
    &lt; [output at 10.3ms]
    &lt; waiting for jobs</failure>
    </testcase>
  </testsuite>
  <testsuite name="events" tests="1" failures="0" errors="0" skipped="0" time="0.220" timestamp="2027-01-02T15:12:15.602Z">
    <testcase name="event-follows-request" classname="events" file="events.yaml" line="5" time="0.220"/>
  </testsuite>
  <testsuite name="flows" tests="5" failures="0" errors="0" skipped="0" time="0.016" timestamp="2027-01-02T15:12:15.602Z">
    <testcase name="login" classname="flows" file="flows.yaml" line="24" time="0.010"/>
    <testcase name="stock" classname="flows" file="flows.yaml" line="34" time="0.003"/>
    <testcase name="stock:undo-2.1" classname="flows" file="flows.yaml" line="38" time="0.000"/>
    <testcase name="stock:undo-1.1" classname="flows" file="flows.yaml" line="36" time="0.000"/>
    <testcase name="lend-twice" classname="flows" file="flows.yaml" line="42" time="0.002"/>
  </testsuite>
  <testsuite name="more" tests="2" failures="1" errors="0" skipped="0" time="0.185" timestamp="2027-01-02T15:12:15.602Z">
    <testcase name="load" classname="more" file="more.yaml" line="3" time="0.174"/>
    <testcase name="drift" classname="more" file="more.yaml" line="8" time="0.010">
      <failure type="failed" message="snapshots/more/drift.snap: body.status changed from &quot;201&quot; to &quot;200&quot;; body.gone is gone; it was 1; for values that vary, write snapshot: { ignore: [&quot;body.status&quot;] }; to accept this response, run with --update-snapshots, or press U in the explorer">FAIL  more/drift › step 2 › snapshot #1                           more.yaml:12

  GET http://127.0.0.1:45463/fixtures/status?code=200             HTTP/1.1 200 OK  9.4ms
    &gt; accept-encoding: gzip
    &gt; user-agent: vero
    &lt; content-length: 17
    &lt; content-type: application/json
    &lt; date: Sat, 02 Jan 2027 15:12:15 GMT
    &lt; {"status":"200"}

  snapshot snapshots/more/drift.snap    failed
          body.status changed from "201" to "200"
          body.gone is gone; it was 1
          for values that vary, write snapshot: { ignore: ["body.status"] }
          to accept this response, run with --update-snapshots, or press U in the explorer
          more.yaml:12

  timing  dns n/a  connect 0.0ms  tls n/a  ttfb 9.3ms  total 9.4ms  (new connection)

  exec sh -c "while echo waiting for jobs; do sleep 1; done"      in the background  9.3ms
    &lt; [output at 10.3ms]
    &lt; waiting for jobs</failure>
    </testcase>
  </testsuite>
  <testsuite name="sql" tests="1" failures="1" errors="0" skipped="0" time="0.083" timestamp="2027-01-02T15:12:15.602Z">
    <testcase name="ledger" classname="sql" file="sql.yaml" line="7" time="0.083">
      <failure type="failed" message="rows count 2: rows = [{&quot;name&quot;:&quot;O'Hara&quot;,&quot;status&quot;:200,&quot;ok&quot;:true,&quot;at&quot;:2027-01-02T15:12:15.686152Z}]; rows has 1 element">FAIL  sql/ledger › step 7 › assert #1                             sql.yaml:30

  sql sqlite::memory:                                             1 row  0.1ms
    &gt; select * from logins
    &lt; [rows at 0.1ms]
    &lt; content-type: application/json
    &lt; time-column: at
    &lt; [{"name":"O'Hara","status":200,"ok":true,"at":"2027-01-02T15:12:15.686152Z"}]

  assert  rows count 2    failed
          rows = [{"name":"O'Hara","status":200,"ok":true,"at":2027-01-02T15:12:15.686152Z}]
          rows has 1 element
          sql.yaml:30

  timing  dns n/a  connect n/a  tls n/a  ttfb 0.1ms  total 0.1ms  (reused connection)

  exec sh -c "while echo waiting for jobs; do sleep 1; done"      in the background  9.3ms
    &lt; [output at 10.3ms]
    &lt; waiting for jobs</failure>
    </testcase>
  </testsuite>
  <testsuite name="webhook" tests="1" failures="0" errors="0" skipped="0" time="0.011" timestamp="2027-01-02T15:12:15.602Z">
    <testcase name="export-is-announced" classname="webhook" file="webhook.yaml" line="5" time="0.011"/>
  </testsuite>
  <testsuite name="websocket" tests="1" failures="1" errors="0" skipped="0" time="0.013" timestamp="2027-01-02T15:12:15.602Z">
    <testcase name="chat" classname="websocket" file="websocket.yaml" line="7" time="0.013">
      <failure type="failed" message="text == &quot;bye&quot;: text = &quot;hello&quot;">FAIL  websocket/chat › step 5 › assert #1                         websocket.yaml:19

  receive chat                                                    1 message  0.0ms
    &lt; [text at 0.0ms]
    &lt; hello

  assert  text == "bye"    failed
          text = "hello"
          websocket.yaml:19

  timing  total 0.0ms

  exec sh -c "while echo waiting for jobs; do sleep 1; done"      in the background  9.3ms
    &lt; [output at 10.3ms]
    &lt; waiting for jobs</failure>
    </testcase>
  </testsuite>
</testsuites>
