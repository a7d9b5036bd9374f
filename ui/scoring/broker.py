"""Send Celery messages through Redis. Each says only "take a job".

The database says which job, and who holds it. So a message that Redis loses is simply sent again,
and one too many does nothing.
"""

import os
import ssl
from contextlib import suppress
from urllib.parse import urlsplit

from engine.errors import OracyError
from storage.db.database import Database
from storage.db.postgres import URL_VARIABLE

REDIS_VARIABLE = "ORACY_REDIS_URL"
TASK = "oracy.take_a_job"
TIMEOUT_SECONDS = 5


def default_redis() -> str | None:
    return os.environ.get(REDIS_VARIABLE) or None


class Broker:
    def __init__(self, url: str, database: Database, fingerprint: str) -> None:
        if not database.is_shared:
            raise OracyError(
                f"{REDIS_VARIABLE} needs {URL_VARIABLE} too: workers cannot share SQLite"
            )
        if not _is_redis(url):
            raise OracyError(f"{REDIS_VARIABLE} must look like redis://:PASSWORD@HOST:6379/0")
        try:
            from celery import Celery
        except ImportError as error:
            raise OracyError('Workers need more: run `pip install ".[cluster]"`') from error
        # A worker for another school, or with other models, never gets one.
        self.queue = f"oracy-{database.school_id}-{fingerprint}"
        self.celery = Celery("oracy", broker=url, set_as_current=False)
        self.celery.conf.update(
            task_default_queue=self.queue,
            task_ignore_result=True,
            task_publish_retry=False,
            task_acks_late=True,  # or a busy worker would keep a second from an idle one
            worker_prefetch_multiplier=1,
            worker_enable_remote_control=False,
            worker_cancel_long_running_tasks_on_connection_loss=False,
            broker_connection_retry_on_startup=True,
            broker_connection_max_retries=None,
            broker_transport_options={
                # With it, a worker that finishes while Redis is away never takes another message.
                "ack_emulation": False,
                "socket_keepalive": True,
                "socket_connect_timeout": TIMEOUT_SECONDS,
                "socket_timeout": TIMEOUT_SECONDS,
            },
        )
        if url.startswith("rediss:") and "ssl_cert_reqs" not in url:
            self.celery.conf.broker_use_ssl = {"ssl_cert_reqs": ssl.CERT_REQUIRED}

    def top_up(self, wanted: int) -> None:
        """Send messages until `wanted` are waiting."""
        with self.celery.connection_for_write() as connection:
            connection.ensure_connection(max_retries=0)
            there = connection.default_channel.queue_declare(self.queue).message_count
            for _ in range(wanted - there):
                self.celery.send_task(TASK, connection=connection)


def _is_redis(url: str) -> bool:
    with suppress(ValueError):
        parts = urlsplit(url)
        return parts.scheme in ("redis", "rediss") and bool(parts.hostname) and parts.port != 0
    return False
