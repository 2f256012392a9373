FROM node:24-slim AS pages
WORKDIR /src/frontend
COPY frontend/package.json frontend/package-lock.json frontend/.npmrc ./
RUN npm ci --no-audit --no-fund
COPY frontend/ ./
RUN npm run build

FROM python:3.11-slim-trixie AS packages
WORKDIR /src
COPY requirements/ requirements/
RUN pip install --no-cache-dir --require-hashes --requirement requirements/bootstrap.txt
COPY . .
COPY --from=pages /src/planloom/web planloom/web
# The pages are built already, which is all that the build's hook would do.
ENV HATCH_BUILD_NO_HOOKS=true
# As constraints, the lock file pins what the server needs and brings in none of the tools.
RUN uv venv /opt/planloom \
    && uv pip install --python /opt/planloom/bin/python --no-cache --compile-bytecode \
        --constraints requirements/dev.txt .

FROM python:3.11-slim-trixie
# The sandbox for cells, and pg_dump 17 for `planloom backup`.
RUN apt-get update \
    && apt-get install --yes --no-install-recommends bubblewrap postgresql-client \
    && rm -rf /var/lib/apt/lists/* \
    && useradd --uid 10001 --create-home --home-dir /var/lib/planloom planloom
COPY --from=packages /opt/planloom /opt/planloom
ENV PATH=/opt/planloom/bin:$PATH PLANLOOM_HOME=/var/lib/planloom PYTHONUNBUFFERED=1
USER planloom
WORKDIR /var/lib/planloom
EXPOSE 8000
ENTRYPOINT ["planloom"]
CMD ["serve", "--host", "0.0.0.0", "--port", "8000"]
