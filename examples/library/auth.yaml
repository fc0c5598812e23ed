# A whole suite, to copy. Every plan of the API includes this file, and its login runs once for all.
#
#   vero-fixture &
#   vero run library/ --env-file library/local.env
#   vero run library/ --env-file library/local.env --tag smoke
env:
  baseUrl: http://127.0.0.1:18080
  clientId: library-tests
  clientSecret: { secretRef: LIBRARY_CLIENT_SECRET }
defaults:
  baseUrl: "{{ env.baseUrl }}"
  timeout: 10s
  # Reading the token makes every other task wait for the login.
  auth: { bearer: "{{ tasks.login.results.token }}" }
tasks:
  - name: login
    steps:
      - http:
          method: POST
          url: /oauth/token
          auth: { basic: { user: "{{ env.clientId }}", password: "{{ env.clientSecret }}" } }
          form: { grant_type: client_credentials }
        assert:
          - status == 200
          - body.token_type == "Bearer"
        results:
          token: body.access_token

  - name: needs-a-token
    tags: [smoke]
    steps:
      - http: { url: /books, auth: null }
        assert:
          - status == 401
