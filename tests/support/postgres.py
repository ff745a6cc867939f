"""A throwaway PostgreSQL server."""

import os
import shutil
import subprocess
import tempfile
import uuid
from contextlib import contextmanager
from pathlib import Path

import psycopg

from tests.support.processes import free_port


def programs():
    """The folder of PostgreSQL's server programs, or None. Debian keeps them off the PATH."""
    found = [*sorted(Path("/usr/lib/postgresql").glob("*/bin/initdb")), shutil.which("initdb")]
    return next((Path(each).resolve().parent for each in found if each), None)


class Postgres:
    def __init__(self, folder_of_programs, folder):
        self._programs, self._folder, self._port = folder_of_programs, folder, free_port()
        # PostgreSQL refuses to run as root.
        self._user = "nobody" if os.geteuid() == 0 else None
        if self._user:
            shutil.chown(folder, self._user)
        self._run("initdb", "-U", "postgres", "-A", "trust", "-E", "UTF8", "--no-locale", "--no-sync")

    @property
    def pid(self):
        return int(Path(self._folder, "data", "postmaster.pid").read_text().split()[0])

    def start(self):
        # Tests crash the server and never the machine, so nothing needs to reach the disk.
        options = f"-p {self._port} -h 127.0.0.1 -k {self._folder} -c fsync=off"
        self._run("pg_ctl", "-w", "-l", f"{self._folder}/log", "-o", options, "start")

    def crash(self):
        """No checkpoint and no goodbye: the next start recovers from the write-ahead log."""
        self._run("pg_ctl", "-w", "-m", "immediate", "stop")

    def new_database(self):
        """The URL of an empty database."""
        name = f"test_{uuid.uuid4().hex}"
        server = f"postgresql://postgres@127.0.0.1:{self._port}"
        with psycopg.connect(f"{server}/postgres", autocommit=True) as connection:
            connection.execute(f"CREATE DATABASE {name}")
        return f"{server}/{name}"

    def owned_database(self, name, owner, password):
        """Gives the port of a new database that this password alone opens."""
        rules = Path(self._folder, "data", "pg_hba.conf")
        rules.write_text(f"host {name} all 127.0.0.1/32 scram-sha-256\n{rules.read_text()}")
        with psycopg.connect(
            host="127.0.0.1", port=self._port, user="postgres", autocommit=True
        ) as connection:
            connection.execute(f"CREATE ROLE {owner} LOGIN PASSWORD '{password}'")
            connection.execute(f"CREATE DATABASE {name} OWNER {owner}")
            connection.execute("SELECT pg_reload_conf()")
        return self._port

    def _run(self, program, *arguments):
        command = [self._programs / program, "-D", f"{self._folder}/data", *arguments]
        subprocess.run(command, user=self._user, cwd=self._folder, check=True, stdout=subprocess.DEVNULL)


@contextmanager
def postgres_server(folder_of_programs):
    with tempfile.TemporaryDirectory() as folder:
        server = Postgres(folder_of_programs, folder)
        server.start()
        try:
            yield server
        finally:
            server.crash()
