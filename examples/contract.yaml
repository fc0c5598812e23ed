# Holds every response to an OpenAPI document: its status, content type, headers and body. The
# summary says how much of the document was reached, and --verbose lists what was not.
openapi: schemas/orders-api.yaml
env:
  baseUrl: http://127.0.0.1:18080
defaults:
  baseUrl: "{{ env.baseUrl }}"
tasks:
  - name: login
    steps:
      - http:
          method: POST
          url: /login
          json: { user: demo, password: demo-password }
        assert: status == 200
        results:
          token: body.token

  - name: order
    steps:
      - http:
          method: POST
          url: /orders
          auth: { bearer: "{{ tasks.login.results.token }}" }
          json: { sku: ABC, qty: 2 }
        assert: status == 201
        results:
          id: body.order.id
      - http:
          url: /orders/{{ results.id }}
          auth: { bearer: "{{ tasks.login.results.token }}" }
        assert: status == 200

  - name: no-token
    steps:
      - http: { url: /orders/1 }
        assert: status == 401

  - name: outside-the-contract
    steps:
      - http: { url: /fixtures/products }
        openapi: false
        assert: status == 200
