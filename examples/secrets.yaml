# See what is hidden:  vero demo secrets --verbose
# Override a value:    vero demo secrets --verbose --env region=us
env:
  baseUrl: http://127.0.0.1:18080
  region: eu
  # A value may read other names.
  user: "buyer-{{ env.region }}"
  # A real plan reads this from an environment variable: { secretRef: SHOP_API_KEY }
  # It is a secret either way, because a step sends it as X-Api-Key.
  apiKey: not-a-real-key
tasks:
  - name: hidden-in-output
    steps:
      - http:
          method: POST
          url: "{{ env.baseUrl }}/login"
          # A field named password is always hidden.
          json: { user: "{{ env.user }}", password: demo-password }
        assert:
          - status == 200
        results:
          session: { secret: body.token }
      - http:
          url: "{{ env.baseUrl }}/fixtures/echo"
          headers: { X-Api-Key: "{{ env.apiKey }}" }
          query: { session: "{{ results.session }}" }
        # Both are hidden in the response too, but assertions see the real values.
        assert:
          - body.headers.x-api-key == env.apiKey
          - body.query.session == results.session
