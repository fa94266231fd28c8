#!/usr/bin/env bash
# Runs COMMAND beside a standalone Spark cluster on loopback: one master and two workers.
#
#   scripts/cluster.sh COMMAND [ARG]...
#
# COMMAND finds the master's URL in CLUSTER_MASTER. Each worker stands in for a machine of its
# own: it sees neither the checkout, the Python environment nor the temporary folder, except for
# $CLUSTER_FOLDER/shared. Killing the process in $CLUSTER_FOLDER/worker-N.pid ends all that the
# worker runs, and a new one then takes its place. Needs Linux, for its namespaces.
set -euo pipefail
checkout=$(cd -P "$(dirname "$0")/.." && pwd)
python=${HEFSPARK_PYTHON:-$checkout/.venv/bin/python}
[ $# -gt 0 ] || { echo "usage: scripts/cluster.sh COMMAND [ARG]..." >&2; exit 2; }

isolated=(unshare --mount --pid --mount-proc --fork --kill-child)
[ "$(id -u)" = 0 ] || isolated+=(--map-root-user)
"${isolated[@]}" true || { echo "cluster.sh needs Linux with user namespaces allowed." >&2; exit 1; }

{ read -r spark; read -r environment; read -r base_python; read -r port; } < <("$python" -c '
import socket, sys
from pyspark.find_spark_home import _find_spark_home
with socket.create_server(("127.0.0.1", 0)) as free:
    print(_find_spark_home(), sys.prefix, sys.base_prefix, free.getsockname()[1], sep="\n")')
[ "$environment" != "$base_python" ] || { echo "cluster.sh needs a virtual environment." >&2; exit 1; }
[ ! -d "$environment/java/lib/jvm" ] || export JAVA_HOME=$environment/java/lib/jvm
java=$(realpath "${JAVA_HOME:-$(dirname "$(realpath "$(command -v java)")")/..}")

folder=$(mktemp -d)
mkdir "$folder/shared"
export CLUSTER_FOLDER=$folder CLUSTER_MASTER=spark://127.0.0.1:$port SPARK_LOCAL_IP=127.0.0.1
daemon_options="-XX:TieredStopAtLevel=1 -Dspark.master.rest.enabled=false"
keepers=()

stop() {
    touch "$folder/stopping"
    for pid in "$folder"/*.pid; do kill -KILL "$(cat "$pid")" || true; done
    wait "${keepers[@]}" || true
    rm -rf "$folder"
} 2>/dev/null
trap stop EXIT

# Spark and Java may lie in the environment, so they are mounted elsewhere before it is hidden.
inside_worker='
    set -e
    spark=$1 java=$2 own=$3 shared=$4 master=$5; shift 5
    mount -t tmpfs none /mnt
    mkdir /mnt/spark /mnt/java /mnt/own /mnt/shared
    mount --bind "$spark" /mnt/spark; mount --bind "$own" /mnt/own; mount --bind "$shared" /mnt/shared
    mount --bind "$java" /mnt/java
    cd /mnt/own
    for hidden; do [ ! -d "$hidden" ] || mount -t tmpfs none "$hidden"; done
    mkdir -p "$shared"; mount --bind /mnt/shared "$shared"
    [ -d "$java" ] || java=/mnt/java
    JAVA_HOME=$java SPARK_HOME=/mnt/spark SPARK_LOCAL_DIRS=/mnt/own exec bash /mnt/spark/bin/spark-class \
        org.apache.spark.deploy.worker.Worker --host "$SPARK_LOCAL_IP" --webui-port 0 \
        --cores 1 --memory 4g --work-dir /mnt/own "$master"'

# Each has an address of its own: executors at one address read each other's disks.
keep_worker() {
    mkdir "$folder/$1"
    for _ in {1..20}; do
        [ ! -e "$folder/stopping" ] || break
        "${isolated[@]}" env -i PATH="/usr/bin:/bin:$base_python/bin" SPARK_LOCAL_IP="$2" \
            SPARK_DAEMON_JAVA_OPTS="$daemon_options" sh -c "$inside_worker" worker \
            "$spark" "$java" "$folder/$1" "$folder/shared" "$CLUSTER_MASTER" \
            "$environment" "$checkout" "$(dirname "$folder")" &
        echo $! >"$folder/$1.pid"
        [ ! -e "$folder/stopping" ] || kill -KILL $!
        wait $! || true
    done
}

await() { # a number of lines in the master's log
    for _ in {1..240}; do
        [ "$(grep -c "$2" "$folder/master.log")" -lt "$1" ] || return 0
        sleep 0.5
    done
    tail -n 20 "$folder"/*.log >&2
    echo "The cluster did not start." >&2
    exit 1
}

touch "$folder/master.log"
SPARK_HOME=$spark SPARK_DAEMON_JAVA_OPTS=$daemon_options bash "$spark/bin/spark-class" \
    org.apache.spark.deploy.master.Master --host 127.0.0.1 --port "$port" --webui-port 0 \
    >>"$folder/master.log" 2>&1 &
echo $! >"$folder/master.pid"
keepers+=($!)
await 1 "New state: ALIVE"
for number in 1 2; do
    keep_worker worker-$number 127.0.0.$((number + 1)) >"$folder/worker-$number.log" 2>&1 &
    keepers+=($!)
done
await 2 "Registering worker"
"$@"
