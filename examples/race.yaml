# A parallel repeat sends its requests together: of five payments for one order, one must win.
env:
  baseUrl: http://127.0.0.1:18080
tasks:
  - name: login
    steps:
      - http:
          method: POST
          url: "{{ env.baseUrl }}/login"
          json: { user: demo, password: demo-password }
        assert:
          - status == 200
        results:
          token: body.token

  - name: pay-only-once
    steps:
      - http:
          method: POST
          url: "{{ env.baseUrl }}/orders"
          headers: &as-user { Authorization: "Bearer {{ tasks.login.results.token }}" }
          json: { sku: MUG-3, qty: 1 }
        assert:
          - status == 201
        results:
          id: body.order.id
      - http:
          method: POST
          url: "{{ env.baseUrl }}/orders/{{ results.id }}/pay"
          headers: *as-user
        repeat: { count: 5, mode: parallel }
        # These responses have no order, so they are counted, not indexed.
        assert:
          - responses where (it.status == 200) count 1
          - responses where (it.status == 409) count 4
