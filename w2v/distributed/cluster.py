"""Joining a Ray cluster, or starting a private one."""

import logging
import os
import socket
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from tempfile import gettempdir
from typing import Any
from unittest.mock import patch
from urllib.parse import urlsplit
from uuid import uuid4

from w2v.extras import import_extra
from w2v.formats.temporary import workspace
from w2v.machine import usable_cores

_CONNECT_SECONDS = 5
_HTTP2_GREETING = b"PRI * HTTP/2.0\r\n\r\nSM\r\n\r\n"
_HTTP2_SETTINGS = b"\x04"  # the type of the frame that a gRPC server answers with


@contextmanager
def offline() -> Iterator[None]:
    """Ray nodes that start in this block listen on loopback only, and contact no other host.

    Ray has no public switch for either. It swaps a loopback address for the machine's own, and its API server
    probes the clouds' metadata hosts even with the dashboard and usage statistics off.
    """
    internals = import_extra("ray", "ray")._private
    with (
        patch.dict(os.environ, RAY_USAGE_STATS_ENABLED="0", RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER="0"),
        patch.object(internals.ray_constants, "ENABLE_RAY_CLUSTER", False),
        patch.object(internals.node.Node, "start_api_server"),
    ):
        yield


def _require_cluster(address: str) -> None:
    """Ray would go on trying for many minutes, even at a web server or a Redis."""
    try:
        parts = urlsplit(address if "://" in address else f"//{address}")
        if not parts.hostname or not parts.port:
            raise ValueError("it is not HOST:PORT")
        with socket.create_connection((parts.hostname, parts.port), _CONNECT_SECONDS) as link:
            link.sendall(_HTTP2_GREETING)
            encrypted = os.environ.get("RAY_USE_TLS", "").lower() in ("1", "true")
            if not encrypted and link.recv(4, socket.MSG_WAITALL)[3:] != _HTTP2_SETTINGS:
                raise ValueError("something else listens there")
    except (OSError, ValueError) as error:
        raise ConnectionError(
            f"cannot reach a Ray cluster at {address}: {error}. `ray start --head` prints the address to use"
        ) from None


@contextmanager
def connected(address: str | None) -> Iterator[Any]:
    """Gives the `ray` module. A connection that the program made itself is used, and left open."""
    ray = import_extra("ray", "ray")
    if ray.is_initialized():
        if address not in (None, "auto", ray.get_runtime_context().gcs_address):
            raise ValueError(f"this program is connected to Ray already: leave out address={address!r}")
        yield ray
        return
    with ExitStack() as stack:
        options: dict[str, Any] = {"logging_level": logging.ERROR, "log_to_driver": False}
        if address in (None, "local"):
            stack.enter_context(offline())
            address, options = "local", options | {"num_cpus": usable_cores(), "include_dashboard": False}
            # Not TMPDIR, because Ray's sockets go in there and a socket's path may have only 107 bytes.
            folder = Path(os.environ.get("RAY_TMPDIR", "/tmp" if os.name == "posix" else gettempdir()), uuid4().hex)
            options["_temp_dir"] = os.fspath(stack.enter_context(workspace(folder)))  # or Ray's logs would pile up
        else:
            if address == "auto":
                address = os.environ.get("RAY_ADDRESS") or ray._private.services.canonicalize_bootstrap_address(address)
            _require_cluster(address)
        stack.callback(ray.shutdown)
        ray.init(address, **options)
        yield ray
