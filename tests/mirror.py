"""A loopback mirror, and a simulated archive in the layout of the whole Stripe 82 catalogue."""

import gzip
import io
import socket
import tarfile
import threading
from contextlib import contextmanager
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import numpy as np


class _Handler(SimpleHTTPRequestHandler):
    cut_off = ""

    def copyfile(self, source, outputfile):
        cut = self.cut_off and self.path.endswith(self.cut_off)
        super().copyfile(io.BytesIO(source.read(1000)) if cut else source, outputfile)

    def log_message(self, *_):
        pass


@contextmanager
def serve(folder, cut_off=""):
    """The address of a server of `folder`, which drops the connection early in the file named `cut_off`."""
    handler = partial(type("Handler", (_Handler,), {"cut_off": cut_off}), directory=folder)
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}"
        finally:
            server.shutdown()


@contextmanager
def offline():
    """An address that refuses connections: a loopback port that is ours, but not listening."""
    with socket.socket() as held:
        held.bind(("127.0.0.1", 0))
        yield f"http://127.0.0.1:{held.getsockname()[1]}"


def write_tar(path, members):
    """`members` yields each file's name and text."""
    with tarfile.open(path, "w:gz", compresslevel=1) as archive:
        for name, text in members:
            member = tarfile.TarInfo(name)
            member.size = len(text.encode())
            archive.addfile(member, io.BytesIO(text.encode()))
    return path


def simulate_stripe82(folder, objects, visits=60):
    """The files of `fetch stripe82` other than the label lists. IDs count from 1, and 1, 11, ... are quasars.

    Each curve has `visits` in each of five bands, and the last of its rows is commented out.
    """
    rng, ids = np.random.default_rng(0), range(1, objects + 1)
    layout = "".join(f"%.6f {band} %.3f %.3f\n" for band in "riuzg" * visits) + "#53000.1 u -99.000 0.02\n"

    def curves():
        yield "AllLCs/LC_reorganize.tcl.dat", "set stray 1\n"
        for number in ids:
            mjd = np.sort(rng.uniform(51075, 54412, 5 * visits))
            rows = np.column_stack([mjd, rng.normal(19, 0.2, len(mjd)), rng.uniform(0.01, 0.1, len(mjd))])
            yield f"AllLCs/LC_{number}.dat", layout % tuple(rows.ravel().tolist())

    write_tar(folder / "AllLCs.tar.gz", curves())
    rest = "0.5 1.48 19.0 0.2 0.1 0.1 0.0 60 0.3 60 0.3 60 0.3 -9.900 -9.900"
    catalogue = "#\n" * 8 + "".join(f"{number} {number % 110 - 50} {rest}\n" for number in ids)
    (folder / "stripe82candidateVar_v1.1.dat.gz").write_bytes(gzip.compress(catalogue.encode()))
    rest = "0.5 7 -24.0 -24.3 1.5 8.5 0.000 20 20 20 20 20 0.1"
    quasars = "".join(f"{number} {number % 110 - 50} {rest}\n" for number in ids[::10])
    (folder / "DB_QSO_S82.dat.gz").write_bytes(gzip.compress(quasars.encode()))
    return folder
