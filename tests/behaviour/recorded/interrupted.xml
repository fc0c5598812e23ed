<?xml version="1.0" encoding="UTF-8"?>
<testsuites name="vero" tests="4" failures="0" errors="1" skipped="2" time="0.203">
  <testsuite name="plan" tests="4" failures="0" errors="1" skipped="2" time="0.202" timestamp="2027-01-02T11:57:31.067Z">
    <testcase name="done" classname="plan" file="plan.yaml" line="3" time="0.000"/>
    <testcase name="stall" classname="plan" file="plan.yaml" line="16" time="0.201">
      <error type="cancelled" message="interrupted">interrupted</error>
    </testcase>
    <testcase name="queued" classname="plan" file="plan.yaml" line="32" time="0.000">
      <skipped type="skipped" message="interrupted">interrupted</skipped>
    </testcase>
    <testcase name="after" classname="plan" file="plan.yaml" line="48" time="0.000">
      <skipped type="skipped" message="interrupted">interrupted</skipped>
    </testcase>
  </testsuite>
</testsuites>
