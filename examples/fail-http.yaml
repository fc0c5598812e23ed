# Fails on purpose, to show what a failure prints: vero demo fail-http
# It also draws a lint warning, because "all" holds on an empty list.

env:
  baseUrl: http://127.0.0.1:18080
tasks:
  - name: health
    steps:
      - http: { url: "{{ env.baseUrl }}/fixtures/status?code=503" }
        assert:
          - status == 200
  - name: three-tries
    steps:
      - http: { url: "{{ env.baseUrl }}/fixtures/status?code=503" }
        repeat: { count: 3, mode: serial }
        assert:
          - responses all (it.status == 200)
