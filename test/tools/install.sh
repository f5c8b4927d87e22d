#!/bin/sh
# Installs pinned npm packages outside the checkout, each in DIR/<its last name>.
# Usage: install.sh DIR peers|clients|mcpb
set -eu

case $2 in
peers) packages='
	@modelcontextprotocol/server-filesystem@2026.8.31
	@modelcontextprotocol/server-everything@2026.8.31
	@bytebase/dbhub@2.1.0
	@toolbox-sdk/server@1.12.0
	mcp-server-commands@0.5.0
	open-meteo-mcp-server@2.1.0' ;;
clients) packages='
	@modelcontextprotocol/conformance@0.2.0-alpha.12
	@modelcontextprotocol/inspector@2.19.0
	@modelcontextprotocol/client@2.6.0' ;;
mcpb) packages='@anthropic-ai/mcpb@2.1.2' ;;
*) echo "unknown group $2" >&2 && exit 2 ;;
esac

for package in $packages; do
	name=${package%@*}
	dir=$1/${name##*/}
	[ "$(cat "$dir/installed" 2>/dev/null)" != "$package" ] || continue
	echo "installing $package"
	mkdir -p "$dir"
	omit=
	[ "$name" != @bytebase/dbhub ] || omit=--omit=optional
	npm install --prefix "$dir" --ignore-scripts --no-audit --no-fund --loglevel=error $omit "$package"
	echo "$package" >"$dir/installed"
done
