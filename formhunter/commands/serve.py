"""The `serve` command."""

import argparse
from ipaddress import ip_address

from formhunter import command
from formhunter.common.errors import InputError

_LOOPBACK_NAMES = ("localhost", "127.0.0.1", "::1")


class Command(command.Command):
    usage = "[options]"
    summary = "Serve the search page, the catalogue and a JSON API"
    example = "serve --port 8000"

    def add_options(self, parser: argparse.ArgumentParser) -> None:
        super().add_options(parser)
        parser.add_argument("--host", default="127.0.0.1", help="the address to listen on")
        parser.add_argument("--port", default="8780", help="default 8780; 0 takes a free one")
        parser.add_argument(
            "--allow-host",
            action="append",
            default=[],
            metavar="NAME",
            help="another name or address that browsers reach the server by (may be repeated)",
        )

    def execute(self, args: list[str], opts: argparse.Namespace) -> None:
        from formhunter.spiders.engine import run_with_engine
        from formhunter.web.server import listen, serve

        if args:
            raise InputError(f"serve takes no argument; for a port, use --port {args[0]}")
        if not (opts.port.isdecimal() and len(opts.port) <= 5 and int(opts.port) <= 65535):
            raise InputError(f"--port takes a number from 0 to 65535, not {opts.port}")
        hosts = {*_LOOPBACK_NAMES, *(_name(each, "--allow-host") for each in opts.allow_host)}
        host = _name(opts.host, "--host")
        if opts.host.rpartition("]")[2].count(":") == 1:
            raise InputError(f"--host takes no port, as in {opts.host}; use --port")
        with listen(host, int(opts.port)) as listener:
            bound, port = listener.getsockname()[:2]
            address = ip_address(bound)
            if address.is_unspecified:
                host = "127.0.0.1" if address.version == 4 else "::1"
            hosts.add(host)
            if not address.is_loopback:
                command.report_error(_warning(bound, hosts))
            local = {*_LOOPBACK_NAMES, host} if address.is_loopback else set()
            url = f"http://{f'[{host}]' if ':' in host else host}:{port}/"

            def ready() -> None:
                print(f"Serving on {url} (Ctrl-C to stop)", flush=True)

            run_with_engine(
                self.settings, lambda crawler: serve(crawler, listener, hosts, local, ready)
            )


def _name(given: str, option: str) -> str:
    from formhunter.web.guard import host_name

    if name := host_name(given):
        return name
    raise InputError(f"{option} takes a host name or an IP address, not {given!r}")


def _warning(bound: str, hosts: set[str]) -> str:
    return (
        f"warning: there is no login, so anyone who can reach {bound} can read the catalogue and "
        f"search from this machine. Allowed hosts: {', '.join(sorted(hosts))}; "
        "add others with --allow-host NAME. Adding, correcting and rechecking are off"
    )
