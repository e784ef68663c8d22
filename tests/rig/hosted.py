"""A real Postgres that is set up as Supabase and Neon set up theirs. It has a server to itself, since roles do."""

import contextlib
import datetime
import shutil
from urllib.parse import urlsplit

import asyncpg
from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec

from tests.rig.fixtures import Cluster, run
from voice_agent.devstack import postgres

OWNER = '"Project owner"'
API_ROLES = ("anon", "authenticated", "service_role", "partner")
_API = ", ".join(API_ROLES)
_ROLES = f"""
    CREATE ROLE {OWNER} LOGIN PASSWORD 'pw' CREATEROLE CREATEDB;
    CREATE ROLE anon; CREATE ROLE authenticated; CREATE ROLE service_role BYPASSRLS; CREATE ROLE partner;
    CREATE ROLE authenticator NOINHERIT IN ROLE {_API};
"""
_DEFAULT_GRANTS = ";".join(
    f"ALTER DEFAULT PRIVILEGES FOR ROLE {OWNER} IN SCHEMA public GRANT ALL ON {kind} TO {_API}"
    for kind in ("TABLES", "SEQUENCES", "FUNCTIONS")
)
_EXTENSIONS = f"""
    CREATE SCHEMA extensions AUTHORIZATION {OWNER}; GRANT USAGE ON SCHEMA extensions TO {_API};
    CREATE EXTENSION vector SCHEMA extensions; {_DEFAULT_GRANTS};
"""
SUPABASE = f"""{_EXTENSIONS}
    ALTER ROLE {OWNER} BYPASSRLS; ALTER ROLE {OWNER} SET search_path = "$user", public, extensions
"""
# As for a role that its owner made there: it gets neither the search path nor the exemption from row security.
SUPABASE_WITH_ANOTHER_ROLE = _EXTENSIONS
NEON = f"""
    CREATE EXTENSION vector; {_DEFAULT_GRANTS};
    ALTER ROLE {OWNER} BYPASSRLS; GRANT pg_read_all_data, pg_write_all_data TO {OWNER}
"""


class Host(Cluster):
    """It takes only TLS from the owner, with a certificate for `localhost` that is also in `authority`."""

    def __init__(self, home):
        super().__init__(home)
        data = home.root / "postgres" / "data"
        self.authority = home.folder / "authority.pem"
        certificate, key = _self_signed("localhost")
        self.authority.write_bytes(certificate)
        rules = f"hostnossl all {OWNER} all reject\n".encode() + (data / "pg_hba.conf").read_bytes()
        for name, content in {"server.crt": certificate, "server.key": key, "pg_hba.conf": rules}.items():
            (data / name).write_bytes(content)
            (data / name).chmod(0o600)
            shutil.chown(data / name, data.stat().st_uid, data.stat().st_gid)
        with (data / "postgresql.conf").open("a") as file:
            file.write(
                "ssl = on\nshared_preload_libraries = pg_stat_statements\npg_stat_statements.track = all\n"
            )
        run(postgres.stop(home.settings.home))
        self.url = run(postgres.database_url(home.settings))
        run(self.execute("CREATE EXTENSION pg_stat_statements"))

    @contextlib.asynccontextmanager
    async def project(self, setup):
        """The owner's URL. It fails if a statement was run that would have crashed Supabase."""
        await self.execute(_ROLES)
        await self.execute(f"CREATE DATABASE project OWNER {OWNER} TEMPLATE template0")
        await self.administer(setup)
        await self.execute("SELECT pg_stat_statements_reset()")
        try:
            yield f"postgresql://Project%20owner:pw@localhost:{urlsplit(self.url).port}/project"
            assert await self._grants_to_a_keyword() == [], "these crash Supabase"
        finally:
            await self.execute("DROP DATABASE project WITH (FORCE)")
            await self.execute(
                f"DROP ROLE IF EXISTS voice_agent_app, voice_agent_staff, authenticator, {_API}, {OWNER}"
            )

    async def administer(self, statement):
        await self.execute(statement, self.url.replace("/postgres?", "/project?"))

    async def _grants_to_a_keyword(self):
        # No event trigger sees a grant of a role, so the server's record of its statements is read afterwards.
        connection = await asyncpg.connect(self.url)
        found = await connection.fetch(
            "SELECT query FROM pg_stat_statements WHERE query ~* $1",
            r"^\s*(GRANT|REVOKE) \S+ (TO|FROM) (CURRENT_USER|CURRENT_ROLE|SESSION_USER|PUBLIC)\M",
        )
        await connection.close()
        return [query for (query,) in found]


def _self_signed(host):
    key, now = ec.generate_private_key(ec.SECP256R1()), datetime.datetime.now(datetime.UTC)
    name, day = x509.Name.from_rfc4514_string(f"CN={host}"), datetime.timedelta(1)
    certificate = (
        x509.CertificateBuilder(
            name, name, key.public_key(), x509.random_serial_number(), now - day, now + day
        )
        .add_extension(x509.SubjectAlternativeName([x509.DNSName(host)]), critical=False)
        .sign(key, hashes.SHA256())
    )
    pem = serialization.Encoding.PEM
    private = key.private_bytes(pem, serialization.PrivateFormat.PKCS8, serialization.NoEncryption())
    return certificate.public_bytes(pem), private
