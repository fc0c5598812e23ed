"""What an editor leaves after a secret in its file is not sent."""

import pytest

from plans import plan, step, task


@pytest.mark.parametrize("saved, sent", [(b"key one\n\n", b"key one"), (b"key one\r", b"key one"),
                                         (b"key one\r\n  \r\n", b"key one"),
                                         (b"key\n\none \n", b"key\n\none ")])
def test_blank_lines_after_a_secret_are_left_out(vero, server, saved, sent):
    vero.write("key.txt", saved)
    post = step("/", "status == 200")
    post["http"] |= {"method": "POST", "body": "{{ env.key }}"}
    env = {"env": {"key": {"secretRef": {"file": "key.txt"}}}}
    assert vero.run(plan(task("t", post)) | env, url=server.url).status == 0
    assert server.requests[0].body == sent
