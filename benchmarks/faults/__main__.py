"""`python -m benchmarks.faults`: clients and faults at random, then the checker. Exits 1 on a violation."""

import argparse
import os
import statistics
import sys
import tempfile
from collections import Counter
from pathlib import Path
from random import Random
from secrets import token_urlsafe

from benchmarks.faults.checker import CHECKS, Evidence, takeovers, violations
from benchmarks.faults.cluster import open_cluster
from benchmarks.faults.harm import schedule
from benchmarks.faults.run import run


def report(evidence: Evidence) -> None:
    def tally(counts: Counter[str]) -> str:
        return f"{counts.total():,}: " + ", ".join(
            f"{count:,} {name}" for name, count in counts.most_common()
        )

    plans = [evidence.replay("plan", id).state for id in evidence.of_kind("plan")]
    ended = [plan for plan in plans if plan.ended and not plan.direct]
    steps = [run for plan in ended for run in plan.runs.values()]
    events = Counter(event.type for each in evidence.streams.values() for event in each)
    witnesses = evidence.witnesses
    print(f"Seconds        {evidence.seconds:.0f}, with a load average of {os.getloadavg()[1]:.1f}")
    print("Plans ended   ", tally(Counter(plan.kind for plan in ended)))
    print("As            ", tally(Counter(f"{plan.stage} ({plan.reason or 'usual'})" for plan in ended)))
    print("Steps         ", tally(Counter(f"{run.status} ({run.cause or 'usual'})" for run in steps)))
    print("Faults        ", tally(Counter(fault.kind for fault in evidence.faults)))
    acknowledged = {
        "messages": sum(len(each.sent) for each in witnesses),
        "submitted plans": sum(len(each.submitted) for each in witnesses),
        "verdicts": sum(each.verdicts.total() for each in witnesses),
        "approvals": sum(len(each.approvals) for each in witnesses),
        "form values": sum(len(each.values) for each in witnesses),
    }
    print("Acknowledged  ", tally(Counter(acknowledged)))
    print(
        f"Conversations  {len(witnesses):,}, with {events['replied']:,} turns and {events['stalled']} stalls"
    )
    print(f"Events         {events.total():,}, and {len(evidence.calls):,} calls to the member")
    if waits := [each.seconds / evidence.lease for each in takeovers(evidence)]:
        middle = statistics.median(waits)
        print(f"Takeovers      {len(waits)}, after {middle:.2f} leases (median), {max(waits):.2f} at most")


def main() -> int:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.faults", description=__doc__)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--plans", type=int, default=2100, help="at least this many")
    parser.add_argument("--faults", type=int, default=100)
    parser.add_argument("--clients", type=int, default=24)
    parser.add_argument("--lease", type=float, default=4, help="in seconds")
    options = parser.parse_args()

    os.environ["PLANLOOM_SECRET_KEY"] = token_urlsafe(50)
    folder = Path(tempfile.mkdtemp(prefix="planloom-faults-"))
    print(f"Seed {options.seed}. The servers' log is {folder / 'log'}", flush=True)
    faults = schedule(options.faults, Random(options.seed))
    with open_cluster(folder, lease=options.lease) as cluster:
        evidence = run(
            cluster, seed=options.seed, plans=options.plans, faults=faults, clients=options.clients
        )
        verified = cluster.deployment.run("verify", check=False)
    report(evidence)
    found = violations(evidence)
    for promise in CHECKS:
        broken = found.get(promise, [])
        print(f"{f'BROKEN {len(broken)} times' if broken else 'Kept'}: {promise}", *broken[:10], sep="\n  ")
    print("planloom verify:", (verified.stdout + verified.stderr).strip())
    return int(bool(found or verified.returncode))


sys.exit(main())
