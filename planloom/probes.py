"""A worker's own small HTTP server. It runs on the engine's loop, so an answer shows that the loop turns."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from aiohttp import web
from prometheus_client import generate_latest

from execution.driving.engine import Engine
from planloom.monitoring import METRICS_TYPE, require_metrics_token
from tenants.problems import Problem
from tenants.rest.errors import PROBLEM_JSON, problem_json


@asynccontextmanager
async def serve_probes(engine: Engine, host: str, port: int) -> AsyncIterator[None]:
    async def alive(request: web.Request) -> web.Response:
        return web.json_response({"status": "ok"})

    async def ready(request: web.Request) -> web.Response:
        answer = {"status": (status := engine.status), "worker": engine.worker}
        return web.json_response(answer, status=200 if status == "ok" else 503)

    async def metrics(request: web.Request) -> web.Response:
        try:
            require_metrics_token(request.headers.get("Authorization", ""))
        except Problem as problem:
            body = problem_json(problem.status, problem.code, str(problem))
            return web.Response(body=body, status=problem.status, content_type=PROBLEM_JSON)
        return web.Response(body=generate_latest(), headers={"Content-Type": METRICS_TYPE})

    app = web.Application()
    app.add_routes([web.get("/healthz", alive), web.get("/readyz", ready), web.get("/metrics", metrics)])
    runner = web.AppRunner(app, access_log=None, shutdown_timeout=1)
    await runner.setup()
    try:
        await web.TCPSite(runner, host, port).start()
        yield
    finally:
        await runner.cleanup()
