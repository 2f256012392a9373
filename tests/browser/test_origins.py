"""A real browser on another origin than the API's."""

from tests.support.shops import new_shops

CONVERSE = """async ([url, key]) => {
  const headers = { Authorization: `Bearer ${key}`, "Content-Type": "application/json" };
  const request = { method: "POST", headers, body: JSON.stringify({ agent: "team" }) };
  const answer = await fetch(`${url}/api/v1/conversations`, request);
  const { id, token, code } = await answer.json();
  if (!answer.ok) return code;
  const socket = new WebSocket(`${url.replace("http", "ws")}/ws/v1/conversations/${id}`);
  socket.onopen = () => socket.send(JSON.stringify({ type: "hello", token }));
  return new Promise((resolve) => (socket.onmessage = ({ data }) => resolve(JSON.parse(data).type)));
}"""


def test_a_listed_site_can_chat_and_another_can_read_why_not(page, deployment, service):
    [shop] = new_shops(deployment, 1)
    # Any page at all will do, and the member service has only its error page.
    page.goto(service.url)
    listed, unlisted = shop.key("client", service.url.rstrip("/")), shop.key("client", "https://shop.example")
    assert page.evaluate(CONVERSE, [listed.url, listed.secret]) == "snapshot"
    assert page.evaluate(CONVERSE, [unlisted.url, unlisted.secret]) == "origin_refused"
