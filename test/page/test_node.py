def test_another_address_without_a_token_is_refused_at_start(ros):
    page = ros.start("induction_lab.page", {"host": "127.0.0.2", "port": 0})
    assert page.wait(60) == 2
    assert "host 127.0.0.2 needs a token" in page.output
    assert "Traceback" not in page.output
