"""The commands: how long each takes to start, and how `apply`, `export` and `verify` grow."""

from contextlib import AsyncExitStack
from itertools import count

import orjson

from benchmarks.harness.product import bundle, install, open_product, running
from benchmarks.harness.rig import Rig
from benchmarks.harness.work import expect
from benchmarks.rows.chores import Tenfold
from benchmarks.rows.growth import fill

LIGHT = (
    ("help",),
    ("migrate",),
    ("key", "t0", "--role", "server"),
    ("signing_secret", "t0"),
    ("person", "t0", "someone@example.com"),
    ("verify",),
    ("schema",),
    *(
        (name, "--help")
        for name in ("demo", "eval", "check", "chat", "operator", "backup", "restore", "move_in", "reseal")
    ),
)


async def startup(rig: Rig) -> None:
    """Each command with next to nothing to do, and the servers until they answer."""
    installation = await install(rig)
    for arguments in LIGHT:
        row = rig.row(f"Start-up of {arguments[0]}{' --help' * ('--help' in arguments)}", per="start")
        for label in rig.interleaved(["Planloom"], at_most=2):
            async with rig.meter.lap(row, label):
                await installation.command(*arguments)
    for command in ("serve", "worker"):
        row = rig.row(f"Start-up of {command}", per="start")
        for label in rig.interleaved(["Planloom"], at_most=2):
            async with AsyncExitStack() as stack, rig.meter.lap(row, label):
                await stack.enter_async_context(running(installation, command))


async def bundles(rig: Rig) -> None:
    """`planloom apply` on new tenants, again with nothing changed, and `export` of them and back."""
    scale, installation, serials = Tenfold(rig, rig.size(10, 2), "tenants"), await install(rig), count()
    rows, path = [scale.row("apply"), scale.row("apply, with nothing changed")], rig.folder / "applied.json"
    exporting, back = scale.row("export"), scale.row("apply --dry-run, of an export")
    exported = rig.folder / "exported.yaml"
    for label, tenants in scale.interleaved():
        prefix = f"new{next(serials)}-"
        path.write_bytes(orjson.dumps(bundle(rig.mocks.url, tenants, prefix)))
        for row in rows:
            async with rig.meter.lap(row, label):
                await installation.command("apply", path)
        expect(installation.count(f"tenants_tenant WHERE slug LIKE '{prefix}%'"), tenants, "Tenants")
        slugs = [each["slug"] for each in orjson.loads(path.read_bytes())["tenants"]]
        async with rig.meter.lap(exporting, label):
            await installation.command("export", *slugs, "--out", exported)
        async with rig.meter.lap(back, label):
            report = await installation.command("apply", "--dry-run", exported)
        expect(report.strip(), "Nothing differs.", "The report")


async def verify(rig: Rig) -> None:
    """`planloom verify` on a small log and a large one."""
    scale, logs = Tenfold(rig, rig.size(3000, 800), "events"), {}
    row = scale.row("verify")
    for label, events in scale.sizes.items():
        async with open_product(rig) as product:
            logs[label] = product.installation, await fill(product, events)
    for label, _ in scale.interleaved():
        installation, stored = logs[label]
        async with rig.meter.lap(row, label):
            report = await installation.command("verify")
        expect(f"their {stored:,} events" in report, True, f"All {stored:,} events in {report!r}")
