#!/bin/sh
# Runs a command beside a Slurm cluster of one node, which listens on 127.0.0.1 alone and keeps all
# its files in a scratch folder. Needs root. Arrays hold only 3 jobs, so that splitting is tried.
set -eu
PATH=$PATH:/usr/sbin
host=$(hostname -s)
dir=$(mktemp -d)
port=$((16000 + $$ % 6000 * 2))
daemons=
stop() {
  scancel --quiet --partition=main 2>/dev/null || true
  for daemon in $daemons; do
    kill "$daemon" 2>/dev/null || true
    wait "$daemon" || true
  done
  rm -rf "$dir"
}
chmod 755 "$dir"
mkdir "$dir/state" "$dir/spool"
export SLURM_CONF="$dir/slurm.conf"
trap stop EXIT
trap 'exit 1' INT TERM

# The daemons listen on the address of the host's name.
case $(getent ahostsv4 "$host" | head -n 1) in
127.0.0.1[!0-9]*) ;;
*) echo "$host must resolve to 127.0.0.1" >&2 && exit 1 ;;
esac

cat >"$SLURM_CONF" <<END
ClusterName=local
SlurmctldHost=$host(127.0.0.1)
CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
SlurmctldPort=$port
SlurmdPort=$((port + 1))
SlurmUser=root
AuthInfo=socket=$dir/munge.sock
StateSaveLocation=$dir/state
SlurmdSpoolDir=$dir/spool
SlurmctldPidFile=$dir/ctld.pid
SlurmdPidFile=$dir/d.pid
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
SchedulerParameters=batch_sched_delay=0,sched_interval=1
SlurmdParameters=config_overrides
MailProg=/bin/true
ReturnToService=2
MaxArraySize=3
NodeName=$host NodeAddr=127.0.0.1 CPUs=4
PartitionName=main Nodes=ALL Default=YES State=UP
END

await() {
  for _ in $(seq 300); do
    if eval "$1" 2>/dev/null; then return; fi
    sleep 0.1
  done
  cat "$dir/log" >&2
  exit 1
}

mungekey -c -k "$dir/munge.key"
munged -F -S "$dir/munge.sock" --key-file="$dir/munge.key" --pid-file="$dir/munge.pid" \
  --seed-file="$dir/munge.seed" --origin=127.0.0.1 >>"$dir/log" 2>&1 &
daemons=$!
# shellcheck disable=SC2016 # await evaluates it
await '[ -S "$dir/munge.sock" ]'
slurmctld -D >>"$dir/log" 2>&1 &
daemons="$! $daemons"
slurmd -D >>"$dir/log" 2>&1 &
daemons="$! $daemons"
# shellcheck disable=SC2016
await '[ "$(sinfo -h -o %t)" = idle ]'
"$@"
