"""Staff's views of a conversation, at a usual length and at ten times that."""

import re
from io import BytesIO
from zipfile import ZipFile

import aiohttp
import orjson

from benchmarks.harness.product import Product, open_product
from benchmarks.harness.rig import Rig
from benchmarks.harness.work import REPLY, expect
from benchmarks.rows.chores import REPEATS, Tenfold, long_conversation

EMAIL = "admin@example.com"


async def _sign_in(browser: aiohttp.ClientSession, product: Product) -> None:
    password = await product.installation.command("person", "t0", EMAIL, "--role", "admin")
    async with browser.get("/accounts/login/") as page:
        (csrf, *_) = re.findall(r'name="csrfmiddlewaretoken" value="(\w+)"', await page.text())
    form = {"login": EMAIL, "password": password.strip(), "csrfmiddlewaretoken": csrf}
    async with browser.post("/accounts/login/", data=form, allow_redirects=False) as answer:
        expect(answer.status, 302, "The answer to signing in")


async def records(rig: Rig) -> None:
    """The admin site's timeline of a conversation, and the export of its user."""
    scale = Tenfold(rig, rig.size(20, 4), "turns")
    timeline, export = scale.row("The admin timeline"), scale.row("Export a user")
    async with (
        open_product(rig) as product,
        aiohttp.ClientSession(product.web.url, cookie_jar=aiohttp.CookieJar(unsafe=True)) as browser,
    ):
        chats = {
            turns: await long_conversation(product, turns, user=f"u{turns}") for turns in scale.sizes.values()
        }
        await _sign_in(browser, product)
        await product.caught_up()
        for label, turns in scale.interleaved():
            chat = chats[turns]
            async with rig.meter.lap(timeline, label, REPEATS):
                for _ in range(REPEATS):
                    async with browser.get(f"/admin/conversations/{chat.id}/") as page:
                        expect(REPLY.output[:80] in await page.text(), True, "The reply on the timeline")
            async with rig.meter.lap(export, label):
                archive = await chat.api.fetch("POST", "/users/export", {"user": f"u{turns}"})
            document = orjson.loads(ZipFile(BytesIO(archive)).read(f"{chat.id}/conversation.json"))
            expect(len(document["plans"]), turns // 2, "Exported plans")
