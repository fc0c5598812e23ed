# Spends a budget of three with four serial requests. While a task holds a resource, no other task
# that names it runs, so nothing else spends the budget.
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

  - name: rate-limit-trips-on-fourth
    holds: [ratelimit/orders-api-key]
    steps:
      - http:
          method: GET
          url: "{{ env.baseUrl }}/orders"
          headers: { Authorization: "Bearer {{ tasks.login.results.token }}" }
        repeat: { count: 4, mode: serial }
        assert:
          - responses count 4
          - responses[0:3] all (it.status == 200)
          - responses[3].status == 429
          - responses[3].headers["Retry-After"] != nil
