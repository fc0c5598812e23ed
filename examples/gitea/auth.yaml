# A suite for a real Gitea, to copy. Every plan includes this file, and its login serves them all.
#
#   scripts/gitea-example      # starts a Gitea of its own, whose tokens last 3 seconds
#   GITEA_PASSWORD=… vero run gitea/ --env baseUrl=https://gitea.example.com --env admin=ada
#
# The snapshots are of Gitea 1.25. For another version, add --update-snapshots and read the diff.
env:
  baseUrl: http://127.0.0.1:18300
  admin: suite-admin
  password: { secretRef: GITEA_PASSWORD }
  callback: http://127.0.0.1/callback     # never requested: the code is read from the redirect
defaults:
  baseUrl: "{{ env.baseUrl }}"
  timeout: 20s
  auth: { bearer: "{{ tasks.login.results.token }}" }
tasks:
  - name: application
    steps:
      - http:
          method: POST
          url: /api/v1/user/applications/oauth2
          auth: &password { basic: { user: "{{ env.admin }}", password: "{{ env.password }}" } }
          json:
            name: "suite-{{ run.id }}"
            redirect_uris: ["{{ env.callback }}"]
            confidential_client: false
        assert: [status == 201]
        results: { id: body.id, clientId: body.client_id }
        # Every other task depends on this one, so this is undone last.
        undo:
          - http:
              method: DELETE
              url: "/api/v1/user/applications/oauth2/{{ results.id }}"
              auth: *password
            assert: [status == 204]

  # The code flow with PKCE, as a browser goes through it. It runs once.
  - name: sign-in
    cookies: true
    steps:
      - name: open the form
        http: { url: /user/login }
        assert: [status == 200]
        results:
          csrf: &csrf { secret: 'capture(text, "name=\"_csrf\" value=\"([^\"]+)")' }
          verifier: { secret: uuid() + uuid() }
      - name: send the password
        http:
          method: POST
          url: /user/login
          form:
            _csrf: "{{ results.csrf }}"
            user_name: "{{ env.admin }}"
            password: "{{ env.password }}"
        assert: [status == 303]
      - name: ask for access
        http:
          url: /login/oauth/authorize
          query:
            response_type: code
            client_id: "{{ tasks.application.results.clientId }}"
            redirect_uri: "{{ env.callback }}"
            state: "{{ run.id }}"
            code_challenge: "{{ base64Url(hexDecode(sha256(results.verifier))) }}"
            code_challenge_method: S256
        assert: [status == 200]
        results: { csrf: *csrf }
      - name: grant it
        http:
          method: POST
          url: /login/oauth/grant
          form:
            _csrf: "{{ results.csrf }}"
            client_id: "{{ tasks.application.results.clientId }}"
            redirect_uri: "{{ env.callback }}"
            state: "{{ run.id }}"
            granted: "true"
        assert: [status == 303]
        results:
          code: { secret: 'urlDecode(capture(headers.Location, "[?&]code=([^&]+)"))' }
      - name: trade the code
        http:
          method: POST
          url: /login/oauth/access_token
          form:
            grant_type: authorization_code
            client_id: "{{ tasks.application.results.clientId }}"
            redirect_uri: "{{ env.callback }}"
            code: "{{ results.code }}"
            code_verifier: "{{ results.verifier }}"
        assert: [status == 200]
        results:
          refresh: { secret: body.refresh_token }

  # Runs again whenever its token is about to expire, each time with the newest refresh token.
  - name: login
    steps:
      - http:
          method: POST
          url: /login/oauth/access_token
          form:
            grant_type: refresh_token
            client_id: "{{ tasks.application.results.clientId }}"
            refresh_token: "{{ default(tasks.login.results.refresh, tasks.sign-in.results.refresh) }}"
        assert: [status == 200]
        results:
          token: body.access_token
          refresh: { secret: body.refresh_token }
        validFor: body.expires_in * 1s
