#!/bin/sh
# Runs the comparisons whose names match $1, with no network but loopback.
set -eu
cd "$(dirname "$0")"
go list -deps -test ../../... >/dev/null # download modules while there is a network
exec unshare --map-root-user --net sh -c \
	'ip link set lo up && exec go test -trimpath -run "^$" -bench "$0" -benchtime 1x -timeout 60m .' "$1"
