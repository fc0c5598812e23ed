# What each role may do in a private repository.
include: [auth.yaml, flows.yaml]
tasks:
  - name: project
    steps:
      - call: create-project
        with: { name: roles }
        results: { repo: flow.repo }

  - name: collaborator
    each:
      - { role: read, commit: 403, hooks: 403 }
      - { role: write, commit: 201, hooks: 403 }
      - { role: admin, commit: 201, hooks: 200 }
    # Two commits to one branch at once would conflict.
    holds: [main-branch]
    steps:
      - call: create-collaborator
        with: { repo: "{{ tasks.project.results.repo }}", role: "{{ row.role }}" }
        results: { login: flow.login, password: flow.password }
      - name: read
        http:
          url: "/api/v1/repos/{{ path(tasks.project.results.repo) }}"
          auth: &as-user
            basic: { user: "{{ results.login }}", password: "{{ results.password }}" }
        assert: [status == 200]
        snapshot:
          ignore: [id, "*_at", created, size, url, "*_url"]
      - name: commit
        http:
          method: POST
          url: "/api/v1/repos/{{ path(tasks.project.results.repo) }}/contents/{{ row.role }}.txt"
          auth: *as-user
          json: { content: "{{ base64(row.role) }}" }
        assert: [status == row.commit]
      - name: list the webhooks
        http:
          url: "/api/v1/repos/{{ path(tasks.project.results.repo) }}/hooks"
          auth: *as-user
        assert: [status == row.hooks]

  - name: stranger
    steps:
      - call: create-user
        with: { name: stranger }
        results: { login: flow.login, password: flow.password }
      - http:
          url: "/api/v1/repos/{{ path(tasks.project.results.repo) }}"
          auth: *as-user
        assert: [status == 404]
