"""The widget's markup, on the page of API keys."""

import html


def test_a_new_client_key_comes_with_its_markup_and_a_secret_one_does_not(admin):
    key = {"name": "Shop", "role": "client", "origins": "https://shop.example"}
    page = admin.post("/admin/keys/", key).text
    assert "<planloom-chat" not in page
    assert '<script src="http://testserver/widget.js" defer>' in html.unescape(page)
    assert '<planloom-chat client-key="pl_client_' in html.unescape(page)
    assert "planloom-chat" not in admin.post("/admin/keys/", {"name": "Backend", "role": "server"}).text
