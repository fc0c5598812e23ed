<?xml version="1.0" encoding="UTF-8"?>
<testsuites name="vero" tests="3" failures="0" errors="0" skipped="0" time="0.002">
  <testsuite name="plan" tests="3" failures="0" errors="0" skipped="0" time="0.002" timestamp="2027-01-02T11:57:30.838Z">
    <testcase name="login" classname="plan" file="plan.yaml" line="3" time="0.002"/>
    <testcase name="check" classname="plan" file="plan.yaml" line="19" time="0.000"/>
    <testcase name="new" classname="plan" file="plan.yaml" line="32" time="0.000"/>
  </testsuite>
</testsuites>
