#!/usr/bin/env bash
# Writes the npm package to FOLDER/kbot-replay.tgz, and leaves it unpacked in FOLDER/kbot-replay. `make js` runs it.
#
# Usage: build.sh FOLDER [VERSION]
set -euo pipefail

max_bytes=2500000
mkdir -p "$1"
dist=$(cd "$1" && pwd)
package=$dist/kbot-replay
version=${2:-}
cd "$(dirname "$0")"
goroot=$(go env GOROOT)
module=$(go list -m)
go_wasm() { GOOS=js GOARCH=wasm go "$@"; }

# Inlining is an eighth of the size, so only the packages in which a tick spends its time have it.
inlining=(-pgo ../../cmd/kbot-replay/cpu.pprof -gcflags=all=-l)
for hot in bytes cmp encoding/binary internal/... math/bits slices github.com/zeebo/xxh3 \
	"$module"/{fixed,cob/...,sim{,/defs,/internal/...},replay/internal/arrays}; do
	inlining+=("-gcflags=$hot=")
done

rm -rf "$package" "$package.tgz"
mkdir "$package"
go_wasm build -trimpath "${inlining[@]}" -ldflags "-s -w -X $module/replay.version=$version" \
	-o "$package/kbot.wasm" ./wasm
go run ./internal/onesegment "$package/kbot.wasm"
cp -R ./*.js index.d.ts index.html example package.json README.md ../../LICENSE ../view/web/draw "$package"

# Go's script sets globals. In this function it sets them on an object of ours; see wasm_exec.d.ts.
{
	echo 'export default function (globalThis, setTimeout, clearTimeout) {'
	cat "$goroot/lib/wasm/wasm_exec.js"
	echo 'const { fs, Go } = globalThis;'
	echo 'return Go;'
	echo '}'
} >"$package/wasm_exec.js"

{
	echo "Go $goroot"
	go_wasm list -deps -f '{{with .Module}}{{if not .Main}}{{.Path}} {{.Dir}}{{end}}{{end}}' ./wasm | sort -u
} | while read -r name folder; do
	printf '==== %s\n\n' "$name"
	cat "$folder/LICENSE" || echo "Its licence is not in this installation; see https://go.dev/LICENSE"
	echo
done >"$package/NOTICES"

cd "$package"
if [[ $version =~ ^v([0-9]+\.[0-9]+\.[0-9]+(-[0-9A-Za-z.-]+)?)$ ]]; then
	npm pkg set "version=${BASH_REMATCH[1]}"
fi
packed=$(npm pack --silent)
bytes=$(wc -c <"$packed")
mv "$packed" "$package.tgz"
echo "$package.tgz: $bytes bytes"
if ((bytes > max_bytes)); then
	rm "$package.tgz"
	echo "the package is larger than the limit of $max_bytes bytes" >&2
	exit 1
fi
