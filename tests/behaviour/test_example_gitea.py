"""examples/gitea, as far as it goes without a Gitea. scripts/gitea-example runs it."""


def test_it_loads_and_each_snapshot_has_its_step(vero, program):
    result = vero("check", "--strict", program.parents[1] / "share/vero/examples/gitea")
    assert (result.status, result.stderr) == (0, "")
    assert [line.rsplit("/", 1)[1].split(",")[0] for line in result.stdout.splitlines()] == \
        [f"{name}.yaml: ok" for name in ("auth", "flows", "issues", "roles")]


def test_the_demo_does_not_offer_it(vero):
    result = vero("demo", "gitea")
    assert result.status == 2 and 'no example is named "gitea"' in result.stderr
