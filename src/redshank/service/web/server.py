"""Listens, and runs the app until it is told to stop."""

import logging
import os
import socket
import sys
from collections.abc import Sequence

import uvicorn

from redshank.errors import RedshankError
from redshank.service.running import Service
from redshank.service.web.app import create_app


def bind(host: str, port: int) -> socket.socket:
    """Bind a socket without listening yet, so a client connects only once it can be answered."""
    listener = None
    try:
        family, kind, protocol, _, address = socket.getaddrinfo(
            host, port, type=socket.SOCK_STREAM
        )[0]
        listener = socket.socket(family, kind, protocol)
        if os.name == "posix":
            listener.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        listener.bind(address)
    except (OSError, UnicodeError) as error:
        if listener:
            listener.close()
        cause = getattr(error, "strerror", None) or "that is no address"
        raise RedshankError(
            f"Cannot listen on {host} port {port}: {cause}. Choose another --port or --host."
        ) from None
    return listener


def address_of(listener: socket.socket) -> str:
    host, port, *_ = listener.getsockname()
    return f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"


def server_for(service: Service, proxies: Sequence[str] = ()) -> uvicorn.Server:
    config = uvicorn.Config(
        create_app(service),
        log_config=None,
        access_log=False,
        server_header=False,
        ws="none",
        # Otherwise anyone could step around the sign-in throttle with a made-up header.
        proxy_headers=bool(proxies),
        forwarded_allow_ips=list(proxies),
        timeout_graceful_shutdown=10,
    )
    return uvicorn.Server(config)


def run(service: Service, listener: socket.socket, proxies: Sequence[str]) -> None:
    logging.basicConfig(level=logging.WARNING, format="%(asctime)s %(levelname)s %(message)s")
    # A request gives up the interpreter at every row, and would wait 5 ms each time for scoring.
    sys.setswitchinterval(0.0002)
    server_for(service, proxies).run([listener])
