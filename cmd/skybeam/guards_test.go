//go:build unix

package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/skybeam-project/skybeam/internal/testkit"
)

// inFolder makes a folder with a catalogue, and returns what runs a command line in which @ stands for it.
func inFolder(t *testing.T) (dir string, run func(line string) testkit.Outcome) {
	dir = t.TempDir()
	writeFile(t, filepath.Join(dir, "a.csv"), "ra,dec\n1,2\n")
	return dir, func(line string) testkit.Outcome {
		return testkit.Run(t, strings.Fields(strings.ReplaceAll(line, "@", dir+"/"))...)
	}
}

func TestCompanionsNeedPlacesOfTheirOwn(t *testing.T) {
	dir, run := inFolder(t)
	writeFile(t, filepath.Join(dir, "job.json"), `{"radius": 2}`)
	writeFile(t, filepath.Join(dir, "moc.json"), `{"1": [1]}`)
	testkit.Must(t, os.Symlink("x.csv", filepath.Join(dir, "link")))
	for line, phrase := range map[string]string{
		"match @a.csv -o @x.csv --summary @./x.csv":           "is also -o",
		"match @a.csv -o @x.csv --summary @link":              "is also -o",
		"match @a.csv --config @job.json --summary @job.json": "is also --config",
		"match @a.csv --moc @moc.json --summary @moc.json":    "is also --moc",
		"match @a.csv --report @r --summary @r":               "is also --report",
		"match @a.csv --report @a.csv --overwrite":            "is also the input",
		"match @*.csv --report @a.csv --overwrite":            "the input",
		"match @a.csv -o @out/ --report @out/r.html":          "lies inside -o",
		"index @a.csv -o @out --staging @out/tmp":             "lies inside -o",
		"synth @ --summary @b.parquet":                        "is also the output",
		"geotiff @a.csv -o @x.tif --resolution 0":             "more than 0",
	} {
		wantFailure(t, run(line), wrongCall, phrase)
	}
	if got := namesIn(dir); got != "a.csv job.json link moc.json" {
		t.Errorf("the folder holds %s", got)
	}
}

func TestIfChangedWithCompanions(t *testing.T) {
	for _, output := range []string{"out.csv", "out.hats"} {
		dir, run := inFolder(t)
		job := "match @a.csv @a.csv --if-changed --report @r.html --summary @s.json -o @" + output
		report := writeFile(t, filepath.Join(dir, "r.html"), "mine")
		wantFailure(t, run(job), failed, "r.html: already exists")
		testkit.Must(t, os.Remove(report))
		if first, second := run(job), run(job); first.Status != 0 || !strings.Contains(second.Stderr, "up to date") {
			t.Fatal(first, second)
		}
		if got := readFile(t, filepath.Join(dir, "s.json")); !strings.Contains(got, `"skipped": true`) || strings.Count(got, ":") > 2 { // and its seconds
			t.Errorf("a skipped job's summary is %s", got)
		}
		wantFailure(t, run(job+" --radius 2"), failed, "have changed", "--overwrite")
		testkit.Must(t, os.Remove(report))
		wantFailure(t, run(job), failed, "r.html is missing", "--overwrite")
		if again := run(job + " --overwrite"); !strings.Contains(again.Stderr, "Wrote") || readFile(t, report) == "" || !strings.Contains(run(job).Stderr, "up to date") {
			t.Error(again)
		}
	}
}

func TestConfigEdges(t *testing.T) {
	dir, run := inFolder(t)
	with := func(text string) testkit.Outcome {
		writeFile(t, filepath.Join(dir, "job.yaml"), text)
		return run("match @a.csv --config @job.yaml")
	}
	wantFailure(t, with("radius: 1\n---\nradius: 2\n"), wrongCall, "more than one YAML document")
	wantFailure(t, with("help: 1\n"), wrongCall, "only on the command line")
	t.Setenv("HOME", dir) // after the first run, which builds the command
	if out := with("---\noutput: ~/out/\n---\n"); out.Status != 0 || !strings.Contains(namesIn(filepath.Join(dir, "out")), "_manifest.json") {
		t.Error(out)
	}
}

func TestCompletionOffersValues(t *testing.T) {
	for line, want := range map[string]string{
		"match --find": "mutual", "match --join": "1xor2", "match --unit3": "hour", "cone --frame1": "galactic",
		"index --runner": "flink", "group --keep": "singles", "synth --sky": "pole", "geotiff --resampling": "nearest",
	} {
		if got := testkit.Succeed(t, append(strings.Fields("__complete "+line), "")...).Stdout; !strings.Contains(got, want+"\n") {
			t.Errorf("%s offers %q", line, got)
		}
	}
}
