# Does not load, on purpose: vero demo load-errors
# Every fault is reported at once, and nothing is sent.

env:
  baseUrl: http://127.0.0.1:18080
tasks:
  - name: two-bodies
    steps:
      - http:
          method: post
          url: "{{ env.baseUrl }}/orders"
          form: { sku: ABC-1 }
          json: { sku: ABC-1 }
        assert:
          - status == 201
