# What the plans make. Each flow undoes its own work, so no plan has a clean-up task.
# Names end in the run's id, so runs can share a server.
flows:
  create-user:
    params:
      name: null
      password: { secret: "{{ uuid() }}" }
    steps:
      - http:
          method: POST
          url: /api/v1/admin/users
          json:
            username: "{{ params.name }}-{{ run.id }}"
            email: "{{ params.name }}-{{ run.id }}@example.com"
            password: "{{ params.password }}"
            must_change_password: false
        assert: [status == 201]
        results: { login: body.login, password: params.password }
        undo:
          - http: { method: DELETE, url: "/api/v1/admin/users/{{ results.login }}" }
            assert: [status == 204]

  # An organisation with one private repository. Gitea deletes no organisation that still has one,
  # so it matters that what was made last is undone first.
  create-project:
    params: { name: null }
    steps:
      - http:
          method: POST
          url: /api/v1/orgs
          json: { username: "{{ params.name }}-{{ run.id }}" }
        assert: [status == 201]
        results: { org: body.username }
        undo:
          - http: { method: DELETE, url: "/api/v1/orgs/{{ results.org }}" }
            assert: [status == 204]
      - http:
          method: POST
          url: "/api/v1/orgs/{{ results.org }}/repos"
          json: { name: project, private: true, auto_init: true, default_branch: main }
        assert: [status == 201]
        results: { repo: body.full_name }
        undo:
          - http: { method: DELETE, url: "/api/v1/repos/{{ path(results.repo) }}" }
            assert: [status == 204]

  # A new user with a role in a repository: read, write or admin.
  create-collaborator:
    params: { repo: null, role: read }
    steps:
      - call: create-user
        with: { name: "{{ params.role }}" }
        results: { login: flow.login, password: flow.password }
      - http:
          method: PUT
          url: "/api/v1/repos/{{ path(params.repo) }}/collaborators/{{ results.login }}"
          json: { permission: "{{ params.role }}" }
        assert: [status == 204]

  open-issue:
    params: { repo: null, title: null }
    steps:
      - http:
          method: POST
          url: "/api/v1/repos/{{ path(params.repo) }}/issues"
          json: { title: "{{ params.title }}" }
        assert: [status == 201]
        results: { number: body.number }
