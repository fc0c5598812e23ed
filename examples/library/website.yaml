# Signs in as a browser does: the form, its CSRF token, and then a session cookie.
env:
  baseUrl: http://127.0.0.1:18080
  password: { secretRef: LIBRARY_PASSWORD }
defaults:
  baseUrl: "{{ env.baseUrl }}"
tasks:
  - name: sign-in
    tags: [web]
    cookies: true
    steps:
      - http: { url: /sign-in }
        assert:
          - status == 200
        results:
          csrf:
            secret: xpath(text, '//input[@name="csrf"]/@value')
      - name: without the token
        http:
          method: POST
          url: /sign-in
          form: { user: reader, password: "{{ env.password }}" }
        assert:
          - status == 403
      - http:
          method: POST
          url: /sign-in
          form: { user: reader, password: "{{ env.password }}", csrf: "{{ results.csrf }}" }
        assert:
          - status == 303
          - cookies.session.httpOnly

  - name: account
    tags: [web, smoke]
    cookies: { from: sign-in }
    steps:
      - http: { url: /account }
        assert:
          - status == 200
          - xpath(text, "//h1") == "Signed in as reader"
