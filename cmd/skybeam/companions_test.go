//go:build linux

package main

import (
	"io/fs"
	"os"
	"path/filepath"
	"reflect"
	"testing"

	"github.com/skybeam-project/skybeam/internal/swath/meteor/meteortest"
	"github.com/skybeam-project/skybeam/internal/testkit"
)

// filesBelow describes every file below dir, by what changes when it is replaced.
func filesBelow(t *testing.T, dir string) map[string]string {
	files := map[string]string{}
	testkit.Must(t, filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || !entry.Type().IsRegular() {
			return err
		}
		info, err := entry.Info()
		if err == nil {
			files[path] = info.ModTime().String() + readFile(t, path)
		}
		return err
	}))
	return files
}

func TestACompanionThatFailsLeavesEverythingAsItWas(t *testing.T) {
	const pass = "@pass --tle @tle --date 2026-03-01 --satellite n2-3"
	for _, c := range []struct{ job, sides, broken string }{
		{"match @a.csv @a.csv -o @out.csv", "--report @r.html", "--summary @full.json"},
		{"match @a.csv @a.csv -o @out/", "--summary @s.json", "--report @full.html"},
		{"match @a.csv @a.csv -o @out.hats", "--summary @s.json", "--report @full.html"},
		{"group @a.csv -o @out.parquet", "", "--summary @full.json"},
		{"index @a.csv -o @out", "", "--summary @full.json"},
		{"cone @a.csv 1 2 3 -o @out.fits", "", "--summary @full.json"},
		{"synth @sky --rows1 10 --rows2 10", "", "--summary @full.json"},
		{"scenes " + pass + " -o @out", "", "--summary @full.json"},
		{"geotiff " + pass + " -o @out.tif --resolution 0.2", "--summary @s.json", "--quicklook @full.png"},
		{"geotiff " + pass + " -o @out.tif --resolution 0.2", "--quicklook @q.png", "--summary @full.json"},
	} {
		dir, run := inFolder(t)
		writeFile(t, filepath.Join(dir, "pass"), string(meteortest.Bytes(meteortest.Pass{After: 700, Lines: 40}.LRPT)))
		writeFile(t, filepath.Join(dir, "tle"), meteortest.TLE())
		for _, name := range []string{"full.json", "full.html", "full.png"} {
			testkit.Must(t, os.Symlink("/dev/full", filepath.Join(dir, name)))
		}
		job := c.job + " --overwrite " + c.sides
		for _, when := range []string{"with no old output", "with an old output"} {
			before := filesBelow(t, dir)
			wantFailure(t, run(job+" "+c.broken), failed, "full.", "no space left")
			if !reflect.DeepEqual(filesBelow(t, dir), before) {
				t.Errorf("%s %s, %s: files changed, and the folder holds %s", job, c.broken, when, namesIn(dir))
			}
			if out := run(job); out.Status != 0 || reflect.DeepEqual(filesBelow(t, dir), before) {
				t.Fatal(job, out)
			}
		}
	}
}
