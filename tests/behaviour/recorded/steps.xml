<?xml version="1.0" encoding="UTF-8"?>
<testsuites name="vero" tests="26" failures="10" errors="6" skipped="3" time="0.130">
  <testsuite name="plan" tests="26" failures="10" errors="6" skipped="3" time="1.124" timestamp="2027-01-02T12:16:58.567Z">
    <testcase name="login" classname="plan" file="plan.yaml" line="8" time="0.023"/>
    <testcase name="flaky" classname="plan" file="plan.yaml" line="29" time="0.076"/>
    <testcase name="hop" classname="plan" file="plan.yaml" line="49" time="0.052">
      <failure type="failed" message="status == 404: status = 200">FAIL  hop › step 1 › assert #1                                    plan.yaml:58

  redirect GET http://127.0.0.1:39817/hop 302 /order?token=«secret»&amp;page=2
  GET http://127.0.0.1:39817/order?token=«secret»&amp;page=2          HTTP/1.1 200 OK  0.1ms
    &gt; accept-encoding: gzip
    &gt; authorization: Bearer «secret»
    &gt; user-agent: vero
    &lt; content-length: 66
    &lt; content-type: application/json
    &lt; {"order":{"total":1999,"by":"tok-0123456789abcdef","lines":[1,0]}}

  assert  status == 404    failed
          status = 200
          plan.yaml:58

  timing  dns n/a  connect n/a  tls n/a  ttfb 0.1ms  total 0.1ms  (reused connection)</failure>
    </testcase>
    <testcase name="binary" classname="plan" file="plan.yaml" line="66" time="0.023">
      <failure type="failed" message="status == 404: status = 200">FAIL  binary › step 1 › assert #1                                 plan.yaml:74

  GET http://127.0.0.1:39817/binary                               HTTP/1.1 200 OK  15.9ms
    &gt; accept-encoding: gzip
    &gt; authorization: Bearer «secret»
    &gt; user-agent: vero
    &lt; content-length: 272
    &lt; «binary, 272 bytes, sha256 6f3bbbddf273d5a68dcb110529b5a53de26206704fbb51979fadb7b34b4792ce»

  assert  status == 404    failed
          status = 200
          plan.yaml:74

  timing  dns n/a  connect 4.8ms  tls n/a  ttfb 3.0ms  total 15.9ms  (new connection)</failure>
    </testcase>
    <testcase name="gzip" classname="plan" file="plan.yaml" line="79" time="0.023">
      <failure type="failed" message="status == 404: status = 200">FAIL  gzip › step 1 › assert #1                                   plan.yaml:87

  GET http://127.0.0.1:39817/gzip                                 HTTP/1.1 200 OK  15.8ms
    &gt; accept-encoding: gzip
    &gt; authorization: Bearer «secret»
    &gt; user-agent: vero
    &lt; content-encoding: gzip
    &lt; content-length: 50
    &lt; line
    &lt; line
    &lt; line
    &lt; line
    &lt; line
    &lt; line
    &lt; line
    &lt; line
    &lt; line
    &lt; line
    &lt; line
    &lt; line
    &lt; line
    &lt; line
    &lt; line
    &lt; line
    &lt; line
    &lt; line
    &lt; line
    &lt; line
    &lt; line
    &lt; line
    &lt; line
    &lt; line
    &lt; line
    &lt; line
    &lt; line
    &lt; line
    &lt; line
    &lt; line
    &lt; line
    &lt; line
    &lt; line
    &lt; line
    &lt; line
    &lt; line
    &lt; line
    &lt; line
    &lt; line
    &lt; line… (cut at the log's cap of 5000 bytes)
    (gzip: 50 bytes on the wire, 5000 decoded)

  assert  status == 404    failed
          status = 200
          plan.yaml:87

  timing  dns n/a  connect 6.5ms  tls n/a  ttfb 0.5ms  total 15.8ms  (new connection)</failure>
    </testcase>
    <testcase name="odd" classname="plan" file="plan.yaml" line="92" time="0.023">
      <failure type="failed" message="headers['x-odd'] == 'even': headers['x-odd'] = &quot;�\u001b[31m&quot;">FAIL  odd › step 1 › assert #1                                    plan.yaml:100

  GET http://127.0.0.1:39817/odd                                  HTTP/1.1 500 Caf\xe9  15.9ms
    &gt; accept-encoding: gzip
    &gt; authorization: Bearer «secret»
    &gt; user-agent: vero
    &lt; content-length: 15
    &lt; content-type: text/plain
    &lt; x-odd: \xff\x1b[31m
    &lt; un caf\xe9 \x1b[2Jici

  assert  headers['x-odd'] == 'even'    failed
          headers['x-odd'] = "�\u001b[31m"
          plan.yaml:100

  timing  dns n/a  connect 6.5ms  tls n/a  ttfb 4.0ms  total 15.9ms  (new connection)</failure>
    </testcase>
    <testcase name="broken" classname="plan" file="plan.yaml" line="105" time="0.035">
      <error type="errored" message="the body is shorter than its Content-Length: the server closed the connection after 9 of 99 bytes">ERROR broken › step 1                                             plan.yaml:108

  GET http://127.0.0.1:39817/broken                               HTTP/1.1 200 OK  23.8ms
    &gt; accept-encoding: gzip
    &gt; authorization: Bearer «secret»
    &gt; user-agent: vero
    &lt; content-length: 99
    &lt; the start

  error   the body is shorter than its Content-Length: the server closed the connection after 9 of 99 bytes

  timing  dns n/a  connect 4.4ms  tls n/a  ttfb 8.2ms  total 23.8ms  (new connection)</error>
    </testcase>
    <testcase name="stall" classname="plan" file="plan.yaml" line="118" time="0.035">
      <error type="errored" message="deadline exceeded waiting for first byte">ERROR stall › step 1                                              plan.yaml:121

  GET http://127.0.0.1:39817/stall                                no response
    &gt; accept-encoding: gzip
    &gt; authorization: Bearer «secret»
    &gt; user-agent: vero

  error   deadline exceeded waiting for first byte

  timing  dns n/a  connect 4.3ms  tls n/a  ttfb n/a  total 35.1ms  (new connection)  deadline hit waiting for first byte</error>
    </testcase>
    <testcase name="upload" classname="plan" file="plan.yaml" line="132" time="0.035">
      <failure type="failed" message="status == 200: status = 201">FAIL  upload › step 1 › assert #1                                 plan.yaml:149

  POST http://127.0.0.1:39817/upload                              HTTP/1.1 201 Created  23.8ms
    &gt; accept-encoding: gzip
    &gt; authorization: Bearer «secret»
    &gt; content-type: multipart/form-data; boundary=vero-boundary-0000000000000000
    &gt; user-agent: vero
    &gt; --vero-boundary-0000000000000000
    &gt; Content-Disposition: form-data; name="password"
    &gt;
    &gt; «secret»
    &gt; --vero-boundary-0000000000000000
    &gt; Content-Disposition: form-data; name="file"; filename="upload.bin"
    &gt; C… (cut at the log's cap of 570 bytes)
    &lt; content-length: 0

  assert  status == 200    failed
          status = 201
          plan.yaml:149

  timing  dns n/a  connect 4.3ms  tls n/a  ttfb 8.3ms  total 23.8ms  (new connection)</failure>
    </testcase>
    <testcase name="poll" classname="plan" file="plan.yaml" line="154" time="0.075"/>
    <testcase name="never" classname="plan" file="plan.yaml" line="168" time="0.035">
      <failure type="failed" message="until did not hold within 30ms, and no poll got a usable response: deadline exceeded waiting for first byte">FAIL  never › step 1                                              plan.yaml:171

  waitFor  1 poll; until did not hold within 30ms, and no poll got a usable response: deadline exceeded waiting for first byte

  GET http://127.0.0.1:39817/never                                no response
    &gt; accept-encoding: gzip
    &gt; authorization: Bearer «secret»
    &gt; user-agent: vero

  timing  dns n/a  connect 4.2ms  tls n/a  ttfb n/a  total 35.4ms  (new connection)  deadline hit waiting for first byte</failure>
    </testcase>
    <testcase name="serial" classname="plan" file="plan.yaml" line="183" time="0.075">
      <failure type="failed" message="responses all (it.body.a[0].n == 1): responses = [200 200] (2 responses, by status); responses element 0 fails: it.body.a[0].n = 1.2345678901234567e+19; responses element 1 fails: it.body.a[0].n = 1.2345678901234567e+19">FAIL  serial › step 1 › assert #1                                 plan.yaml:191

  responses  200 200  (serial, in send order, 2 sent)

  GET http://127.0.0.1:39817/list                                 HTTP/1.1 200 OK  40.0ms
    &gt; accept-encoding: gzip
    &gt; authorization: Bearer «secret»
    &gt; user-agent: vero
    &lt; content-length: 44
    &lt; content-type: application/json
    &lt; {"a":[{"n":1.2345678901234567e+19}],"big":1}

  assert  responses all (it.body.a[0].n == 1)    failed
          responses = [200 200] (2 responses, by status)
          responses element 0 fails: it.body.a[0].n = 1.2345678901234567e+19
          responses element 1 fails: it.body.a[0].n = 1.2345678901234567e+19
          plan.yaml:191

  timing  dns n/a  connect n/a  tls n/a  ttfb 39.8ms  total 40.0ms  (reused connection)</failure>
    </testcase>
    <testcase name="parallel" classname="plan" file="plan.yaml" line="200" time="0.035"/>
    <testcase name="huge" classname="plan" file="plan.yaml" line="217" time="0.128"/>
    <testcase name="bad" classname="plan" file="plan.yaml" line="230" time="0.085">
      <error type="errored" message="response 1 is not valid JSON: expected a key in double quotes, but the text ends at line 1, column 2">ERROR bad › step 1                                                plan.yaml:233

  GET http://127.0.0.1:39817/bad                                  HTTP/1.1 200 OK  85.3ms
    &gt; accept-encoding: gzip
    &gt; authorization: Bearer «secret»
    &gt; user-agent: vero
    &lt; content-length: 1
    &lt; content-type: application/json
    &lt; {

  error   response 1 is not valid JSON: expected a key in double quotes, but the text ends at line 1, column 2

  timing  dns n/a  connect 4.1ms  tls n/a  ttfb 69.8ms  total 85.3ms  (new connection)</error>
    </testcase>
    <testcase name="utf16" classname="plan" file="plan.yaml" line="243" time="0.075"/>
    <testcase name="refused" classname="plan" file="plan.yaml" line="256" time="0.011">
      <error type="errored" message="connection refused: nothing is listening at 127.0.0.1:39409">ERROR refused › step 1                                            plan.yaml:259

  GET http://127.0.0.1:39409                                      no response
    &gt; accept-encoding: gzip
    &gt; authorization: Bearer «secret»
    &gt; user-agent: vero

  error   connection refused: nothing is listening at 127.0.0.1:39409

  timing  dns n/a  connect 0.4ms  tls n/a  ttfb n/a  total 0.6ms  (new connection)</error>
    </testcase>
    <testcase name="secure" classname="plan" file="plan.yaml" line="267" time="0.104">
      <failure type="failed" message="status == 201: status = 200">FAIL  secure › step 1 › assert #1                                 plan.yaml:274

  GET https://localhost:46021                                     HTTP/1.1 200 OK  104ms
    &gt; accept-encoding: gzip
    &gt; authorization: Bearer «secret»
    &gt; user-agent: vero
    &lt; content-length: 0

  assert  status == 201    failed
          status = 200
          plan.yaml:274

  timing  dns 0.0ms  connect 0.3ms  tls 61.5ms  ttfb 42.3ms  total 104ms  (new connection)</failure>
    </testcase>
    <testcase name="phase" classname="plan" file="plan.yaml" line="278" time="0.051">
      <failure type="failed" message="duration.tls &lt; 1s: duration.tls = n/a">FAIL  phase › step 1 › assert #1                                  plan.yaml:286

  GET http://127.0.0.1:39817/never                                HTTP/1.1 202 Accepted  51.8ms
    &gt; accept-encoding: gzip
    &gt; authorization: Bearer «secret»
    &gt; user-agent: vero
    &lt; content-length: 0

  assert  duration.tls &lt; 1s    n/a
          duration.tls = n/a
          plan.yaml:286

  timing  dns n/a  connect n/a  tls n/a  ttfb 51.4ms  total 51.8ms  (reused connection)</failure>
    </testcase>
    <testcase name="mistyped" classname="plan" file="plan.yaml" line="291" time="0.051">
      <failure type="failed" message="body.a &gt; 1: body.a = [{&quot;n&quot;:1.2345678901234567e+19}]; cannot compare a list with a number">FAIL  mistyped › step 1 › assert #1                               plan.yaml:299

  GET http://127.0.0.1:39817/list                                 HTTP/1.1 200 OK  40.0ms
    &gt; accept-encoding: gzip
    &gt; authorization: Bearer «secret»
    &gt; user-agent: vero
    &lt; content-length: 44
    &lt; content-type: application/json
    &lt; {"a":[{"n":1.2345678901234567e+19}],"big":1}

  assert  body.a &gt; 1    failed
          body.a = [{"n":1.2345678901234567e+19}]
          cannot compare a list with a number
          plan.yaml:299

  timing  dns n/a  connect n/a  tls n/a  ttfb 39.8ms  total 40.0ms  (reused connection)</failure>
    </testcase>
    <testcase name="implied" classname="plan" file="plan.yaml" line="304" time="0.040"/>
    <testcase name="guard" classname="plan" file="plan.yaml" line="317" time="0.000">
      <error type="errored" message="when: cannot compare a number with a string; convert one with number() or string()">ERROR guard › when                                                plan.yaml:329

  error   when: cannot compare a number with a string; convert one with number() or string()</error>
    </testcase>
    <testcase name="unwanted" classname="plan" file="plan.yaml" line="331" time="0.000">
      <skipped type="skipped" message="when is false in unwanted">when is false in unwanted</skipped>
    </testcase>
    <testcase name="after" classname="plan" file="plan.yaml" line="345" time="0.000">
      <skipped type="skipped" message="needs odd">needs odd</skipped>
    </testcase>
    <testcase name="lost" classname="plan" file="plan.yaml" line="361" time="0.023">
      <error type="errored" message="result x: body.nothing is absent; body has a, big">ERROR lost › step 1                                               plan.yaml:372

  GET http://127.0.0.1:39817/list                                 HTTP/1.1 200 OK  15.9ms
    &gt; accept-encoding: gzip
    &gt; authorization: Bearer «secret»
    &gt; user-agent: vero
    &lt; content-length: 44
    &lt; content-type: application/json
    &lt; {"a":[{"n":1.2345678901234567e+19}],"big":1}

  error   result x: body.nothing is absent; body has a, big

  timing  dns n/a  connect 4.9ms  tls n/a  ttfb 4.0ms  total 15.9ms  (new connection)</error>
    </testcase>
    <testcase name="clean" classname="plan" file="plan.yaml" line="377" time="0.000">
      <skipped type="skipped" message="a result was never captured by lost">a result was never captured by lost</skipped>
    </testcase>
  </testsuite>
</testsuites>
