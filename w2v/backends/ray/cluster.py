"""Joining a Ray cluster, or starting a private one on this machine."""

import logging
import os
import socket
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from ipaddress import ip_address
from pathlib import Path
from tempfile import gettempdir
from typing import Any
from urllib.parse import urlsplit
from uuid import uuid4

from w2v.extras import import_extra
from w2v.formats.temporary import workspace
from w2v.machine import usable_cores

_QUIET: dict[str, Any] = {"logging_level": logging.ERROR, "log_to_driver": False}
_CONNECT_SECONDS = 5
_HTTP2_GREETING = b"PRI * HTTP/2.0\r\n\r\nSM\r\n\r\n"
_HTTP2_SETTINGS = b"\x04"  # the type of the frame that a gRPC server answers with


@contextmanager
def connected(address: str | None) -> Iterator[Any]:
    """Keeps this process connected to Ray for the length of a `with` block.

    If the program has called `ray.init` itself, its connection is used and left open.

    Args:
        address: 'HOST:PORT' of a running cluster; 'auto' for the one that `ray start` last joined on this machine;
            or 'local' to start a private Ray that ends with the block. None means 'local'. As in `ray.init`,
            the environment variable RAY_ADDRESS takes the place of None and of 'auto'.

    Yields:
        The `ray` module.

    Raises:
        ConnectionError: No Ray cluster answers at the address.
        ValueError: The program is connected to another cluster already.
        RuntimeError: The installed release of Ray cannot be kept private.
        ModuleNotFoundError: The `ray` extra is not installed.
    """
    ray = import_extra("ray", "ray")
    if ray.is_initialized():
        if address not in (None, "auto", ray.get_runtime_context().gcs_address):
            raise ValueError(f"this program is connected to Ray already: leave out address={address!r}")
        yield ray
        return
    if address is None or address == "auto":
        address = os.environ.get("RAY_ADDRESS") or address or "local"
    with _started_here(ray) if address == "local" else _joined(ray, address):
        yield ray


@contextmanager
def _joined(ray: Any, address: str) -> Iterator[None]:
    """Connects to a running cluster, and disconnects after the block."""
    if address == "auto":
        address = ray._private.services.canonicalize_bootstrap_address(address)
    _require_cluster(address)
    try:
        ray.init(address, **_QUIET)
        yield
    finally:
        ray.shutdown()


def _require_cluster(address: str) -> None:
    """Raises ConnectionError unless a gRPC server, as Ray's head node is, answers at the address.

    Without this check, `ray.init` would go on trying for many minutes, even at a web server or a Redis.
    """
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
        source = " (from RAY_ADDRESS)" if address == os.environ.get("RAY_ADDRESS") else ""
        raise ConnectionError(
            f"cannot reach a Ray cluster at {address}{source}: {error}. `ray start --head` prints the address to use"
        ) from None


@contextmanager
def _started_here(ray: Any) -> Iterator[None]:
    """Starts a private Ray on this machine, and removes its processes and its logs after the block."""
    # TMPDIR is passed over, because Ray's sockets go in this folder and a socket's path may have only 107 bytes.
    parent = os.environ.get("RAY_TMPDIR", "/tmp" if os.name == "posix" else gettempdir())
    with offline(), workspace(Path(parent, uuid4().hex)) as folder:
        try:
            ray.init(
                "local",
                num_cpus=usable_cores(),
                resources={"TPU": 0},  # if Ray found a TPU, it would ask the cloud's metadata host about it
                include_dashboard=False,
                _temp_dir=os.fspath(folder),
                **_QUIET,
            )
            _require_private(folder)
            yield
        finally:
            ray.shutdown()


@contextmanager
def offline() -> Iterator[None]:
    """Makes the Ray nodes that start in a `with` block listen on loopback only, and contact no other host.

    Ray has no public switch for either. It swaps a loopback address for the machine's own, and its API server
    probes the clouds' metadata hosts even with the dashboard and usage statistics off. So two of its private
    names are replaced during the block. They and the environment are put back afterwards.

    Raises:
        RuntimeError: The installed release of Ray lacks one of those names. Nothing has been started.
    """
    ray = import_extra("ray", "ray")
    try:
        constants, node = ray._private.ray_constants, ray._private.node.Node
        allows_clusters, start_api_server = constants.ENABLE_RAY_CLUSTER, node.start_api_server
    except AttributeError as error:
        raise _not_private(str(error)) from error
    with ExitStack() as undo:
        undo.callback(_restore_environment, dict(os.environ))
        undo.callback(setattr, constants, "ENABLE_RAY_CLUSTER", allows_clusters)
        undo.callback(setattr, node, "start_api_server", start_api_server)
        os.environ.update(RAY_USAGE_STATS_ENABLED="0", RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER="0")
        os.environ.pop("RAY_ADDRESS", None)  # Ray's own processes would inherit it
        constants.ENABLE_RAY_CLUSTER = False
        node.start_api_server = lambda *arguments, **options: None
        yield


def _restore_environment(saved: dict[str, str]) -> None:
    """Puts back every environment variable, since `ray.init` sets some of its own."""
    for name in os.environ.keys() - saved.keys():
        del os.environ[name]
    os.environ.update(saved)


def _require_private(folder: Path) -> None:
    """Raises RuntimeError unless the Ray that keeps its files in `folder` is as private as `offline` promises.

    A release of Ray could keep the names that `offline` replaces and stop using them. So this asks the operating
    system which processes were started, and on which addresses they listen.
    """
    psutil = import_extra("psutil", "ray")
    processes = []
    for child in psutil.Process().children():
        with suppress(psutil.NoSuchProcess, psutil.AccessDenied):  # the program may have other children
            if folder.name in " ".join(child.cmdline()):
                processes += [child, *child.children(recursive=True)]
    hosts = set()
    for process in processes:
        with suppress(psutil.NoSuchProcess):
            if any(Path(argument).name == "dashboard.py" for argument in process.cmdline()):
                raise _not_private("it started its API server")
            hosts |= {link.laddr.ip for link in process.net_connections("tcp") if link.status == psutil.CONN_LISTEN}
    if not hosts:
        raise _not_private("its servers cannot be found, so their addresses cannot be checked")
    if exposed := sorted(host for host in hosts if not ip_address(host.removeprefix("::ffff:")).is_loopback):
        raise _not_private(f"it listened on {', '.join(exposed)}")


def _not_private(reason: str) -> RuntimeError:
    return RuntimeError(
        f"Ray {import_extra('ray', 'ray').__version__} cannot be kept to this machine: {reason}. Install the release "
        "that w2v's 'ray' extra names, or start a cluster with `ray start --head` and give its address"
    )
