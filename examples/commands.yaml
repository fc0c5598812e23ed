# Runs commands beside requests. Outside `vero demo`, it needs --allow-exec.
env:
  baseUrl: http://127.0.0.1:18080
tasks:
  - name: worker
    steps:
      - exec:
          run: [sh, -c, "while echo waiting for jobs; do sleep 1; done"]
          background: true
  - name: job-id-is-one-line
    needs: [worker]
    steps:
      - http: { method: POST, url: "{{ env.baseUrl }}/fixtures/jobs" }
        assert: [status == 202]
        results:
          id: body.id
      - exec: { run: [wc, -l], stdin: "{{ results.id }}\n" }
        assert:
          - trim(stdout) == "1"
      - exec: { run: [grep, -F, "no such id"], stdin: "{{ results.id }}\n" }
        assert:
          - exitCode == 1
