"""Checks each pooled connection before it is used."""

from typing import Any

import psycopg
from django.db.backends.postgresql import base
from psycopg_pool import ConnectionPool


class DatabaseWrapper(base.DatabaseWrapper):
    def get_new_connection(self, conn_params: dict[str, Any]) -> Any:
        connection = super().get_new_connection(conn_params)
        if pool := self.pool:
            try:
                ConnectionPool.check_connection(connection)
            except psycopg.OperationalError:
                # After a restart all of them are dead. The pool's own check would sleep 1, 2, 4 and then 8
                # seconds between them, and so fail requests long after the server was back.
                pool.putconn(connection)
                pool.check()
                return super().get_new_connection(conn_params)
        return connection
