"""--verbose shows what passing assertions read, and what steps captured."""

from scripted import Response

PLAN = """
    tasks:
      - name: t
        steps:
          - http: { url: "$url" }
            assert: [status == 200, 'body.code != ""', body.token is string]
            results:
              id: body.id
              code: { secret: body.code }
              loud: upper(body.token)
              bit: body.token[0:2]
    """


def test_values_are_shown_with_secrets_hidden_and_the_log_gives_the_same(vero, server):
    server.reply = Response(json={"id": 7, "code": "open-sesame", "token": "qzcorrect-horse"})
    result = vero.run(PLAN, "--verbose", "--events", "log", url=server.url)
    assert "          status = 200\n" in result.stdout
    assert result.lines("result") == [
        "id = 7", 'code = "«secret code»"', 'loud = "«secret loud»"', 'bit = "«secret»"']
    assert not any(word in result.stdout.lower() for word in ("sesame", "horse", "qz"))
    assert vero("report", "log", "--verbose").stdout == result.stdout
    assert vero.run(PLAN, "--verbose", url=server.url).masked == result.masked
    assert "id = 7" not in vero("report", "log").stdout
