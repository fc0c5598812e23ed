# Nothing is sent twice unless the step asks. /fixtures/flaky answers 503 twice and then 200.
# A step that was retried is named under the summary, also where it passed.
env:
  baseUrl: http://127.0.0.1:18080
tasks:
  - name: flaky
    steps:
      - http: { url: "{{ env.baseUrl }}/fixtures/flaky" }
        # The first attempt counts, the delay doubles each time, and the timeout covers them all.
        retry: { on: [connect, 5xx], attempts: 3, delay: 20ms }
        timeout: 10s
        assert:
          - status == 200
