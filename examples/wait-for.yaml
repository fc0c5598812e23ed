# Starts a job and polls until it is done. At the timeout the step fails and shows the last poll.
env:
  baseUrl: http://127.0.0.1:18080
tasks:
  - name: job-finishes
    steps:
      - http: { method: POST, url: "{{ env.baseUrl }}/fixtures/jobs" }
        assert:
          - status == 202
        results:
          id: body.id
      - waitFor:
          http: { url: "{{ env.baseUrl }}/fixtures/jobs/{{ results.id }}" }
          until:
            - status == 200
            - body.state == "done"
          interval: 100ms
        timeout: 10s
