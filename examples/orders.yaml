# Logs in, creates an order and checks it. Reading another task's result is what orders the tasks.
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

  - name: create-order
    steps:
      - http:
          method: POST
          url: "{{ env.baseUrl }}/orders"
          headers:
            Authorization: "Bearer {{ tasks.login.results.token }}"
          json: { sku: "ABC-{{ run.id }}", qty: 2 }
        assert:
          - status == 201
          - body.order.status == "pending"
          - body.order.total == 2000
          - body matches schema "schemas/order-response.json"
        results:
          orderId: body.order.id

  - name: check-order
    steps:
      - http:
          url: "{{ env.baseUrl }}/orders/{{ tasks.create-order.results.orderId }}"
          headers:
            Authorization: "Bearer {{ tasks.login.results.token }}"
        assert:
          - status == 200
          - body.order.sku == "ABC-" + run.id
