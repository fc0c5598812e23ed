# What `vero demo` shows on a terminal: one order's way through a shop that answers at a real
# server's pace. One task fails on purpose, so that there is a failure to open.
env:
  baseUrl: http://127.0.0.1:18080
defaults:
  baseUrl: "{{ env.baseUrl }}"
tasks:
  - name: login
    steps:
      - http:
          method: POST
          url: /shop/login
          json: { user: demo, password: demo-password }
        assert:
          - status == 200
        results:
          token: body.token

  - name: create-order
    steps:
      - http:
          method: POST
          url: /shop/orders
          headers: &as-user { Authorization: "Bearer {{ tasks.login.results.token }}" }
          json: { sku: MUG-3, qty: 2 }
        assert:
          - status == 201
          - body matches schema "schemas/order-response.json"
        results:
          id: body.order.id
          total: body.order.total

  # The shop loses a cent when it rounds the tax.
  - name: invoice-fails-on-purpose
    steps:
      - http:
          url: "/shop/orders/{{ tasks.create-order.results.id }}/invoice"
          headers: *as-user
        assert:
          - status == 200
          - body.invoice.currency == "EUR"
          - body.invoice.total == tasks.create-order.results.total

  - name: email-invoice
    needs: [invoice-fails-on-purpose]
    steps:
      - http: { method: POST, url: /fixtures/echo, json: { template: invoice } }
        assert:
          - status == 200

  # These two hold the same resource, so one waits for the other.
  - name: reserve-mugs
    holds: [warehouse]
    steps:
      - http:
          method: POST
          url: &reserve "/shop/orders/{{ tasks.create-order.results.id }}/reserve"
          headers: *as-user
          json: { sku: MUG-3, qty: 2 }
        assert:
          - body.reserved == true

  - name: reserve-gift-wrap
    holds: [warehouse]
    steps:
      - http: { method: POST, url: *reserve, headers: *as-user, json: { sku: WRAP-1, qty: 1 } }
        assert:
          - body.reserved == true

  - name: pay
    needs: [reserve-mugs, reserve-gift-wrap]
    steps:
      - http:
          method: POST
          url: "/shop/orders/{{ tasks.create-order.results.id }}/pay"
          headers: *as-user
        assert:
          - status == 200
          - body.order.status == "paid"

  - name: ship
    needs: [pay]
    steps:
      - http: { method: POST, url: /shop/shipments, headers: *as-user }
        assert:
          - status == 202
        results:
          id: body.id
      - waitFor:
          http: { url: "/shop/shipments/{{ results.id }}", headers: *as-user }
          until:
            - body.state == "shipped"
          interval: 250ms

  - name: shipping-rates
    steps:
      - http: { url: /shop/rates, headers: *as-user }
        retry: { on: [5xx], attempts: 3, delay: 300ms }
        assert:
          - status == 200

  - name: catalogue
    steps:
      - http: { url: /shop/products }
        assert:
          - status == 200
          - body.products count 3
          - body.products all (it.price > 0)
        results:
          tag: body.products[0].tags[0]

  - name: old-sale-link
    needs: [catalogue]
    steps:
      - http: { url: /shop/sale, followRedirects: true }
        assert:
          - status == 200
          - url endsWith "/shop/products"

  - name: search
    steps:
      - http:
          url: /shop/search
          query: { tag: "{{ tasks.catalogue.results.tag }}" }
        repeat: { count: 120, mode: serial }
        assert:
          - responses count 120
          - responses all (it.status == 200)
