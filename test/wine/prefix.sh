#!/bin/sh
# Makes a Wine prefix at $1 in which Go programs run.
set -eu
export WINEPREFIX="$1" WINEDEBUG=-all
dll=$WINEPREFIX/drive_c/windows/system32/bcryptprimitives.dll
[ ! -f "$dll" ] || exit 0

mkdir -p "$WINEPREFIX"
wineboot --init
wineserver --wait
[ ! -f "$dll" ] || exit 0

# Go's runtime needs ProcessPrng, which Wine 8 lacks.
x86_64-w64-mingw32-gcc -shared -o "$dll" -x c - -ladvapi32 <<'C'
#include <windows.h>
BOOLEAN NTAPI SystemFunction036(PVOID, ULONG);
__declspec(dllexport) BOOL WINAPI ProcessPrng(PBYTE data, SIZE_T size) { return SystemFunction036(data, size); }
C
