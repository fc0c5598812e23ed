<?xml version="1.0" encoding="UTF-8"?>
<testsuites name="vero" tests="3" failures="0" errors="0" skipped="1" time="0.006">
  <testsuite name="plan" tests="3" failures="0" errors="0" skipped="1" time="0.002" timestamp="2027-01-02T11:57:30.924Z">
    <testcase name="a" classname="plan" file="plan.yaml" line="3" time="0.000"/>
    <testcase name="b" classname="plan" file="plan.yaml" line="16" time="0.001">
      <system-out>the plan has changed this task since it ran</system-out>
    </testcase>
    <testcase name="c" classname="plan" file="plan.yaml" line="29" time="0.000">
      <skipped type="skipped" message="not run yet">not run yet</skipped>
    </testcase>
  </testsuite>
</testsuites>
