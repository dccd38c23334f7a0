"""The shell scripts that start backing services inside a job, and the variables with which tests find them.

They need only bash, since a project's toolchain may have nothing else.
"""

import shlex
from urllib.parse import quote

from anthill.contracts.guardians.backing import BackingService

FOLDER = "backing"
"""In the job's root. It has the script, the logs and the data."""
TEMPLATE = "postgres.tar"
START_SECONDS = 60
NOT_FOUND = 127

# A report is a line on the job's stderr, before the command can print anything there.
_FUNCTIONS = """
own=${0%/*}
fail() { { echo "$mark failed $name $1"; tail -c 2000 "$own/$name.log"; } >&2; exit 1; }
listens() { (: <>"/dev/tcp/127.0.0.1/$port" || : <>"/dev/tcp/::1/$port") 2>/dev/null; }
accepts_queries() { grep -qs ^ready "$own/postgres/postmaster.pid"; }
start() {
    name=$1 port=$2 SECONDS=0
    : >"$own/$name.log"
    echo "$mark starting $name" >&2
    listens && fail taken
    { (PORT=$port exec bash -c "$4") || echo $? >"$own/$name.exit"; } </dev/null >"$own/$name.log" 2>&1 &
    until $3; do
        [ -s "$own/$name.exit" ] && fail "$(<"$own/$name.exit")"
        [ $SECONDS -lt $patience ] || fail silent
        sleep 0.01
    done
}
"""
_FIND_REDIS = (
    "server=$(command -v redis-server || command -v valkey-server) || "
    f"{{ echo 'Neither redis-server nor valkey-server is on PATH.'; exit {NOT_FOUND}; }}"
)
# Debian and Red Hat keep the server's programs off PATH.
_FIND_POSTGRES = (
    "initdb=$(command -v initdb || ls -vd /usr/lib/postgresql/*/bin/initdb /usr/pgsql-*/bin/initdb 2>/dev/null"
    " | tail -1)\n"
    f"""[ "$initdb" ] || {{ echo 'initdb is neither on PATH nor in /usr/lib/postgresql.'; exit {NOT_FOUND}; }}\n"""
    'initdb=$(readlink -f "$initdb"); bin=${initdb%/*}; export LC_ALL=C.UTF-8 TZ=UTC'
)
# The data is thrown away, so nothing need reach the disk.
_POSTGRES_SETTINGS = (
    "-c listen_addresses=localhost -c unix_socket_directories= -c fsync=off -c synchronous_commit=off"
    " -c full_page_writes=off -c shared_buffers=32MB -c max_wal_size=64MB -c dynamic_shared_memory_type=mmap"
)


def starting(services: list[BackingService], folder: str, mark: str, timeout: float) -> str:
    """Starts each service and waits for it. It then gives its parent, the job's shell, `timeout` seconds."""
    lines = [f"mark={mark} patience={START_SECONDS} began=${{EPOCHREALTIME/[.,]}}", _FUNCTIONS]
    for service in sorted(services, key=lambda service: service.kind == "command"):  # these may need the others
        test = "accepts_queries" if service.kind == "postgres" else "listens"
        lines.append(shlex.join(["start", service.name, str(service.port), test, _command(service, folder)]))
    lines += [
        'echo "$mark ready $((${EPOCHREALTIME/[.,]} - began))" >&2',
        f'{{ sleep {timeout:.3f} && echo "$mark late 0" >&2 && kill -KILL $PPID; }} </dev/null >/dev/null &',
    ]
    return "\n".join(lines)


def making_template(postgres: BackingService) -> str:
    """Writes ../TEMPLATE, a new cluster with the service's user and database. Their names hold no quotes."""
    statements = [f'CREATE ROLE "{postgres.user}" SUPERUSER LOGIN'] * (postgres.user != "postgres")
    if postgres.database != "postgres":
        statements.append(f'CREATE DATABASE "{postgres.database}" OWNER "{postgres.user}"')
    return f"""exec 2>&1; {_FIND_POSTGRES}
        set -e; cd ..
        "$initdb" -D postgres -U postgres -A trust -E UTF8 --no-sync --wal-segsize=1 >/dev/null
        printf '%s\\n' {shlex.join(statements or ["SELECT"])} |
            "$bin/postgres" --single -D postgres -F -c exit_on_error=on postgres >/dev/null
        tar -cf {TEMPLATE} postgres"""


def variables(services: list[BackingService]) -> dict[str, str]:
    found: dict[str, str] = {}
    for service in services:
        address, password = f"127.0.0.1:{service.port}", quote(service.password, safe="")
        if service.kind == "redis":
            found["REDIS_URL"] = f"redis://{password and f':{password}@'}{address}/0"
            found |= {"REDIS_HOST": "127.0.0.1", "REDIS_PORT": str(service.port)}
        elif service.kind == "postgres":
            found |= {
                "DATABASE_URL": f"postgresql://{quote(service.user)}:{password}@{address}/{quote(service.database)}",
                "PGHOST": "127.0.0.1",
                "PGPORT": str(service.port),
                "PGUSER": service.user,
                "PGPASSWORD": service.password,
                "PGDATABASE": service.database,
            }
    return found


def _command(service: BackingService, folder: str) -> str:
    enter = f"cd {shlex.quote(folder)} || exit"
    if service.kind == "redis":
        options = ["--port", str(service.port), "--save", "", "--requirepass", service.password]
        return f'{_FIND_REDIS}\n{enter}\nLC_ALL=C exec "$server" {shlex.join(options)}'
    if service.kind == "postgres":
        server = f'"$bin/postgres" -D postgres -p {service.port} {_POSTGRES_SETTINGS}'
        return f"{_FIND_POSTGRES}\n{enter}\ntar -xf {TEMPLATE} && rm {TEMPLATE} && exec {server}"
    return service.command
