#!/bin/sh
# Writes a folder of what one version of Skybeam stores, which later versions must still open.
# Never write a folder again: when a format changes, add one, and add it to testkit.EachStored.
#
#   ./make.sh 20f0650 SKYBEAM      where SKYBEAM is the command, built from that commit
#
# stars.csv and targets.csv are from make_inputs.py.
set -eu
cd "$(dirname "$0")"
out=$1 skybeam=$2
mkdir "$out"

"$skybeam" index stars.csv -o "$out/index" --leaf-rows 80 --margin 30arcsec
"$skybeam" match stars.csv targets.csv --radius 20arcsec --find best1 --join left --block-rows 200 -o "$out/shards/"

streams=$(mktemp -d)
trap 'rm -r "$streams"' EXIT
record() { go run ../../bench/recording -noise 0 "$@"; }
record -after 400 -lines 32 lrpt "$streams/first.cadu"
record -after 6471 -lines 32 lrpt "$streams/second.cadu"
record -after 400 -lines 12 hrpt "$streams/hrpt.bin"
"$skybeam" scenes "$streams/first.cadu" "$streams/second.cadu" -o "$out/lrpt"
"$skybeam" scenes "$streams/hrpt.bin" --tle "$streams/hrpt.bin.tle" --date 2026-03-01 --satellite N2-3 -o "$out/hrpt"
