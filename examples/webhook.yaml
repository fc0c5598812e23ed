# Listens on a free port, tells the server its URL, and checks the request that comes there.
env:
  baseUrl: http://127.0.0.1:18080
tasks:
  - name: export-is-announced
    steps:
      - listen: {}
        open: hooks
        results:
          hookUrl: url
      - http:
          method: POST
          url: "{{ env.baseUrl }}/fixtures/exports"
          json: { notify: "{{ results.hookUrl }}" }
        assert:
          - status == 202
      - receive: { from: hooks }
        assert:
          - method == "POST"
          - path == "/exports"
          - body.event == "export.done"
